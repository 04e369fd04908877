/* Moving samples between an image and lines of floats; and the table of the stencils' kernels. */
#include "cpu/kernels/stencil.h"

Vec KERNEL(lc_load_few_samples)(lichen_type type, const char *source, int64_t count) {
    float few[LANES] = {0};
    memcpy(few, source, (size_t)(count * sample_bytes(type)));
    return load_samples(type, (const char *)few);
}

ALWAYS_INLINE void read_as(lichen_type type, const char *source, int64_t pitch, int64_t count,
                           float *line) {
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES, source += LANES * sample_bytes(type)) {
        prefetch((uintptr_t)source + (uintptr_t)pitch);
        vec_store(line + i, load_samples(type, source));
    }
    if (i < count) {
        vec_store(line + i, KERNEL(lc_load_few_samples)(type, source, count - i));
    }
}

static void read_samples(lichen_type type, const char *source, int64_t pitch, int64_t count,
                         float *line) {
    if (type == LICHEN_U8) {
        read_as(LICHEN_U8, source, pitch, count, line);
    } else if (type == LICHEN_U16) {
        read_as(LICHEN_U16, source, pitch, count, line);
    } else {
        read_as(LICHEN_F32, source, pitch, count, line);
    }
}

ALWAYS_INLINE Vec round_to_samples(lichen_type type, Vec reals) {
    if (type == LICHEN_F32) {
        return reals;
    }
    Vec positive = vec_max_of_numbers(vec_add(reals, vec_splat(0.5F)), vec_splat(0));
    return vec_floor(vec_min(positive, vec_splat(type == LICHEN_U16 ? UINT16_MAX : UINT8_MAX)));
}

ALWAYS_INLINE void write_as(lichen_type type, char *target, int64_t pitch, int64_t count,
                            const float *line) {
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES, target += LANES * sample_bytes(type)) {
        prefetch((uintptr_t)target + (uintptr_t)pitch);
        store_samples(type, target, round_to_samples(type, vec_load(line + i)));
    }
    if (i < count) {
        float few[LANES];
        store_samples(type, (char *)few, round_to_samples(type, vec_load(line + i)));
        memcpy(target, few, (size_t)((count - i) * sample_bytes(type)));
    }
}

void KERNEL(lc_write_samples)(lichen_type type, char *target, int64_t pitch, int64_t count,
                              const float *line) {
    if (type == LICHEN_U8) {
        write_as(LICHEN_U8, target, pitch, count, line);
    } else if (type == LICHEN_U16) {
        write_as(LICHEN_U16, target, pitch, count, line);
    } else {
        write_as(LICHEN_F32, target, pitch, count, line);
    }
}

static void lengths(float *first, const float *second, int64_t count) {
    for (int64_t i = 0; i < count; i += LANES) {
        Vec x = vec_load(first + i);
        Vec y = vec_load(second + i);
        vec_store(first + i, vec_sqrt(vec_multiply_add(x, x, vec_multiply(y, y))));
    }
}

const StencilKernels KERNEL(lc_stencil_kernels) = {.sobel = KERNEL(lc_sobel),
                                                   .read = read_samples,
                                                   .write = KERNEL(lc_write_samples),
                                                   .sum_down = KERNEL(lc_sum_down),
                                                   .sum_across = KERNEL(lc_sum_across),
                                                   .sum_matrix = KERNEL(lc_sum_matrix),
                                                   .lengths = lengths,
                                                   .add_pair = KERNEL(lc_add_pair),
                                                   .finish_mean = KERNEL(lc_finish_mean),
                                                   .merge_rows = KERNEL(lc_merge_rows),
                                                   .merge_columns = KERNEL(lc_merge_columns),
                                                   .finish_variance = KERNEL(lc_finish_variance)};
