#include "filters/filters.h"

static void prepare(ImageStage *stage) {
    lc_stage_refuse(stage, "it is not built yet");
}

const StageKind lc_expression_filter = {{"expression", "", NO_SETTINGS, 0}, .prepare = prepare};
