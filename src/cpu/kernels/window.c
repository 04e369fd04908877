/* Depthwise convolution and pooling, with the channels along the vectors. */
#include "cpu/kernels/set.h"

#include <math.h>

typedef enum Combination { WEIGHTED_SUM, SUM, MAXIMUM } Combination;

/* A block has up to eight sums, each named by its pixel and its vector of channels. */
#define EACH_SUM(action)                                                                           \
    action(0) action(1) action(2) action(3) action(4) action(5) action(6) action(7)

#define PIXEL(sum) ((sum) / vectors)
#define CHANNEL(sum) (channel + (int64_t)((sum) % vectors) * LANES)
#define IN_BLOCK(sum) ((sum) < pixels * vectors)

#define BEGIN(sum) Vec sum_##sum = begin_sum(run, combination, CHANNEL(sum), count);

#define INCLUDE(sum)                                                                               \
    if (IN_BLOCK(sum)) {                                                                           \
        Vec element = vec_load_up_to(input + PIXEL(sum) * step + CHANNEL(sum), count);             \
        sum_##sum = include(combination, sum_##sum, element, weights, CHANNEL(sum), count);        \
    }

#define FINISH(sum)                                                                                \
    if (IN_BLOCK(sum)) {                                                                           \
        Vec result = combination == SUM ? vec_multiply(sum_##sum, scale) : sum_##sum;              \
        finish_vector(&finish, result, pixel + PIXEL(sum), CHANNEL(sum), count);                   \
    }

ALWAYS_INLINE Vec begin_sum(const WindowRun *run, Combination combination, int64_t channel,
                            int64_t count) {
    if (combination == WEIGHTED_SUM && run->finish.bias != NULL) {
        return vec_load_up_to(run->finish.bias + channel, count);
    }
    return vec_splat(combination == MAXIMUM ? -INFINITY : 0);
}

ALWAYS_INLINE Vec include(Combination combination, Vec sum, Vec element, const float *weights,
                          int64_t channel, int64_t count) {
    if (combination == WEIGHTED_SUM) {
        return vec_multiply_add(element, vec_load_up_to(weights + channel, count), sum);
    }
    return combination == SUM ? vec_add(sum, element) : vec_max_of_numbers(element, sum);
}

/* `count` is how many lanes of each vector are in use. */
ALWAYS_INLINE void combine_block(const WindowRun *run, const Combination combination, int64_t pixel,
                                 const int pixels, int64_t channel, const int vectors,
                                 const int64_t count) {
    const int64_t step = run->pixel_step;
    const int64_t origin = run->origin + pixel * step;
    EACH_SUM(BEGIN)
    for (int64_t i = 0; i < run->tap_count; i++) {
        int64_t tap = run->taps[i];
        const float *input = run->input + (origin + run->tap_offsets[tap]);
        const float *weights = combination == WEIGHTED_SUM ? run->weights + tap * run->channels : NULL;
        EACH_SUM(INCLUDE)
    }
    /* A copy, since the compiler must assume that each store changes the original. */
    const Finish finish = run->finish;
    const Vec scale = vec_splat(run->scale);
    EACH_SUM(FINISH)
}

ALWAYS_INLINE void combine_pixels(const WindowRun *run, const Combination combination, int64_t pixel,
                                  const int pixels, const int vectors) {
    int64_t channel = 0;
    for (; channel + (int64_t)vectors * LANES <= run->channels; channel += (int64_t)vectors * LANES) {
        combine_block(run, combination, pixel, pixels, channel, vectors, LANES);
    }
    for (; channel + LANES <= run->channels; channel += LANES) {
        combine_block(run, combination, pixel, pixels, channel, 1, LANES);
    }
    if (channel < run->channels) {
        combine_block(run, combination, pixel, pixels, channel, 1, run->channels - channel);
    }
}

/* Pixels side by side share the loads of their weights. */
ALWAYS_INLINE void combine_run(const WindowRun *run, const Combination combination) {
    int64_t pixel = 0;
    for (; pixel + 4 <= run->pixels; pixel += 4) {
        combine_pixels(run, combination, pixel, 4, 2);
    }
    for (; pixel + 2 <= run->pixels && combination == WEIGHTED_SUM; pixel += 2) {
        combine_pixels(run, combination, pixel, 2, 4);
    }
    for (; pixel < run->pixels; pixel++) {
        combine_pixels(run, combination, pixel, 1, 8);
    }
}

void KERNEL(lc_depthwise)(const WindowRun *run) {
    combine_run(run, WEIGHTED_SUM);
}

void KERNEL(lc_max_pool)(const WindowRun *run) {
    combine_run(run, MAXIMUM);
}

void KERNEL(lc_sum_pool)(const WindowRun *run) {
    combine_run(run, SUM);
}
