/* The median, minimum and maximum round each pixel. */
#include "filters/filters.h"

#include "cpu/rank.h"
#include "filters/rank_stage.h"
#include "graph/disc.h"
#include "opencl/rank.h"

enum { SQUARE, DISC };

#define WINDOW_SETTINGS                                                                            \
    SETTINGS(INTEGERS("radius", "1", 1, 1, LARGEST_RANK_RADIUS,                                    \
                      "how far the window reaches, in pixels"),                                    \
             CHOICE("window", "square", "square,disc", "the window's shape"))

static RankOp op_of(const ImageStage *stage) {
    if (stage->kind == &lc_median_filter) {
        return RANK_MEDIAN;
    }
    return stage->kind == &lc_minimum_filter ? RANK_MINIMUM : RANK_MAXIMUM;
}

static RankWindow window_of(const ImageStage *stage) {
    int64_t radius = lc_stage_integer(stage, "radius");
    bool is_disc = lc_stage_integer(stage, "window") == DISC;
    return is_disc ? (RankWindow){radius, disc_squared_reach(radius)} : rank_square(radius);
}

static void prepare(ImageStage *stage) {
    const Device *device = lc_stage_device(stage);
    RankWindow window = window_of(stage);
    Shape image = slice_shape(&stage->input);
    lc_stage_set_halo(stage, window.radius);
    stage->plan.fixed_bytes =
        device->open_queue != NULL
            ? lc_cl_rank_bytes(device, op_of(stage), window, &image)
            : device->threads * lc_cpu_rank_bytes(op_of(stage), window, stage->input.type, &image);
}

static Tensor *build(const ImageStage *stage, Graph *graph, Tensor *window, const Box *crop) {
    return lc_rank_filter(graph, op_of(stage), window, window_of(stage), rank_crop_of(crop));
}

const StageKind lc_median_filter = {
    {"median", "The median round each pixel", WINDOW_SETTINGS, 0}, prepare, .build = build};
const StageKind lc_minimum_filter = {
    {"minimum", "The lowest value round each pixel", WINDOW_SETTINGS, 0}, prepare, .build = build};
const StageKind lc_maximum_filter = {
    {"maximum", "The highest value round each pixel", WINDOW_SETTINGS, 0}, prepare, .build = build};
