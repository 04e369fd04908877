/* Pooling. LiteRT pools the codes of a quantised tensor, whose output has the same scale. */
#include "graph/local_response.h"
#include "tflite/ops/requantize.h"
#include "tflite/ops/windows.h"

enum { STRIDE_WIDTH = 1, STRIDE_HEIGHT, FILTER_WIDTH, FILTER_HEIGHT, POOL_ACTIVATION };
enum { RESPONSE_RADIUS, RESPONSE_BIAS, RESPONSE_ALPHA, RESPONSE_BETA };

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

/* It pools across the channels. */
static Tensor *lower_local_response(const LiteOp *op) {
    Graph *graph = op->graph;
    Tensor *input = lite_input(op, 0);
    lc_require_rank(graph, input, "the input", 2, MAX_RANK);
    int64_t radius = lite_int(op, RESPONSE_RADIUS, 0);
    if (radius < 0) {
        lc_reject(graph, "the radius is %" PRId64 "; expected at least 0", radius);
    }
    LocalResponse response = {.size = 2 * min_i64(radius, tensor_dim(input, -1)) + 1,
                              .bias = lite_float(op, RESPONSE_BIAS),
                              .alpha = lite_float(op, RESPONSE_ALPHA),
                              .beta = lite_float(op, RESPONSE_BETA)};
    Tensor *result = lc_normalize_locally(graph, lc_move_axis(graph, input, -1, 1), response);
    return lc_move_axis(graph, result, 1, -1);
}

static const LiteOperator rows[] = {
    {"AVERAGE_POOL_2D", {1, 1}, {1, 1}, .lower = lower_pool, POOL_AVERAGE},
    {"L2_POOL_2D", {1, 1}, {1, 1}, .lower = lower_l2_pool, .takes_reals = true},
    {"LOCAL_RESPONSE_NORMALIZATION",
     {1, 1},
     {1, 1},
     .lower = lower_local_response,
     .takes_reals = true},
    {"MAX_POOL_2D", {1, 1}, {1, 1}, .lower = lower_pool, POOL_MAX},
};

const LiteFamily lc_lite_pooling = {rows, COUNT_OF(rows), "floats, quantised"};
