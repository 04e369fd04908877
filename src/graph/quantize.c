/* Converting between reals and codes. It is all float32 maps, which fuse and run on vectors. */
#include "graph/quantize.h"

#include "base/integers.h"
#include "graph/map.h"
#include "graph/reduce.h"
#include "graph/views.h"

/* The float32 twin of codes less their one zero point. */
typedef struct Centred {
    Buffer *reals;
    const Tensor *zero;
} Centred;

typedef struct Dequantized {
    Quantized source;
    const Tensor *reals;
} Dequantized;

bool lc_are_twins(const Tensor *a, const Tensor *b) {
    Tensor same_place = *a;
    same_place.type = b->type;
    same_place.buffer = b->buffer;
    return lc_tensor_covers_buffer(a) && lc_tensor_same(&same_place, b);
}

Tensor *lc_with_reals(Tensor *integers, const Tensor *reals) {
    if (lc_are_twins(reals, integers)) {
        integers->buffer->reals = reals->buffer;
    }
    return integers;
}

/* Applies a scale or a zero point, which may not make the result larger. */
static Tensor *adjust(Graph *graph, MapOp op, Tensor *reals, Tensor *parameter) {
    Tensor *wide = lc_cast(graph, parameter, LICHEN_F32);
    return lc_binary(graph, op, reals, lc_broadcast(graph, wide, reals->shape));
}

static bool is_zero(const Tensor *zero) {
    double number = 0;
    return zero == NULL || (lc_is_known_number(zero, &number) && number == 0);
}

static bool is_same_zero(const Tensor *a, const Tensor *b) {
    if (is_zero(a) || is_zero(b)) {
        return is_zero(a) && is_zero(b);
    }
    double first = 0;
    double second = 0;
    if (lc_is_known_number(a, &first) && lc_is_known_number(b, &second)) {
        return first == second;
    }
    return tensor_count(a) == 1 && tensor_count(b) == 1 && a->buffer == b->buffer &&
           a->offset == b->offset;
}

Tensor *lc_center(Graph *graph, Quantized quantized) {
    Tensor *codes = quantized.codes;
    const Centred *centred = codes->buffer->centred;
    if (quantized.zero != NULL) {
        lc_broadcast(graph, quantized.zero, codes->shape);
    }
    if (centred != NULL && codes->buffer->data == NULL &&
        is_same_zero(centred->zero, quantized.zero)) {
        return lc_twin(graph, codes, centred->reals, LICHEN_F32);
    }
    Tensor *reals = lc_cast(graph, codes, LICHEN_F32);
    return is_zero(quantized.zero) ? reals : adjust(graph, MAP_SUBTRACT, reals, quantized.zero);
}

Tensor *lc_dequantize(Graph *graph, Quantized quantized) {
    Tensor *reals = adjust(graph, MAP_MULTIPLY, lc_center(graph, quantized), quantized.scale);
    if (lc_tensor_covers_buffer(reals)) {
        Dequantized *noted = ALLOCATE(graph->attempt, Dequantized, 1);
        *noted = (Dequantized){quantized, reals};
        reals->buffer->dequantized = noted;
    }
    return reals;
}

static bool follow(Graph *graph, Tensor **companion, const Tensor *from, const Tensor *to) {
    Tensor *spread = lc_broadcast(graph, *companion, from->shape);
    *companion = lc_new_view(graph, spread);
    return lc_tensor_follow(spread, from, to, *companion);
}

static void drop_repeats(Tensor *parameter) {
    for (int axis = 0; axis < parameter->shape.rank; axis++) {
        if (parameter->strides[axis] == 0) {
            parameter->shape.dims[axis] = 1;
        }
    }
}

bool lc_find_codes(Graph *graph, Tensor *reals, Quantized *quantized) {
    const Dequantized *noted = reals->buffer->dequantized;
    if (!graph->rewrites || noted == NULL || reals->type != LICHEN_F32 ||
        tensor_count(reals) == 0 || !lc_tensor_covers_buffer(reals)) {
        return false;
    }
    *quantized = noted->source;
    if (!follow(graph, &quantized->codes, noted->reals, reals) ||
        !follow(graph, &quantized->scale, noted->reals, reals) ||
        (quantized->zero != NULL && !follow(graph, &quantized->zero, noted->reals, reals))) {
        return false;
    }
    drop_repeats(quantized->scale);
    if (quantized->zero != NULL) {
        drop_repeats(quantized->zero);
    }
    return true;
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

Tensor *lc_quantize_within(Graph *graph, Tensor *steps, Tensor *zero, lichen_type type, double low,
                           double high) {
    Tensor *offset =
        zero != NULL ? lc_cast(graph, zero, LICHEN_F32) : lc_scalar(graph, LICHEN_F32, 0);
    lc_broadcast(graph, offset, steps->shape);
    Tensor *least = lc_binary(graph, MAP_SUBTRACT, lc_scalar(graph, LICHEN_F32, low), offset);
    Tensor *most = lc_binary(graph, MAP_SUBTRACT, lc_scalar(graph, LICHEN_F32, high), offset);
    Tensor *centred = lc_saturate(graph, steps, least, most);
    Tensor *reals = is_zero(zero) ? centred : lc_binary(graph, MAP_ADD, centred, offset);
    Tensor *codes = lc_with_reals(lc_cast(graph, reals, type), reals);
    if (lc_are_twins(centred, codes)) {
        Centred *noted = ALLOCATE(graph->attempt, Centred, 1);
        *noted = (Centred){centred->buffer, zero};
        codes->buffer->centred = noted;
    }
    return codes;
}

Tensor *lc_quantize(Graph *graph, Tensor *steps, Tensor *zero, lichen_type type) {
    if (type_is_float(type)) {
        return quantize_to_float(graph, steps, zero, type);
    }
    if (!type_is_integer(type) || lc_type_info(type)->bits > 16) {
        lc_reject(graph, "cannot quantise to %s", type_name(type));
    }
    return lc_quantize_within(graph, steps, zero, type, (double)lc_lowest_number(type).integer,
                              (double)lc_highest_number(type).integer);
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
