/* Operators that sort elements into numbered groups, or sum up such groups. */
#include "graph/indexing.h"
#include "graph/movement.h"
#include "tflite/compile.h"

#include <float.h>

enum { BUCKETIZE_BOUNDARIES };

/* What a segment without members holds. */
static Tensor *neutral_element(Graph *graph, ScatterOp kind, lichen_type type) {
    if (kind == SCATTER_ADD || kind == SCATTER_MULTIPLY) {
        return lc_scalar(graph, type, kind == SCATTER_MULTIPLY);
    }
    if (type_is_float(type)) {
        return lc_scalar(graph, type, kind == SCATTER_MIN ? FLT_MAX : -FLT_MAX);
    }
    Number *extreme = ALLOCATE(graph->attempt, Number, 1);
    lc_store_number(type, extreme, 0,
                    kind == SCATTER_MIN ? lc_highest_number(type) : lc_lowest_number(type));
    return lc_constant(graph, type, SCALAR_SHAPE, extreme);
}

static Tensor *sum_up_segments(const LiteOp *op, Tensor *ids, int64_t count) {
    Graph *graph = op->graph;
    Tensor *x = lite_input(op, 0);
    lc_require_number(graph, x);
    lc_require_rank(graph, ids, "the list of segments", 0, x->shape.rank);
    int64_t dims[MAX_RANK + 1] = {count};
    int rank = 1;
    for (int axis = ids->shape.rank; axis < x->shape.rank; axis++) {
        dims[rank++] = tensor_dim(x, axis);
    }
    ScatterOp kind = (ScatterOp)op->variant;
    Tensor *empty = lc_broadcast(graph, neutral_element(graph, kind, x->type),
                                 lc_checked_shape(graph, dims, rank));
    return lc_scatter_at(graph, kind, empty, &(Addresses){ids->shape, 1, {ids}}, x);
}

static int64_t checked_count(Graph *graph, int64_t count) {
    return lc_checked_shape(graph, &count, 1).dims[0];
}

/* The numbers ascend, so the last tells how many segments there are. */
static Tensor *lower_segment_sum(const LiteOp *op) {
    Graph *graph = op->graph;
    Tensor *ids = lite_input(op, 1);
    lc_require_rank(graph, ids, "the list of segments", 1, 1);
    int64_t count = 0;
    if (tensor_count(ids) > 0) {
        Tensor *last = lc_slice(graph, ids, 0, tensor_count(ids) - 1, 1, 1);
        count = checked_count(graph, lc_read_integer(graph, last)) + 1;
    }
    return sum_up_segments(op, lc_checked_indices(graph, ids, count), count);
}

/* A negative number drops its element, into one more segment that is then cut off. */
static Tensor *lower_unsorted_segment(const LiteOp *op) {
    Graph *graph = op->graph;
    int64_t count = checked_count(graph, lc_read_integer(graph, lite_input(op, 2)));
    Tensor *given = lite_input(op, 1);
    Tensor *kept =
        lc_checked_indices(graph, lc_with_number(graph, MAP_MAX, given, 0), max_i64(count, 1));
    Tensor *ids = lc_select(graph, lc_with_number(graph, MAP_LESS, given, 0),
                            lc_scalar(graph, LICHEN_I64, (double)count), kept);
    return lc_slice(graph, sum_up_segments(op, ids, count + 1), 0, 0, count, 1);
}

static const void *prepare_bucketize(const LiteOp *op) {
    Attempt *attempt = op->graph->attempt;
    FlatVector list = lc_flat_vector(attempt, op->node->options, BUCKETIZE_BOUNDARIES, LICHEN_F32);
    StoredTensor *boundaries = ALLOCATE(attempt, StoredTensor, 1);
    *boundaries = (StoredTensor){LICHEN_F32, SHAPE(list.count), .data = list.data};
    return boundaries;
}

static void compile_bucketize(LiteScope *scope, const LiteNode *node) {
    const StoredTensor *list = node->prepared;
    lc_lite_count_entries(scope->compiler, list->shape.dims[0]);
    for (int64_t i = 1; i < list->shape.dims[0]; i++) {
        if (lc_load_real(LICHEN_F32, list->data, i) < lc_load_real(LICHEN_F32, list->data, i - 1)) {
            lc_lite_reject_node(scope->attempt, node,
                                "boundary %" PRId64 " is below the one before it", i);
        }
    }
    lc_lite_emit(scope, node, lc_lite_instruction(scope, node));
}

/* Counts the boundaries that each element has reached, by a binary search of all at once. */
static Tensor *lower_bucketize(const LiteOp *op) {
    Graph *graph = op->graph;
    Tensor *x = lite_input(op, 0);
    x = x->type == LICHEN_F64 ? x : lc_cast(graph, x, LICHEN_F32);
    Tensor *boundaries = lc_cast(graph, lc_stored_tensor(graph, op->node->prepared), x->type);
    Tensor *reached = lc_broadcast(graph, lc_scalar(graph, LICHEN_I32, 0), x->shape);
    for (int64_t open = tensor_count(boundaries); open > 0; open /= 2) {
        int64_t step = open - open / 2;
        Tensor *further = lc_with_number(graph, MAP_ADD, reached, (double)step);
        Tensor *probe =
            lc_gather(graph, boundaries, lc_with_number(graph, MAP_SUBTRACT, further, 1), 0);
        reached = lc_select(graph, lc_binary(graph, MAP_LESS, x, probe), reached, further);
    }
    return reached;
}

static const LiteOperator rows[] = {
    {"BUCKETIZE",
     {1, 1},
     {1, 1},
     .lower = lower_bucketize,
     .compile = compile_bucketize,
     .prepare = prepare_bucketize},
    {"SEGMENT_SUM", {2, 2}, {1, 1}, .lower = lower_segment_sum, SCATTER_ADD},
    {"UNSORTED_SEGMENT_MAX", {3, 3}, {1, 1}, .lower = lower_unsorted_segment, SCATTER_MAX},
    {"UNSORTED_SEGMENT_MIN", {3, 3}, {1, 1}, .lower = lower_unsorted_segment, SCATTER_MIN},
    {"UNSORTED_SEGMENT_PROD", {3, 3}, {1, 1}, .lower = lower_unsorted_segment, SCATTER_MULTIPLY},
    {"UNSORTED_SEGMENT_SUM", {3, 3}, {1, 1}, .lower = lower_unsorted_segment, SCATTER_ADD},
};

const LiteFamily lc_lite_segments = {rows, COUNT_OF(rows), "numbers"};
