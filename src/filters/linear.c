#include "filters/filters.h"

static void prepare(ImageStage *stage) {
    lc_stage_refuse(stage, "it is not built yet");
}

const StageKind lc_sobel_filter = {{"sobel", "", NO_SETTINGS, 0}, .prepare = prepare};
const StageKind lc_gaussian_filter = {{"gaussian", "", NO_SETTINGS, 0}, .prepare = prepare};
const StageKind lc_convolve_filter = {{"convolve", "", NO_SETTINGS, 0}, .prepare = prepare};
const StageKind lc_mean_filter = {{"mean", "", NO_SETTINGS, 0}, .prepare = prepare};
const StageKind lc_variance_filter = {{"variance", "", NO_SETTINGS, 0}, .prepare = prepare};
const StageKind lc_gabor_filter = {{"gabor", "", NO_SETTINGS, 0}, .prepare = prepare};
