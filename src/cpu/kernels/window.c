/* Depthwise convolution and pooling by any window, with the channels along the vectors. */
#include "cpu/kernels/finish.h"

#include <math.h>

typedef enum Combination { WEIGHTED_SUM, SUM, MAXIMUM } Combination;

/* A block has up to eight sums, numbered by pixel and then by vector of channels. */
#define EACH_SUM(action)                                                                           \
    action(0) action(1) action(2) action(3) action(4) action(5) action(6) action(7)

#define PIXEL(sum) ((sum) / vectors)
#define LANE(sum) ((int64_t)((sum) % vectors) * LANES)
#define IN_BLOCK(sum) ((sum) < pixels * vectors)

#define BEGIN(sum) Vec sum_##sum = begin_sum(run, combination, channel + LANE(sum), count);

#define INCLUDE(sum)                                                                               \
    if (IN_BLOCK(sum)) {                                                                           \
        Vec element = vec_load_up_to(input + PIXEL(sum) * run->pixel_step + LANE(sum), count);     \
        sum_##sum = include(combination, sum_##sum, element, tap, channel + LANE(sum), count);     \
    }

#define STORE(sum)                                                                                 \
    if (IN_BLOCK(sum)) {                                                                           \
        finish_sum(run, combination, sum_##sum, pixel + PIXEL(sum), channel + LANE(sum), count);   \
    }

ALWAYS_INLINE Vec begin_sum(const WindowRun *run, Combination combination, int64_t channel,
                            int64_t count) {
    if (combination == WEIGHTED_SUM && run->finish.bias != NULL) {
        return vec_load_up_to(run->finish.bias + channel, count);
    }
    return vec_splat(combination == MAXIMUM ? -INFINITY : 0);
}

ALWAYS_INLINE Vec include(Combination combination, Vec sum, Vec element, const Tap *tap,
                          int64_t channel, int64_t count) {
    if (combination == WEIGHTED_SUM) {
        return vec_multiply_add(element, vec_load_up_to(tap->weights + channel, count), sum);
    }
    return combination == SUM ? vec_add(sum, element) : vec_max_of_numbers(element, sum);
}

ALWAYS_INLINE void finish_sum(const WindowRun *run, Combination combination, Vec sum, int64_t pixel,
                              int64_t channel, int64_t count) {
    if (combination == WEIGHTED_SUM) {
        finish_vector(&run->finish, sum, pixel, channel, count);
        return;
    }
    vec_store_up_to(run->finish.output + pixel * run->finish.output_pitch + channel,
                    combination == SUM ? vec_multiply(sum, vec_splat(run->scale)) : sum, count);
}

/* `count` is how many lanes of each vector are in use. */
ALWAYS_INLINE void combine_block(const WindowRun *run, const Combination combination, int64_t pixel,
                                 const int pixels, int64_t channel, const int vectors,
                                 const int64_t count) {
    const int64_t offset = pixel * run->pixel_step + channel;
    EACH_SUM(BEGIN)
    for (const Tap *tap = run->taps; tap < run->taps + run->tap_count; tap++) {
        const float *input = tap->input + offset;
        EACH_SUM(INCLUDE)
    }
    EACH_SUM(STORE)
}

ALWAYS_INLINE void combine_pixels(const WindowRun *run, const Combination combination,
                                  int64_t pixel, const int pixels, const int vectors) {
    const int64_t width = (int64_t)vectors * LANES;
    int64_t channel = 0;
    for (; channel + width <= run->channels; channel += width) {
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
ALWAYS_INLINE void combine_run(const WindowRun *shared, const Combination combination) {
    /* A copy, since the compiler must assume that each store changes the original. */
    const WindowRun run = *shared;
    int64_t pixel = 0;
    for (; pixel + 4 <= run.pixels; pixel += 4) {
        combine_pixels(&run, combination, pixel, 4, 2);
    }
    for (; pixel + 2 <= run.pixels && combination == WEIGHTED_SUM; pixel += 2) {
        combine_pixels(&run, combination, pixel, 2, 4);
    }
    for (; pixel < run.pixels; pixel++) {
        combine_pixels(&run, combination, pixel, 1, 8);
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
