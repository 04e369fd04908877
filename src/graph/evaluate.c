/* Running nodes while planning. */
#include "base/integers.h"
#include "graph/graph.h"
#include "graph/map.h"

/* No shape or table that an operator reads comes near this. */
enum { MOST_READ_ELEMENTS = 1 << 26 };

int lc_node_own_input_count(const Node *node) {
    return node->input_count - (node->epilogue != NULL ? node->epilogue->operand_count - 1 : 0);
}

static void apply_epilogue(const Node *node, const Call *call, const Tensor *result, void *where) {
    const Tensor *tensors[MAX_WALKED] = {node_output(node, 0), result};
    void *data[MAX_WALKED] = {call_output(node, call, 0), where};
    for (int i = lc_node_own_input_count(node), place = 2; i < node->input_count; i++, place++) {
        tensors[place] = node->operands[i];
        data[place] = call->data[i];
    }
    lc_map_evaluate(node->epilogue, tensors, data);
}

static bool ends_in_cast(const Node *node) {
    return node->epilogue != NULL && node_output(node, 0)->type != LICHEN_F32;
}

/* The output has no room for the float32 result, so that goes to the scratch. */
static bool run_with_cast(const Node *node, const Call *call) {
    Tensor result = *node_output(node, 0);
    result.type = LICHEN_F32;
    for (int axis = 0; axis < result.shape.rank; axis++) {
        result.strides[axis] = shape_span(&result.shape, axis + 1, result.shape.rank);
    }
    Tensor *operands[2 * MAX_WALKED];
    void *data[2 * MAX_WALKED];
    for (int i = 0; i <= node->input_count; i++) {
        operands[i] = i < node->input_count ? node->operands[i] : &result;
        data[i] = i < node->input_count ? call->data[i] : call->scratch;
    }
    Node inner = *node;
    Call inner_call = *call;
    inner.operands = operands;
    inner_call.data = data;
    if (!node->primitive->reference(&inner, &inner_call)) {
        return false;
    }
    apply_epilogue(node, call, &result, call->scratch);
    return true;
}

static bool run_reference(const void *parameters, const Call *call) {
    const Node *node = parameters;
    if (ends_in_cast(node)) {
        return run_with_cast(node, call);
    }
    if (!node->primitive->reference(node, call)) {
        return false;
    }
    if (node->epilogue != NULL) {
        apply_epilogue(node, call, node_output(node, 0), call_output(node, call, 0));
    }
    return true;
}

Kernel lc_reference_kernel(const Node *node) {
    size_t result_bytes = (size_t)tensor_count(node_output(node, 0)) * sizeof(float);
    return (Kernel){.name = node->primitive->name,
                    .run = run_reference,
                    .parameters = node,
                    .scratch_bytes = ends_in_cast(node) ? result_bytes : node->scratch_bytes,
                    .takes_any_alignment = true};
}

static void *known_data(const Tensor *tensor) {
    return (char *)tensor->buffer->data + tensor->offset * type_size(tensor->type);
}

void lc_graph_run_now(Graph *graph, const Node *node, Team *team) {
    static const Atomic never_cancelled = {0};
    Attempt *attempt = graph->attempt;
    int operand_count = node->input_count + node->output_count;
    void **data = ALLOCATE(attempt, void *, (size_t)operand_count);
    bool is_aligned = true;
    for (int i = 0; i < operand_count; i++) {
        data[i] = known_data(node->operands[i]);
        is_aligned &= lc_type_is_aligned(node->operands[i]->type, data[i]);
    }
    bool suits_device =
        node->kernel.run != NULL && (is_aligned || node->kernel.takes_any_alignment);
    Kernel kernel = suits_device ? node->kernel : lc_reference_kernel(node);
    Call call = {.data = data,
                 .team = team,
                 .cancelled = graph->cancelled != NULL ? graph->cancelled : &never_cancelled,
                 .error = attempt->error,
                 .text = graph->text,
                 .entropy = &(Entropy){0}};
    if (kernel.scratch_bytes > 0) {
        call.scratch_pitch = (size_t)round_up((int64_t)kernel.scratch_bytes, CACHE_LINE);
        call.scratch =
            lc_allocate_in(attempt, attempt->arena, (size_t)team->threads + 1, call.scratch_pitch);
        call.scratch += (0 - (uintptr_t)call.scratch) % CACHE_LINE;
    }
    if (!kernel.run(kernel.parameters, &call)) {
        if (node->name != NULL) {
            lc_error_locate(attempt->error, "node '%s'", node->name);
        }
        lc_abandon_as_is(attempt);
    }
    /* What it has left undone must not be kept as a weight. */
    if (call_is_cancelled(&call)) {
        lc_abandon(attempt, LICHEN_ERROR_CANCELLED, "the run was cancelled");
    }
}

