#include "image/resample.h"

#include "base/integers.h"

#include <math.h>

enum { WEIGHT_BITS = 22, WEIGHT_ONE = 1 << WEIGHT_BITS };

/* The run of source pixels that one resized pixel is made of. */
typedef struct Taps {
    int64_t first;
    int64_t count;
    const int32_t *weights;
} Taps;

struct Resampler {
    const lichen_picture *picture;
    const lichen_picture_recipe *recipe;
    bool weighs_by_alpha;
    bool goes_down_first;
    int64_t width;
    const Taps *column_taps;
    const Taps *row_taps; /* Those of the next row. */

    int64_t first_column; /* The part of each source row that is needed. */
    int64_t column_count;
    uint16_t *source_row; /* What the horizontal pass reads. */

    /* What the vertical pass reads: the latest rows, each at its index modulo `ring_rows`. */
    uint16_t *ring;
    int64_t ring_rows;
    int64_t ring_row_size;
    int64_t next_source_row;

    int64_t *sums;
    uint16_t *row;
};

/* ---- Weights -------------------------------------------------------------------------------- */

static double filter_at(lichen_resampling resampling, double x) {
    x = fabs(x);
    if (resampling == LICHEN_BILINEAR) {
        return x < 1 ? 1 - x : 0;
    }
    /* Keys' cubic, with a = -1/2. */
    if (x < 1) {
        return (1.5 * x - 2.5) * x * x + 1;
    }
    return x < 2 ? -0.5 * (((x - 5) * x + 8) * x - 4) : 0;
}

static Taps filtered_taps(Attempt *attempt, lichen_resampling resampling, int64_t size, double step,
                          int64_t index) {
    /* Widening the filter by the step is what antialiases. */
    double widening = fmax(step, 1);
    double narrowing = 1 / widening;
    double reach = resampling == LICHEN_BICUBIC ? 2 * widening : widening;
    double centre = ((double)index + 0.5) * step;
    int64_t first = max_i64((int64_t)floor(centre - reach + 0.5), 0);
    int64_t count = min_i64((int64_t)floor(centre + reach + 0.5), size) - first;

    double total = 0;
    for (int64_t i = 0; i < count; i++) {
        total += filter_at(resampling, ((double)(first + i) - centre + 0.5) * narrowing);
    }
    int32_t *weights = ALLOCATE(attempt, int32_t, (size_t)count);
    for (int64_t i = 0; i < count; i++) {
        double weight = filter_at(resampling, ((double)(first + i) - centre + 0.5) * narrowing);
        weights[i] = (int32_t)lround(weight / total * WEIGHT_ONE);
    }
    return (Taps){first, count, weights};
}

static const Taps *make_taps(Attempt *attempt, lichen_resampling resampling, int64_t size,
                             Resizing side) {
    static const int32_t whole = WEIGHT_ONE;
    Taps *taps = ALLOCATE(attempt, Taps, (size_t)side.count);
    double step = (double)size / (double)side.resized;
    if (resampling != LICHEN_NEAREST && side.resized != size) {
        for (int64_t i = 0; i < side.count; i++) {
            taps[i] = filtered_taps(attempt, resampling, size, step, side.first + i);
        }
        return taps;
    }
    /* Adding up the steps, rather than multiplying, settles ties as Pillow does. */
    double centre = step / 2;
    for (int64_t i = -side.first; i < side.count; i++) {
        if (i >= 0) {
            taps[i] = (Taps){min_i64((int64_t)centre, size - 1), 1, &whole};
        }
        centre += step;
    }
    return taps;
}

/* ---- The two passes ------------------------------------------------------------------------- */

static uint16_t round_sum(int64_t sum, uint32_t largest) {
    return (uint16_t)min_i64(max_i64(sum + WEIGHT_ONE / 2, 0) >> WEIGHT_BITS, largest);
}

static uint16_t *ring_row(const Resampler *resampler, int64_t y) {
    return resampler->ring + y % resampler->ring_rows * resampler->ring_row_size;
}

static void resample_across(const Resampler *resampler, uint16_t *result) {
    int64_t channels = channel_count(resampler->recipe->channels);
    uint32_t largest = largest_sample(resampler->picture);
    for (int64_t x = 0; x < resampler->width; x++) {
        const Taps *taps = &resampler->column_taps[x];
        const uint16_t *samples =
            resampler->source_row + (taps->first - resampler->first_column) * channels;
        for (int64_t channel = 0; channel < channels; channel++) {
            int64_t sum = 0;
            for (int64_t i = 0; i < taps->count; i++) {
                sum += (int64_t)taps->weights[i] * samples[i * channels + channel];
            }
            *result++ = round_sum(sum, largest);
        }
    }
}

