/* Calling a custom operator's functions: as a step of a plan, or between segments if it has no
 * shape function. */
#include "runtime/custom.h"

#include "graph/views.h"

#include <string.h>

static lichen_view view_of(lichen_type type, const Shape *shape, const void *data) {
    return (lichen_view){"", type, shape->rank, shape->dims, (size_t)shape_count(shape), data};
}

static size_t view_bytes(const lichen_view *view) {
    return view->count * (size_t)type_size(view->type);
}

static bool is_present(const CustomOperand *operand) {
    return operand->view.type != LICHEN_TYPE_UNKNOWN;
}

static void set_operand(CustomOperand *operand, lichen_type type, const Shape *shape,
                        const void *data) {
    operand->shape = *shape;
    operand->view = view_of(type, &operand->shape, data);
}

void lc_custom_add_attribute(Attempt *attempt, CustomNode *node, const char *name,
                             const StoredTensor *tensor) {
    const Shape *shape = lc_duplicate_in(attempt, attempt->arena, &tensor->shape, sizeof(Shape));
    lichen_view view = view_of(tensor->type, shape, tensor->data);
    view.name = name;
    if (!lc_type_is_aligned(view.type, view.data)) {
        view.data = lc_duplicate_in(attempt, attempt->arena, view.data, view_bytes(&view));
    }
    LIST_APPEND(attempt, node->attributes, view);
}

static lichen_call *new_call(Attempt *attempt, Arena *arena, const CustomNode *node,
                             int input_count, int output_count) {
    lichen_call *call = lc_allocate_in(attempt, arena, 1, sizeof *call);
    call->node = node;
    call->input_count = (size_t)input_count;
    call->output_count = (size_t)output_count;
    call->inputs = lc_allocate_in(attempt, arena, call->input_count, sizeof(CustomOperand));
    call->outputs = lc_allocate_in(attempt, arena, call->output_count, sizeof(CustomOperand));
    return call;
}

static bool invoke(lichen_operator_function function, lichen_call *call, lichen_error *error) {
    const lichen_operator *definition = call->node->definition;
    lichen_error failure;
    failure.message[0] = '\0';
    lichen_status status = function(definition->user_data, call, &failure);
    if (status == LICHEN_OK) {
        return true;
    }
    char who[256] = "the custom operator ";
    lc_text_append(who, sizeof who, "%s", definition->name);
    return lc_adopt_failure(status, &failure, who, error);
}

static void invoke_to_declare(Attempt *attempt, lichen_operator_function function,
                              lichen_call *call, const SlotId *output_slots) {
    if (!invoke(function, call, attempt->error)) {
        lc_abandon_as_is(attempt);
    }
    bool is_cancelled = custom_is_cancelled(call);
    for (size_t i = 0; i < call->output_count && !is_cancelled; i++) {
        if (output_slots[i] != NO_SLOT && !is_present(&call->outputs[i])) {
            lc_abandon(attempt, LICHEN_ERROR_ARGUMENT,
                       "the custom operator did not declare output %zu, of the node's %zu", i,
                       call->output_count);
        }
    }
}

bool lc_custom_count_parameters(const CustomNode *node, int64_t *count, lichen_error *error) {
    lichen_call call = {.node = node, .stage = CUSTOM_COUNTING, .parameter_count = LICHEN_UNKNOWN};
    if (!invoke(node->definition->count_parameters, &call, error)) {
        return false;
    }
    *count = call.parameter_count;
    return *count != LICHEN_UNKNOWN ||
           lc_fail(error, LICHEN_ERROR_ARGUMENT,
                   "the custom operator did not declare how many parameters it has");
}

/* A kernel need not set every string. */
static void clear_strings(const lichen_view *output) {
    if (output->type == LICHEN_STRING && output->count > 0) {
        memset((void *)output->data, 0, view_bytes(output));
    }
}

/* ---- As a step ------------------------------------------------------------------------------ */

/* Its operands are the inputs that are present, the declared outputs, and the scratch memory. */
static const Primitive custom_primitive = {.name = "custom"};

/* A plan belongs to one session, so its call is filled in where it lies. */
static bool run_step(const void *parameters, const Call *step) {
    lichen_call *call = (lichen_call *)parameters;
    void *const *data = step->data;
    for (size_t i = 0; i < call->input_count; i++) {
        if (is_present(&call->inputs[i])) {
            call->inputs[i].view.data = *data++;
        }
    }
    for (size_t i = 0; i < call->output_count; i++) {
        if (is_present(&call->outputs[i])) {
            call->outputs[i].view.data = *data++;
            clear_strings(&call->outputs[i].view);
        }
    }
    call->scratch = call->scratch_bytes > 0 ? *data : NULL;
    call->text = step->text;
    call->cancelled = step->cancelled;
    return invoke(call->node->definition->kernel, call, step->error);
}

