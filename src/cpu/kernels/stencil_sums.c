/* Weighted sums down an image and along its rows.
 *
 * Both slide a window of vectors through registers, so that a tap costs one load and SLIDING_SUMS
 * multiply-adds. Downwards, those vectors are rows. Along a row they lie LANES pixels apart, and
 * serve every LANES-th tap; the others follow in as many phases. */
#include "cpu/kernels/stencil.h"

typedef enum SeriesKind { IN_A_LINE, IN_ROWS, IN_SHORT_ROWS } SeriesKind;

/* The vectors that slide by. Its kind and type are constants wherever speed matters. */
typedef struct Series {
    SeriesKind kind;
    const float *line;
    int64_t step;
    const char *const *rows;
    lichen_type type;
    int64_t offset; /* In bytes. */
    int64_t count;  /* Of a short row's samples. */
} Series;

ALWAYS_INLINE Vec series_at(Series series, int64_t index) {
    switch (series.kind) {
    case IN_A_LINE:
        return vec_load(series.line + index * series.step);
    case IN_ROWS:
        return load_samples(series.type, series.rows[index] + series.offset);
    default:
        return KERNEL(lc_load_few_samples)(series.type, series.rows[index], series.count);
    }
}

ALWAYS_INLINE void clear(Vec *sums) {
    UNROLL_8
    for (int i = 0; i < SLIDING_SUMS; i++) {
        sums[i] = vec_splat(0);
    }
}

enum { NEWEST = SLIDING_SUMS - 1 };

typedef struct Slider {
    Series series;
    const float *weights;
    int64_t period;
    int64_t taps;
    int64_t tap;
    int64_t next; /* In the series. */
} Slider;

/* The window is a ring that begins at `turn`. Returns whether any taps are left. */
ALWAYS_INLINE bool add_tap(Vec *sums, Vec *window, Slider *slider, int turn) {
    Vec weight = vec_splat(slider->weights[slider->tap]);
    UNROLL_8
    for (int i = 0; i < NEWEST; i++) {
        sums[i] = vec_multiply_add(weight, window[(turn + i) % SLIDING_SUMS], sums[i]);
    }
    /* Loaded last, it can take the oldest one's register. */
    Vec newest = series_at(slider->series, slider->next++);
    window[(turn + NEWEST) % SLIDING_SUMS] = newest;
    sums[NEWEST] = vec_multiply_add(weight, newest, sums[NEWEST]);
    slider->tap += slider->period;
    return slider->tap < slider->taps;
}

/* Takes every `period`-th of the weights. With each turn written out, no register has to move. */
ALWAYS_INLINE void slide(Vec *sums, Series series, const float *weights, int64_t period,
                         int64_t taps) {
    Slider slider = {series, weights, period, taps, .next = NEWEST};
    Vec window[SLIDING_SUMS];
    UNROLL_8
    for (int i = 0; i < NEWEST; i++) {
        window[i] = series_at(series, i);
    }
    for (bool goes_on = true; goes_on;) {
        goes_on = add_tap(sums, window, &slider, 0) && add_tap(sums, window, &slider, 1) &&
                  add_tap(sums, window, &slider, 2) && add_tap(sums, window, &slider, 3) &&
                  add_tap(sums, window, &slider, 4) && add_tap(sums, window, &slider, 5) &&
                  add_tap(sums, window, &slider, 6) && add_tap(sums, window, &slider, 7);
    }
}

/* ---- Down ----------------------------------------------------------------------------------- */

ALWAYS_INLINE void sum_vector_down(const DownSums *job, Series series, int64_t first) {
    Vec sums[SLIDING_SUMS];
    clear(sums);
    slide(sums, series, job->weights, 1, job->taps);
    float *line = job->lines + first;
    int64_t pitch = job->line_pitch;
    UNROLL_8
    for (int i = 0; i < SLIDING_SUMS; i++) {
        vec_store(line + i * pitch, sums[i]);
    }
}

