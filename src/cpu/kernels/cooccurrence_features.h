/* Haralick's features, from each window's integer sums. */
#ifndef LICHEN_CPU_KERNELS_COOCCURRENCE_FEATURES_H
#define LICHEN_CPU_KERNELS_COOCCURRENCE_FEATURES_H

#include "base/integers.h"
#include "cpu/cooccurrence_kernels.h"
#include "cpu/kernels/cooccurrence_vector.h"
#include "cpu/kernels/set.h"
#include "cpu/kernels/vector_math.h"

/* A vector of windows. */
typedef struct Windows {
    const TextureStrip *strip;
    const FeatureRows *features;
    int64_t x;
    Vec pairs;
    Vec share; /* Its inverse, or 1 for no pairs. */
} Windows;

ALWAYS_INLINE Ints total_of(const Windows *windows, int sum) {
    return ints_load(windows->strip->totals + sum * windows->strip->pitch + windows->x);
}

ALWAYS_INLINE Vec mean_of(const Windows *windows, Ints total) {
    return vec_multiply(vec_from_ints(total), windows->share);
}

ALWAYS_INLINE Ints nearest_integers(Vec positive) {
    return ints_from_vec(vec_add(positive, vec_splat(0.5F)));
}

ALWAYS_INLINE bool wants(const Windows *windows, TextureFeature feature) {
    return windows->features->rows[feature] != NULL;
}

ALWAYS_INLINE void put(const Windows *windows, TextureFeature feature, Vec value) {
    if (wants(windows, feature)) {
        vec_store(windows->features->rows[feature] + windows->x, value);
    }
}

ALWAYS_INLINE void describe_cells(const Windows *windows) {
    const TextureStrip *strip = windows->strip;
    Vec squares = vec_from_ints(ints_load(strip->cell_squares + windows->x));
    Vec if_flat = vec_multiply(vec_add(windows->pairs, windows->pairs), windows->pairs);
    Vec energy = vec_divide(squares, vec_max(if_flat, vec_splat(1)));
    put(windows, TEXTURE_ENERGY, energy);
    if (wants(windows, TEXTURE_ENTROPY)) {
        Vec of_counts =
            vec_multiply(mean_of(windows, ints_load(strip->cell_entropies + windows->x)),
                         vec_splat(-1 / strip->sums.entropy_one));
        Vec entropy = vec_add(vec_load(strip->entry_bits + windows->x), of_counts);
        if (strip->sums.has_rare_entries) {
            entropy = vec_subtract(entropy, vec_load(strip->ignored_entropies + windows->x));
        }
        /* A flat patch gets 0, and not what rounding leaves of it. */
        put(windows, TEXTURE_ENTROPY,
            vec_select(vec_less(squares, if_flat), vec_max(entropy, vec_splat(0)), vec_splat(0)));
    }
}

ALWAYS_INLINE void describe_closeness(const Windows *windows) {
    Vec if_flat = vec_multiply(windows->pairs, vec_splat(windows->strip->sums.closeness_one));
    put(windows, TEXTURE_INVERSE_DIFFERENCE,
        vec_divide(vec_from_ints(total_of(windows, SUM_CLOSENESS)),
                   vec_max(if_flat, vec_splat(1))));
}

/* `spread` is the variance of i + j. */
ALWAYS_INLINE void describe_correlations(const Windows *windows, Vec spread) {
    const Vec one = vec_splat(1);
    Ints products = total_of(windows, SUM_PRODUCTS);
    products = ints_add(products, products);
    Vec inertia = mean_of(
        windows, ints_subtract(total_of(windows, SUM_SQUARES), ints_add(products, products)));
    Vec variance = vec_multiply(vec_add(spread, inertia), vec_splat(0.25F));
    Vec covariance = vec_multiply(vec_subtract(spread, inertia), vec_splat(0.25F));
    put(windows, TEXTURE_INERTIA, inertia);
    if (wants(windows, TEXTURE_ORFEO_CORRELATION)) {
        VecMask is_flat = vec_less(variance, vec_splat(LEAST_TEXTURE_VARIANCE));
        put(windows, TEXTURE_ORFEO_CORRELATION,
            vec_divide(covariance, vec_select(is_flat, one, vec_multiply(variance, variance))));
    }
    if (wants(windows, TEXTURE_PEARSON_CORRELATION)) {
        VecMask varies = vec_less(vec_splat(0), variance);
        put(windows, TEXTURE_PEARSON_CORRELATION,
            vec_select(varies, vec_divide(covariance, variance), vec_min(windows->pairs, one)));
    }
}

