/* Operators that change only how numbers are stored. */
#include "graph/activations.h"
#include "graph/movement.h"
#include "tflite/compile.h"
#include "tflite/ops/codes.h"

#include <math.h>

enum { FAKE_QUANT_MIN, FAKE_QUANT_MAX, FAKE_QUANT_BITS, FAKE_QUANT_NARROW_RANGE };

/* The reader has already made sparse tensors dense, and the table converts reals. */
static Tensor *lower_identity(const LiteOp *op) {
    return lite_input(op, 0);
}

/* LiteRT dequantises a constant only once. Where that fills a state, as it does for an LSTM with
 * float16 weights, later runs go on from what the one before left there. */
static void compile_dequantize(LiteScope *scope, const LiteNode *node) {
    const LiteTensor *input = node->inputs.items[0];
    const LiteTensor *output = node->outputs.items[0];
    lc_lite_emit(scope, node, lc_lite_instruction(scope, node));
    if (input != NULL && input->stored != NULL && output != NULL && output->is_variable) {
        lc_lite_make_initial(scope, lc_lite_tensor_variable(scope, output), false);
    }
}

static Tensor *lower_quantize(const LiteOp *op) {
    Graph *graph = op->graph;
    if (!lc_lite_has_codes(op, 1)) {
        return lite_stored_result(op, lite_real_input(op, 0));
    }
    Tensor *codes = lc_lite_centred_input(op, 0);
    double ratio = lite_input_scale(op, 0) / lite_output_scale(op);
    if (ratio != 1) {
        codes = lc_lite_scales_coarsely(op, ratio)
                    ? lc_lite_scale_coarsely(graph, codes, ratio)
                    : lc_lite_scale_fixed(graph, codes, lc_lite_fixed_point(ratio));
    }
    return lc_lite_store_steps(op, codes, FUSED_NONE);
}

/* Holds floats to the range of an integer type. NaN becomes its highest. */
static Tensor *saturate(Graph *graph, Tensor *x, lichen_type type) {
    const TypeInfo *info = lc_type_info(type);
    bool is_signed = info->type_class == CLASS_SIGNED;
    double end = ldexp(1, info->bits - is_signed);
    x = lc_cast(graph, x, info->bits <= 16 && x->type != LICHEN_F64 ? LICHEN_F32 : LICHEN_F64);
    Tensor *highest = lc_scalar(graph, x->type, end - 1);
    return lc_select(graph, lc_binary(graph, MAP_LESS, x, highest),
                     lc_with_number(graph, MAP_MAX, x, is_signed ? -end : 0), highest);
}

static Tensor *lower_cast(const LiteOp *op) {
    Graph *graph = op->graph;
    Tensor *x = lite_input(op, 0);
    lichen_type type = lc_lite_declared_output(op, 0)->type;
    if (x->type == type) {
        return x;
    }
    if (x->type == LICHEN_COMPLEX64) {
        Tensor *pairs = lc_bit_cast(graph, x, LICHEN_F32);
        x = lc_squeeze(graph, lc_slice(graph, pairs, -1, 0, 1, 1), -1);
    }
    if (type == LICHEN_COMPLEX64) {
        Tensor *real = lc_unsqueeze(graph, lc_cast(graph, x, LICHEN_F32), -1);
        Tensor *parts[] = {real, lc_broadcast(graph, lc_scalar(graph, LICHEN_F32, 0), real->shape)};
        return lc_bit_cast(graph, lc_concat(graph, parts, 2, -1), type);
    }
    if (type_is_float(x->type) && type_is_integer(type)) {
        x = saturate(graph, x, type);
    }
    return lc_cast(graph, x, type);
}

static Tensor *lower_bitcast(const LiteOp *op) {
    return lc_bit_cast(op->graph, lite_input(op, 0), lc_lite_declared_output(op, 0)->type);
}

/* Rounds to evenly spaced levels, which are moved so that one of them is 0. */
static Tensor *lower_fake_quant(const LiteOp *op) {
    Graph *graph = op->graph;
    float min = (float)lite_float(op, FAKE_QUANT_MIN);
    float max = (float)lite_float(op, FAKE_QUANT_MAX);
    int64_t bits = lite_int(op, FAKE_QUANT_BITS, 0);
    if (bits < 2 || bits > 16 || !(min < max)) {
        lc_reject(graph,
                  "it has %" PRId64 " bits; expected 2 to 16, and a minimum below the maximum",
                  bits);
    }
    float last = (float)((1 << bits) - 1 - lite_flag(op, FAKE_QUANT_NARROW_RANGE));
    float scale = (max - min) / last;
    float zero = roundf(fminf(fmaxf(-min / scale, 0), last));
    float lowest = -zero * scale;
    Tensor *held = lc_clamp(graph, lite_input(op, 0), lowest, (last - zero) * scale);
    Tensor *steps =
        lc_affine(graph, lc_with_number(graph, MAP_SUBTRACT, held, lowest), 1 / scale, 0.5);
    return lc_affine(graph, lc_unary(graph, MAP_FLOOR, steps), scale, lowest);
}

static const LiteOperator rows[] = {
    {"BITCAST", {1, 1}, {1, 1}, .lower = lower_bitcast, .types = "numbers"},
    {"CAST", {1, 1}, {1, 1}, .lower = lower_cast, .types = "numbers, complex64"},
    {"DENSIFY", {1, 1}, {1, 1}, .lower = lower_identity, .types = "all"},
    {"DEQUANTIZE",
     {1, 1},
     {1, 1},
     .lower = lower_identity,
     .takes_reals = true,
     .compile = compile_dequantize},
    {"FAKE_QUANT",
     {1, 1},
     {1, 1},
     .lower = lower_fake_quant,
     .takes_reals = true,
     .types = "floats"},
    {"QUANTIZE", {1, 1}, {1, 1}, .lower = lower_quantize},
};

const LiteFamily lc_lite_conversion = {rows, COUNT_OF(rows), "floats, quantised"};
