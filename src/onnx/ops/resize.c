/* Resize and Upsample: works out where each output lies in the input, one axis at a time.
 * Scales and coordinates are float32, as in ONNX Runtime, since their rounding picks the element.
 */
#include "graph/movement.h"
#include "graph/resample.h"
#include "onnx/operator.h"

#include <math.h>

/* Past this, float32 cannot tell neighbouring coordinates apart. */
enum { LARGEST_RESIZED_AXIS = 1 << 24 };

typedef enum Mode { MODE_NEAREST, MODE_LINEAR, MODE_CUBIC } Mode;

typedef enum Transform {
    HALF_PIXEL,
    HALF_PIXEL_SYMMETRIC,
    PYTORCH_HALF_PIXEL,
    ALIGN_CORNERS,
    ASYMMETRIC,
    TF_HALF_PIXEL_FOR_NN,
    TF_CROP_AND_RESIZE
} Transform;

#define TRANSFORMS                                                                                 \
    "half_pixel half_pixel_symmetric pytorch_half_pixel align_corners asymmetric "                 \
    "tf_half_pixel_for_nn tf_crop_and_resize"

typedef enum Rounding {
    ROUND_PREFER_FLOOR,
    ROUND_PREFER_CEIL,
    ROUND_FLOOR,
    ROUND_CEIL,
    ROUND_BY_SCALE /* Before opset 11: down when enlarging, and up when shrinking. */
} Rounding;

typedef struct ResizedAxis {
    int64_t from;
    int64_t to;
    float scale;
    float start; /* Of the cropped region, as fractions of the input. */
    float end;
} ResizedAxis;

typedef struct Resize {
    Mode mode;
    Transform transform;
    Rounding rounding;
    Interpolation interpolation;
    bool antialiases;
    ResizedAxis axes[MAX_RANK];
} Resize;

/* ---- Coordinates ---------------------------------------------------------------------------- */

static float source_coordinate(Transform transform, const ResizedAxis *axis, float x) {
    float from = (float)axis->from;
    float to = (float)axis->to;
    switch (transform) {
    case HALF_PIXEL_SYMMETRIC:
        return from / 2 * (1 - to / (axis->scale * from)) + (x + 0.5F) / axis->scale - 0.5F;
    case PYTORCH_HALF_PIXEL:
        return to > 1 ? (x + 0.5F) / axis->scale - 0.5F : 0;
    case ALIGN_CORNERS:
        return to > 1 ? x * (from - 1) / (to - 1) : 0;
    case ASYMMETRIC:
        return x / axis->scale;
    case TF_HALF_PIXEL_FOR_NN:
        return (x + 0.5F) / axis->scale;
    case TF_CROP_AND_RESIZE:
        if (to > 1) {
            return axis->start * (from - 1) + x * (axis->end - axis->start) * (from - 1) / (to - 1);
        }
        return (axis->start + axis->end) / 2 * (from - 1);
    default:
        return (x + 0.5F) / axis->scale - 0.5F;
    }
}

static double *source_coordinates(Graph *graph, const Resize *resize, const ResizedAxis *axis) {
    double *coordinates = ALLOCATE(graph->attempt, double, (size_t)axis->to);
    for (int64_t i = 0; i < axis->to; i++) {
        coordinates[i] = source_coordinate(resize->transform, axis, (float)i);
    }
    return coordinates;
}

static double round_coordinate(Rounding rounding, float scale, double x) {
    switch (rounding) {
    case ROUND_PREFER_FLOOR:
        return ceil(x - 0.5);
    case ROUND_PREFER_CEIL:
        return floor(x + 0.5);
    case ROUND_FLOOR:
        return floor(x);
    case ROUND_CEIL:
        return ceil(x);
    default:
        return scale < 1 ? ceil(x) : floor(x);
    }
}

/* ---- Resampling ----------------------------------------------------------------------------- */

static Tensor *resize_axis(Graph *graph, const Resize *resize, Tensor *x, int index) {
    const ResizedAxis *axis = &resize->axes[index];
    const double *coordinates = source_coordinates(graph, resize, axis);
    if (resize->mode != MODE_NEAREST) {
        Interpolation interpolation = resize->interpolation;
        interpolation.width = resize->antialiases ? fmax(1 / (double)axis->scale, 1) : 1;
        return lc_interpolate(graph, x, index, coordinates, axis->to, &interpolation);
    }
    int64_t *nearest = ALLOCATE(graph->attempt, int64_t, (size_t)axis->to);
    for (int64_t i = 0; i < axis->to; i++) {
        double rounded = round_coordinate(resize->rounding, axis->scale, coordinates[i]);
        nearest[i] = (int64_t)fmin(fmax(rounded, 0), (double)(axis->from - 1));
    }
    return lc_gather(graph, x, lc_constant(graph, LICHEN_I64, SHAPE(axis->to), nearest), index);
}

