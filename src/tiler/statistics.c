/* A percentile is found by radix selection: each pass counts one more digit of the samples that
 * agree with it so far. */
#include "tiler/statistics.h"

#include "base/integers.h"

#include <math.h>
#include <string.h>

/* A percentile lies between two samples. */
enum { MOST_RANKS = 2 * MOST_PERCENTILES, CHUNK = 1024 };

typedef struct Search {
    int64_t rank; /* Among the samples whose keys begin with the prefix. */
    uint64_t prefix;
    int64_t *counts; /* For each value of the next digit. */
} Search;

typedef struct Band {
    double squares; /* The sum of the squared distances from the mean. */
    Search searches[MOST_RANKS];
} Band;

struct Survey {
    const char *stage_name;
    ImageFormat format;
    StatisticsRequest request;
    int search_count;
    int key_bits;
    int digit_bits;
    int pass;
    Band *bands;
    BandStatistics *results;
};

Survey *lc_survey_create(Attempt *attempt, const char *stage_name, const ImageFormat *format,
                         const StatisticsRequest *request) {
    enum { MOST_BANDS_WITH_WIDE_DIGITS = 4 };
    Survey *survey = ALLOCATE(attempt, Survey, 1);
    int64_t bands = request->joins_bands ? 1 : format->bands;
    survey->stage_name = stage_name;
    survey->format = *format;
    survey->request = *request;
    survey->search_count = 2 * request->percentile_count;
    survey->key_bits = 8 * (int)type_size(format->type);
    survey->digit_bits = survey->key_bits > 8 && bands <= MOST_BANDS_WITH_WIDE_DIGITS ? 16 : 8;
    survey->bands = ALLOCATE(attempt, Band, (size_t)bands);
    survey->results = ALLOCATE(attempt, BandStatistics, (size_t)bands);
    for (int64_t band = 0; band < bands; band++) {
        for (int i = 0; i < survey->search_count; i++) {
            survey->bands[band].searches[i].counts =
                ALLOCATE(attempt, int64_t, (size_t)1 << survey->digit_bits);
        }
    }
    return survey;
}

static int64_t band_count(const Survey *survey) {
    return survey->request.joins_bands ? 1 : survey->format.bands;
}

int lc_survey_pass_count(const Survey *survey) {
    return survey->search_count > 0 ? survey->key_bits / survey->digit_bits : 1;
}

/* An unsigned integer that is ordered as the sample is. */
static uint64_t key_of(lichen_type type, float sample) {
    uint32_t bits;
    memcpy(&bits, &sample, sizeof bits);
    if (type != LICHEN_F32) {
        return (uint32_t)sample;
    }
    return bits >> 31 != 0 ? ~bits : bits | 1U << 31;
}

static float sample_of(lichen_type type, uint64_t key) {
    uint32_t bits = (uint32_t)(key >> 31 != 0 ? key ^ 1U << 31 : ~key);
    float sample;
    memcpy(&sample, &bits, sizeof sample);
    return type == LICHEN_F32 ? sample : (float)key;
}

/* Returns how many of them count. */
static int64_t read_samples(const ImageFormat *format, const void *pixels, int64_t first,
                            int64_t stride, int64_t count, float *samples) {
    float no_data = format->has_no_data ? (float)format->no_data : NAN;
    int64_t kept = 0;
    for (int64_t i = 0, place = first; i < count; i++, place += stride) {
        float sample = format->type == LICHEN_F32  ? ((const float *)pixels)[place]
                       : format->type == LICHEN_U8 ? (float)((const uint8_t *)pixels)[place]
                                                   : (float)((const uint16_t *)pixels)[place];
        samples[kept] = sample;
        kept += isfinite(sample) && sample != no_data;
    }
    return kept;
}

/* Merging each chunk's own mean and squares keeps the variance exact far from 0. */
static void add_moments(Band *band, BandStatistics *result, const float *samples, int64_t count) {
    float low = result->count > 0 ? (float)result->minimum : INFINITY;
    float high = result->count > 0 ? (float)result->maximum : -INFINITY;
    double sum = 0;
    double squares = 0;
    for (int64_t i = 0; i < count; i++) {
        double distance = (double)samples[i] - samples[0];
        low = samples[i] < low ? samples[i] : low;
        high = samples[i] > high ? samples[i] : high;
        sum += distance;
        squares += distance * distance;
    }
    double shift = samples[0] + sum / (double)count - result->mean;
    double share = (double)count / (double)(result->count + count);
    band->squares +=
        squares - sum * sum / (double)count + shift * shift * (double)result->count * share;
    result->mean += shift * share;
    result->count += count;
    result->minimum = low;
    result->maximum = high;
}

