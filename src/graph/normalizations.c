/* Finding layer and RMS norms that an exporter wrote out, as older opsets and most language models
 * have them. */
#include "graph/map.h"
#include "graph/reduce.h"
#include "graph/views.h"

/* A map of one operation, which is how all maps are until fusion. */
typedef struct Operation {
    const Tensor *arguments[2]; /* NULL for a number. */
    double number;
} Operation;

/* The node of that kind whose result the tensor is, perhaps broadcast or with axes of size 1 added.
 */
static const Node *maker_of(const Tensor *tensor, const Primitive *primitive) {
    const Node *node = tensor != NULL ? tensor->buffer->producer : NULL;
    bool is_whole = node != NULL && node->primitive == primitive && node->input_count > 0 &&
                    tensor->offset == 0 && tensor->type == LICHEN_F32 &&
                    node->operands[0]->type == LICHEN_F32;
    return is_whole ? node : NULL;
}

/* Whether `read` is `written` itself, or that repeated along its axes of size 1. */
static bool spreads(const Tensor *read, const Tensor *written) {
    bool is_same = read->shape.rank == written->shape.rank;
    for (int axis = 0; axis < read->shape.rank && is_same; axis++) {
        int64_t size = tensor_dim(written, axis);
        is_same = size == 1 ? tensor_dim(read, axis) == 1 || read->strides[axis] == 0
                            : tensor_dim(read, axis) == size &&
                                  read->strides[axis] == written->strides[axis];
    }
    return is_same;
}

static bool is_made_by(const Tensor *tensor, MapOp op, Operation *operation) {
    const Node *node = maker_of(tensor, &lc_map_primitive);
    const MapProgram *program = node != NULL ? node->attributes : NULL;
    if (node == NULL || program->code[program->length - 1].op != op ||
        !spreads(tensor, node_output(node, 0))) {
        return false;
    }
    *operation = (Operation){0};
    for (int i = 0; i < map_op_arity(op); i++) {
        const MapInstruction *source = &program->code[i];
        if (source->op == MAP_LOAD) {
            operation->arguments[i] = node->operands[source->arguments[0]];
        } else {
            operation->number = source->constant.real;
        }
    }
    return true;
}

/* What the tensor is the mean of, over just the last axis; or NULL. */
static Tensor *averaged(const Tensor *tensor) {
    const Node *node = maker_of(tensor, &lc_reduce_primitive);
    const ReduceAttributes *attributes = node != NULL ? node->attributes : NULL;
    bool is_mean = node != NULL && attributes->op == REDUCE_MEAN && tensor->shape.rank > 0 &&
                   attributes->axes == 1U << (tensor->shape.rank - 1) &&
                   spreads(tensor, node_output(node, 0));
    return is_mean ? node->operands[0] : NULL;
}

static bool is(const Tensor *a, const Tensor *b) {
    return a != NULL && b != NULL && lc_tensor_same(a, b);
}

/* If `x` is some tensor less its own mean, that tensor. */
static Tensor *uncentred(const Tensor *x) {
    Operation difference;
    if (!is_made_by(x, MAP_SUBTRACT, &difference)) {
        return NULL;
    }
    Tensor *source = averaged(difference.arguments[1]);
    return is(source, difference.arguments[0]) && lc_shape_equal(&source->shape, &x->shape) ? source
                                                                                            : NULL;
}

/* x / sqrt(mean(x * x) + epsilon) */
static Tensor *try_quotient(Graph *graph, Tensor *x, const Tensor *divisor) {
    Operation root;
    Operation sum;
    Operation square;
    if (!is_made_by(divisor, MAP_SQRT, &root) || !is_made_by(root.arguments[0], MAP_ADD, &sum) ||
        sum.arguments[1] != NULL ||
        !is_made_by(averaged(sum.arguments[0]), MAP_MULTIPLY, &square) ||
        !is(square.arguments[0], x) || !is(square.arguments[1], x)) {
        return NULL;
    }
    Tensor *source = uncentred(x);
    return source != NULL ? lc_normalize(graph, source, -1, sum.number)
                          : lc_normalize_rms(graph, x, -1, sum.number);
}

static Tensor *try_product(Graph *graph, Tensor *x, const Tensor *factor) {
    Operation quotient;
    bool is_reciprocal = is_made_by(factor, MAP_DIVIDE, &quotient) &&
                         quotient.arguments[0] == NULL && quotient.number == 1;
    return is_reciprocal ? try_quotient(graph, x, quotient.arguments[1]) : NULL;
}

Tensor *lc_try_normalization(Graph *graph, MapOp op, Tensor *a, Tensor *b) {
    bool is_first_whole = tensor_count(a) > tensor_count(b);
    Tensor *x = is_first_whole ? a : b;
    /* A norm over another axis than the one in memory would add a copy each way. */
    if (!graph->rewrites || tensor_count(a) == tensor_count(b) || x->shape.rank == 0 ||
        tensor_stride(x, -1) != 1) {
        return NULL;
    }
    if (op != MAP_MULTIPLY && op != MAP_DIVIDE) {
        return NULL;
    }
    Shape shape = lc_broadcast_shapes(graph, &a->shape, &b->shape);
    if (!lc_shape_equal(&shape, &x->shape)) {
        return NULL;
    }
    if (op == MAP_MULTIPLY) {
        return try_product(graph, x, is_first_whole ? b : a);
    }
    return is_first_whole ? try_quotient(graph, a, b) : NULL;
}
