/* Operators that old exporters wrote: the standard's experiments, which it has since removed, and
 * those that ONNX Runtime offered before the standard did. */
#include "graph/elimination.h"
#include "onnx/operator.h"

#include <string.h>

/* Lowers the node as another family's operator, which has one row there. */
static Tensor *lower_as(const Op *op, const OperatorFamily *family, const char *name) {
    const Operator *row = family->rows;
    while (strcmp(row->name, name) != 0) {
        row++;
    }
    Op standard = *op;
    standard.opset = row->since;
    standard.variant = row->variant;
    return row->lower(&standard);
}

static Tensor *times_attribute(const Op *op, Tensor *x, const char *name) {
    return lc_with_number(op->graph, MAP_MULTIPLY, x, lc_op_real(op, name, 1));
}

static Tensor *lower_affine(const Op *op) {
    Tensor *scaled = times_attribute(op, op_input(op, 0), "alpha");
    return lc_with_number(op->graph, MAP_ADD, scaled, lc_op_real(op, "beta", 0));
}

static Tensor *lower_scale(const Op *op) {
    return times_attribute(op, op_input(op, 0), "scale");
}

static Tensor *lower_scaled_tanh(const Op *op) {
    Tensor *scaled = times_attribute(op, op_input(op, 0), "beta");
    return times_attribute(op, lc_unary(op->graph, MAP_TANH, scaled), "alpha");
}

static Tensor *lower_parametric_softplus(const Op *op) {
    Tensor *scaled = times_attribute(op, op_input(op, 0), "beta");
    Op inner = *op;
    inner.inputs = &scaled;
    return times_attribute(op, lower_as(&inner, &lc_onnx_activations, "Softplus"), "alpha");
}

static Tensor *lower_image_scaler(const Op *op) {
    Graph *graph = op->graph;
    Tensor *y = lower_scale(op);
    lc_require_rank(graph, y, "the input", 2, MAX_RANK);
    Reals bias = lc_op_reals(op, "bias");
    if (bias.count == 0) {
        return y;
    }
    lc_op_require_count(op, "bias", bias.count, tensor_dim(y, 1));
    Tensor *values = lc_constant(graph, LICHEN_F64, SHAPE(bias.count), bias.items);
    return lc_binary(graph, MAP_ADD, y, lc_per_channel(graph, lc_cast(graph, values, y->type), y));
}

/* "border" is left, top, right, bottom. "scale", a height and a width, overrides the last two. */
static Tensor *lower_crop(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    lc_require_rank(graph, x, "the input", 4, 4);
    Integers border = lc_op_integers(op, "border");
    Integers sizes = lc_op_integers(op, "scale");
    lc_op_require_count(op, "border", border.count, 4);
    if (sizes.count > 0) {
        lc_op_require_count(op, "scale", sizes.count, 2);
    }
    for (int i = 0; i < 4; i++) {
        if (border.items[i] < 0 || border.items[i] > tensor_dim(x, 3 - i % 2)) {
            lc_reject(graph, "a border of %" PRId64 " does not fit the shape %s", border.items[i],
                      lc_shape_text(&x->shape).text);
        }
    }
    for (int i = 0; i < 2; i++) {
        int64_t start = border.items[1 - i];
        int64_t inside = tensor_dim(x, 2 + i) - start - border.items[3 - i];
        x = lc_slice(graph, x, 2 + i, start, sizes.count > 0 ? sizes.items[i] : inside, 1);
    }
    return x;
}

/* As in ONNX Runtime, the moments are taken over the whole batch. */
static Tensor *lower_mean_variance(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    lc_require_rank(graph, x, "the input", 2, MAX_RANK);
    AxisSet axes = lc_axis_range(0, x->shape.rank).set;
    axes &= lc_op_flag(op, "across_channels", false) ? axes : ~(1U << 1);
    Tensor *centred = lc_binary(graph, MAP_SUBTRACT, x, lc_reduce(graph, REDUCE_MEAN, x, axes));
    if (!lc_op_flag(op, "normalize_variance", true)) {
        return centred;
    }
    Tensor *squares = lc_binary(graph, MAP_MULTIPLY, centred, centred);
    Tensor *deviation = lc_unary(graph, MAP_SQRT, lc_reduce(graph, REDUCE_MEAN, squares, axes));
    return lc_binary(graph, MAP_DIVIDE, centred, lc_with_number(graph, MAP_ADD, deviation, 1e-9));
}

