/* Making tensors and nodes, and working out what each result depends on. */
#include "graph/graph.h"

#include "base/hash.h"
#include "base/integers.h"

#include <string.h>

enum {
    /* A tiny result is computed at once only if its inputs are no larger than this. */
    LARGEST_FOLDED_INPUT = 1024,
    /* Below this a result is worth keeping, however small the weights that it comes from. */
    SMALLEST_WIDENED_BYTES = 64 << 10
};

static Dependence greater(Dependence a, Dependence b) {
    return a > b ? a : b;
}

Tensor *lc_new_tensor(Graph *graph, lichen_type type, const Shape *shape, const AxisOrder *order) {
    Tensor *tensor = ALLOCATE(graph->attempt, Tensor, 1);
    tensor->type = type;
    tensor->dependence = DEPENDS_ON_DATA;
    tensor->shape = lc_checked_shape(graph, shape->dims, shape->rank);
    int64_t stride = 1;
    for (int place = shape->rank - 1; place >= 0; place--) {
        int axis = order == NULL ? place : order->axes[place];
        tensor->strides[axis] = stride;
        stride *= max_i64(shape->dims[axis], 1);
    }
    tensor->buffer = ALLOCATE(graph->attempt, Buffer, 1);
    tensor->buffer->bytes = shape_count(shape) * type_size(type);
    tensor->buffer->dependence = DEPENDS_ON_DATA;
    return tensor;
}

Tensor *lc_new_view(Graph *graph, const Tensor *source) {
    Tensor *view = lc_duplicate_in(graph->attempt, graph->attempt->arena, source, sizeof *source);
    view->dependence = greater(source->dependence, graph->operator_has_read);
    view->arranged = NULL;
    return view;
}

static Tensor *make_known(Tensor *tensor, const void *data, Dependence dependence) {
    Buffer *buffer = tensor->buffer;
    buffer->data = buffer->bytes == 0 ? (const void *)tensor : data;
    buffer->dependence = dependence;
    tensor->dependence = dependence;
    if (dependence == DEPENDS_ON_WEIGHTS) {
        buffer->recipe = lc_hash_bytes(0, data, (size_t)buffer->bytes);
    }
    return tensor;
}

Tensor *lc_constant(Graph *graph, lichen_type type, Shape shape, const void *data) {
    return make_known(lc_new_tensor(graph, type, &shape, NULL), data,
                      graph->operator_has_only_weights ? DEPENDS_ON_WEIGHTS : DEPENDS_ON_SHAPES);
}

Tensor *lc_integers(Graph *graph, const int64_t *integers, int64_t count) {
    const void *copy = lc_duplicate_in(graph->attempt, graph->attempt->arena, integers,
                                       (size_t)count * sizeof *integers);
    return lc_constant(graph, LICHEN_I64, SHAPE(count), copy);
}

Tensor *lc_scalar(Graph *graph, lichen_type type, double number) {
    Tensor *tensor = lc_new_tensor(graph, type, &SCALAR_SHAPE, NULL);
    lc_require_number(graph, tensor);
    void *data = ALLOCATE(graph->attempt, Number, 1);
    lc_store_real(type, data, 0, number);
    return make_known(tensor, data, graph->operator_has_read);
}

static Dependence dependence_of(const Graph *graph, const Node *node) {
    Dependence dependence = greater(node->dependence, graph->operator_has_read);
    for (int i = 0; i < node->input_count; i++) {
        const Tensor *input = node->operands[i];
        /* Data that has been revealed is fixed for the plan. */
        bool is_revealed = input->dependence == DEPENDS_ON_DATA && input->buffer->data != NULL;
        dependence = greater(dependence, is_revealed ? DEPENDS_ON_SHAPES : input->dependence);
    }
    return dependence;
}

static bool folds_at_once(const Node *node) {
    if (node->dependence == DEPENDS_ON_DATA) {
        return false;
    }
    for (int i = 0; i < node->input_count; i++) {
        const Tensor *input = node->operands[i];
        if (input->buffer->data == NULL || tensor_count(input) > LARGEST_FOLDED_INPUT) {
            return false;
        }
    }
    for (int i = 0; i < node->output_count; i++) {
        if (tensor_count(node_output(node, i)) > TINY_COUNT) {
            return false;
        }
    }
    return true;
}

static bool has_only_empty_outputs(const Node *node) {
    for (int i = 0; i < node->output_count; i++) {
        if (node_output(node, i)->buffer->bytes > 0) {
            return false;
        }
    }
    return true;
}

static uint64_t hash_operand(uint64_t hash, const Tensor *tensor) {
    hash = hash_word(hash, tensor->buffer->recipe);
    hash = hash_word(hash, (uint64_t)tensor->offset);
    hash = hash_word(hash, (uint64_t)tensor->type << 8 | (uint64_t)tensor->shape.rank);
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        if (tensor->shape.dims[axis] != 1) {
            hash = hash_word(hash, (uint64_t)tensor->strides[axis]);
        }
        hash = hash_word(hash, (uint64_t)tensor->shape.dims[axis]);
    }
    return hash;
}

static bool is_broadcast(const Tensor *tensor) {
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        if (tensor->strides[axis] == 0 && tensor->shape.dims[axis] > 1) {
            return true;
        }
    }
    return false;
}

/* Whether the result owes its size to broadcasts alone. */
static bool takes_size_from_broadcast(const Node *node) {
    int as_large = 0;
    int broadcast = 0;
    for (int i = 0; i < node->input_count; i++) {
        if (tensor_count(node->operands[i]) == tensor_count(node_output(node, 0))) {
            as_large++;
            broadcast += is_broadcast(node->operands[i]);
        }
    }
    return as_large > 0 && broadcast == as_large;
}

