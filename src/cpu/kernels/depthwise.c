/* Depthwise convolution by the usual windows, with the channels along the vectors.
 *
 * A tile is eight pixels of a line. It keeps one row of the window in registers, and reads each
 * input once for all the pixels that it reaches. Padding is inputs that are skipped, so the ends of
 * a line are as fast as its middle. Each sum takes its taps in the order that lc_depthwise does. */
#include "base/integers.h"
#include "cpu/kernels/finish.h"

#include <math.h>

enum { TILE_PIXELS = 8, WIDEST_WINDOW = 7 };

typedef struct Tile {
    int64_t pixel;
    int64_t count;
    int64_t offset;  /* From a row's start to the tile's first input, which may be padding. */
    uint32_t inputs; /* A bit for each input that is on the line, and that the pixels read. */
} Tile;

#define EACH_PIXEL(action, input)                                                                  \
    action(0, input) action(1, input) action(2, input) action(3, input) action(4, input)           \
        action(5, input) action(6, input) action(7, input)

#define EACH_INPUT(action)                                                                         \
    action(0) action(1) action(2) action(3) action(4) action(5) action(6) action(7) action(8)      \
        action(9) action(10) action(11) action(12) action(13) action(14) action(15) action(16)     \
            action(17) action(18)

#define BEGIN(pixel, unused) Vec sum##pixel = bias;

#define TAP(pixel, input) ((input) - (pixel) * stride)
#define IN_WINDOW(tap) ((tap) >= 0 && (tap) < width)

#define LOAD_WEIGHT(tap, unused)                                                                   \
    if (IN_WINDOW(tap)) {                                                                          \
        weights[IN_WINDOW(tap) ? (tap) : 0] = vec_load(floats_at(address));                        \
        address = step_address(address, line->channels);                                           \
    }

#define FEED(pixel, input)                                                                         \
    if (IN_WINDOW(TAP(pixel, input))) {                                                            \
        sum##pixel = vec_multiply_add(                                                             \
            element, weights[IN_WINDOW(TAP(pixel, input)) ? TAP(pixel, input) : 0], sum##pixel);   \
    }

#define READ(index)                                                                                \
    if ((index) < (TILE_PIXELS - 1) * stride + width &&                                            \
        (is_whole || (tile.inputs >> (index) & 1) != 0)) {                                         \
        Vec element = vec_load(floats_at(address));                                                \
        EACH_PIXEL(FEED, index)                                                                    \
    }                                                                                              \
    address = step_address(address, line->input_pitch);

#define IN_TILE(pixel) (is_whole || (pixel) < tile.count)

#define SCALE(pixel, unused) sum##pixel = vec_multiply_add(sum##pixel, scales, shifts);
#define LEAK(pixel, unused) sum##pixel = vec_leak(sum##pixel, slopes);
#define RAISE(pixel, unused) sum##pixel = vec_max(low, sum##pixel);
#define LOWER(pixel, unused) sum##pixel = vec_min(high, sum##pixel);

#define ADD_ADDEND(pixel, unused)                                                                  \
    if (IN_TILE(pixel)) {                                                                          \
        sum##pixel = vec_add(sum##pixel, vec_load(addend + (pixel) * finish->addend_pitch));       \
    }

#define STORE(pixel, unused)                                                                       \
    if (IN_TILE(pixel)) {                                                                          \
        vec_store(floats_at(output), sum##pixel);                                                  \
        output = step_address(output, pitch);                                                      \
    }

ALWAYS_INLINE void convolve_vector(const DepthwiseLine *line, Tile tile, int64_t channel,
                                   const int width, const int stride, const bool is_whole) {
    const Finish *finish = &line->finish;
    const Vec bias = finish->bias != NULL ? vec_load(finish->bias + channel) : vec_splat(0);
    EACH_PIXEL(BEGIN, 0)
    for (const Tap *row = line->rows; row < line->rows + line->row_count; row++) {
        Vec weights[WIDEST_WINDOW];
        uintptr_t address = step_address((uintptr_t)row->weights, channel);
        EACH_PIXEL(LOAD_WEIGHT, 0)
        address = step_address((uintptr_t)row->input, tile.offset + channel);
        EACH_INPUT(READ)
    }
    if (finish->scales != NULL) {
        const Vec scales = vec_load(finish->scales + channel);
        const Vec shifts = vec_load(finish->shifts + channel);
        EACH_PIXEL(SCALE, 0)
    }
    if (finish->addend != NULL) {
        const float *addend = finish->addend + tile.pixel * finish->addend_pitch + channel;
        EACH_PIXEL(ADD_ADDEND, 0)
    }
    if (finish->slopes != NULL) {
        const Vec slopes = vec_load(finish->slopes + channel);
        EACH_PIXEL(LEAK, 0)
    }
    if (finish->clamps) {
        const Vec low = vec_splat(finish->low);
        EACH_PIXEL(RAISE, 0)
    }
    if (finish->clamps && finish->high != INFINITY) {
        const Vec high = vec_splat(finish->high);
        EACH_PIXEL(LOWER, 0)
    }
    const int64_t pitch = finish->output_pitch;
    uintptr_t output = step_address((uintptr_t)finish->output, tile.pixel * pitch + channel);
    EACH_PIXEL(STORE, 0)
}

/* The last vector overlaps the one before it, if the channels are not whole vectors. */
ALWAYS_INLINE void convolve_tile(const DepthwiseLine *line, Tile tile, const int width,
                                 const int stride, const bool is_whole) {
    for (int64_t channel = 0; channel < line->channels; channel += LANES) {
        convolve_vector(line, tile, min_i64(channel, line->channels - LANES), width, stride,
                        is_whole);
    }
}

static uint32_t bits_below(int64_t end, int64_t most) {
    return ((uint32_t)1 << clamp_i64(end, 0, most)) - 1;
}

ALWAYS_INLINE void convolve_line(const DepthwiseLine *shared, const int width, const int stride) {
    /* A copy, since the compiler must assume that each store changes the original. */
    const DepthwiseLine line = *shared;
    for (int64_t pixel = 0; pixel < line.pixels; pixel += TILE_PIXELS) {
        int64_t count = min_i64(TILE_PIXELS, line.pixels - pixel);
        int64_t column = line.first_column + pixel * stride;
        int64_t reach = (count - 1) * stride + width;
        Tile tile = {pixel, count, line.row_offset + column * line.input_pitch,
                     bits_below(line.input_pixels - column, reach) & ~bits_below(-column, reach)};
        if (count == TILE_PIXELS && column >= 0 && column + reach <= line.input_pixels) {
            convolve_tile(&line, tile, width, stride, true);
        } else {
            convolve_tile(&line, tile, width, stride, false);
        }
    }
}

#define DEFINE_KERNEL(width, stride)                                                               \
    static void depthwise_##width##_by_##stride(const DepthwiseLine *line) {                       \
        convolve_line(line, width, stride);                                                        \
    }

DEFINE_KERNEL(3, 1)
DEFINE_KERNEL(3, 2)
DEFINE_KERNEL(5, 1)
DEFINE_KERNEL(5, 2)
DEFINE_KERNEL(7, 1)

DepthwiseKernel *KERNEL(lc_find_depthwise)(int64_t width, int64_t stride) {
    if (stride == 1 && width == 7) {
        return depthwise_7_by_1;
    }
    if (stride > 2 || (width != 3 && width != 5)) {
        return NULL;
    }
    if (width == 3) {
        return stride == 1 ? depthwise_3_by_1 : depthwise_3_by_2;
    }
    return stride == 1 ? depthwise_5_by_1 : depthwise_5_by_2;
}