ALWAYS_INLINE uint32_t *centred_sums(const Windows *windows, int power) {
    return windows->strip->centred_totals + (power - 1) * windows->strip->pitch + windows->x;
}

/* Central moments would cancel badly in floats. So the sums are first moved to the integer nearest
 * their mean, which is exact even if they have wrapped, and floats go only the last half level. */
ALWAYS_INLINE void centre_powers(const Windows *windows, int highest) {
    Ints sums[SUM_FOURTHS + 1];
    UNROLL_8
    for (int power = 0; power <= highest; power++) {
        sums[power] = total_of(windows, power);
    }
    Ints pivot = nearest_integers(mean_of(windows, sums[SUM_LEVELS]));
    UNROLL_8
    for (int pass = 1; pass <= highest; pass++) {
        UNROLL_8
        for (int power = highest; power >= pass; power--) {
            sums[power] = ints_subtract(sums[power], ints_multiply(pivot, sums[power - 1]));
        }
        ints_store(centred_sums(windows, pass), sums[pass]);
    }
}

ALWAYS_INLINE Vec centred_mean(const Windows *windows, int power) {
    return mean_of(windows, ints_load(centred_sums(windows, power)));
}

ALWAYS_INLINE void describe_moments(const Windows *windows) {
    const TextureStrip *strip = windows->strip;
    Vec mean = centred_mean(windows, SUM_LEVELS);
    Vec mean_squared = vec_multiply(mean, mean);
    Vec spread = vec_subtract(centred_mean(windows, SUM_SQUARES), mean_squared);
    describe_correlations(windows, spread);
    if (strip->sums.is_wide) {
        put(windows, TEXTURE_SHADE, vec_load(strip->wide_shades + windows->x));
        put(windows, TEXTURE_PROMINENCE, vec_load(strip->wide_prominences + windows->x));
    } else if (strip->sums.has_high_powers) {
        Vec shade =
            vec_subtract(centred_mean(windows, SUM_CUBES),
                         vec_multiply(mean, vec_multiply_add(spread, vec_splat(3), mean_squared)));
        Vec excess = vec_multiply(mean, vec_multiply_add(spread, vec_splat(6), mean_squared));
        excess = vec_multiply(mean, vec_multiply_add(shade, vec_splat(4), excess));
        put(windows, TEXTURE_SHADE, shade);
        put(windows, TEXTURE_PROMINENCE, vec_subtract(centred_mean(windows, SUM_FOURTHS), excess));
    }
}

/* The marginals' variance is taken about an integer too. */
ALWAYS_INLINE void describe_marginals(const Windows *windows) {
    const TextureStrip *strip = windows->strip;
    const Vec per_bin = vec_splat(1 / (float)strip->bins);
    Ints entries = ints_add(total_of(windows, SUM_PAIRS), total_of(windows, SUM_PAIRS));
    Ints pivot = nearest_integers(vec_multiply(vec_from_ints(entries), per_bin));
    Ints rest = ints_add_pairs(pivot, ints_splat((int32_t)-strip->bins), entries);
    Ints squares = ints_subtract(ints_load(strip->marginal_squares + windows->x),
                                 ints_multiply(pivot, ints_add(entries, rest)));
    Vec mean = vec_multiply(vec_from_ints(rest), per_bin);
    Vec per_entry = vec_multiply(windows->share, vec_splat(0.5F));
    Vec variance = vec_multiply(
        vec_subtract(vec_multiply(vec_from_ints(squares), per_bin), vec_multiply(mean, mean)),
        vec_multiply(per_entry, per_entry));
    Vec excess = vec_subtract(mean_of(windows, total_of(windows, SUM_PRODUCTS)),
                              vec_multiply(per_bin, per_bin));
    put(windows, TEXTURE_HARALICK_CORRELATION,
        vec_select(vec_less(vec_splat(LEAST_MARGINAL_VARIANCE), variance),
                   vec_divide(excess, variance), vec_splat(0)));
}

