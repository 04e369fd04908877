#include "filters/filters.h"

static void prepare(ImageStage *stage) {
    lc_stage_refuse(stage, "it is not built yet");
}

const StageKind lc_haralick_filter = {{"haralick", "", NO_SETTINGS, 0}, .prepare = prepare};