/* Names the outputs of a node that reads only weights, so that later plans find them again. */
static void write_recipes(const Graph *graph, const Node *node) {
    uint64_t recipe =
        lc_hash_bytes((uintptr_t)node->primitive, node->attributes, node->attributes_size);
    int64_t source_bytes = 0;
    bool is_widened = false;
    /* An operator with data may spread a weight over its batch, and the model must not keep a copy
     * for every size of that. */
    bool is_spread = !graph->operator_has_only_weights && takes_size_from_broadcast(node);
    for (int i = 0; i < node->input_count; i++) {
        const Tensor *input = node->operands[i];
        recipe = hash_operand(recipe, input);
        source_bytes += min_i64(input->buffer->bytes, MAX_ELEMENTS / node->input_count);
        is_widened |= input->buffer->is_widened;
        is_spread |= input->buffer->is_spread;
    }
    for (int i = 0; i < node->output_count; i++) {
        Buffer *buffer = node_output(node, i)->buffer;
        recipe = hash_operand(recipe, node_output(node, i));
        buffer->recipe = recipe;
        buffer->is_spread = !node->primitive->is_worth_keeping && is_spread;
        buffer->is_widened = !node->primitive->is_worth_keeping &&
                             buffer->bytes >= SMALLEST_WIDENED_BYTES &&
                             (is_widened || buffer->bytes > source_bytes);
    }
}

static void fold(Graph *graph, const Node *node, Dependence dependence) {
    for (int i = 0; i < node->output_count; i++) {
        Buffer *buffer = node_output(node, i)->buffer;
        buffer->data = ALLOCATE(graph->attempt, char, (size_t)buffer->bytes);
    }
    if (!has_only_empty_outputs(node)) {
        lc_graph_run_now(graph, node, &(Team){.threads = 1});
    }
    for (int i = 0; i < node->output_count; i++) {
        Tensor *output = node_output(node, i);
        make_known(output, output->buffer->data, dependence);
    }
}

void lc_add_node(Graph *graph, const Node *node) {
    Dependence dependence = dependence_of(graph, node);
    if (has_only_empty_outputs(node)) {
        fold(graph, node, dependence == DEPENDS_ON_DATA ? DEPENDS_ON_SHAPES : dependence);
        return;
    }
    if (folds_at_once(node)) {
        fold(graph, node, dependence);
        return;
    }

    Attempt *attempt = graph->attempt;
    size_t operand_count = (size_t)node->input_count + (size_t)node->output_count;
    Node *added = lc_duplicate_in(attempt, attempt->arena, node, sizeof *node);
    if (added->attributes_size == 0) {
        added->attributes_size = node->primitive->attributes_size;
    }
    added->attributes =
        lc_duplicate_in(attempt, attempt->arena, node->attributes, added->attributes_size);
    added->operands =
        lc_duplicate_in(attempt, attempt->arena, node->operands, operand_count * sizeof(Tensor *));
    added->name = graph->operator_name;
    for (int i = 0; i < node->output_count; i++) {
        Tensor *output = node_output(node, i);
        output->dependence = dependence;
        output->buffer->dependence = dependence;
        output->buffer->producer = added;
        output->buffer->serial = graph->nodes.count;
    }
    if (dependence == DEPENDS_ON_WEIGHTS) {
        write_recipes(graph, added);
    }
    LIST_APPEND(attempt, graph->nodes, added);
}

Tensor *lc_add_simple_node(Graph *graph, const Primitive *primitive, const void *attributes,
                           Tensor *const *inputs, int input_count, Tensor *output) {
    Tensor **operands = ALLOCATE(graph->attempt, Tensor *, (size_t)input_count + 1);
    for (int i = 0; i < input_count; i++) {
        operands[i] = inputs[i];
    }
    operands[input_count] = output;
    lc_add_node(graph, &(Node){.primitive = primitive,
                               .attributes = attributes,
                               .operands = operands,
                               .input_count = input_count,
                               .output_count = 1});
    return output;
}

static bool is_needed(const Node *node) {
    for (int i = 0; i < node->output_count; i++) {
        const Buffer *buffer = node_output(node, i)->buffer;
        if (buffer->readers > 0 && buffer->data == NULL && buffer->producer == node) {
            return true;
        }
    }
    return false;
}

static void forget_readers(const NodeList *nodes) {
    for (size_t i = 0; i < nodes->count; i++) {
        const Node *node = nodes->items[i];
        for (int operand = 0; operand < node->input_count + node->output_count; operand++) {
            node->operands[operand]->buffer->readers = 0;
        }
    }
}

static void count_reads(const Node *node) {
    for (int input = 0; input < node->input_count; input++) {
        node->operands[input]->buffer->readers++;
    }
}

void lc_graph_count_readers(Graph *graph) {
    forget_readers(&graph->nodes);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        count_reads(graph->nodes.items[i]);
    }
}

void lc_graph_prune(Graph *graph, Tensor *const *results, size_t count) {
    NodeList *nodes = &graph->nodes;
    forget_readers(nodes);
    for (size_t i = 0; i < count; i++) {
        results[i]->buffer->readers++;
    }
    size_t first_kept = nodes->count;
    for (size_t i = nodes->count; i-- > 0;) {
        Node *node = nodes->items[i];
        if (!is_needed(node)) {
            continue;
        }
        count_reads(node);
        nodes->items[--first_kept] = node;
    }
    if (first_kept > 0) {
        nodes->count -= first_kept;
        memmove(nodes->items, nodes->items + first_kept, nodes->count * sizeof(Node *));
    }
}
