/* Fourier transforms, and the parts of the complex numbers that they give. */
#include "graph/fourier.h"
#include "graph/movement.h"
#include "tflite/operator.h"

static Tensor *lower_rfft2d(const LiteOp *op) {
    Graph *graph = op->graph;
    Tensor *signal = lite_input(op, 0);
    Integers lengths = lc_lite_input_integers(op, 1);
    lc_require_rank(graph, signal, "the signal", 2, MAX_RANK - 1);
    if (lengths.count != 2 || signal->type != LICHEN_F32) {
        lc_reject(graph, "found %s with %" PRId64 " lengths; expected float32 with 2",
                  type_name(signal->type), lengths.count);
    }
    int rank = signal->shape.rank;
    Tensor *spectrum = lc_fourier(graph, lc_unsqueeze(graph, signal, rank), rank - 1,
                                  (Fourier){lengths.items[1], .is_one_sided = true});
    /* The converter writes a 1-D transform as one with a single row. */
    if (lengths.items[0] != 1 || tensor_dim(signal, -2) != 1) {
        spectrum = lc_fourier(graph, spectrum, rank - 2, (Fourier){.length = lengths.items[0]});
    }
    return lc_bit_cast(graph, spectrum, LICHEN_COMPLEX64);
}

enum { REAL_PART, IMAGINARY_PART };

static Tensor *split_complex(const LiteOp *op) {
    Tensor *numbers = lite_input(op, 0);
    if (numbers->type != LICHEN_COMPLEX64 && numbers->type != LICHEN_COMPLEX128) {
        lc_reject(op->graph, "the input is %s; expected a complex type", type_name(numbers->type));
    }
    return lc_bit_cast(op->graph, numbers,
                       numbers->type == LICHEN_COMPLEX64 ? LICHEN_F32 : LICHEN_F64);
}

static Tensor *take_part(Graph *graph, Tensor *pairs, int part) {
    int last = pairs->shape.rank - 1;
    return lc_squeeze(graph, lc_slice(graph, pairs, last, part, 1, 1), last);
}

static Tensor *lower_part(const LiteOp *op) {
    return take_part(op->graph, split_complex(op), op->variant);
}

/* larger * sqrt(1 + ratio^2), since the parts' own squares may overflow or vanish. */
static Tensor *lower_magnitude(const LiteOp *op) {
    Graph *graph = op->graph;
    Tensor *pairs = split_complex(op);
    Tensor *a = lc_unary(graph, MAP_ABS, take_part(graph, pairs, REAL_PART));
    Tensor *b = lc_unary(graph, MAP_ABS, take_part(graph, pairs, IMAGINARY_PART));
    Tensor *larger = lc_binary(graph, MAP_MAX, a, b);
    Tensor *ratio =
        lc_select(graph, lc_binary(graph, MAP_EQUAL, a, b), lc_scalar(graph, a->type, 1),
                  lc_binary(graph, MAP_DIVIDE, lc_binary(graph, MAP_MIN, a, b), larger));
    Tensor *sum = lc_with_number(graph, MAP_ADD, lc_binary(graph, MAP_MULTIPLY, ratio, ratio), 1);
    return lc_binary(graph, MAP_MULTIPLY, larger, lc_unary(graph, MAP_SQRT, sum));
}

static const LiteOperator rows[] = {
    {"COMPLEX_ABS", {1, 1}, {1, 1}, .lower = lower_magnitude},
    {"IMAG", {1, 1}, {1, 1}, .lower = lower_part, IMAGINARY_PART},
    {"REAL", {1, 1}, {1, 1}, .lower = lower_part, REAL_PART},
    {"RFFT2D", {2, 2}, {1, 1}, .lower = lower_rfft2d, .types = "float32"},
};

const LiteFamily lc_lite_signal = {rows, COUNT_OF(rows), "complex"};