static void add_step(const Lowering *lowering, lichen_call *call) {
    Graph *graph = lowering->graph;
    /* Depending on data, it is never folded, and so needs no reference kernel. */
    Node node = {.primitive = &custom_primitive,
                 .operands =
                     ALLOCATE(graph->attempt, Tensor *, call->input_count + call->output_count + 1),
                 .kernel = {.name = custom_primitive.name, .run = run_step, .parameters = call},
                 .dependence = DEPENDS_ON_DATA};
    for (size_t i = 0; i < call->input_count; i++) {
        if (is_present(&call->inputs[i])) {
            node.operands[node.input_count++] = lc_row_major(graph, lowering->inputs[i]);
        }
    }
    Tensor **outputs = node.operands + node.input_count;
    for (size_t i = 0; i < call->output_count; i++) {
        const CustomOperand *output = &call->outputs[i];
        if (is_present(output)) {
            lowering->outputs[i] = lc_new_tensor(graph, output->view.type, &output->shape, NULL);
            outputs[node.output_count++] = lowering->outputs[i];
        }
    }
    if (call->scratch_bytes > 0) {
        outputs[node.output_count++] =
            lc_new_tensor(graph, LICHEN_U8, &SHAPE((int64_t)call->scratch_bytes), NULL);
    }
    lc_add_node(graph, &node);
}

static void lower(const Lowering *lowering) {
    Graph *graph = lowering->graph;
    const CustomNode *node = lowering->source;
    lichen_call *call =
        new_call(graph->attempt, graph->text, node, lowering->input_count, lowering->output_count);
    for (size_t i = 0; i < call->input_count; i++) {
        const Tensor *input = lowering->inputs[i];
        if (input != NULL) {
            set_operand(&call->inputs[i], input->type, &input->shape, NULL);
        }
    }
    call->stage = CUSTOM_SHAPING;
    invoke_to_declare(graph->attempt, node->definition->shape, call, lowering->output_slots);
    call->stage = CUSTOM_PLANNED;
    add_step(lowering, call);
}

/* ---- Between segments ----------------------------------------------------------------------- */

static void run_on_host(HostCall *host) {
    Attempt *attempt = host->attempt;
    const CustomNode *node = host->source;
    lichen_call *call =
        new_call(attempt, attempt->arena, node, host->input_count, host->output_count);
    for (size_t i = 0; i < call->input_count; i++) {
        const lichen_value *input = host->inputs[i];
        if (input != NULL && input->kind != LICHEN_TENSOR) {
            lc_abandon(attempt, LICHEN_ERROR_INPUT,
                       "input %zu is a sequence, map or optional; expected a tensor", i);
        }
        if (input != NULL) {
            set_operand(&call->inputs[i], input->type, &input->shape, input->data);
        }
    }
    call->stage = CUSTOM_ON_HOST;
    call->host = host;
    call->text = attempt->arena;
    call->cancelled = host->cancelled;
    invoke_to_declare(attempt, node->definition->kernel, call, host->output_slots);
    /* Strings must take their bytes out of the arena. */
    for (int i = 0; i < host->output_count; i++) {
        const CustomOperand *output = &call->outputs[i];
        if (output->view.type == LICHEN_STRING) {
            lc_host_set_output(host, i,
                               lc_host_copy(host, LICHEN_STRING, output->shape, output->view.data));
        }
    }
}

typedef struct Allocation {
    lichen_call *call;
    size_t index;
    lichen_type type;
    const Shape *shape;
} Allocation;

static void allocate_output(void *context) {
    const Allocation *allocation = context;
    HostCall *host = allocation->call->host;
    CustomOperand *output = &allocation->call->outputs[allocation->index];
    lichen_value *value = lc_host_tensor(host, allocation->type, *allocation->shape);
    lc_host_set_output(host, (int)allocation->index, value);
    set_operand(output, value->type, &value->shape, value->data);
    clear_strings(&output->view);
}

bool lc_custom_declare_output(lichen_call *call, size_t index, lichen_type type, const Shape *shape,
                              lichen_error *error) {
    CustomOperand *output = &call->outputs[index];
    if (is_present(output)) {
        return (type == output->view.type && lc_shape_equal(shape, &output->shape)) ||
               lc_fail(error, LICHEN_ERROR_ARGUMENT,
                       "output %zu is %s %s, but was declared as %s %s", index, type_name(type),
                       lc_shape_text(shape).text, type_name(output->view.type),
                       lc_shape_text(&output->shape).text);
    }
    if (call->stage == CUSTOM_PLANNED) {
        return lc_fail(error, LICHEN_ERROR_ARGUMENT,
                       "the shape function did not declare output %zu", index);
    }
    if (call->stage == CUSTOM_SHAPING) {
        set_operand(output, type, shape, NULL);
        return true;
    }
    /* An attempt of its own keeps a failure from jumping across the kernel. */
    Attempt *attempt = call->host->attempt;
    return lc_attempt(attempt, allocate_output, &(Allocation){call, index, type, shape}) ||
           lc_fail(error, attempt->error->code, "%s", attempt->error->message);
}

Instruction lc_custom_instruction(const CustomNode *node, Instruction operands) {
    Instruction instruction = operands;
    instruction.kind = node->definition->shape != NULL ? INSTRUCTION_LOWER : INSTRUCTION_HOST;
    instruction.name = node->name;
    instruction.operator_name = node->definition->name;
    instruction.source = node;
    instruction.lower = lower;
    instruction.run = run_on_host;
    /* Nothing says that the caller's kernel is a function of its inputs alone. */
    instruction.is_random = true;
    return instruction;
}