/* The input's shape or its elements, followed by "extra_shape"; without an input, "shape". */
static Shape filled_shape(const Op *op) {
    Tensor *input = op_optional(op, 0);
    Integers first = lc_op_integers(op, "shape");
    if (input != NULL && lc_op_flag(op, "input_as_shape", false)) {
        first = lc_op_input_integers(op, 0);
    } else if (input != NULL) {
        first = (Integers){input->shape.dims, input->shape.rank, true};
    }
    Integers extra = lc_op_integers(op, "extra_shape");
    int64_t dims[MAX_RANK] = {0};
    for (int64_t i = 0; i < min_i64(first.count + extra.count, MAX_RANK); i++) {
        dims[i] = i < first.count ? first.items[i] : extra.items[i - first.count];
    }
    return lc_checked_shape(op->graph, dims, first.count + extra.count);
}

static Tensor *lower_constant_fill(const Op *op) {
    Shape shape = filled_shape(op);
    lichen_type type = lc_op_type(op, "dtype", LICHEN_F32);
    return lc_broadcast(op->graph, lc_scalar(op->graph, type, lc_op_real(op, "value", 0)), shape);
}

static Tensor *lower_given_tensor_fill(const Op *op) {
    Shape shape = filled_shape(op);
    Reals values = lc_op_reals(op, "values");
    lc_op_require_count(op, "values", values.count, shape_count(&shape));
    return lc_cast(op->graph, lc_constant(op->graph, LICHEN_F64, shape, values.items), LICHEN_F32);
}

static Tensor *lower_dynamic_slice(const Op *op) {
    return lower_as(op, &lc_onnx_slicing, "Slice");
}

#define FILL "extra_shape input_as_shape shape "
#define MOMENTS "across_channels normalize_variance"

static const Operator rows[] = {
    {"Affine", 1, {1, 1}, {1, 1}, "alpha beta", .lower = lower_affine},
    {"ConstantFill",
     1,
     {0, 1},
     {1, 1},
     FILL "dtype value",
     .lower = lower_constant_fill,
     .types = "numbers"},
    {"Crop", 1, {1, 1}, {1, 1}, "border scale", .lower = lower_crop, .types = "all"},
    {"DynamicSlice", 1, {3, 4}, {1, 1}, "", .lower = lower_dynamic_slice, .types = "all"},
    {"GivenTensorFill", 1, {0, 1}, {1, 1}, FILL "values", .lower = lower_given_tensor_fill},
    {"ImageScaler", 1, {1, 1}, {1, 1}, "bias scale", .lower = lower_image_scaler},
    {"MeanVarianceNormalization", 1, {1, 1}, {1, 1}, MOMENTS, .lower = lower_mean_variance},
    {"ParametricSoftplus", 1, {1, 1}, {1, 1}, "alpha beta", .lower = lower_parametric_softplus},
    {"Scale", 1, {1, 1}, {1, 1}, "scale", .lower = lower_scale},
    {"ScaledTanh", 1, {1, 1}, {1, 1}, "alpha beta", .lower = lower_scaled_tanh},
};

const OperatorFamily lc_onnx_legacy = {rows, COUNT_OF(rows), .domain = "", .types = "floats"};

/* ---- com.microsoft -------------------------------------------------------------------------- */

static Tensor *lower_grid_sample(const Op *op) {
    return lower_as(op, &lc_onnx_sampling, "GridSample");
}

static Tensor *lower_inverse(const Op *op) {
    return lc_inverse(op->graph, op_input(op, 0));
}

static Tensor *lower_trilu(const Op *op) {
    return lower_as(op, &lc_onnx_generators, "Trilu");
}

static const Operator contrib_rows[] = {
    {"GridSample",
     1,
     {2, 2},
     {1, 1},
     "align_corners mode padding_mode",
     .lower = lower_grid_sample},
    {"Inverse", 1, {1, 1}, {1, 1}, "", .lower = lower_inverse, .types = "floats"},
    {"Trilu", 1, {1, 2}, {1, 1}, "upper", .lower = lower_trilu},
};

const OperatorFamily lc_onnx_contrib_legacy = {contrib_rows, COUNT_OF(contrib_rows),
                                               .domain = "com.microsoft", .types = "numbers",
                                               .widens = true};
