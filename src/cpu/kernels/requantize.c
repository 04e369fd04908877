/* From exact sums to reals or codes, in one pass. */
#include "base/integers.h"
#include "cpu/kernels/set.h"
#include "cpu/kernels/vector_math.h"

enum { BAND_COLUMNS = 128 };

/* What some columns have of their own, in whole vectors. */
typedef struct Band {
    int32_t biases[BAND_COLUMNS];
    float scales[BAND_COLUMNS];
    float offsets[BAND_COLUMNS];
    int64_t first;
    int64_t count;
} Band;

static void fill_band(const Requantizer *job, Band *band) {
    const Vec gain = vec_splat(job->gain);
    for (int64_t i = 0; i < band->count; i += LANES) {
        int64_t column = band->first + i;
        int64_t left = band->count - i;
        Vec scales = job->scales != NULL ? vec_load_up_to(job->scales + column, left)
                                         : vec_splat(job->scale);
        /* Adding -0 changes nothing. */
        Vec offsets =
            job->offsets != NULL ? vec_load_up_to(job->offsets + column, left) : vec_splat(-0.0F);
        bool is_whole = job->biases != NULL && left >= LANES;
        ints_store(band->biases + i, is_whole ? ints_load(job->biases + column) : ints_splat(0));
        vec_store(band->scales + i, vec_multiply(scales, gain));
        vec_store(band->offsets + i, vec_multiply(offsets, gain));
    }
    int64_t whole = band->count - band->count % LANES;
    for (int64_t i = whole; i < band->count && job->biases != NULL; i++) {
        band->biases[i] = job->biases[band->first + i];
    }
}

typedef struct Bounds {
    Vec low;
    Vec high;
    Vec shift;
} Bounds;

ALWAYS_INLINE Vec round_within(Vec x, Bounds bounds) {
    x = vec_min(bounds.high, vec_max_of_numbers(x, bounds.low));
    return vec_add(vec_add(x, vec_splat(ROUNDER)), bounds.shift);
}

ALWAYS_INLINE Vec requantize_vector(const float *sums, const Band *band, int64_t i, Bounds bounds,
                                    const bool takes_integers, const bool rounds) {
    Vec x = takes_integers
                ? vec_from_ints(ints_add(ints_load(sums + i), ints_load(band->biases + i)))
                : vec_load(sums + i);
    x = vec_multiply_add(x, vec_load(band->scales + i), vec_load(band->offsets + i));
    return rounds ? round_within(x, bounds) : vec_clamp(x, bounds.low, bounds.high);
}

ALWAYS_INLINE void requantize_band(const Requantizer *shared, const Band *band,
                                   const bool takes_integers, const bool rounds,
                                   const int64_t size) {
    const Requantizer job = *shared;
    const int64_t whole = band->count - band->count % LANES;
    const int64_t tail = band->count - whole;
    const Bounds bounds = {vec_splat(job.low), vec_splat(job.high), vec_splat(job.zero - ROUNDER)};
    const float *sums = job.sums + band->first;
    char *output = (char *)job.output + band->first * size;
    for (int64_t row = 0; row < job.rows; row++) {
        const float *source = sums + row * job.sums_pitch;
        char *target = output + row * job.output_pitch * size;
        for (int64_t i = 0; i < whole; i += LANES) {
            Vec x = requantize_vector(source, band, i, bounds, takes_integers, rounds);
            vec_store_codes(size, target + i * size, x, LANES);
        }
    }
    for (int64_t row = 0; row < job.rows && tail > 0; row++) {
        Vec x = requantize_vector(sums + row * job.sums_pitch, band, whole, bounds, takes_integers,
                                  rounds);
        vec_store_codes(size, output + (row * job.output_pitch + whole) * size, x, tail);
    }
}

ALWAYS_INLINE void add_residual(const Requantizer *shared, const bool has_words,
                                const int64_t size) {
    const Requantizer job = *shared;
    const Bounds bounds = {vec_splat(job.low), vec_splat(job.high), vec_splat(job.zero - ROUNDER)};
    const Vec scale = vec_splat(job.scale * job.gain);
    const Vec residual_scale = vec_splat(job.residual_scale * job.gain);
    for (int64_t row = 0; row < job.rows; row++) {
        const float *source = job.sums + row * job.sums_pitch;
        char *target = (char *)job.output + row * job.output_pitch * size;
        for (int64_t i = 0; i < job.columns; i += LANES) {
            int64_t place = row * job.residual_pitch + i;
            Vec residual = has_words ? vec_load_words((const int16_t *)job.residual + place)
                                     : vec_load((const float *)job.residual + place);
            Vec x = vec_multiply_add(vec_load(source + i), scale,
                                     vec_multiply(residual, residual_scale));
            vec_store_codes(size, target + i * size, round_within(x, bounds), LANES);
        }
    }
}

ALWAYS_INLINE void requantize_from(const Requantizer *job, const Band *band,
                                   const bool takes_integers) {
    if (!job->rounds) {
        requantize_band(job, band, takes_integers, false, sizeof(float));
    } else if (job->output_size == 1) {
        requantize_band(job, band, takes_integers, true, 1);
    } else if (job->output_size == 2) {
        requantize_band(job, band, takes_integers, true, 2);
    } else {
        requantize_band(job, band, takes_integers, true, sizeof(float));
    }
}

void KERNEL(lc_requantize)(const Requantizer *job) {
    if (job->residual != NULL) {
        /* The usual case gets a loop without branches. */
        if (job->has_residual_words && job->output_size == 2) {
            add_residual(job, true, 2);
        } else {
            add_residual(job, job->has_residual_words, job->output_size);
        }
        return;
    }
    Band band;
    for (band.first = 0; band.first < job->columns; band.first += BAND_COLUMNS) {
        band.count = min_i64(BAND_COLUMNS, job->columns - band.first);
        fill_band(job, &band);
        if (job->takes_integers) {
            requantize_from(job, &band, true);
        } else {
            requantize_from(job, &band, false);
        }
    }
}
