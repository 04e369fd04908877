/* Depthwise convolution and pooling, with the channels along the vectors. */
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

#define ADD_ADDEND(sum)                                                                            \
    if (IN_BLOCK(sum)) {                                                                           \
        sum_##sum = vec_add(                                                                       \
            sum_##sum,                                                                             \
            vec_load_up_to(addend + PIXEL(sum) * run->finish.addend_pitch + LANE(sum), count));    \
    }

#define LEAK(sum)                                                                                  \
    if (IN_BLOCK(sum)) {                                                                           \
        sum_##sum = vec_leak(sum_##sum, vec_load_up_to(slopes + LANE(sum), count));                \
    }

#define STORE(sum)                                                                                 \
    if (IN_BLOCK(sum)) {                                                                           \
        vec_store_up_to(output + PIXEL(sum) * run->finish.output_pitch + LANE(sum),                \
                        finish_sum(run, combination, sum_##sum), count);                           \
    }

#define FINISH_BLOCK                                                                               \
    if (combination == WEIGHTED_SUM && run->finish.addend != NULL) {                               \
        const float *addend = run->finish.addend + pixel * run->finish.addend_pitch + channel;     \
        EACH_SUM(ADD_ADDEND)                                                                       \
    }                                                                                              \
    if (combination == WEIGHTED_SUM && run->finish.slopes != NULL) {                               \
        const float *slopes = run->finish.slopes + channel;                                        \
        EACH_SUM(LEAK)                                                                             \
    }                                                                                              \
    EACH_SUM(STORE)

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

ALWAYS_INLINE Vec finish_sum(const WindowRun *run, Combination combination, Vec sum) {
    if (combination == WEIGHTED_SUM) {
        return vec_clamp(sum, vec_splat(run->finish.low), vec_splat(run->finish.high));
    }
    return combination == SUM ? vec_multiply(sum, vec_splat(run->scale)) : sum;
}

/* `count` is how many lanes of each vector are in use. */
ALWAYS_INLINE void combine_block(const WindowRun *run, const Combination combination, int64_t pixel,
                                 const int pixels, int64_t channel, const int vectors,
                                 const int64_t count) {
    const int64_t offset = pixel * run->pixel_step + channel;
    float *output = run->finish.output + pixel * run->finish.output_pitch + channel;
    EACH_SUM(BEGIN)
    for (const Tap *tap = run->taps; tap < run->taps + run->tap_count; tap++) {
        const float *input = tap->input + offset;
        EACH_SUM(INCLUDE)
    }
    FINISH_BLOCK
}

/* Four pixels with three sliding taps read six inputs, and not twelve; with five, eight. Each sum
 * still takes its taps in order, so the result is that of combine_block. */
#define FEED(sum, place)                                                                           \
    if ((place) >= 0 && (place) < width) {                                                         \
        *(sum) =                                                                                   \
            vec_multiply_add(element, weights[(place) >= 0 && (place) < 5 ? (place) : 0], *(sum)); \
    }

#define READ_INPUT(index)                                                                          \
    if ((index) < width + 3) {                                                                     \
        Vec element = vec_load(input + (index) * step);                                            \
        FEED(first, index)                                                                         \
        FEED(second, (index) - 1)                                                                  \
        FEED(third, (index) - 2)                                                                   \
        FEED(fourth, (index) - 3)                                                                  \
    }

ALWAYS_INLINE void slide(const Tap *tap, const int width, const float *input, int64_t step,
                         int64_t lane, Vec *first, Vec *second, Vec *third, Vec *fourth) {
    const Vec weights[5] = {vec_load(tap[0].weights + lane), vec_load(tap[1].weights + lane),
                            vec_load(tap[2].weights + lane),
                            vec_load(tap[width - 2].weights + lane),
                            vec_load(tap[width - 1].weights + lane)};
    EACH_SUM(READ_INPUT)
}

ALWAYS_INLINE void slide_block(const WindowRun *run, const int width, int64_t pixel,
                               int64_t channel, const int vectors) {
    const Combination combination = WEIGHTED_SUM;
    const int pixels = 4;
    const int64_t count = LANES;
    const int64_t step = run->pixel_step;
    float *output = run->finish.output + pixel * run->finish.output_pitch + channel;
    EACH_SUM(BEGIN)
    for (const Tap *tap = run->taps; tap < run->taps + run->tap_count; tap += width) {
        const float *input = tap->input + pixel * step + channel;
        if (vectors == 1) {
            slide(tap, width, input, step, channel, &sum_0, &sum_1, &sum_2, &sum_3);
            continue;
        }
        /* The next block's pixels come in an order that the processor cannot foresee. */
        uintptr_t ahead = (uintptr_t)input + (uintptr_t)((width + 3) * step) * sizeof(float);
        prefetch_near(ahead);
        prefetch_near(ahead + (uintptr_t)step * sizeof(float));
        prefetch_near(ahead + (uintptr_t)step * 2 * sizeof(float));
        prefetch_near(ahead + (uintptr_t)step * 3 * sizeof(float));
        slide(tap, width, input, step, channel, &sum_0, &sum_2, &sum_4, &sum_6);
        slide(tap, width, input + LANES, step, channel + LANES, &sum_1, &sum_3, &sum_5, &sum_7);
    }
    FINISH_BLOCK
}

/* Returns how many channels it has done. */
ALWAYS_INLINE int64_t slide_pixels(const WindowRun *run, const int width, int64_t pixel) {
    int64_t channel = 0;
    for (; channel + 2 * (int64_t)LANES <= run->channels; channel += 2 * (int64_t)LANES) {
        slide_block(run, width, pixel, channel, 2);
    }
    if (channel + LANES > run->channels) {
        return channel;
    }
    slide_block(run, width, pixel, channel, 1);
    return channel + LANES;
}

ALWAYS_INLINE void combine_pixels(const WindowRun *run, const Combination combination,
                                  int64_t pixel, const int pixels, const int vectors) {
    const int64_t width = (int64_t)vectors * LANES;
    int64_t channel = 0;
    if (combination == WEIGHTED_SUM && pixels == 4 && run->sliding_taps == 3) {
        channel = slide_pixels(run, 3, pixel);
    } else if (combination == WEIGHTED_SUM && pixels == 4 && run->sliding_taps == 5) {
        channel = slide_pixels(run, 5, pixel);
    }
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
