#include "filters/filters.h"

#include <string.h>

static const StageKind *const filters[] = {
    &lc_sobel_filter,     &lc_gaussian_filter, &lc_convolve_filter,   &lc_mean_filter,
    &lc_variance_filter,  &lc_median_filter,   &lc_minimum_filter,    &lc_maximum_filter,
    &lc_gabor_filter,     &lc_lbp_filter,      &lc_haralick_filter,   &lc_richardson_lucy_filter,
    &lc_normalize_filter, &lc_argmax_filter,   &lc_expression_filter, &lc_opencl_filter,
};

const StageKind *lc_filter_at(size_t index) {
    return index < COUNT_OF(filters) ? filters[index] : NULL;
}

const StageKind *lc_find_filter(const char *name, lichen_error *error) {
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        if (strcmp(filters[i]->info.name, name) == 0) {
            return filters[i];
        }
    }
    lc_fail(error, LICHEN_ERROR_ARGUMENT, "there is no filter '%.200s'; expected", name);
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        lc_error_append(error, "%s %s", i > 0 ? "," : "", filters[i]->info.name);
    }
    return NULL;
}
