/* Pooling. LiteRT pools the codes of a quantised tensor, whose output has the same scale. */
#include "tflite/ops/requantize.h"
#include "tflite/ops/windows.h"

enum { STRIDE_WIDTH = 1, STRIDE_HEIGHT, FILTER_WIDTH, FILTER_HEIGHT, POOL_ACTIVATION };

static Window window_of(const LiteOp *op) {
    Window window = {
        .rank = 2,
        .axes = {{lite_int(op, FILTER_HEIGHT, 0), lite_int(op, STRIDE_HEIGHT, 0), .dilation = 1},
                 {lite_int(op, FILTER_WIDTH, 0), lite_int(op, STRIDE_WIDTH, 0), .dilation = 1}}};
    lc_lite_pad_window(op->graph, &window, lc_lite_padding(op), &lite_input(op, 0)->shape);
    return window;
}

/* How many of each window's elements lie on the input. */
static Tensor *counts_of(Graph *graph, const Tensor *input, const Window *window) {
    const WindowAxis *axes = window->axes;
    if (axes[0].pad_after == 0 && axes[1].pad_after == 0) {
        return lc_scalar(graph, LICHEN_F32, (double)(axes[0].size * axes[1].size));
    }
    static const float one = 1;
    Tensor *ones = lc_broadcast(graph, lc_constant(graph, LICHEN_F32, SCALAR_SHAPE, &one),
                                SHAPE(1, tensor_dim(input, 1), tensor_dim(input, 2), 1));
    return lc_lite_pool(graph, POOL_SUM, lc_row_major(graph, ones), window);
}

/* Dividing, unlike multiplying by a reciprocal, leaves a tie exactly a tie. */
static Tensor *average_codes(Graph *graph, Tensor *codes, const Window *window) {
    Tensor *sums = lc_lite_pool(graph, POOL_SUM, codes, window);
    return lc_lite_round_away(graph,
                              lc_binary(graph, MAP_DIVIDE, sums, counts_of(graph, codes, window)));
}

static Tensor *lower_pool(const LiteOp *op) {
    Graph *graph = op->graph;
    PoolOp kind = (PoolOp)op->variant;
    Tensor *input = lite_input(op, 0);
    Window window = window_of(op);
    if (type_is_float(input->type)) {
        Tensor *pooled = lc_lite_pool(graph, kind, lc_widen(graph, input), &window);
        return lc_lite_from_reals(graph, lc_lite_activate(op, pooled, POOL_ACTIVATION),
                                  lc_lite_declared_output(op, 0));
    }
    Tensor *codes = lc_cast(graph, input, LICHEN_F32);
    codes = kind == POOL_MAX ? lc_lite_pool(graph, kind, codes, &window)
                             : average_codes(graph, codes, &window);
    return lc_lite_store_codes(op, codes,
                               (FusedActivation)lite_byte(op, POOL_ACTIVATION, FUSED_NONE));
}

static Tensor *lower_l2_pool(const LiteOp *op) {
    Graph *graph = op->graph;
    Tensor *input = lite_input(op, 0);
    Window window = window_of(op);
    Tensor *squares = lc_binary(graph, MAP_MULTIPLY, input, input);
    Tensor *means = lc_lite_pool(graph, POOL_AVERAGE, squares, &window);
    return lc_lite_activate(op, lc_unary(graph, MAP_SQRT, means), POOL_ACTIVATION);
}

static const LiteOperator rows[] = {
    {"AVERAGE_POOL_2D", {1, 1}, {1, 1}, .lower = lower_pool, POOL_AVERAGE},
    {"L2_POOL_2D", {1, 1}, {1, 1}, .lower = lower_l2_pool, .takes_reals = true},
    {"MAX_POOL_2D", {1, 1}, {1, 1}, .lower = lower_pool, POOL_MAX},
};

const LiteFamily lc_lite_pooling = {rows, COUNT_OF(rows), "floats, quantised"};
