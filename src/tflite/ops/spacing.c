/* Operators that pad a tensor, or move its blocks between axes. */
#include "graph/blocks.h"
#include "graph/movement.h"
#include "tflite/operator.h"

enum { MIRROR_PAD_MODE };
enum { BLOCK_SIZE };

typedef struct Padding {
    int64_t before[MAX_RANK];
    int64_t after[MAX_RANK];
} Padding;

/* From an input that has a pair for each of `count` axes. */
static Padding input_margins(const LiteOp *op, int index, int first_axis, int count) {
    const int64_t *pairs = lc_lite_counted_integers(op, index, 2 * (int64_t)count);
    Padding margins = {0};
    for (int axis = first_axis; axis < first_axis + count; axis++, pairs += 2) {
        if (pairs[0] < 0 || pairs[1] < 0) {
            lc_reject(op->graph,
                      "axis %d has the margins %" PRId64 " and %" PRId64 "; expected 0 or more",
                      axis, pairs[0], pairs[1]);
        }
        margins.before[axis] = pairs[0];
        margins.after[axis] = pairs[1];
    }
    return margins;
}

/* What stands for 0 in the output. */
static Tensor *zero_point(const LiteOp *op) {
    const LiteTensor *output = lc_lite_declared_output(op, 0);
    return output->scale == 0 ? NULL
                              : lc_scalar(op->graph, output->type, (double)output->zero_point);
}

static Tensor *lower_pad(const LiteOp *op) {
    Tensor *x = lite_input(op, 0);
    Padding margins = input_margins(op, 1, 0, x->shape.rank);
    Tensor *fill = lite_optional(op, 2) != NULL ? lite_input(op, 2) : zero_point(op);
    return lc_pad(op->graph, x, margins.before, margins.after, PAD_CONSTANT, fill);
}

static Tensor *lower_mirror_pad(const LiteOp *op) {
    int mode = lite_byte(op, MIRROR_PAD_MODE, 0);
    if (mode > 1) {
        lc_reject(op->graph, "the mode is %d; expected 0 (reflect) or 1 (symmetric)", mode);
    }
    Tensor *x = lite_input(op, 0);
    Padding margins = input_margins(op, 1, 0, x->shape.rank);
    for (int axis = 0; axis < x->shape.rank; axis++) {
        int64_t margin = max_i64(margins.before[axis], margins.after[axis]);
        if (margin > max_i64(tensor_dim(x, axis) - 1 + mode, 0)) {
            lc_reject(op->graph, "axis %d of shape %s is too short to mirror %" PRId64 " elements",
                      axis, lc_shape_text(&x->shape).text, margin);
        }
    }
    return lc_pad(op->graph, x, margins.before, margins.after,
                  mode == 0 ? PAD_REFLECT : PAD_SYMMETRIC, NULL);
}

static int64_t checked_block(const LiteOp *op, int64_t block) {
    if (block < 1 || block > INT32_MAX) {
        lc_reject(op->graph, "a block has the size %" PRId64 "; expected 1 to 2^31 - 1", block);
    }
    return block;
}

static Tensor *lower_dilate(const LiteOp *op) {
    Graph *graph = op->graph;
    Tensor *x = lite_input(op, 0);
    const int64_t *dilations = lc_lite_counted_integers(op, 1, x->shape.rank);
    for (int axis = 0; axis < x->shape.rank; axis++) {
        checked_block(op, dilations[axis]);
    }
    return lc_dilate(graph, x, dilations, lite_input(op, 2));
}

/* ---- Blocks --------------------------------------------------------------------------------- */

static BlockSize square_block(const LiteOp *op) {
    int64_t side = checked_block(op, lite_int(op, BLOCK_SIZE, 0));
    return (BlockSize){side, side};
}

static Tensor *lower_depth_to_space(const LiteOp *op) {
    return lc_depth_to_space(op->graph, lite_input(op, 0), square_block(op));
}

static Tensor *lower_space_to_depth(const LiteOp *op) {
    return lc_space_to_depth(op->graph, lite_input(op, 0), square_block(op));
}

/* A picture, or a row as a picture that is one wide, with its blocks and its margins. */
typedef struct Tiling {
    Tensor *picture;
    BlockSize block;
    Padding margins;
} Tiling;

static Tiling read_tiling(const LiteOp *op) {
    Tensor *x = lite_input(op, 0);
    lc_require_rank(op->graph, x, "the input", 3, 4);
    int count = x->shape.rank - 2;
    const int64_t *sides = lc_lite_counted_integers(op, 1, count);
    BlockSize block = {checked_block(op, sides[0]), count == 2 ? checked_block(op, sides[1]) : 1};
    return (Tiling){count == 2 ? x : lc_unsqueeze(op->graph, x, 2), block,
                    input_margins(op, 2, 1, count)};
}

static Tensor *in_input_rank(const LiteOp *op, Tensor *picture) {
    return lite_input(op, 0)->shape.rank == 4 ? picture : lc_squeeze(op->graph, picture, 2);
}

static Tensor *lower_space_to_batch(const LiteOp *op) {
    Graph *graph = op->graph;
    Tiling tiling = read_tiling(op);
    Tensor *x = lc_pad(graph, tiling.picture, tiling.margins.before, tiling.margins.after,
                       PAD_CONSTANT, zero_point(op));
    return in_input_rank(op, lc_space_to_batch(graph, x, tiling.block));
}

static Tensor *lower_batch_to_space(const LiteOp *op) {
    Graph *graph = op->graph;
    Tiling tiling = read_tiling(op);
    Tensor *x = lc_batch_to_space(graph, tiling.picture, tiling.block);
    Padding *crops = &tiling.margins;
    for (int axis = 1; axis <= 2; axis++) {
        crops->before[axis] *= -1;
        crops->after[axis] *= -1;
    }
    return in_input_rank(op, lc_pad(graph, x, crops->before, crops->after, PAD_CONSTANT, NULL));
}

static const LiteOperator rows[] = {
    {"BATCH_TO_SPACE_ND", {3, 3}, {1, 1}, .lower = lower_batch_to_space},
    {"DEPTH_TO_SPACE", {1, 1}, {1, 1}, .lower = lower_depth_to_space},
    {"DILATE", {3, 3}, {1, 1}, .lower = lower_dilate},
    {"MIRROR_PAD", {2, 2}, {1, 1}, .lower = lower_mirror_pad},
    {"PAD", {2, 3}, {1, 1}, .lower = lower_pad},
    {"PADV2", {2, 3}, {1, 1}, .lower = lower_pad},
    {"SPACE_TO_BATCH_ND", {3, 3}, {1, 1}, .lower = lower_space_to_batch},
    {"SPACE_TO_DEPTH", {1, 1}, {1, 1}, .lower = lower_space_to_depth},
};

const LiteFamily lc_lite_spacing = {rows, COUNT_OF(rows), "all"};
