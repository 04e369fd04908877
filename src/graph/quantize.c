/* Converting between reals and codes. It is all float32 maps, which fuse and run on vectors. */
#include "graph/quantize.h"

#include "base/integers.h"
#include "graph/map.h"
#include "graph/reduce.h"
#include "graph/views.h"

Tensor *lc_repeat_blocks(Graph *graph, Tensor *tensor, int axis, int64_t block, int64_t size) {
    Tensor *column = lc_unsqueeze(graph, tensor, axis + 1);
    Shape blocks = column->shape;
    blocks.dims[axis + 1] = min_i64(block, size);
    Tensor *repeated = lc_broadcast(graph, column, blocks);
    Shape joined = tensor->shape;
    joined.dims[axis] *= blocks.dims[axis + 1];
    return lc_slice(graph, lc_reshape(graph, repeated, joined), axis, 0, size, 1);
}

Tensor *lc_with_reals(Tensor *integers, const Tensor *reals) {
    Tensor same_place = *reals;
    same_place.type = integers->type;
    same_place.buffer = integers->buffer;
    if (lc_tensor_covers_buffer(reals) && lc_tensor_same(&same_place, integers)) {
        integers->buffer->reals = reals->buffer;
    }
    return integers;
}

/* Applies a scale or a zero point, which may not make the result larger. */
static Tensor *adjust(Graph *graph, MapOp op, Tensor *reals, Tensor *parameter) {
    Tensor *wide = lc_cast(graph, parameter, LICHEN_F32);
    return lc_binary(graph, op, reals, lc_broadcast(graph, wide, reals->shape));
}

Tensor *lc_center(Graph *graph, Quantized quantized) {
    Tensor *reals = lc_cast(graph, quantized.codes, LICHEN_F32);
    return quantized.zero == NULL ? reals : adjust(graph, MAP_SUBTRACT, reals, quantized.zero);
}

Tensor *lc_dequantize(Graph *graph, Quantized quantized) {
    return adjust(graph, MAP_MULTIPLY, lc_center(graph, quantized), quantized.scale);
}

double lc_saturation_bound(lichen_type type) {
    switch (type) {
    case LICHEN_F8_E4M3FN:
        return 448;
    case LICHEN_F8_E4M3FNUZ:
        return 240;
    case LICHEN_F8_E5M2:
    case LICHEN_F8_E5M2FNUZ:
        return 57344;
    default:
        return 0;
    }
}

static Tensor *quantize_to_float(Graph *graph, Tensor *steps, Tensor *zero, lichen_type type) {
    Tensor *codes = zero == NULL ? steps : adjust(graph, MAP_ADD, steps, zero);
    double bound = lc_saturation_bound(type);
    if (bound != 0) {
        codes =
            lc_with_number(graph, MAP_MIN, lc_with_number(graph, MAP_MAX, codes, -bound), bound);
    }
    return lc_cast(graph, codes, type);
}

Tensor *lc_quantize(Graph *graph, Tensor *steps, Tensor *zero, lichen_type type) {
    if (type_is_float(type)) {
        return quantize_to_float(graph, steps, zero, type);
    }
    if (!type_is_integer(type) || lc_type_info(type)->bits > 16) {
        lc_reject(graph, "cannot quantise to %s", type_name(type));
    }
    /* Adding even 0 turns -0 into what an integer would give back. */
    Tensor *codes = adjust(graph, MAP_ADD, lc_unary(graph, MAP_ROUND, steps),
                           zero != NULL ? zero : lc_scalar(graph, type, 0));
    Tensor *lowest = lc_scalar(graph, LICHEN_F32, (double)lc_lowest_number(type).integer);
    codes = lc_select(graph, lc_binary(graph, MAP_LESS, lowest, codes), codes, lowest);
    codes = lc_with_number(graph, MAP_MIN, codes, (double)lc_highest_number(type).integer);
    return lc_with_reals(lc_cast(graph, codes, type), codes);
}

static Tensor *extreme_or_zero(Graph *graph, Tensor *reals, ReduceOp reduction, MapOp choice) {
    if (tensor_count(reals) == 0) {
        return lc_scalar(graph, reals->type, 0);
    }
    Tensor *extreme = lc_reduce(graph, reduction, reals, (1U << reals->shape.rank) - 1);
    return lc_with_number(graph, choice, lc_reshape(graph, extreme, SCALAR_SHAPE), 0);
}

Quantized lc_quantize_dynamically(Graph *graph, Tensor *reals) {
    lc_require_float(graph, reals);
    reals = lc_widen(graph, reals);
    Tensor *low = extreme_or_zero(graph, reals, REDUCE_MIN, MAP_MIN);
    Tensor *high = extreme_or_zero(graph, reals, REDUCE_MAX, MAP_MAX);
    Tensor *range = lc_binary(graph, MAP_SUBTRACT, high, low);
    Tensor *scale =
        lc_select(graph, lc_with_number(graph, MAP_EQUAL, range, 0),
                  lc_scalar(graph, LICHEN_F32, 1), lc_with_number(graph, MAP_DIVIDE, range, 255));
    Tensor *steps_below_zero =
        lc_binary(graph, MAP_DIVIDE, lc_unary(graph, MAP_NEGATE, low), scale);
    Tensor *zero = lc_quantize(graph, steps_below_zero, NULL, LICHEN_U8);
    Tensor *steps = lc_binary(graph, MAP_DIVIDE, reals, scale);
    return (Quantized){lc_quantize(graph, steps, zero, LICHEN_U8), scale, zero};
}
