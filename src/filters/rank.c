#include "filters/filters.h"

static void prepare(ImageStage *stage) {
    lc_stage_refuse(stage, "it is not built yet");
}

const StageKind lc_median_filter = {{"median", "", NO_SETTINGS, 0}, .prepare = prepare};
const StageKind lc_minimum_filter = {{"minimum", "", NO_SETTINGS, 0}, .prepare = prepare};
const StageKind lc_maximum_filter = {{"maximum", "", NO_SETTINGS, 0}, .prepare = prepare};
