/* The mean and the variance round each pixel. */
#include "filters/stencil_stage.h"

enum { SQUARE, DISC };
enum { LARGEST_RADIUS = 1000 };

#define WINDOW_SETTINGS                                                                            \
    INTEGERS("radius", "1", 1, 1, LARGEST_RADIUS, "how far the window reaches, in pixels"),        \
        CHOICE("window", "square", "square,disc", "the window's shape")

static Stencil stencil_of(const ImageStage *stage, StencilOp op, lichen_type type) {
    int32_t radius = (int32_t)lc_stage_integer(stage, "radius");
    return (Stencil){op, type, .down = {radius, radius}, .across = {radius, radius},
                     .is_disc = lc_stage_integer(stage, "window") == DISC};
}

static void prepare_mean(ImageStage *stage) {
    Stencil stencil = stencil_of(stage, STENCIL_MEAN, lc_stage_result_type(stage));
    if (stencil.is_disc) {
        lc_plan_stencil(stage, &stencil);
        return;
    }
    /* Weighted sums are faster. The columns' have no rounding error, since they are not scaled. */
    stencil.op = STENCIL_SEPARABLE;
    float *weights = lc_plan_stencil(stage, &stencil);
    int64_t side = stencil_taps(stencil.down);
    for (int64_t tap = 0; tap < side; tap++) {
        weights[tap] = 1;
        weights[side + tap] = 1 / (float)(side * side);
    }
}

static void prepare_variance(ImageStage *stage) {
    Stencil stencil = stencil_of(stage, STENCIL_VARIANCE, LICHEN_F32);
    lc_plan_stencil(stage, &stencil);
}

const StageKind lc_mean_filter = {
    {"mean", "Takes the mean round each pixel", SETTINGS(WINDOW_SETTINGS, RESULT_TYPE_SETTING), 0},
    prepare_mean,
    .build = lc_build_stencil};

const StageKind lc_variance_filter = {
    {"variance", "Takes the variance round each pixel", SETTINGS(WINDOW_SETTINGS), 0},
    prepare_variance,
    .build = lc_build_stencil};
