/* The gradient's length, as ImageJ's Find Edges gives it. */
#include "filters/stencil_stage.h"

static void prepare(ImageStage *stage) {
    lc_plan_stencil(stage, &(Stencil){STENCIL_SOBEL, lc_stage_result_type(stage), .down = {1, 1},
                                      .across = {1, 1}});
}

const StageKind lc_sobel_filter = {
    {"sobel", "Finds edges, as the length of the gradient", SETTINGS(RESULT_TYPE_SETTING), 0},
    prepare,
    .build = lc_build_stencil};
