/* Operators that cut tensors apart, or put them together. */
#include "graph/movement.h"
#include "onnx/operator.h"

/* The axes that a list of `count` items is for: those given, or else the first ones. */
static Axes listed_axes(const Op *op, Integers axes, int64_t count, int rank) {
    if (axes.count > 0) {
        lc_op_require_count(op, "axes", axes.count, count);
        return lc_checked_axes(op->graph, axes, rank);
    }
    if (count > rank) {
        lc_reject(op->graph, "there are items for %" PRId64 " axes, but the input has %d", count,
                  rank);
    }
    return lc_axis_range(0, (int)count);
}

static Tensor *slice_axis(Graph *graph, Tensor *x, int axis, int64_t start, int64_t end,
                          int64_t step) {
    int64_t size = tensor_dim(x, axis);
    if (step == 0) {
        lc_reject(graph, "the step for axis %d is 0", axis);
    }
    if (size == 0) {
        return x;
    }
    step = clamp_i64(step, -size, size);
    start += start < 0 ? size : 0;
    end += end < 0 ? size : 0;
    if (step > 0) {
        start = clamp_i64(start, 0, size);
        return lc_slice(graph, x, axis, start, divide_up(clamp_i64(end, start, size) - start, step),
                        step);
    }
    start = clamp_i64(start, 0, size - 1);
    return lc_slice(graph, x, axis, start, divide_up(start - clamp_i64(end, -1, start), -step),
                    step);
}

static Tensor *lower_slice(const Op *op) {
    Tensor *x = op_input(op, 0);
    Integers starts = lc_op_list(op, "starts", 1);
    Integers ends = lc_op_list(op, "ends", 2);
    Axes axes = listed_axes(op, lc_op_list(op, "axes", 3), starts.count, x->shape.rank);
    Integers steps = lc_op_input_integers(op, 4);
    if (!starts.is_given) {
        lc_reject(op->graph, "\"starts\" is missing");
    }
    lc_op_require_count(op, "ends", ends.count, starts.count);
    if (steps.count > 0) {
        lc_op_require_count(op, "steps", steps.count, starts.count);
    }
    for (int i = 0; i < axes.count; i++) {
        int64_t step = steps.count > 0 ? steps.items[i] : 1;
        x = slice_axis(op->graph, x, axes.items[i], starts.items[i], ends.items[i], step);
    }
    return x;
}

/* Since opset 18, the last of the equal parts may fall short. */
static Integers equal_parts(const Op *op, int64_t size) {
    int count = op->output_count;
    if (lc_op_integer(op, "num_outputs", count) != count) {
        lc_reject(op->graph, "\"num_outputs\" differs from the node's %d outputs", count);
    }
    if (op->opset < 18 && size % count != 0) {
        lc_reject(op->graph, "an axis of size %" PRId64 " has no %d equal parts", size, count);
    }
    int64_t *sizes = ALLOCATE(op->graph->attempt, int64_t, (size_t)count);
    int64_t part = divide_up(size, count);
    for (int i = 0; i < count; i++) {
        sizes[i] = clamp_i64(size - i * part, 0, part);
    }
    return (Integers){sizes, count, true};
}

static Tensor *lower_split(const Op *op) {
    Tensor *x = op_input(op, 0);
    int axis = lc_op_axis(op, 0, x->shape.rank);
    Integers sizes = lc_op_list(op, "split", 1);
    if (sizes.count == 0) {
        sizes = equal_parts(op, tensor_dim(x, axis));
    }
    lc_op_require_count(op, "split", sizes.count, op->output_count);
    int64_t start = 0;
    for (int i = 0; i < op->output_count; i++) {
        op_set_output(op, i, lc_slice(op->graph, x, axis, start, sizes.items[i], 1));
        start += sizes.items[i];
    }
    if (start != tensor_dim(x, axis)) {
        lc_reject(op->graph, "the parts add up to %" PRId64 "; expected %" PRId64, start,
                  tensor_dim(x, axis));
    }
    return op->lowering->outputs[0];
}

