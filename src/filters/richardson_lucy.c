#include "filters/filters.h"

static void prepare(ImageStage *stage) {
    lc_stage_refuse(stage, "it is not built yet");
}

const StageKind lc_richardson_lucy_filter = {{"richardson-lucy", "", NO_SETTINGS, 0},
                                             .prepare = prepare};