ALWAYS_INLINE void sum_down_as(const DownSums *job, lichen_type type) {
    const char *const *coming = job->rows + job->taps + SLIDING_SUMS - 1;
    for (int64_t next = 0; next < job->count; next += LANES) {
        /* The last vector overlaps the one before it. */
        int64_t first = min_i64(next, job->count - LANES);
        int64_t offset = first * sample_bytes(type);
        if (offset % CACHE_LINE == 0) {
            UNROLL_8
            for (int i = 0; i < SLIDING_SUMS; i++) {
                prefetch((uintptr_t)(coming[i] + offset));
            }
        }
        sum_vector_down(job, (Series){IN_ROWS, .rows = job->rows, .type = type, .offset = offset},
                        first);
    }
}

void KERNEL(lc_sum_down)(const DownSums *job) {
    if (LANES > 1 && job->count < LANES) {
        Series series = {IN_SHORT_ROWS, .rows = job->rows, .type = job->type, .count = job->count};
        sum_vector_down(job, series, 0);
    } else if (job->type == LICHEN_U8) {
        sum_down_as(job, LICHEN_U8);
    } else if (job->type == LICHEN_U16) {
        sum_down_as(job, LICHEN_U16);
    } else {
        sum_down_as(job, LICHEN_F32);
    }
}

/* ---- Over lines ----------------------------------------------------------------------------- */

/* The sums lie `step` samples apart. That must be how far `period` taps go, unless each phase has
 * only one. */
ALWAYS_INLINE void sum_phases(const AcrossSums *job, int64_t first, int64_t step, int64_t period,
                              float *results) {
    int64_t taps = job->taps;
    int64_t phases = min_i64(period, taps);
    Vec sums[SLIDING_SUMS];
    clear(sums);
    for (int64_t line = 0; line < job->line_count; line++) {
        Series series = {IN_A_LINE, job->lines + line * job->line_pitch + first, .step = step};
        const float *weights = job->weights + line * taps;
        for (int64_t phase = 0; phase < phases; phase++, series.line += job->bands) {
            slide(sums, series, weights + phase, period, taps - phase);
        }
    }
    UNROLL_8
    for (int i = 0; i < SLIDING_SUMS; i++) {
        vec_store(results + i * step, sums[i]);
    }
}

static NEVER_INLINE void sum_phases_at_any_step(const AcrossSums *job, int64_t first, int64_t step,
                                                int64_t period, float *results) {
    sum_phases(job, first, step, period, results);
}

void KERNEL(lc_sum_across)(const AcrossSums *job) {
    _Alignas(CACHE_LINE) float block[SLIDING_SUMS * LANES * MOST_SLIDING_BANDS];
    bool slides = job->bands <= MOST_SLIDING_BANDS;
    int64_t step = slides ? LANES * job->bands : LANES;
    int64_t length = SLIDING_SUMS * step;
    for (int64_t first = 0; first < job->count; first += length) {
        if (job->bands == 1) {
            sum_phases(job, first, LANES, LANES, block);
        } else {
            for (int64_t part = 0; part < step; part += LANES) {
                sum_phases_at_any_step(job, first + part, step, slides ? LANES : job->taps,
                                       block + part);
            }
        }
        char *target = job->target + first * sample_bytes(job->type);
        int64_t count = min_i64(length, job->count - first);
        KERNEL(lc_write_samples)(job->type, target, job->target_pitch, count, block);
    }
}

/* Each column of the matrix is a phase that slides down the lines. The sums replace samples that
 * those to their right no longer need. */
void KERNEL(lc_sum_matrix)(const MatrixSums *job) {
    AcrossSums all = {.lines = job->lines,
                      .line_count = 1,
                      .weights = job->weights,
                      .taps = job->height * job->width,
                      .bands = job->bands};
    for (int64_t first = 0; first < job->count; first += LANES) {
        sum_phases_at_any_step(&all, first, job->line_pitch, job->width, job->lines + first);
    }
}
