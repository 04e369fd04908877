/* Operators that ask for a shape, or give the same elements another. */
#include "onnx/operator.h"

static int64_t clamped_axis(int64_t axis, int rank) {
    return clamp_i64(axis < 0 ? axis + rank : axis, 0, rank);
}

static Tensor *lower_shape(const Op *op) {
    const Shape *shape = &op_input(op, 0)->shape;
    int64_t start = clamped_axis(lc_op_integer(op, "start", 0), shape->rank);
    int64_t end = clamped_axis(lc_op_integer(op, "end", shape->rank), shape->rank);
    return lc_integers(op->graph, shape->dims + start, max_i64(end - start, 0));
}

static Tensor *lower_size(const Op *op) {
    int64_t count = tensor_count(op_input(op, 0));
    return lc_squeeze(op->graph, lc_integers(op->graph, &count, 1), 0);
}

static Integers required_list(const Op *op, const char *name, int index) {
    Integers list = lc_op_list(op, name, index);
    if (!list.is_given) {
        lc_reject(op->graph, "\"%s\" is missing", name);
    }
    return list;
}

static void check_new_rank(Graph *graph, int64_t rank) {
    if (rank > MAX_RANK) {
        lc_abandon(graph->attempt, LICHEN_ERROR_LIMIT,
                   "the rank %" PRId64 " is past the limit of %d", rank, MAX_RANK);
    }
}

static Tensor *lower_reshape(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    Integers wanted = required_list(op, "shape", 1);
    bool zero_copies = !lc_op_flag(op, "allowzero", false);
    check_new_rank(graph, wanted.count);
    Shape asked = {.rank = (int)wanted.count};
    int open_axis = -1;
    int64_t known_count = 1;
    for (int axis = 0; axis < asked.rank; axis++) {
        int64_t size = wanted.items[axis];
        if (size == 0 && zero_copies) {
            size = x->shape.dims[lc_checked_axis(graph, axis, x->shape.rank)];
        }
        if (size == -1 && open_axis < 0) {
            open_axis = axis;
        } else if (size >= 0) {
            known_count = multiply_saturating(known_count, size);
        }
        asked.dims[axis] = size;
    }
    if (open_axis >= 0) {
        if (known_count == 0 || tensor_count(x) % known_count != 0) {
            lc_reject(graph, "cannot reshape %s to %s", lc_shape_text(&x->shape).text,
                      lc_shape_text(&asked).text);
        }
        asked.dims[open_axis] = tensor_count(x) / known_count;
    }
    return lc_reshape(graph, x, asked);
}

static Tensor *lower_flatten(const Op *op) {
    Tensor *x = op_input(op, 0);
    int rank = x->shape.rank;
    return lc_flatten(op->graph, x,
                      lc_op_integer(op, "axis", 1) == rank ? rank : lc_op_axis(op, 1, rank));
}

static Tensor *lower_squeeze(const Op *op) {
    return lc_squeeze_listed(op->graph, op_input(op, 0), lc_op_list(op, "axes", 1));
}

static Tensor *lower_unsqueeze(const Op *op) {
    Tensor *x = op_input(op, 0);
    Integers axes = required_list(op, "axes", 1);
    check_new_rank(op->graph, x->shape.rank + axes.count);
    Shape shape = {.rank = x->shape.rank + (int)axes.count};
    AxisSet added = lc_checked_axes(op->graph, axes, shape.rank).set;
    for (int axis = 0, source = 0; axis < shape.rank; axis++) {
        shape.dims[axis] = (added >> axis & 1) != 0 ? 1 : x->shape.dims[source++];
    }
    return lc_reshape(op->graph, x, shape);
}

static Tensor *lower_transpose(const Op *op) {
    Tensor *x = op_input(op, 0);
    Integers permutation = lc_op_integers(op, "perm");
    if (permutation.count > 0) {
        return lc_transpose(op->graph, x, permutation.items, permutation.count);
    }
    int64_t reversed[MAX_RANK] = {0};
    for (int axis = 0; axis < x->shape.rank; axis++) {
        reversed[axis] = x->shape.rank - 1 - axis;
    }
    return lc_transpose(op->graph, x, reversed, x->shape.rank);
}

static Tensor *lower_expand(const Op *op) {
    Tensor *x = op_input(op, 0);
    Integers dims = lc_op_input_integers(op, 1);
    Shape wanted = lc_checked_shape(op->graph, dims.items, dims.count);
    return lc_broadcast(op->graph, x, lc_broadcast_shapes(op->graph, &x->shape, &wanted));
}

/* Splits the axes of an image, reorders the six parts, and merges them again. The merge is made
 * with the channels last if that is how the input lies, since its readers will want the same. */
