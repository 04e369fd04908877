/* The kinds of stage that there are. */
#ifndef LICHEN_FILTERS_FILTERS_H
#define LICHEN_FILTERS_FILTERS_H

#include "tiler/stage.h"

/* NULL after the last. */
const StageKind *lc_filter_at(size_t index);

const StageKind *lc_find_filter(const char *name, lichen_error *error);

/* Their sources are a retained lichen_model, and a lichen_tile_function on the heap. */
extern const StageKind lc_model_stage;
extern const StageKind lc_function_stage;

extern const StageKind lc_sobel_filter;
extern const StageKind lc_gaussian_filter;
extern const StageKind lc_convolve_filter;
extern const StageKind lc_mean_filter;
extern const StageKind lc_variance_filter;
extern const StageKind lc_median_filter;
extern const StageKind lc_minimum_filter;
extern const StageKind lc_maximum_filter;
extern const StageKind lc_gabor_filter;
extern const StageKind lc_lbp_filter;
extern const StageKind lc_haralick_filter;
extern const StageKind lc_richardson_lucy_filter;
extern const StageKind lc_normalize_filter;
extern const StageKind lc_argmax_filter;
extern const StageKind lc_expression_filter;
extern const StageKind lc_opencl_filter;

#endif
