/* What the stencils' kernels share. See StencilKernels for what each does. */
#ifndef LICHEN_CPU_KERNELS_STENCIL_H
#define LICHEN_CPU_KERNELS_STENCIL_H

#include "base/integers.h"
#include "cpu/kernels/set.h"
#include "cpu/stencil_kernels.h"

void KERNEL(lc_sobel)(const SobelRun *run);
void KERNEL(lc_write_samples)(lichen_type type, char *target, int64_t pitch, int64_t count,
                              const float *line);
void KERNEL(lc_sum_down)(const DownSums *job);
void KERNEL(lc_sum_across)(const AcrossSums *job);
void KERNEL(lc_sum_matrix)(const MatrixSums *job);
void KERNEL(lc_add_pair)(float *sums, const float *first, const float *second, int64_t count);
void KERNEL(lc_finish_mean)(float *sums, const float *last, float size, int64_t count);
void KERNEL(lc_merge_rows)(Moments *columns, const float *middle, const float *above,
                           const float *below, int64_t count);
void KERNEL(lc_merge_columns)(Moments *windows, const Moments *columns, const float *middle,
                              int64_t distance, int64_t count);
void KERNEL(lc_finish_variance)(const Moments *windows, const Moments *columns, int64_t count);

/* Fewer than LANES, and then zeros. */
Vec KERNEL(lc_load_few_samples)(lichen_type type, const char *source, int64_t count);

/* Unlike type_size, it folds to a constant. */
ALWAYS_INLINE int64_t sample_bytes(lichen_type type) {
    if (type == LICHEN_F32) {
        return sizeof(float);
    }
    return type == LICHEN_U16 ? sizeof(uint16_t) : sizeof(uint8_t);
}

ALWAYS_INLINE Vec load_samples(lichen_type type, const char *source) {
    if (type == LICHEN_F32) {
        return vec_load((const float *)source);
    }
    return type == LICHEN_U16 ? vec_load_unsigned_words(source) : vec_load_unsigned_bytes(source);
}

/* For an integer type, they are integers that fit. */
ALWAYS_INLINE void store_samples(lichen_type type, char *target, Vec samples) {
    if (type == LICHEN_F32) {
        vec_store((float *)target, samples);
    } else if (type == LICHEN_U16) {
        vec_store_unsigned_words(target, samples);
    } else {
        vec_store_bytes(target, samples);
    }
}

#endif