static Tensor *regroup(Graph *graph, Tensor *x, Shape parts, const int64_t *order, Shape result) {
    bool is_channels_last = tensor_stride(x, 1) == 1 && tensor_dim(x, 1) > 1;
    Tensor *reordered = lc_transpose(graph, lc_reshape(graph, x, parts), order, parts.rank);
    if (!is_channels_last) {
        return lc_reshape(graph, reordered, result);
    }
    int channel_parts = result.dims[1] > tensor_dim(x, 1) ? 3 : 1;
    for (int i = 0; i < channel_parts; i++) {
        reordered = lc_move_axis(graph, reordered, 1, -1);
    }
    Shape moved = SHAPE(result.dims[0], result.dims[2], result.dims[3], result.dims[1]);
    return lc_move_axis(graph, lc_reshape(graph, reordered, moved), -1, 1);
}

enum { DEPTH_COLUMN_ROW, COLUMN_ROW_DEPTH };

static int64_t block_size(const Op *op) {
    lc_require_rank(op->graph, op_input(op, 0), "the input", 4, 4);
    return lc_op_size(op, "blocksize");
}

NORETURN static void reject_block_size(const Op *op, int64_t block) {
    lc_reject(op->graph, "blocks of %" PRId64 " by %" PRId64 " do not divide the shape %s", block,
              block, lc_shape_text(&op_input(op, 0)->shape).text);
}

static Tensor *lower_depth_to_space(const Op *op) {
    int64_t block = block_size(op);
    Tensor *x = op_input(op, 0);
    const int64_t *dims = x->shape.dims;
    if (dims[1] % (block * block) != 0) {
        reject_block_size(op, block);
    }
    int64_t depth = dims[1] / (block * block);
    Shape result = SHAPE(dims[0], depth, multiply_saturating(dims[2], block),
                         multiply_saturating(dims[3], block));
    if (lc_op_choice(op, "mode", "DCR CRD") == DEPTH_COLUMN_ROW) {
        Shape parts = SHAPE(dims[0], block, block, depth, dims[2], dims[3]);
        return regroup(op->graph, x, parts, (int64_t[]){0, 3, 4, 1, 5, 2}, result);
    }
    Shape parts = SHAPE(dims[0], depth, block, block, dims[2], dims[3]);
    return regroup(op->graph, x, parts, (int64_t[]){0, 1, 4, 2, 5, 3}, result);
}

static Tensor *lower_space_to_depth(const Op *op) {
    static const int64_t orders[][6] = {[DEPTH_COLUMN_ROW] = {0, 3, 5, 1, 2, 4},
                                        [COLUMN_ROW_DEPTH] = {0, 1, 3, 5, 2, 4}};
    int64_t block = block_size(op);
    Tensor *x = op_input(op, 0);
    const int64_t *dims = x->shape.dims;
    if (dims[2] % block != 0 || dims[3] % block != 0) {
        reject_block_size(op, block);
    }
    int64_t height = dims[2] / block;
    int64_t width = dims[3] / block;
    Shape parts = SHAPE(dims[0], dims[1], height, block, width, block);
    Shape result = SHAPE(dims[0], multiply_saturating(dims[1], block * block), height, width);
    return regroup(op->graph, x, parts, orders[lc_op_choice(op, "mode", "DCR CRD")], result);
}

static const Operator rows[] = {
    {"DepthToSpace", 1, {1, 1}, {1, 1}, "blocksize mode", .lower = lower_depth_to_space},
    {"Expand", 8, {2, 2}, {1, 1}, "", .lower = lower_expand},
    {"Flatten", 1, {1, 1}, {1, 1}, "axis", .lower = lower_flatten},
    {"Reshape", 1, {1, 2}, {1, 1}, "allowzero shape<5", .lower = lower_reshape},
    {"Shape", 1, {1, 1}, {1, 1}, "end start", .lower = lower_shape},
    {"Size", 1, {1, 1}, {1, 1}, "", .lower = lower_size},
    {"SpaceToDepth", 1, {1, 1}, {1, 1}, "blocksize mode", .lower = lower_space_to_depth},
    {"Squeeze", 1, {1, 2}, {1, 1}, "axes<13", .lower = lower_squeeze},
    {"Transpose", 1, {1, 1}, {1, 1}, "perm", .lower = lower_transpose},
    {"Unsqueeze", 1, {1, 2}, {1, 1}, "axes<13", .lower = lower_unsqueeze},
};

const OperatorFamily lc_onnx_shapes = {rows, COUNT_OF(rows), .domain = "", .types = "all"};