typedef struct Visit {
    Node *node;
    int next_input;
} Visit;

NodeList lc_graph_pending(Graph *graph, Buffer *buffer) {
    NodeList pending = {0};
    /* An explicit stack, since a chain may be as long as the model. */
    LIST(Visit) stack = {0};
    int walk = ++graph->walk_count;
    for (;;) {
        if (buffer->data == NULL && buffer->producer == NULL) {
            graph->reveal(graph->owner, buffer);
        } else if (buffer->data == NULL && buffer->producer->visit != walk) {
            if (buffer->producer->dependence == DEPENDS_ON_DATA) {
                graph->reveal(graph->owner, buffer);
            }
            buffer->producer->visit = walk;
            LIST_APPEND(graph->attempt, stack, ((Visit){buffer->producer, 0}));
        }
        Visit *top = NULL;
        for (; stack.count > 0; stack.count--) {
            top = &stack.items[stack.count - 1];
            if (top->next_input < top->node->input_count) {
                break;
            }
            LIST_APPEND(graph->attempt, pending, top->node);
        }
        if (stack.count == 0) {
            return pending;
        }
        buffer = top->node->operands[top->next_input++]->buffer;
    }
}

static void evaluate(Graph *graph, Buffer *buffer) {
    NodeList pending = lc_graph_pending(graph, buffer);
    for (size_t i = 0; i < pending.count; i++) {
        const Node *node = pending.items[i];
        for (int output = 0; output < node->output_count; output++) {
            Buffer *filled = node_output(node, output)->buffer;
            filled->data = ALLOCATE(graph->attempt, char, (size_t)filled->bytes);
        }
        lc_graph_run_now(graph, node, &(Team){.threads = 1});
    }
}

static Number *read_numbers(Graph *graph, const Tensor *tensor, lichen_type type) {
    lc_require_number(graph, tensor);
    int64_t count = tensor_count(tensor);
    if (count > MOST_READ_ELEMENTS) {
        lc_abandon(
            graph->attempt, LICHEN_ERROR_LIMIT,
            "an operand that planning must read has shape %s, past the limit of 2^26 elements",
            lc_shape_text(&tensor->shape).text);
    }
    Number *numbers = ALLOCATE(graph->attempt, Number, (size_t)count);
    if (tensor->dependence != DEPENDS_ON_WEIGHTS) {
        graph->operator_has_read = DEPENDS_ON_SHAPES;
    }
    if (count == 0) {
        return numbers;
    }
    if (tensor->buffer->data == NULL) {
        evaluate(graph, tensor->buffer);
    }
    int64_t index[MAX_RANK] = {0};
    for (int64_t i = 0; i < count; i++) {
        numbers[i] = lc_load_number(tensor->type, known_data(tensor), tensor_locate(tensor, index));
        lc_shape_advance(&tensor->shape, index);
    }
    lc_convert_numbers(tensor->type, type, count, numbers);
    return numbers;
}

const int64_t *lc_read_integers(Graph *graph, const Tensor *tensor) {
    return &read_numbers(graph, tensor, LICHEN_I64)->integer;
}

const double *lc_read_reals(Graph *graph, const Tensor *tensor) {
    return &read_numbers(graph, tensor, LICHEN_F64)->real;
}

static const Tensor *single(Graph *graph, const Tensor *tensor) {
    if (tensor_count(tensor) != 1) {
        lc_reject(graph, "an operand has shape %s; expected one element",
                  lc_shape_text(&tensor->shape).text);
    }
    return tensor;
}

int64_t lc_read_integer(Graph *graph, const Tensor *tensor) {
    return *lc_read_integers(graph, single(graph, tensor));
}

double lc_read_real(Graph *graph, const Tensor *tensor) {
    return *lc_read_reals(graph, single(graph, tensor));
}