static Tensor *lower_concat(const Op *op) {
    if (op->opset >= 4) {
        lc_op_require(op, "axis");
    }
    Tensor *first = op_input(op, 0);
    int axis = lc_op_axis(op, 1, first->shape.rank);
    Tensor **parts = ALLOCATE(op->graph->attempt, Tensor *, (size_t)op->input_count);
    int count = 0;
    /* An input that adds nothing may have any other sizes, as a cache does that starts empty. */
    for (int i = 0; i < op->input_count; i++) {
        Tensor *part = op_input(op, i);
        lc_require_same_type(op->graph, first, part);
        lc_require_rank(op->graph, part, "an input", first->shape.rank, first->shape.rank);
        if (tensor_dim(part, axis) > 0) {
            parts[count++] = part;
        }
    }
    return count > 0 ? lc_concat(op->graph, parts, count, axis) : first;
}

static Tensor *pad_value(const Op *op) {
    const OnnxAttribute *value = lc_op_attribute(op, "value", ATTRIBUTE_REAL);
    if (value != NULL) {
        return lc_scalar(op->graph, op_input(op, 0)->type, value->real);
    }
    Tensor *input = op_optional(op, 2);
    return input != NULL && tensor_count(input) > 0 ? lc_op_scalar(op, 2) : NULL;
}

static Tensor *lower_pad(const Op *op) {
    static const PadMode modes[] = {PAD_CONSTANT, PAD_REFLECT, PAD_EDGE, PAD_WRAP};
    PadMode mode = modes[lc_op_choice(op, "mode", "constant reflect edge wrap")];
    Tensor *x = op_input(op, 0);
    int rank = x->shape.rank;
    bool has_old_name = lc_node_attribute(op->node, "paddings") != NULL;
    Integers pads = lc_op_list(op, has_old_name ? "paddings" : "pads", 1);
    Integers listed = lc_op_input_integers(op, 3);
    Axes axes = listed.is_given ? lc_checked_axes(op->graph, listed, rank) : lc_axis_range(0, rank);
    lc_op_require_count(op, "pads", pads.count, 2 * (int64_t)axes.count);
    int64_t before[MAX_RANK] = {0};
    int64_t after[MAX_RANK] = {0};
    for (int i = 0; i < axes.count; i++) {
        before[axes.items[i]] = pads.items[i];
        after[axes.items[i]] = pads.items[axes.count + i];
    }
    return lc_pad(op->graph, x, before, after, mode, pad_value(op));
}

static Tensor *lower_tile(const Op *op) {
    Tensor *x = op_input(op, 0);
    Integers repeats = lc_op_input_integers(op, 1);
    lc_op_require_count(op, "repeats", repeats.count, x->shape.rank);
    for (int axis = x->shape.rank - 1; axis >= 0; axis--) {
        x = lc_tile(op->graph, x, axis, repeats.items[axis]);
    }
    return x;
}

static Tensor *lower_tile_one_axis(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    int64_t times = lc_read_integer(graph, op_input(op, 1));
    int axis = lc_checked_axis(graph, lc_read_integer(graph, op_input(op, 2)), x->shape.rank);
    return lc_tile(graph, x, axis, times);
}

static const Operator rows[] = {
    {"Concat", 1, {1, MANY}, {1, 1}, "axis", .lower = lower_concat},
    {"Pad", 1, {1, 4}, {1, 1}, "mode paddings<2 pads<11 value<11", .lower = lower_pad},
    {"Slice", 1, {1, 5}, {1, 1}, "axes<10 ends<10 starts<10", .lower = lower_slice},
    {"Split", 1, {1, 2}, {1, MANY}, "axis num_outputs split<13", .lower = lower_split},
    {"Tile", 1, {3, 3}, {1, 1}, "", .lower = lower_tile_one_axis},
    {"Tile", 6, {2, 2}, {1, 1}, "", .lower = lower_tile},
};

const OperatorFamily lc_onnx_slicing = {rows, COUNT_OF(rows), .domain = "", .types = "all"};
