#include "cpu/kernels/set.h"

#define SHARED_KERNELS                                                                             \
    .lanes = LANES, .panel_width = PANEL_WIDTH, .multiply = KERNEL(lc_multiply),                   \
    .requantize = KERNEL(lc_requantize), .read_floats = KERNEL(lc_read_floats),                    \
    .write_floats = KERNEL(lc_write_floats), .write_codes = KERNEL(lc_write_codes),                \
    .transpose = KERNEL(lc_transpose_words), .winograd_spread = KERNEL(lc_winograd_spread),        \
    .winograd_gather = KERNEL(lc_winograd_gather),                                                 \
    .winograd_weights = KERNEL(lc_winograd_weights), .advance_cell = KERNEL(lc_advance_cell),      \
    .depthwise = KERNEL(lc_depthwise), .find_depthwise = KERNEL(lc_find_depthwise),                \
    .max_pool = KERNEL(lc_max_pool), .sum_pool = KERNEL(lc_sum_pool),                              \
    .resample = KERNEL(lc_resample_rows), .rescale_rows = KERNEL(lc_rescale_rows),                 \
    .reduce_rows = KERNEL(lc_reduce_rows), .reduce_columns = KERNEL(lc_reduce_columns),            \
    .centre_codes = KERNEL(lc_centre_codes), .strip = KERNEL(lc_strip_kernels),                    \
    .stencil = &KERNEL(lc_stencil_kernels), .rank = &KERNEL(lc_rank_kernels),                      \
    .cooccurrence = &KERNEL(lc_cooccurrence_kernels), .spectrum = &KERNEL(lc_spectrum_kernels)

const CpuKernels KERNEL(lc_kernels) = {
    .name = SET_NAME, .multiply_pairs = KERNEL(lc_multiply_pairs), SHARED_KERNELS};

#ifdef LICHEN_WITH_DOT
static const DotKernels dot_kernels = {KERNEL(lc_narrow_rows), KERNEL(lc_multiply_quads)};

const CpuKernels KERNEL(lc_dot_kernels) = {.name = DOT_SET_NAME,
                                           .multiply_pairs = KERNEL(lc_multiply_pairs_by_dot),
                                           .dot = &dot_kernels,
                                           SHARED_KERNELS};
#endif
