/* Operators on parts of a tensor: boxes, blocks, its centre, and the start of each sequence. */
#include "graph/regions.h"
#include "graph/indexing.h"
#include "graph/movement.h"
#include "onnx/ops/window_attributes.h"

static Tensor *lower_roi_align(const Op *op) {
    const char *origins =
        op->opset < 16 ? "output_half_pixel half_pixel" : "half_pixel output_half_pixel";
    bool is_default = lc_op_choice(op, "coordinate_transformation_mode", origins) == 0;
    RegionPooling pooling = {
        .op = lc_op_choice(op, "mode", "avg max") == 0 ? REGION_AVERAGE : REGION_MAX_OF_TERMS,
        .is_half_pixel = is_default == (op->opset >= 16),
        .bins = {lc_op_integer(op, "output_height", 1), lc_op_integer(op, "output_width", 1)},
        .samples = lc_op_integer(op, "sampling_ratio", 0),
        .scale = lc_op_real(op, "spatial_scale", 1)};
    return lc_pool_regions(op->graph, op_input(op, 0), op_input(op, 1), op_input(op, 2), &pooling);
}

static Tensor *lower_max_roi_pool(const Op *op) {
    Graph *graph = op->graph;
    RegionPooling pooling = {REGION_MAX_OF_PIXELS, .scale = lc_op_real(op, "spatial_scale", 1)};
    lc_op_require(op, "pooled_shape");
    lc_op_window_list(op, "pooled_shape", 2, 1, pooling.bins);
    Tensor *rois = op_input(op, 1);
    if (rois->shape.rank != 2 || tensor_dim(rois, 1) != 5) {
        lc_reject(graph, "\"rois\" has shape %s; expected rows of 5",
                  lc_shape_text(&rois->shape).text);
    }
    return lc_pool_regions(graph, op_input(op, 0), lc_slice(graph, rois, 1, 1, 4, 1),
                           lc_squeeze(graph, lc_slice(graph, rois, 1, 0, 1, 1), 1), &pooling);
}

static Window block_window(const Op *op, Integers block) {
    if (block.count < 1 || block.count > MAX_WINDOW_RANK) {
        lc_reject(op->graph, "a block has %" PRId64 " axes; expected 1 to %d", block.count,
                  MAX_WINDOW_RANK);
    }
    for (int i = 0; i < block.count; i++) {
        if (block.items[i] < 1 || block.items[i] > INT32_MAX) {
            lc_reject(op->graph, "\"block_shape\" holds %" PRId64 "; expected 1 to %d",
                      block.items[i], INT32_MAX);
        }
    }
    return lc_op_window_of(op, (int)block.count, block.items);
}

static Tensor *lower_col2im(const Op *op) {
    Integers sizes = lc_op_input_integers(op, 1);
    Window window = block_window(op, lc_op_input_integers(op, 2));
    lc_op_require_count(op, "image_shape", sizes.count, window.rank);
    Shape image = lc_checked_shape(op->graph, sizes.items, sizes.count);
    return lc_overlap_add(op->graph, op_input(op, 0), &window, &image);
}

static Tensor *lower_center_crop_pad(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    Integers listed = lc_op_integers(op, "axes");
    int rank = x->shape.rank;
    Axes axes = listed.is_given ? lc_checked_axes(graph, listed, rank) : lc_axis_range(0, rank);
    Integers sizes = lc_op_input_integers(op, 1);
    lc_op_require_count(op, "shape", sizes.count, axes.count);
    Shape wanted = lc_checked_shape(graph, sizes.items, sizes.count);
    int64_t before[MAX_RANK] = {0};
    int64_t after[MAX_RANK] = {0};
    for (int i = 0; i < axes.count; i++) {
        int64_t growth = wanted.dims[i] - tensor_dim(x, axes.items[i]);
        before[axes.items[i]] = growth / 2;
        after[axes.items[i]] = growth - growth / 2;
    }
    return lc_pad(graph, x, before, after, PAD_CONSTANT, NULL);
}

static Tensor *lower_reverse_sequence(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    lc_require_rank(graph, x, "the input", 2, MAX_RANK);
    int time_axis = lc_checked_axis(graph, lc_op_integer(op, "time_axis", 0), 2);
    if (lc_op_integer(op, "batch_axis", 1) != 1 - time_axis) {
        lc_reject(graph, "\"time_axis\" and \"batch_axis\" are not 0 and 1, in either order");
    }
    Addresses addresses = {.shape = SHAPE(tensor_dim(x, 0), tensor_dim(x, 1)), .axis_count = 2};
    Tensor *lengths = lc_cast(graph, op_input(op, 1), LICHEN_I64);
    lc_require_rank(graph, lengths, "\"sequence_lens\"", 1, 1);
    lc_op_require_count(op, "sequence_lens", tensor_count(lengths), tensor_dim(x, 1 - time_axis));
    lengths = lc_unsqueeze(graph, lengths, time_axis);
    Tensor *steps = lc_positions(graph, &addresses.shape, time_axis);
    Tensor *mirrored =
        lc_binary(graph, MAP_SUBTRACT, lc_with_number(graph, MAP_SUBTRACT, lengths, 1), steps);
    addresses.indices[time_axis] =
        lc_select(graph, lc_binary(graph, MAP_LESS, steps, lengths), mirrored, steps);
    return lc_gather_at(graph, x, &addresses);
}

#define ROI_ALIGN                                                                                  \
    "coordinate_transformation_mode mode output_height output_width sampling_ratio spatial_scale"

static const Operator rows[] = {
    {"CenterCropPad", 18, {2, 2}, {1, 1}, "axes", .lower = lower_center_crop_pad, .types = "all"},
    {"Col2Im",
     18,
     {3, 3},
     {1, 1},
     "dilations pads strides",
     .lower = lower_col2im,
     .types = "numbers"},
    {"MaxRoiPool", 1, {2, 2}, {1, 1}, "pooled_shape spatial_scale", .lower = lower_max_roi_pool},
    {"ReverseSequence",
     10,
     {2, 2},
     {1, 1},
     "batch_axis time_axis",
     .lower = lower_reverse_sequence,
     .types = "all"},
    {"RoiAlign", 10, {3, 3}, {1, 1}, ROI_ALIGN, .lower = lower_roi_align},
};

const OperatorFamily lc_onnx_regions = {rows, COUNT_OF(rows), .domain = "", .types = "floats",
                                        .widens = true};
