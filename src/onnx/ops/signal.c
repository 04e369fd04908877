/* Fourier transforms, and the windows and filters that go with them. */
#include "graph/fft.h"
#include "graph/fourier.h"
#include "graph/movement.h"
#include "onnx/operator.h"

#include <math.h>

static int64_t read_optional(const Op *op, int index, int64_t otherwise) {
    Tensor *input = op_optional(op, index);
    return input != NULL ? lc_read_integer(op->graph, input) : otherwise;
}

static int64_t read_size(const Op *op, int index, const char *name, int64_t least) {
    int64_t size = lc_read_integer(op->graph, op_input(op, index));
    if (size < least || size > MAX_ELEMENTS) {
        lc_reject(op->graph, "\"%s\" is %" PRId64 "; expected %" PRId64 " to 2^48", name, size,
                  least);
    }
    return size;
}

static Tensor *lower_dft(const Op *op) {
    Tensor *x = op_input(op, 0);
    int64_t given_axis = op->opset < 20 ? lc_op_integer(op, "axis", 1) : read_optional(op, 2, -2);
    int axis = lc_checked_axis(op->graph, given_axis, x->shape.rank);
    Fourier fourier = {.is_inverse = lc_op_flag(op, "inverse", false),
                       .is_one_sided = lc_op_flag(op, "onesided", false)};
    int64_t size = tensor_dim(x, axis);
    fourier.length =
        read_optional(op, 1, fourier.is_inverse && fourier.is_one_sided ? 2 * (size - 1) : size);
    return lc_fourier(op->graph, x, axis, fourier);
}

static Tensor *lower_stft(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    lc_require_rank(graph, x, "the signal", 2, 3);
    /* PyTorch leaves out the last axis of a real signal. */
    x = lc_extend_rank(graph, x, 3);
    Tensor *window = op_optional(op, 2);
    int64_t size = tensor_dim(x, 1);
    int64_t step = read_size(op, 1, "frame_step", 1);
    int64_t length = read_optional(op, 3, window != NULL ? tensor_count(window) : size);
    if (length < 1 || length > size) {
        lc_reject(graph, "a frame has %" PRId64 " samples; expected 1 to the signal's %" PRId64,
                  length, size);
    }
    Tensor *frames = lc_frames(graph, x, 1, length, step);
    if (window != NULL) {
        lc_require_rank(graph, window, "the window", 1, 1);
        lc_op_require_count(op, "window", tensor_count(window), length);
        frames = lc_binary(graph, MAP_MULTIPLY, frames, lc_unsqueeze(graph, window, 1));
    }
    return lc_fourier(graph, frames, 2, (Fourier){length, false, lc_op_flag(op, "onesided", true)});
}

/* The sum of coefficients[k] cos(k angle), where the angle goes once round the circle. */
static Tensor *cosine_window(const Op *op, const double *coefficients, int count) {
    Graph *graph = op->graph;
    int64_t size = read_size(op, 0, "size", 0);
    int64_t period = lc_op_flag(op, "periodic", true) ? size : size - 1;
    Tensor *positions = lc_cast(graph, lc_iota(graph, size), LICHEN_F64);
    Tensor *sum = lc_scalar(graph, LICHEN_F64, coefficients[0]);
    for (int k = 1; k < count; k++) {
        Tensor *angles = lc_with_number(graph, MAP_MULTIPLY, positions, k * FULL_TURN);
        angles = lc_with_number(graph, MAP_DIVIDE, angles, (double)period);
        Tensor *term =
            lc_with_number(graph, MAP_MULTIPLY, lc_unary(graph, MAP_COS, angles), coefficients[k]);
        sum = lc_binary(graph, MAP_ADD, sum, term);
    }
    return lc_cast(graph, sum, lc_op_type(op, "output_datatype", LICHEN_F32));
}

static Tensor *lower_hann_window(const Op *op) {
    return cosine_window(op, (double[]){0.5, -0.5}, 2);
}

