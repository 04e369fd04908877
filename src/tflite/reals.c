/* Between the reals and what a tensor's declaration stores them as. */
#include "tflite/operator.h"

static Tensor *for_each_element(Graph *graph, const StoredTensor *stored, int64_t block,
                                const Shape *shape) {
    Tensor *tensor = lc_stored_tensor(graph, stored);
    if (block == 0) {
        return tensor;
    }
    int axis = tensor->shape.rank - 1;
    if (shape->rank != tensor->shape.rank ||
        divide_up(shape->dims[axis], block) != tensor_dim(tensor, axis)) {
        lc_reject(graph, "the shape %s does not have the blocks of its scales, %s",
                  lc_shape_text(shape).text, lc_shape_text(&tensor->shape).text);
    }
    return lc_repeat_blocks(graph, tensor, axis, block, shape->dims[axis]);
}

static Quantized scales_of(Graph *graph, const LiteTensor *declared, const Shape *shape) {
    const LiteScales *scales = declared->scales;
    Quantized quantized = {0};
    if (!lite_is_quantized(declared)) {
        lc_reject(graph, "'%.200s' is %s without a scale; expected a quantised tensor",
                  declared->name, type_name(declared->type));
    }
    if (scales == NULL) {
        quantized.scale = lc_scalar(graph, LICHEN_F32, declared->scale);
        if (declared->zero_point != 0) {
            quantized.zero = lc_scalar(graph, declared->type, (double)declared->zero_point);
        }
        return quantized;
    }
    quantized.scale =
        lc_cast(graph, for_each_element(graph, &scales->scales, scales->block, shape), LICHEN_F32);
    if (scales->zero_points.type != LICHEN_TYPE_UNKNOWN) {
        Tensor *zero = for_each_element(graph, &scales->zero_points, scales->block, shape);
        quantized.zero = lc_cast(graph, zero, declared->type);
    }
    return quantized;
}

Quantized lc_lite_quantized(Graph *graph, Tensor *codes, const LiteTensor *declared) {
    Quantized quantized = scales_of(graph, declared, &codes->shape);
    quantized.codes = codes;
    return quantized;
}

static bool is_narrow_float(lichen_type type) {
    return type_is_float(type) && type_size(type) < type_size(LICHEN_F32);
}

Tensor *lc_lite_to_reals(Graph *graph, Tensor *tensor, const LiteTensor *declared) {
    if (lite_is_quantized(declared)) {
        return lc_dequantize(graph, lc_lite_quantized(graph, tensor, declared));
    }
    return is_narrow_float(tensor->type) ? lc_widen(graph, tensor) : tensor;
}

Tensor *lc_lite_from_reals(Graph *graph, Tensor *reals, const LiteTensor *declared) {
    if (reals->type != LICHEN_F32) {
        return reals;
    }
    if (!lite_is_quantized(declared)) {
        return is_narrow_float(declared->type) ? lc_narrow(graph, reals, declared->type) : reals;
    }
    Quantized target = scales_of(graph, declared, &reals->shape);
    Tensor *inverse = lc_binary(graph, MAP_DIVIDE, lc_scalar(graph, LICHEN_F32, 1), target.scale);
    Tensor *steps = lc_binary(graph, MAP_MULTIPLY, reals, inverse);
    if (type_size(declared->type) <= 2) {
        return lc_quantize(graph, steps, target.zero, declared->type);
    }
    Tensor *codes = lc_cast(graph, lc_unary(graph, MAP_ROUND, steps), declared->type);
    return target.zero == NULL ? codes : lc_binary(graph, MAP_ADD, codes, target.zero);
}