/* Away from edges and gaps every window is full, so the last row's figures mostly serve again. */
static void count_pairs(const TextureStrip *strip) {
    const float log2_of_e = 1.44269504F;
    const uint32_t *pairs = strip->totals + SUM_PAIRS * strip->pitch;
    size_t size = (size_t)round_up(strip->windows, LANES) * sizeof *pairs;
    if (memcmp(strip->known_pairs, pairs, size) == 0) {
        return;
    }
    memcpy(strip->known_pairs, pairs, size);
    for (int64_t x = 0; x < strip->windows; x += LANES) {
        Vec divisor = vec_max(vec_from_ints(ints_load(pairs + x)), vec_splat(1));
        vec_store(strip->shares + x, vec_divide(vec_splat(1), divisor));
        vec_store(strip->entry_bits + x,
                  vec_multiply(vec_log(vec_add(divisor, divisor)), vec_splat(log2_of_e)));
    }
}

/* The output is so large that waiting for its lines would take as long as the arithmetic does, so
 * each vector of windows asks for a few. */
ALWAYS_INLINE void prefetch_destination(FeatureRows *features) {
    UNROLL_8
    for (int line = 0; line < (LANES + 7) / 8; line++) {
        if (features->destination < features->destination_end) {
            prefetch(features->destination);
            features->destination += features->destination_step;
        }
    }
}

ALWAYS_INLINE Windows windows_at(const TextureStrip *strip, FeatureRows *features, int64_t x) {
    Windows windows = {.strip = strip, .features = features, .x = x};
    windows.pairs = vec_from_ints(total_of(&windows, SUM_PAIRS));
    windows.share = vec_load(strip->shares + x);
    prefetch_destination(features);
    return windows;
}

/* In one loop, the processor could not look far enough ahead to hide the long chains of products.
 */
static void describe(const TextureStrip *shared_strip, const FeatureRows *shared_features) {
    /* No store can change these copies, so what follows from them is worked out once. */
    const TextureStrip strip = *shared_strip;
    FeatureRows features = *shared_features;
    count_pairs(shared_strip);
    for (int64_t x = 0; x < strip.windows && strip.sums.has_squares; x += LANES) {
        Windows windows = windows_at(&strip, &features, x);
        if (strip_has_sum(&strip, SUM_FOURTHS)) {
            centre_powers(&windows, SUM_FOURTHS);
        } else {
            centre_powers(&windows, SUM_SQUARES);
        }
    }
    for (int64_t x = 0; x < strip.windows && strip.sums.has_squares; x += LANES) {
        Windows windows = windows_at(&strip, &features, x);
        describe_moments(&windows);
    }
    for (int64_t x = 0; x < strip.windows && strip.sums.has_marginals; x += LANES) {
        Windows windows = windows_at(&strip, &features, x);
        describe_marginals(&windows);
    }
    for (int64_t x = 0; x < strip.windows; x += LANES) {
        Windows windows = windows_at(&strip, &features, x);
        if (strip.sums.has_cells) {
            describe_cells(&windows);
        }
        if (strip.sums.has_closeness) {
            describe_closeness(&windows);
        }
    }
}

/* ---- Rows of features ----------------------------------------------------------------------- */

static void add_to_mean(float *mean, const float *features, int64_t count, float weight) {
    for (int64_t i = 0; i < count; i += LANES) {
        vec_store(mean + i,
                  vec_multiply_add(vec_load(features + i), vec_splat(weight), vec_load(mean + i)));
    }
}

static void mark_no_data(float *features, const int16_t *levels, int64_t count) {
    for (int64_t x = 0; x < count; x += LANES) {
        VecMask is_missing = vec_equal(vec_load_words(levels + x), vec_splat(LEVEL_NO_DATA));
        vec_store(features + x, vec_select(is_missing, vec_splat(NAN), vec_load(features + x)));
    }
}

/* A transposition, which is quickest for rows that come in fours. */
static void write_features(const Transposition *shared) {
    enum { QUAD = 4 };
    Transposition job = *shared;
    const int64_t pitch = job.source_pitch;
    for (; job.columns >= LANES && job.rows % QUAD == 0; job.columns -= LANES) {
        for (int64_t row = 0; row < job.rows; row += QUAD) {
            const float *source = (const float *)job.source + row * pitch;
            vec_store_quads((float *)job.target + row, job.target_pitch, vec_load(source),
                            vec_load(source + pitch), vec_load(source + 2 * pitch),
                            vec_load(source + 3 * pitch));
        }
        job.source += LANES * sizeof(float);
        job.target += LANES * job.target_pitch * (int64_t)sizeof(float);
    }
    KERNEL(lc_transpose_words)(&job);
}

#endif