/* Gives "extrapolation_value" to the outputs whose coordinate on an axis is outside the input. */
static Tensor *extrapolate(const Op *op, const Resize *resize, Tensor *y, int index) {
    Graph *graph = op->graph;
    const ResizedAxis *axis = &resize->axes[index];
    const double *coordinates = source_coordinates(graph, resize, axis);
    uint8_t *is_inside = ALLOCATE(graph->attempt, uint8_t, (size_t)axis->to);
    for (int64_t i = 0; i < axis->to; i++) {
        is_inside[i] = coordinates[i] >= 0 && coordinates[i] <= (double)(axis->from - 1);
    }
    Tensor *mask = lc_constant(graph, LICHEN_BOOL, SHAPE(axis->to), is_inside);
    Tensor *fill = lc_scalar(graph, y->type, lc_op_real(op, "extrapolation_value", 0));
    return lc_select(graph, lc_extend_rank(graph, mask, y->shape.rank - index), y, fill);
}

static bool changes(const ResizedAxis *axis) {
    return axis->to != axis->from || axis->scale != 1 || axis->start != 0 || axis->end != 1;
}

static Tensor *round_to_integers(Graph *graph, Tensor *y, lichen_type type) {
    Number bounds[] = {lc_lowest_number(type), lc_highest_number(type)};
    lc_convert_numbers(type, y->type, COUNT_OF(bounds), bounds);
    y = lc_clamp(graph, lc_unary(graph, MAP_ROUND, y), bounds[0].real, bounds[1].real);
    return lc_cast(graph, y, type);
}

static Tensor *apply(const Op *op, const Resize *resize) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    Tensor *y = x;
    if (resize->mode != MODE_NEAREST && !type_is_float(x->type)) {
        y = lc_cast(graph, x, type_size(x->type) < 4 ? LICHEN_F32 : LICHEN_F64);
    }
    /* Inner axes are the slowest to resample, so they go while the tensor is still small. */
    for (int axis = x->shape.rank - 1; axis >= 0; axis--) {
        if (changes(&resize->axes[axis])) {
            y = resize_axis(graph, resize, y, axis);
        }
    }
    for (int axis = 0; axis < x->shape.rank && resize->transform == TF_CROP_AND_RESIZE; axis++) {
        if (changes(&resize->axes[axis])) {
            y = extrapolate(op, resize, y, axis);
        }
    }
    return y->type == x->type ? y : round_to_integers(graph, y, x->type);
}

/* ---- Sizes ---------------------------------------------------------------------------------- */

static Resize begin_resize(const Op *op) {
    /* Opset 1 calls linear interpolation "bilinear". */
    static const Mode modes[] = {MODE_NEAREST, MODE_LINEAR, MODE_CUBIC, MODE_LINEAR};
    Resize resize = {.mode = modes[lc_op_choice(op, "mode", "nearest linear cubic bilinear")],
                     .transform = ASYMMETRIC,
                     .rounding = ROUND_BY_SCALE};
    resize.interpolation.is_cubic = resize.mode == MODE_CUBIC;
    resize.interpolation.cubic_slope = lc_op_real(op, "cubic_coeff_a", -0.75);
    const Shape *shape = &op_input(op, 0)->shape;
    for (int axis = 0; axis < shape->rank; axis++) {
        resize.axes[axis] = (ResizedAxis){shape->dims[axis], shape->dims[axis], 1, 0, 1};
    }
    return resize;
}

static void set_size(const Op *op, ResizedAxis *axis, float scale, double size) {
    if (size > LARGEST_RESIZED_AXIS && size != (double)axis->from) {
        lc_abandon(op->graph->attempt, LICHEN_ERROR_LIMIT,
                   "a resized axis is past the limit of 2^24 elements");
    }
    if (!(size >= 0) || (axis->from == 0 && size > 0)) {
        lc_reject(op->graph, "an axis of size %" PRId64 " cannot take the size asked for",
                  axis->from);
    }
    axis->scale = scale;
    axis->to = (int64_t)size;
}

static void use_scales(const Op *op, Resize *resize, const Axes *axes, Reals scales) {
    lc_op_require_count(op, "scales", scales.count, axes->count);
    for (int i = 0; i < axes->count; i++) {
        ResizedAxis *axis = &resize->axes[axes->items[i]];
        float scale = (float)scales.items[i];
        if (!(scale > 0)) {
            lc_reject(op->graph, "the scale of axis %d is not positive", axes->items[i]);
        }
        if (scale != 1) {
            set_size(op, axis, scale, floorf(scale * (float)axis->from));
        }
    }
}

