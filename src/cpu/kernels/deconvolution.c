/* What an iteration of deconvolution does to each pixel. */
#include "graph/deconvolution.h"
#include "cpu/kernels/spectrum.h"

ALWAYS_INLINE void prefetch_ahead(const float *place, int64_t ahead) {
    prefetch(step_address((uintptr_t)place, ahead));
}

void KERNEL(lc_store_weights)(const Estimation *estimation, int64_t position, const float *sums,
                              int64_t count) {
    Vec base = vec_splat(estimation->base_weight);
    for (int64_t i = 0; i < count; i += LANES) {
        Vec weight = vec_add(base, vec_load_up_to(sums + i, count - i));
        vec_store_up_to(estimation->weights + position + i, weight, count - i);
    }
}

void KERNEL(lc_store_ratios)(const Estimation *estimation, int64_t position, const float *sums,
                             int64_t count) {
    const float *observed = estimation->observed + position;
    float *ratios = estimation->ratios + position;
    int64_t ahead = estimation->ahead;
    for (int64_t i = 0; i < count; i += LANES) {
        prefetch_ahead(observed + i, ahead);
        prefetch_ahead(ratios + i, ahead);
        Vec blur = vec_load_up_to(sums + i, count - i);
        Vec ratio = vec_divide(vec_load_up_to(observed + i, count - i), blur);
        VecMask is_seen = vec_less(vec_splat(FAINTEST_BLUR), blur);
        vec_store_up_to(ratios + i, vec_select(is_seen, ratio, vec_splat(0)), count - i);
    }
}

void KERNEL(lc_correct_estimate)(const Estimation *estimation, int64_t position, const float *sums,
                                 int64_t count) {
    const Estimation job = *estimation;
    for (int64_t i = 0; i < count; i += LANES, position += LANES) {
        prefetch_ahead(job.damped + position, job.ahead);
        Vec factor = vec_load_up_to(sums + i, count - i);
        if (job.weights != NULL) {
            prefetch_ahead(job.weights + position, job.ahead);
            Vec weight = vec_load_up_to(job.weights + position, count - i);
            Vec raised = vec_max(weight, vec_splat(LEAST_WEIGHT));
            factor = vec_divide(vec_add(factor, vec_subtract(raised, weight)), raised);
        }
        Vec next = vec_multiply(vec_load_up_to(job.damped + position, count - i), factor);
        next = vec_select(vec_less(vec_splat(LOWEST_ESTIMATE), next),
                          vec_min(next, vec_splat(HIGHEST_ESTIMATE)), vec_splat(0));
        vec_store_up_to(job.estimate + position, next, count - i);
    }
}

/* The gradient's softened length, and its components. `after` leads to the next pixels. */
ALWAYS_INLINE Vec gradient(const float *pixels, const int64_t *after, float variation,
                           int64_t count, Vec *slopes) {
    Vec here = vec_load_up_to(pixels, count);
    Vec soft = vec_multiply_add(here, vec_splat(SOFTENING * variation), vec_splat(FAINTEST_BLUR));
    Vec squares = vec_multiply(soft, soft);
    UNROLL_8
    for (int axis = 0; axis < VOLUME_AXES; axis++) {
        slopes[axis] = vec_subtract(vec_load_up_to(pixels + after[axis], count), here);
        squares = vec_multiply_add(slopes[axis], slopes[axis], squares);
    }
    return vec_sqrt(squares);
}

void KERNEL(lc_damp_estimate)(const Estimation *estimation, int64_t position,
                              const Neighbours *neighbours, int64_t count) {
    const Estimation job = *estimation;
    /* From the pixel before along an axis, the next along that axis is this one. */
    Neighbours earlier[VOLUME_AXES];
    for (int axis = 0; axis < VOLUME_AXES; axis++) {
        earlier[axis] = *neighbours;
        earlier[axis].after[axis] = neighbours->before[axis];
    }
    for (int64_t left = count; left > 0; left -= LANES, position += LANES) {
        const float *pixels = job.estimate + position;
        Vec slopes[VOLUME_AXES];
        Vec length = gradient(pixels, neighbours->after, job.variation, left, slopes);
        Vec rise = vec_add(vec_add(slopes[DEPTH], slopes[HEIGHT]), slopes[WIDTH]);
        Vec divergence = vec_divide(rise, length);
        for (int axis = 0; axis < VOLUME_AXES; axis++) {
            if (neighbours->before[axis] != 0) {
                length = gradient(pixels - neighbours->before[axis], earlier[axis].after,
                                  job.variation, left, slopes);
                divergence = vec_subtract(divergence, vec_divide(slopes[axis], length));
            }
        }
        Vec divisor = vec_multiply_add(divergence, vec_splat(-job.variation), vec_splat(1));
        vec_store_up_to(job.damped + position, vec_divide(vec_load_up_to(pixels, left), divisor),
                        left);
    }
}