static void resample_down(const Resampler *resampler, const Taps *taps, uint16_t *result) {
    int64_t row_size = resampler->ring_row_size;
    uint32_t largest = largest_sample(resampler->picture);
    int64_t *sums = resampler->sums;
    for (int64_t i = 0; i < taps->count; i++) {
        const uint16_t *samples = ring_row(resampler, taps->first + i);
        int64_t weight = taps->weights[i];
        for (int64_t x = 0; x < row_size; x++) {
            sums[x] += weight * samples[x];
        }
    }
    for (int64_t x = 0; x < row_size; x++) {
        result[x] = round_sum(sums[x], largest);
        sums[x] = 0;
    }
}

static void add_to_ring(const Resampler *resampler, int64_t y) {
    uint16_t *samples = resampler->goes_down_first ? ring_row(resampler, y) : resampler->source_row;
    lc_pixels_load(resampler->picture, y, resampler->first_column, resampler->column_count,
                   resampler->recipe, samples);
    if (resampler->weighs_by_alpha) {
        lc_pixels_premultiply(samples, resampler->column_count, largest_sample(resampler->picture));
    }
    if (!resampler->goes_down_first) {
        resample_across(resampler, ring_row(resampler, y));
    }
}

const uint16_t *lc_resampler_next_row(Resampler *resampler) {
    const Taps *taps = resampler->row_taps++;
    int64_t end = taps->first + taps->count;
    for (int64_t y = max_i64(resampler->next_source_row, taps->first); y < end; y++) {
        add_to_ring(resampler, y);
    }
    resampler->next_source_row = end;
    if (resampler->goes_down_first) {
        resample_down(resampler, taps, resampler->source_row);
        resample_across(resampler, resampler->row);
    } else {
        resample_down(resampler, taps, resampler->row);
    }
    if (resampler->weighs_by_alpha) {
        lc_pixels_unpremultiply(resampler->row, resampler->width,
                                largest_sample(resampler->picture));
    }
    return resampler->row;
}

Resampler *lc_resampler_create(Attempt *attempt, const lichen_picture *picture,
                               const lichen_picture_recipe *recipe, Resizing across,
                               Resizing down) {
    lichen_channels channels = recipe->channels;
    lichen_resampling resampling = recipe->resampling;
    bool is_resized = across.resized != picture->width || down.resized != picture->height;
    int64_t lost_columns = picture->width - across.resized;
    int64_t lost_rows = picture->height - down.resized;
    Resampler *resampler = ALLOCATE(attempt, Resampler, 1);
    *resampler = (Resampler){
        .picture = picture,
        .recipe = recipe,
        /* So that the colour of invisible pixels does not bleed into their neighbours. */
        .weighs_by_alpha =
            channel_count(channels) == 4 && is_resized && resampling != LICHEN_NEAREST,
        /* The order shows in the rounding, so this is Pillow 13's rule. */
        .goes_down_first = lost_rows > 0 && lost_rows > 2 * lost_columns,
        .width = across.count,
        .column_taps = make_taps(attempt, resampling, picture->width, across),
        .row_taps = make_taps(attempt, resampling, picture->height, down)};

    const Taps *last = &resampler->column_taps[across.count - 1];
    resampler->first_column = resampler->column_taps[0].first;
    resampler->column_count = last->first + last->count - resampler->first_column;
    for (int64_t y = 0; y < down.count; y++) {
        resampler->ring_rows = max_i64(resampler->ring_rows, resampler->row_taps[y].count);
    }
    size_t source_size = (size_t)(resampler->column_count * channel_count(channels));
    size_t result_size = (size_t)(across.count * channel_count(channels));
    size_t ring_row_size = resampler->goes_down_first ? source_size : result_size;
    resampler->source_row = ALLOCATE(attempt, uint16_t, source_size);
    resampler->ring_row_size = (int64_t)ring_row_size;
    resampler->ring = lc_allocate_in(attempt, attempt->arena, (size_t)resampler->ring_rows,
                                     ring_row_size * sizeof(uint16_t));
    resampler->sums = ALLOCATE(attempt, int64_t, ring_row_size);
    resampler->row = ALLOCATE(attempt, uint16_t, result_size);
    return resampler;
}
