/* Resizing pictures. Coordinates are computed in float32, as LiteRT's are, since a wider type would
 * now and then fall on the other side of a pixel's edge. */
#include "graph/movement.h"
#include "graph/resample.h"
#include "tflite/ops/requantize.h"

#include <math.h>

enum { BILINEAR_ALIGNS_CORNERS = 2, BILINEAR_HAS_HALF_PIXELS };
enum { NEAREST_ALIGNS_CORNERS, NEAREST_HAS_HALF_PIXELS };
enum { HEIGHT_AXIS = 1, WIDTH_AXIS };
enum { LONGEST_SIDE = 1 << 24 };

typedef struct Stretch {
    int64_t count; /* Of outputs. */
    /* `to` outputs span `from` inputs. */
    int64_t from;
    int64_t to;
    bool has_half_pixels;
} Stretch;

static Stretch stretch_of(const LiteOp *op, int axis, bool aligns_corners, bool has_half_pixels) {
    Graph *graph = op->graph;
    Integers sizes = lc_lite_input_integers(op, 1);
    lc_require_rank(graph, lite_input(op, 0), "the input", 4, 4);
    if (sizes.count != 2) {
        lc_reject(graph, "the size has %" PRId64 " elements; expected a height and a width",
                  sizes.count);
    }
    int64_t size = tensor_dim(lite_input(op, 0), axis);
    int64_t count = sizes.items[axis - HEIGHT_AXIS];
    if (size < 1 || count < 1 || count > LONGEST_SIDE) {
        lc_reject(graph,
                  "cannot resize a side from %" PRId64 " to %" PRId64
                  "; expected sizes from 1 to 2^24",
                  size, count);
    }
    int ends = aligns_corners && count > 1;
    return (Stretch){count, size - ends, count - ends, has_half_pixels};
}

/* Where an output begins, or with half pixels where its centre is. */
static float place_of(const Stretch *stretch, int64_t output) {
    float scale = (float)stretch->from / (float)stretch->to;
    return ((float)output + (stretch->has_half_pixels ? 0.5F : 0)) * scale;
}

/* For 16 bits, LiteRT's scale has only 10 bits after the point. For 8, XNNPACK's weights have 11.
 */
static double coordinate_of(const Stretch *stretch, int64_t output, lichen_type type) {
    enum { SCALE_UNIT = 1 << 10, WEIGHT_UNIT = 1 << 11 };
    if (type == LICHEN_I16) {
        int64_t scale = (stretch->from * SCALE_UNIT + stretch->to / 2) / stretch->to;
        int64_t start = stretch->has_half_pixels ? scale / 2 - SCALE_UNIT / 2 : 0;
        return (double)(start + output * scale) / SCALE_UNIT;
    }
    double coordinate = place_of(stretch, output) - (stretch->has_half_pixels ? 0.5F : 0);
    return type_is_float(type) ? coordinate : rint(coordinate * WEIGHT_UNIT) / WEIGHT_UNIT;
}

static Tensor *interpolate(const LiteOp *op, Tensor *x, int axis) {
    Stretch stretch = stretch_of(op, axis, lite_flag(op, BILINEAR_ALIGNS_CORNERS),
                                 lite_flag(op, BILINEAR_HAS_HALF_PIXELS));
    if (stretch.count == tensor_dim(x, axis)) {
        return x;
    }
    double *coordinates = ALLOCATE(op->graph->attempt, double, (size_t)stretch.count);
    for (int64_t i = 0; i < stretch.count; i++) {
        coordinates[i] = coordinate_of(&stretch, i, lite_input(op, 0)->type);
    }
    return lc_interpolate(op->graph, x, axis, coordinates, stretch.count,
                          &(Interpolation){.width = 1});
}

static Tensor *lower_resize_bilinear(const LiteOp *op) {
    Graph *graph = op->graph;
    if (lite_flag(op, BILINEAR_ALIGNS_CORNERS) && lite_flag(op, BILINEAR_HAS_HALF_PIXELS)) {
        lc_reject(graph, "align_corners and half_pixel_centers are both set; expected at most one");
    }
    Tensor *input = lite_input(op, 0);
    Tensor *x =
        type_is_float(input->type) ? lc_widen(graph, input) : lc_cast(graph, input, LICHEN_F32);
    x = interpolate(op, interpolate(op, x, WIDTH_AXIS), HEIGHT_AXIS);
    if (type_is_float(input->type)) {
        return lc_lite_from_reals(graph, x, lc_lite_declared_output(op, 0));
    }
    /* XNNPACK, which takes only 8 bits, rounds ties up. */
    x = input->type == LICHEN_I16 ? lc_lite_round_away(graph, x) : lc_lite_round_up(graph, x);
    return lc_lite_store_codes(op, x, FUSED_NONE);
}

static Tensor *take_nearest(const LiteOp *op, Tensor *x, int axis) {
    bool aligns_corners = lite_flag(op, NEAREST_ALIGNS_CORNERS);
    Stretch stretch = stretch_of(op, axis, aligns_corners, lite_flag(op, NEAREST_HAS_HALF_PIXELS));
    int64_t *sources = ALLOCATE(op->graph->attempt, int64_t, (size_t)stretch.count);
    for (int64_t i = 0; i < stretch.count; i++) {
        float place = place_of(&stretch, i);
        int64_t source = (int64_t)(aligns_corners ? roundf(place) : floorf(place));
        sources[i] = min_i64(source, tensor_dim(x, axis) - 1);
    }
    return lc_gather(op->graph, x,
                     lc_constant(op->graph, LICHEN_I64, SHAPE(stretch.count), sources), axis);
}

static Tensor *lower_resize_nearest(const LiteOp *op) {
    return take_nearest(op, take_nearest(op, lite_input(op, 0), WIDTH_AXIS), HEIGHT_AXIS);
}

static const LiteOperator rows[] = {
    {"RESIZE_BILINEAR", {2, 2}, {1, 1}, .lower = lower_resize_bilinear},
    {"RESIZE_NEAREST_NEIGHBOR", {2, 2}, {1, 1}, .lower = lower_resize_nearest, .types = "all"},
};

const LiteFamily lc_lite_resize = {rows, COUNT_OF(rows), "floats, quantised"};
