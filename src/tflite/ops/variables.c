/* State. The compiler follows each variable's value from slot to slot, so reading and assigning
 * cost nothing; a signature's last assignments become its updates. */
#include "tflite/compile.h"

#include <stdio.h>
#include <string.h>

enum { HANDLE_CONTAINER, HANDLE_NAME };
enum { ONCE_SUBGRAPH };

LiteResource *lc_lite_resource(LiteScope *scope, const char *key, const char *name) {
    LiteCompiler *compiler = scope->compiler;
    LiteResource *resource = lc_table_find(&compiler->resources_by_key, key, strlen(key));
    if (resource == NULL) {
        resource = ALLOCATE(scope->attempt, LiteResource, 1);
        *resource = (LiteResource){name, .variable = NO_SLOT, .current = NO_SLOT};
        lc_table_put(scope->attempt, &compiler->resources_by_key, key, strlen(key), resource);
        LIST_APPEND(scope->attempt, compiler->resources, resource);
    }
    return resource;
}

LiteResource *lc_lite_tensor_variable(LiteScope *scope, const LiteTensor *tensor) {
    const char *key = lc_import_text(scope->compiler->import, "tensor %p", (const void *)tensor);
    LiteResource *resource = lc_lite_resource(scope, key, tensor->name);
    resource->declared = tensor;
    return resource;
}

LiteResource *lc_lite_named_variable(LiteScope *scope, const LiteNode *node) {
    enum { ROOM_FOR_PREFIX = 32 };
    const char *container = lc_flat_text(scope->attempt, node->options, HANDLE_CONTAINER);
    const char *name = lc_flat_text(scope->attempt, node->options, HANDLE_NAME);
    size_t size = ROOM_FOR_PREFIX + strlen(container) + strlen(name);
    lc_lite_count_text(scope->compiler, size);
    char *key = ALLOCATE(scope->attempt, char, size);
    (void)snprintf(key, size, "variable %" PRIu64 " %s%s", (uint64_t)strlen(container), container,
                   name);
    return lc_lite_resource(scope, key, name);
}

/* A choice or a loop may carry a variable that has no value yet. An empty tensor of a type that the
 * format lacks then stands in, and only READ_VARIABLE minds. */
static bool is_assigned(const Tensor *value) {
    return value != NULL && value->type != LICHEN_U2;
}

static Tensor *value_before_assignment(Graph *graph, const LiteTensor *declared) {
    if (declared == NULL) {
        return lc_constant(graph, LICHEN_U2, SHAPE(0), "");
    }
    /* As in LiteRT, the other types start as the code 0, whatever that stands for. */
    double code = declared->type == LICHEN_I8 ? (double)declared->zero_point : 0;
    return lc_broadcast(graph, lc_scalar(graph, declared->type, code), declared->shape);
}

/* The inputs are what the session has kept, and what CALL_ONCE assigns; either may be missing. */
static void lower_first_value(const Lowering *lowering) {
    const LiteResource *resource = lowering->source;
    Tensor *value = is_assigned(lowering->inputs[0]) ? lowering->inputs[0] : lowering->inputs[1];
    lowering->outputs[0] =
        value != NULL ? value : value_before_assignment(lowering->graph, resource->declared);
}

static void lower_read(const Lowering *lowering) {
    if (!is_assigned(lowering->inputs[0])) {
        lc_reject(lowering->graph, "the variable is read before anything is assigned to it");
    }
    lowering->outputs[0] = lowering->inputs[0];
}

static SlotId variable_of(LiteScope *scope, LiteResource *resource) {
    if (resource->variable == NO_SLOT) {
        resource->variable =
            lc_program_add_variable(scope->attempt, scope->program, resource->name);
    }
    return resource->variable;
}

static void open_variable(LiteScope *scope, LiteResource *resource, SlotId initial) {
    SlotId *slots = ALLOCATE(scope->attempt, SlotId, 3);
    slots[0] = variable_of(scope, resource);
    slots[1] = initial;
    slots[2] = lc_program_add_slot(scope->attempt, scope->program, resource->name, NULL);
    lc_program_add_instruction(scope->attempt, scope->program,
                               &(Instruction){.name = resource->name,
                                              .operator_name = "variable",
                                              .inputs = slots,
                                              .outputs = slots + 2,
                                              .input_count = 2,
                                              .output_count = 1,
                                              .lower = lower_first_value,
                                              .source = resource});
    resource->current = slots[2];
}

SlotId lc_lite_read_variable(LiteScope *scope, LiteResource *resource) {
    if (resource->current == NO_SLOT) {
        open_variable(scope, resource, NO_SLOT);
    }
    return resource->current;
}

