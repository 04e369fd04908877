/* Figures of a whole image, gathered tile by tile. They leave out no-data, NaN and infinities. */
#ifndef LICHEN_TILER_STATISTICS_H
#define LICHEN_TILER_STATISTICS_H

#include "base/attempt.h"
#include "tiler/pixels.h"

enum { MOST_PERCENTILES = 2 };

typedef struct StatisticsRequest {
    bool is_wanted;
    bool joins_bands;  /* There is then one result, for all of them. */
    bool needs_finite; /* The run fails at a sample that is neither finite nor no-data. */
    int percentile_count;
    double percentiles[MOST_PERCENTILES]; /* From 0 to 100. */
} StatisticsRequest;

/* All zeros, if the band has no samples. */
typedef struct BandStatistics {
    int64_t count;
    double minimum;
    double maximum;
    double mean;
    double deviation;                     /* Of the population. */
    double percentiles[MOST_PERCENTILES]; /* Exact, and interpolated as NumPy's are. */
} BandStatistics;

typedef struct Survey Survey;

/* All of its memory is in the attempt's arena. */
Survey *lc_survey_create(Attempt *attempt, const char *stage_name, const ImageFormat *format,
                         const StatisticsRequest *request);

/* How often it must see the whole image. */
int lc_survey_pass_count(const Survey *survey);

/* Fails, naming the pixel, if these dense ones hold a sample that the request refuses. */
bool lc_survey_check(const Survey *survey, const lichen_region *region, const void *pixels,
                     lichen_error *error);

void lc_survey_add(Survey *survey, const void *pixels, int64_t count);
void lc_survey_end_pass(Survey *survey);

/* Complete once the last pass has ended. */
const BandStatistics *lc_survey_results(const Survey *survey);

#endif