static Tensor *lower_hamming_window(const Op *op) {
    double alpha = lc_op_real(op, "alpha", op->opset < 29 ? 25.0 / 46 : 0.54);
    double beta = lc_op_real(op, "beta", op->opset < 29 ? 21.0 / 46 : 0.46);
    return cosine_window(op, (double[]){alpha, -beta}, 2);
}

static Tensor *lower_blackman_window(const Op *op) {
    return cosine_window(op, (double[]){0.42, -0.5, 0.08}, 3);
}

/* The bins of the spectrum at which the triangles start, peak and end. They are evenly spaced in
 * mels, which are proportional to log(1 + hertz / 700). */
static const int64_t *mel_corners(const Op *op, int64_t count, int64_t dft_length) {
    Graph *graph = op->graph;
    double rate = (double)read_size(op, 2, "sample_rate", 1);
    double edges[2];
    for (int i = 0; i < 2; i++) {
        double hertz = lc_read_real(graph, op_input(op, 3 + i));
        if (!(hertz >= 0 &&
              floor((double)(dft_length + 1) * hertz / rate) * 2 <= (double)dft_length + 1)) {
            lc_reject(graph, "the %s edge lies outside the spectrum", i == 0 ? "lower" : "upper");
        }
        edges[i] = log1p(hertz / 700);
    }
    if (edges[0] > edges[1]) {
        lc_reject(graph, "the lower edge lies above the upper one");
    }
    int64_t *corners = ALLOCATE(graph->attempt, int64_t, (size_t)count);
    for (int64_t i = 0; i < count; i++) {
        double hertz = 700 * expm1(edges[0] + (double)i * (edges[1] - edges[0]) / (double)count);
        corners[i] = min_i64((int64_t)((double)(dft_length + 1) * hertz / rate), dft_length / 2);
    }
    return corners;
}

static Tensor *lower_mel_weight_matrix(const Op *op) {
    Graph *graph = op->graph;
    int64_t bands = read_size(op, 0, "num_mel_bins", 0);
    int64_t dft_length = read_size(op, 1, "dft_length", 0);
    Shape shape = lc_checked_shape(graph, (int64_t[]){dft_length / 2 + 1, bands}, 2);
    const int64_t *corners = mel_corners(op, bands + 2, dft_length);
    double *weights = ALLOCATE(graph->attempt, double, (size_t)shape_count(&shape));
    for (int64_t band = 0; band < bands; band++) {
        int64_t peak = corners[band + 1];
        weights[peak * bands + band] = 1;
        for (int64_t bin = corners[band] + 1; bin < corners[band + 2]; bin++) {
            int64_t foot = corners[bin < peak ? band : band + 2];
            weights[bin * bands + band] = (double)(bin - foot) / (double)(peak - foot);
        }
    }
    return lc_cast(graph, lc_constant(graph, LICHEN_F64, shape, weights),
                   lc_op_type(op, "output_datatype", LICHEN_F32));
}

#define WINDOW "output_datatype periodic "

static const Operator rows[] = {
    {"BlackmanWindow", 17, {1, 1}, {1, 1}, WINDOW, .lower = lower_blackman_window},
    {"DFT", 17, {1, 2}, {1, 1}, "axis inverse onesided", .lower = lower_dft},
    {"DFT", 20, {1, 3}, {1, 1}, "inverse onesided", .lower = lower_dft},
    {"HammingWindow", 17, {1, 1}, {1, 1}, WINDOW, .lower = lower_hamming_window},
    {"HammingWindow", 29, {1, 1}, {1, 1}, WINDOW "alpha beta", .lower = lower_hamming_window},
    {"HannWindow", 17, {1, 1}, {1, 1}, WINDOW, .lower = lower_hann_window},
    {"MelWeightMatrix", 17, {5, 5}, {1, 1}, "output_datatype", .lower = lower_mel_weight_matrix},
    {"STFT", 17, {2, 4}, {1, 1}, "onesided", .lower = lower_stft},
};

const OperatorFamily lc_onnx_signal = {rows, COUNT_OF(rows), .domain = "", .types = "floats",
                                       .widens = true};