void lc_lite_assign_variable(LiteResource *resource, SlotId value) {
    resource->current = value;
    resource->is_changed = true;
}

void lc_lite_commit_variables(LiteScope *scope) {
    const LiteResources *resources = &scope->compiler->resources;
    lc_lite_count_work(scope->compiler, (int64_t)resources->count);
    for (size_t i = 0; i < resources->count; i++) {
        LiteResource *resource = resources->items[i];
        if (resource->is_changed) {
            lc_program_add_update(scope->attempt, scope->program, variable_of(scope, resource),
                                  resource->current);
        }
        resource->current = NO_SLOT;
        resource->is_changed = false;
    }
}

static void compile_handle(LiteScope *scope, const LiteNode *node) {
    LiteBinding handle = {NO_SLOT, lc_lite_named_variable(scope, node)};
    lc_lite_bind(scope, node->outputs.items[0], handle);
}

static void compile_read(LiteScope *scope, const LiteNode *node) {
    LiteResource *resource = lc_lite_find_resource(scope, node, node->inputs.items[0]);
    SlotId *slots = ALLOCATE(scope->attempt, SlotId, 2);
    slots[0] = lc_lite_read_variable(scope, resource);
    slots[1] = lc_lite_define(scope, node->outputs.items[0]);
    lc_lite_emit(scope, node,
                 (Instruction){.inputs = slots,
                               .outputs = slots + 1,
                               .input_count = 1,
                               .output_count = 1,
                               .lower = lower_read});
}

static void compile_assign(LiteScope *scope, const LiteNode *node) {
    LiteResource *resource = lc_lite_find_resource(scope, node, node->inputs.items[0]);
    SlotId value = lc_lite_find_slot(scope, node, node->inputs.items[1]);
    if (value == NO_SLOT) {
        lc_lite_reject_node(scope->attempt, node, "it has no value to assign");
    }
    lc_lite_assign_variable(resource, value);
}

/* The converter begins each signature with CALL_ONCE, but a file need not. */
static bool all_signatures_initialize(const LiteModel *model) {
    for (size_t i = 0; i < model->signatures.count; i++) {
        const LiteSubgraph *subgraph = model->signatures.items[i].subgraph;
        if (subgraph->node_count == 0 || !lite_node_is(&subgraph->nodes[0], "CALL_ONCE")) {
            return false;
        }
    }
    return true;
}

/* A constant need not be kept: it stays a weight for as long as nothing replaces it. */
void lc_lite_make_initial(LiteScope *scope, LiteResource *resource, bool must_keep) {
    const Slot *slot = &scope->program->slots.items[resource->current];
    resource->is_changed = must_keep || (slot->stored == NULL && slot->recipe == NULL);
    open_variable(scope, resource, resource->current);
}

/* What the subgraph assigns serves only where the session has kept nothing, which is the same as
 * running it once. */
static void compile_call_once(LiteScope *scope, const LiteNode *node) {
    if (scope->compiler->depth > 0) {
        lc_lite_reject_node(scope->attempt, node, "it is inside another operator's subgraph");
    }
    LiteCompiler *compiler = scope->compiler;
    size_t count_before = compiler->resources.count;
    SlotId *before = ALLOCATE(scope->attempt, SlotId, count_before);
    for (size_t i = 0; i < count_before; i++) {
        before[i] = compiler->resources.items[i]->current;
    }
    lc_lite_call(scope, node, ONCE_SUBGRAPH, NULL, 0, 0);

    lc_lite_count_work(compiler,
                       (int64_t)(compiler->resources.count + compiler->model->signatures.count));
    bool must_keep = !all_signatures_initialize(compiler->model);
    for (size_t i = 0; i < compiler->resources.count; i++) {
        LiteResource *resource = compiler->resources.items[i];
        if (resource->is_changed && (i >= count_before || resource->current != before[i])) {
            lc_lite_make_initial(scope, resource, must_keep);
        }
    }
}

static const LiteOperator rows[] = {
    {"ASSIGN_VARIABLE", {2, 2}, {0, 0}, .compile = compile_assign},
    {"CALL_ONCE", {0, 0}, {0, 0}, .compile = compile_call_once},
    {"READ_VARIABLE", {1, 1}, {1, 1}, .compile = compile_read},
    {"VAR_HANDLE", {0, 0}, {1, 1}, .compile = compile_handle},
};

const LiteFamily lc_lite_variables = {rows, COUNT_OF(rows), "all"};
