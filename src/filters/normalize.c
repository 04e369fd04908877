/* Shifts and scales each band by figures of the whole image, so that tiles agree. */
#include "filters/filters.h"

#include "graph/map.h"

enum { BY_PERCENTILES, BY_RANGE, BY_DEVIATION };

static void prepare(ImageStage *stage) {
    const Setting *percentiles = lc_stage_setting(stage, "percentiles");
    StatisticsRequest *request = &stage->plan.statistics;
    if (percentiles->count != 2 || percentiles->numbers[0] >= percentiles->numbers[1]) {
        lc_stage_refuse(stage, "'percentiles' must be two numbers, with the lower first");
    }
    stage->plan.type = LICHEN_F32;
    request->is_wanted = true;
    request->joins_bands = lc_stage_integer(stage, "over") == 1;
    if (lc_stage_integer(stage, "method") == BY_PERCENTILES) {
        request->percentile_count = 2;
        request->percentiles[0] = percentiles->numbers[0];
        request->percentiles[1] = percentiles->numbers[1];
    }
}

static Tensor *build(const ImageStage *stage, Graph *graph, Tensor *window, const Box *crop) {
    int64_t method = lc_stage_integer(stage, "method");
    int64_t count = stage->plan.statistics.joins_bands ? 1 : stage->input.bands;
    float *origins = ALLOCATE(graph->attempt, float, (size_t)count);
    float *units = ALLOCATE(graph->attempt, float, (size_t)count);
    for (int64_t band = 0; band < count; band++) {
        const BandStatistics *figures = &stage->statistics[band];
        const double ends[][2] = {
            [BY_PERCENTILES] = {figures->percentiles[0], figures->percentiles[1]},
            [BY_RANGE] = {figures->minimum, figures->maximum},
            [BY_DEVIATION] = {figures->mean, figures->mean + figures->deviation}};
        float unit = (float)(ends[method][1] - ends[method][0]);
        origins[band] = (float)ends[method][0];
        units[band] = unit > 0 ? unit : 1;
    }
    Tensor *reals = lc_cast(graph, lc_crop(graph, window, crop), LICHEN_F32);
    reals = lc_binary(graph, MAP_SUBTRACT, reals,
                      lc_constant(graph, LICHEN_F32, SHAPE(count), origins));
    return lc_binary(graph, MAP_DIVIDE, reals, lc_constant(graph, LICHEN_F32, SHAPE(count), units));
}

const StageKind lc_normalize_filter = {
    {"normalize", "Shifts and scales by the whole image's statistics",
     SETTINGS(CHOICE("method", "percentile", "percentile,range,standard",
                     "what becomes 0 and 1: two percentiles, the extremes, or the mean and one "
                     "deviation above it"),
              NUMBERS("percentiles", "1,99.8", 2, 0, 100, "the two percentiles"),
              CHOICE("over", "band", "band,image", "whether each band has statistics of its own")),
     0},
    prepare,
    .build = build};