static void use_sizes(const Op *op, Resize *resize, const Axes *axes, Integers sizes) {
    enum { STRETCH, NOT_LARGER, NOT_SMALLER };
    int policy = lc_op_choice(op, "keep_aspect_ratio_policy", "stretch not_larger not_smaller");
    lc_op_require_count(op, "sizes", sizes.count, axes->count);
    float common = policy == NOT_LARGER ? INFINITY : 0;
    for (int i = 0; i < axes->count; i++) {
        ResizedAxis *axis = &resize->axes[axes->items[i]];
        float scale = axis->from > 0 ? (float)sizes.items[i] / (float)axis->from : 1;
        set_size(op, axis, scale, (double)sizes.items[i]);
        common = policy == NOT_LARGER ? fminf(common, scale) : fmaxf(common, scale);
    }
    for (int i = 0; i < axes->count && policy != STRETCH; i++) {
        ResizedAxis *axis = &resize->axes[axes->items[i]];
        set_size(op, axis, common, roundf(common * (float)axis->from));
    }
}

static void use_region(const Op *op, Resize *resize, const Axes *axes) {
    Reals region = lc_op_input_reals(op, 1);
    lc_op_require_count(op, "roi", region.count, 2 * (int64_t)axes->count);
    for (int i = 0; i < axes->count; i++) {
        resize->axes[axes->items[i]].start = (float)region.items[i];
        resize->axes[axes->items[i]].end = (float)region.items[axes->count + i];
    }
}

static Tensor *lower_resize(const Op *op) {
    Resize resize = begin_resize(op);
    resize.transform = (Transform)lc_op_choice(op, "coordinate_transformation_mode", TRANSFORMS);
    resize.rounding = (Rounding)lc_op_choice(op, "nearest_mode",
                                             "round_prefer_floor round_prefer_ceil floor ceil");
    resize.antialiases = lc_op_flag(op, "antialias", false);
    resize.interpolation.excludes_outside = lc_op_flag(op, "exclude_outside", false);

    int rank = op_input(op, 0)->shape.rank;
    Integers listed = lc_op_integers(op, "axes");
    Axes axes =
        listed.count > 0 ? lc_checked_axes(op->graph, listed, rank) : lc_axis_range(0, rank);
    Reals scales = lc_op_input_reals(op, 2);
    Integers sizes = lc_op_input_integers(op, 3);
    if ((scales.count > 0) == (sizes.count > 0)) {
        lc_reject(op->graph, "found %s of \"scales\" and \"sizes\"; expected one",
                  scales.count > 0 ? "both" : "neither");
    }
    if (scales.count > 0) {
        use_scales(op, &resize, &axes, scales);
    } else {
        use_sizes(op, &resize, &axes, sizes);
    }
    if (resize.transform == TF_CROP_AND_RESIZE) {
        use_region(op, &resize, &axes);
    }
    return apply(op, &resize);
}

static Tensor *upsample(const Op *op, Reals scales) {
    Resize resize = begin_resize(op);
    Axes axes = lc_axis_range(0, op_input(op, 0)->shape.rank);
    use_scales(op, &resize, &axes, scales);
    return apply(op, &resize);
}

static Tensor *lower_upsample(const Op *op) {
    return upsample(op, op_optional(op, 1) ? lc_op_input_reals(op, 1) : lc_op_reals(op, "scales"));
}

static Tensor *lower_upsample_image(const Op *op) {
    double scales[] = {1, 1, lc_op_real(op, "height_scale", 1), lc_op_real(op, "width_scale", 1)};
    return upsample(op, (Reals){scales, COUNT_OF(scales)});
}

#define RESIZE                                                                                     \
    "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside "                 \
    "extrapolation_value keep_aspect_ratio_policy mode nearest_mode"

static const Operator rows[] = {
    {"Resize", 10, {2, 2}, {1, 1}, "mode", .lower = lower_upsample},
    {"Resize", 11, {1, 4}, {1, 1}, RESIZE, .lower = lower_resize},
    {"Upsample", 1, {1, 1}, {1, 1}, "height_scale mode width_scale", .lower = lower_upsample_image},
    {"Upsample", 7, {1, 2}, {1, 1}, "mode scales<9", .lower = lower_upsample},
};

const OperatorFamily lc_onnx_resize = {rows, COUNT_OF(rows), .domain = "", .types = "numbers",
                                       .widens = true};
