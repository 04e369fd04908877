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

/* Four pixels with three sliding taps read six inputs, and not twelve. Each sum still takes its
 * taps in order, so the result is that of combine_block. */
#define SLIDE(vector, first, second, third, fourth)                                                \
    {                                                                                              \
        const int64_t lane = channel + (int64_t)(vector) * LANES;                                  \
        const float *input = tap->input + pixel * step + lane;                                     \
        Vec left = vec_load(tap[0].weights + lane);                                                \
        Vec middle = vec_load(tap[1].weights + lane);                                              \
        Vec right = vec_load(tap[2].weights + lane);                                               \
        (first) = vec_multiply_add(vec_load(input), left, first);                                  \
        Vec element = vec_load(input + step);                                                      \
        (first) = vec_multiply_add(element, middle, first);                                        \
        (second) = vec_multiply_add(element, left, second);                                        \
        element = vec_load(input + 2 * step);                                                      \
        (first) = vec_multiply_add(element, right, first);                                         \
        (second) = vec_multiply_add(element, middle, second);                                      \
        (third) = vec_multiply_add(element, left, third);                                          \
        element = vec_load(input + 3 * step);                                                      \
        (second) = vec_multiply_add(element, right, second);                                       \
        (third) = vec_multiply_add(element, middle, third);                                        \
        (fourth) = vec_multiply_add(element, left, fourth);                                        \
        element = vec_load(input + 4 * step);                                                      \
        (third) = vec_multiply_add(element, right, third);                                         \
        (fourth) = vec_multiply_add(element, middle, fourth);                                      \
        (fourth) = vec_multiply_add(vec_load(input + 5 * step), right, fourth);                    \
    }

ALWAYS_INLINE void slide_block(const WindowRun *run, int64_t pixel, int64_t channel) {
    const Combination combination = WEIGHTED_SUM;
    const int pixels = 4;
    const int vectors = 2;
    const int64_t count = LANES;
    const int64_t step = run->pixel_step;
    float *output = run->finish.output + pixel * run->finish.output_pitch + channel;
    EACH_SUM(BEGIN)
    for (const Tap *tap = run->taps; tap < run->taps + run->tap_count; tap += 3) {
        /* The next block's pixels come in an order that the processor cannot foresee. */
        uintptr_t ahead = (uintptr_t)(tap->input + pixel * step + channel);
        for (int64_t i = 6; i < 10; i++) {
            prefetch_near(ahead + (uintptr_t)(i * step) * sizeof(float));
        }
        SLIDE(0, sum_0, sum_2, sum_4, sum_6)
        SLIDE(1, sum_1, sum_3, sum_5, sum_7)
    }
    FINISH_BLOCK
}

ALWAYS_INLINE void combine_pixels(const WindowRun *run, const Combination combination,
                                  int64_t pixel, const int pixels, const int vectors) {
    const int64_t width = (int64_t)vectors * LANES;
    int64_t channel = 0;
    bool slides = combination == WEIGHTED_SUM && pixels == 4 && run->taps_slide;
    for (; slides && channel + width <= run->channels; channel += width) {
        slide_block(run, pixel, channel);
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
