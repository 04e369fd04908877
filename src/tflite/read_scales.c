/* A quantised tensor's scales and zero points. */
#include "base/integers.h"
#include "tflite/read_tensor.h"

#include <math.h>

enum { SCALES = 2, ZERO_POINTS, DETAILS_KIND, DETAILS, SCALES_AXIS };
enum { DETAILS_NONE, DETAILS_CUSTOM, DETAILS_BLOCKWISE };
enum { BLOCK_SCALES, BLOCK_ZERO_POINTS, BLOCK_SIZE };

static bool is_all_zeros(FlatVector integers) {
    for (int64_t i = 0; i < integers.count; i++) {
        if (flat_integer_at(integers, i) != 0) {
            return false;
        }
    }
    return true;
}

static const LiteScales *read_axis_scales(LiteReader *reader, FlatTable table, const Shape *shape,
                                          FlatVector scales, FlatVector zero_points) {
    int64_t axis = lc_flat_integer(reader->attempt, table, SCALES_AXIS, LICHEN_I32, 0);
    /* Old converters gave a bias the axis of its weights. */
    axis = shape->rank == 1 ? 0 : axis;
    if (axis < 0 || axis >= shape->rank || shape->dims[axis] != scales.count) {
        lc_abandon(reader->attempt, LICHEN_ERROR_FORMAT,
                   "it has %" PRId64 " scales for axis %" PRId64 " of the shape %s", scales.count,
                   axis, lc_shape_text(shape).text);
    }
    Shape spread = *shape;
    for (int i = 0; i < spread.rank; i++) {
        spread.dims[i] = i == axis ? scales.count : 1;
    }
    LiteScales *read = ALLOCATE(reader->attempt, LiteScales, 1);
    read->scales = (StoredTensor){LICHEN_F32, spread, .data = scales.data};
    if (is_all_zeros(zero_points)) {
        return read;
    }
    if (zero_points.count != scales.count && zero_points.count != 1) {
        lc_abandon(reader->attempt, LICHEN_ERROR_FORMAT,
                   "it has %" PRId64 " scales but %" PRId64 " zero points", scales.count,
                   zero_points.count);
    }
    spread.dims[axis] = zero_points.count;
    read->zero_points = (StoredTensor){LICHEN_I64, spread, .data = zero_points.data};
    return read;
}

/* One number for each block, from another tensor of the subgraph. */
static StoredTensor read_for_blocks(LiteReader *reader, const LiteSubgraph *subgraph, int64_t index,
                                    Shape blocks) {
    lc_lite_checked_index(reader, index, subgraph->tensor_count, "tensor");
    const StoredTensor *stored = subgraph->tensors[index].stored;
    if (stored == NULL || !type_is_number(stored->type) || shape_count(&blocks) == 0 ||
        shape_count(&stored->shape) != shape_count(&blocks)) {
        lc_abandon(reader->attempt, LICHEN_ERROR_FORMAT,
                   "tensor %" PRId64 " does not hold a number for each of its blocks, %s", index,
                   lc_shape_text(&blocks).text);
    }
    return (StoredTensor){stored->type, blocks, stored->data, stored->is_mapped};
}

static const LiteScales *read_block_scales(LiteReader *reader, const LiteSubgraph *subgraph,
                                           FlatTable details, Shape shape) {
    Attempt *attempt = reader->attempt;
    LiteScales *read = ALLOCATE(attempt, LiteScales, 1);
    read->block = lc_flat_integer(attempt, details, BLOCK_SIZE, LICHEN_I32, 0);
    if (read->block < 1 || shape.rank == 0) {
        lc_abandon(attempt, LICHEN_ERROR_FORMAT, "the shape %s has no blocks of %" PRId64,
                   lc_shape_text(&shape).text, read->block);
    }
    shape.dims[shape.rank - 1] = divide_up(shape.dims[shape.rank - 1], read->block);
    int64_t scales = lc_flat_integer(attempt, details, BLOCK_SCALES, LICHEN_I32, 0);
    int64_t zero_points = lc_flat_integer(attempt, details, BLOCK_ZERO_POINTS, LICHEN_I32, 0);
    read->scales = read_for_blocks(reader, subgraph, scales, shape);
    if (zero_points >= 0) {
        read->zero_points = read_for_blocks(reader, subgraph, zero_points, shape);
    }
    return read;
}

void lc_lite_read_scales(LiteReader *reader, const LiteSubgraph *subgraph, FlatTable table,
                         LiteTensor *tensor) {
    Attempt *attempt = reader->attempt;
    int64_t kind = lc_flat_integer(attempt, table, DETAILS_KIND, LICHEN_U8, DETAILS_NONE);
    if (kind == DETAILS_BLOCKWISE) {
        FlatTable details = lc_flat_table(attempt, table, DETAILS);
        tensor->scales = read_block_scales(reader, subgraph, details, tensor->shape);
        return;
    }
    if (kind != DETAILS_NONE) {
        lc_abandon(attempt, LICHEN_ERROR_UNSUPPORTED, "its %s quantisation is not supported",
                   kind == DETAILS_CUSTOM ? "custom" : "multi-axis");
    }
    FlatVector scales = lc_flat_vector(attempt, table, SCALES, LICHEN_F32);
    FlatVector zero_points = lc_flat_vector(attempt, table, ZERO_POINTS, LICHEN_I64);
    lc_lite_spend(reader, zero_points.count);
    if (scales.count > 1) {
        tensor->scales = read_axis_scales(reader, table, &tensor->shape, scales, zero_points);
    } else if (scales.count == 1) {
        tensor->scale = lc_load_real(LICHEN_F32, scales.data, 0);
        tensor->zero_point = zero_points.count > 0 ? flat_integer_at(zero_points, 0) : 0;
    }
    if (!isfinite(tensor->scale) || tensor->zero_point != (int32_t)tensor->zero_point) {
        lc_abandon(attempt, LICHEN_ERROR_FORMAT,
                   "its scale is not finite, or its zero point is past 32 bits");
    }
}
