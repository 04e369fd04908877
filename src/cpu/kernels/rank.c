/* Passes over runs of keys. */
#include "cpu/kernels/rank_set.h"
#include "cpu/kernels/vector_keys.h"

enum { AT_ONCE = 4, INFINITY_BITS = 0x7F800000 };

/* ---- Samples and keys ----------------------------------------------------------------------- */

/* It is its own inverse. */
ALWAYS_INLINE Keys order_as_signed(int size, Keys bits) {
    if (size < 4) {
        return keys_xor(bits, keys_splat(size, lowest_key(size)));
    }
    Keys reversed = keys_xor(bits, keys_splat(size, INT32_MAX));
    return keys_select_less(size, bits, keys_splat(size, 0), reversed, bits);
}

/* `largest` gathers the magnitudes of floats. */
ALWAYS_INLINE void convert_vector(int size, bool makes_keys, Keys inversion, char *target,
                                  const char *source, Keys *largest) {
    Keys given = keys_load(size, source);
    Keys made = keys_xor(order_as_signed(size, given), inversion);
    if (size == 4 && makes_keys) {
        Keys magnitude = keys_and(given, keys_splat(size, INT32_MAX));
        *largest = keys_max(size, *largest, magnitude);
        made = keys_select_less(size, keys_splat(size, INFINITY_BITS), magnitude,
                                keys_splat(size, INT32_MIN), made);
    } else if (size == 4) {
        made = order_as_signed(size, keys_xor(given, inversion));
    }
    keys_store(size, target, made);
}

ALWAYS_INLINE bool convert(int size, bool makes_keys, bool inverts, char *target,
                           const char *source, int64_t bytes) {
    const int64_t width = KEY_VECTOR_BYTES(size);
    Keys inversion = keys_splat(size, inverts ? -1 : 0);
    Keys largest = keys_splat(size, 0);
    char lanes[sizeof(Keys)] = {0};
    if (bytes < width) {
        memcpy(lanes, source, (size_t)bytes);
        convert_vector(size, makes_keys, inversion, lanes, lanes, &largest);
        memcpy(target, lanes, (size_t)bytes);
    } else {
        /* The last vector overlaps the one before, so it is read before that is written. */
        convert_vector(size, makes_keys, inversion, lanes, source + bytes - width, &largest);
        for (int64_t i = 0; i < bytes - width; i += width) {
            /* The next block continues this row of the image. */
            prefetch((uintptr_t)(makes_keys ? source : target) + (uintptr_t)(bytes + i));
            convert_vector(size, makes_keys, inversion, target + i, source + i, &largest);
        }
        memcpy(target + bytes - width, lanes, (size_t)width);
    }
    int32_t magnitudes[sizeof(Keys) / sizeof(int32_t)] = {0};
    keys_store(size, magnitudes, largest);
    int32_t nans = 0;
    for (size_t i = 0; i < COUNT_OF(magnitudes); i++) {
        nans += magnitudes[i] > INFINITY_BITS;
    }
    return size == 4 && nans > 0;
}

static bool to_keys(int size, bool inverts, char *keys, const char *samples, int64_t bytes) {
    return WITH_KEY_SIZE(size, convert, true, inverts, keys, samples, bytes);
}

static void to_samples(int size, bool inverts, char *samples, const char *keys, int64_t bytes) {
    (void)WITH_KEY_SIZE(size, convert, false, inverts, samples, keys, bytes);
}

/* ---- Minima --------------------------------------------------------------------------------- */

ALWAYS_INLINE void lowest_of_size(int size, char *target, const char *const *runs, int count,
                                  int64_t bytes) {
    const int64_t width = KEY_VECTOR_BYTES(size);
    for (int64_t first = 0; first < bytes; first += AT_ONCE * width) {
        Keys lows[AT_ONCE];
        UNROLL_8
        for (int i = 0; i < AT_ONCE; i++) {
            lows[i] = keys_load(size, runs[0] + first + i * width);
        }
        for (int run = 1; run < count; run++) {
            UNROLL_8
            for (int i = 0; i < AT_ONCE; i++) {
                lows[i] = keys_min(size, lows[i], keys_load(size, runs[run] + first + i * width));
            }
        }
        UNROLL_8
        for (int i = 0; i < AT_ONCE; i++) {
            keys_store(size, target + first + i * width, lows[i]);
        }
    }
}

static void lowest(int size, char *target, const char *const *runs, int count, int64_t bytes) {
    WITH_KEY_SIZE(size, lowest_of_size, target, runs, count, bytes);
}

/* ---- Medians by counting -------------------------------------------------------------------- */

/* Builds each median from its highest bit down. A bit stays if no more than half of the window is
 * below the key so far. */
ALWAYS_INLINE void count_vectors(int size, char *results, const char *keys, const int64_t *offsets,
                                 int count) {
    const int64_t width = KEY_VECTOR_BYTES(size);
    Keys medians[AT_ONCE];
    UNROLL_8
    for (int i = 0; i < AT_ONCE; i++) {
        medians[i] = keys_splat(size, lowest_key(size));
    }
    for (uint32_t bit = 1U << (8 * size - 1); bit != 0; bit /= 2) {
        Keys trials[AT_ONCE];
        Keys excesses[AT_ONCE];
        UNROLL_8
        for (int i = 0; i < AT_ONCE; i++) {
            trials[i] = keys_xor(medians[i], keys_splat(size, (int32_t)bit));
            excesses[i] = keys_splat(size, -(count / 2 + 1));
        }
        for (int tap = 0; tap < count; tap++) {
            UNROLL_8
            for (int i = 0; i < AT_ONCE; i++) {
                Keys taken = keys_load(size, keys + offsets[tap] + i * width);
                excesses[i] = keys_count_less(size, excesses[i], taken, trials[i]);
            }
        }
        UNROLL_8
        for (int i = 0; i < AT_ONCE; i++) {
            medians[i] =
                keys_select_less(size, excesses[i], keys_splat(size, 0), trials[i], medians[i]);
        }
    }
    UNROLL_8
    for (int i = 0; i < AT_ONCE; i++) {
        keys_store(size, results + i * width, medians[i]);
    }
}

static void median_by_counting(const KeyBlock *block) {
    int64_t radius = block->window.radius;
    int64_t offsets[MOST_COUNTED_SAMPLES];
    int count = 0;
    for (int64_t y = 0; y <= 2 * radius; y++) {
        for (int64_t x = -block->half_widths[y]; x <= block->half_widths[y]; x++) {
            offsets[count++] = y * block->pitch + (radius + x) * block->step;
        }
    }
    int64_t bytes = (block->rows - 1) * block->pitch + block->columns * block->step;
    for (int64_t i = 0; i < bytes; i += AT_ONCE * KEY_VECTOR_BYTES(block->size)) {
        WITH_KEY_SIZE(block->size, count_vectors, block->results + i, block->keys + i, offsets,
                      count);
    }
}

const RankKernels KERNEL(lc_rank_kernels) = {
    .to_keys = to_keys,
    .to_samples = to_samples,
    .lowest = lowest,
    .median_by_network = KERNEL(lc_median_by_network),
    .median_by_counting = median_by_counting,
    .median_by_histograms = KERNEL(lc_median_by_histograms),
    .median_by_sliding = KERNEL(lc_median_by_sliding),
    .lbp = KERNEL(lc_lbp_run)};