static void count_digits(const Survey *survey, Search *search, const float *samples,
                         int64_t count) {
    int unknown_bits = survey->key_bits - survey->pass * survey->digit_bits;
    uint64_t digit_mask = ((uint64_t)1 << survey->digit_bits) - 1;
    for (int64_t i = 0; i < count; i++) {
        uint64_t key = key_of(survey->format.type, samples[i]);
        if (key >> unknown_bits == search->prefix) {
            search->counts[key >> (unknown_bits - survey->digit_bits) & digit_mask]++;
        }
    }
}

bool lc_survey_check(const Survey *survey, const lichen_region *region, const void *pixels,
                     lichen_error *error) {
    const ImageFormat *format = &survey->format;
    if (!survey->request.needs_finite || format->type != LICHEN_F32) {
        return true;
    }
    const float *samples = pixels;
    int64_t count = region->depth * region->height * region->width * format->bands;
    for (int64_t i = 0; i < count; i++) {
        if (isfinite(samples[i])) {
            continue;
        }
        bool is_no_data =
            isnan(samples[i]) ? isnan(format->no_data) : samples[i] == format->no_data;
        if (!format->has_no_data || !is_no_data) {
            int64_t pixel = i / format->bands;
            int64_t row = pixel / region->width;
            return lc_fail(error, LICHEN_ERROR_INPUT,
                           "%s: the pixel at x %" PRId64 ", y %" PRId64 " of slice %" PRId64
                           " is %s, which would spread over the image; replace it, or make it the "
                           "no-data value",
                           survey->stage_name, region->x + pixel % region->width,
                           region->y + row % region->height, region->z + row / region->height,
                           isnan(samples[i]) ? "NaN" : "infinite");
        }
    }
    return true;
}

void lc_survey_add(Survey *survey, const void *pixels, int64_t count) {
    int64_t bands = band_count(survey);
    int64_t length = count * survey->format.bands / bands;
    /* The first pass's counts are the same for every search. */
    int search_count =
        survey->pass == 0 ? (int)min_i64(survey->search_count, 1) : survey->search_count;
    for (int64_t first = 0; first < length; first += CHUNK) {
        for (int64_t band = 0; band < bands; band++) {
            float samples[CHUNK];
            int64_t kept = read_samples(&survey->format, pixels, first * bands + band, bands,
                                        min_i64(CHUNK, length - first), samples);
            if (survey->pass == 0 && kept > 0) {
                add_moments(&survey->bands[band], &survey->results[band], samples, kept);
            }
            for (int i = 0; i < search_count; i++) {
                count_digits(survey, &survey->bands[band].searches[i], samples, kept);
            }
        }
    }
}

static double rank_of(const Survey *survey, const BandStatistics *result, int percentile) {
    return survey->request.percentiles[percentile] / 100 * (double)(result->count - 1);
}

/* An input that changes between passes gives some digit, and no fault. */
static void choose_digit(const Survey *survey, Search *search, const int64_t *counts) {
    uint64_t digit = 0;
    while (digit + 1 < (uint64_t)1 << survey->digit_bits && search->rank >= counts[digit]) {
        search->rank -= counts[digit++];
    }
    search->prefix = search->prefix << survey->digit_bits | digit;
}

static void end_band(const Survey *survey, Band *band, BandStatistics *result) {
    Search *searches = band->searches;
    result->deviation = sqrt(fmax(band->squares, 0) / (double)result->count);
    for (int i = 0; i < survey->search_count; i++) {
        if (survey->pass == 0) {
            int64_t below = (int64_t)rank_of(survey, result, i / 2);
            searches[i].rank = min_i64(below + i % 2, result->count - 1);
        }
        choose_digit(survey, &searches[i], searches[survey->pass == 0 ? 0 : i].counts);
    }
    for (int i = 0; i < survey->search_count; i++) {
        memset(searches[i].counts, 0, sizeof(int64_t) << survey->digit_bits);
    }
    for (int i = 0; i < survey->search_count; i += 2) {
        double below = sample_of(survey->format.type, searches[i].prefix);
        double above = sample_of(survey->format.type, searches[i + 1].prefix);
        double rank = rank_of(survey, result, i / 2);
        result->percentiles[i / 2] = below + (above - below) * (rank - floor(rank));
    }
}

void lc_survey_end_pass(Survey *survey) {
    for (int64_t band = 0; band < band_count(survey); band++) {
        if (survey->results[band].count > 0) {
            end_band(survey, &survey->bands[band], &survey->results[band]);
        }
    }
    survey->pass++;
}

const BandStatistics *lc_survey_results(const Survey *survey) {
    return survey->results;
}
