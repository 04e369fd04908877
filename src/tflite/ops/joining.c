/* Operators that put tensors together, or cut one into several. */
#include "graph/movement.h"
#include "tflite/operator.h"

enum { CONCATENATION_AXIS, CONCATENATION_ACTIVATION };
enum { PACK_COUNT, PACK_AXIS };

/* Old converters let each part keep a scale of its own. */
static Tensor *part_in_output_scale(const LiteOp *op, int index) {
    const LiteTensor *part = lc_lite_declared_input(op, index);
    const LiteTensor *whole = lc_lite_declared_output(op, 0);
    bool is_alike = part->scale == whole->scale && part->zero_point == whole->zero_point;
    if (is_alike || part->scale == 0 || whole->scale == 0 || part->type != LICHEN_U8) {
        return lite_input(op, index);
    }
    return lite_stored_result(op, lite_real_input(op, index));
}

static Tensor *lower_concatenation(const LiteOp *op) {
    Graph *graph = op->graph;
    if (lite_byte(op, CONCATENATION_ACTIVATION, FUSED_NONE) != FUSED_NONE) {
        lc_lite_refuse(op, "a fused activation");
    }
    Tensor **parts = ALLOCATE(graph->attempt, Tensor *, (size_t)op->input_count);
    for (int i = 0; i < op->input_count; i++) {
        /* Scalars join into a list. */
        parts[i] = lc_extend_rank(graph, part_in_output_scale(op, i), 1);
    }
    return lc_concat(graph, parts, op->input_count, (int)lite_int(op, CONCATENATION_AXIS, 0));
}

static Tensor *lower_pack(const LiteOp *op) {
    Graph *graph = op->graph;
    int axis = (int)lite_int(op, PACK_AXIS, 0);
    Tensor **parts = ALLOCATE(graph->attempt, Tensor *, (size_t)op->input_count);
    for (int i = 0; i < op->input_count; i++) {
        parts[i] = lc_unsqueeze(graph, lite_input(op, i), axis);
    }
    return lc_concat(graph, parts, op->input_count, axis);
}

static Tensor *lower_unpack(const LiteOp *op) {
    Graph *graph = op->graph;
    Tensor *x = lite_input(op, 0);
    int axis = lc_checked_axis(graph, lite_int(op, PACK_AXIS, 0), x->shape.rank);
    if (tensor_dim(x, axis) != op->output_count) {
        lc_reject(graph, "axis %d of shape %s does not unpack into %d outputs", axis,
                  lc_shape_text(&x->shape).text, op->output_count);
    }
    for (int i = 0; i < op->output_count; i++) {
        lite_set_output(op, i, lc_squeeze(graph, lc_slice(graph, x, axis, i, 1, 1), axis));
    }
    return op->outputs[0];
}

static Tensor *lower_split(const LiteOp *op) {
    Tensor *x = lite_input(op, 1);
    int axis = lc_lite_input_axis(op, 0, x->shape.rank);
    if (tensor_dim(x, axis) % op->output_count != 0) {
        lc_reject(op->graph, "axis %d of shape %s has no %d equal parts", axis,
                  lc_shape_text(&x->shape).text, op->output_count);
    }
    int64_t size = tensor_dim(x, axis) / op->output_count;
    for (int i = 0; i < op->output_count; i++) {
        lite_set_output(op, i, lc_slice(op->graph, x, axis, i * size, size, 1));
    }
    return op->outputs[0];
}

/* A size of -1 stands for what the others leave. */
static Tensor *lower_split_v(const LiteOp *op) {
    Tensor *x = lite_input(op, 0);
    const int64_t *sizes = lc_lite_counted_integers(op, 1, op->output_count);
    int axis = lc_lite_input_axis(op, 2, x->shape.rank);
    int64_t rest = tensor_dim(x, axis);
    for (int i = 0; i < op->output_count; i++) {
        rest -= clamp_i64(sizes[i], 0, rest);
    }
    int64_t start = 0;
    for (int i = 0; i < op->output_count; i++) {
        int64_t size = sizes[i] == -1 ? rest : sizes[i];
        rest = sizes[i] == -1 ? -1 : rest;
        lite_set_output(op, i, lc_slice(op->graph, x, axis, start, size, 1));
        start += size;
    }
    if (start != tensor_dim(x, axis)) {
        lc_reject(op->graph, "the sizes add up to %" PRId64 ", but axis %d has %" PRId64, start,
                  axis, tensor_dim(x, axis));
    }
    return op->outputs[0];
}

static const LiteOperator rows[] = {
    {"CONCATENATION", {1, ANY_NUMBER}, {1, 1}, .lower = lower_concatenation},
    {"PACK", {1, ANY_NUMBER}, {1, 1}, .lower = lower_pack},
    {"SPLIT", {2, 2}, {1, ANY_NUMBER}, .lower = lower_split},
    {"SPLIT_V", {3, 3}, {1, ANY_NUMBER}, .lower = lower_split_v},
    {"UNPACK", {1, 1}, {1, ANY_NUMBER}, .lower = lower_unpack},
};

const LiteFamily lc_lite_joining = {rows, COUNT_OF(rows), "all"};
