/* Haralick's textures in a sliding window: samples become levels, and levels features. */
#include "filters/filters.h"

#include "base/integers.h"
#include "cpu/cooccurrence.h"
#include "graph/map.h"
#include "graph/movement.h"
#include "graph/views.h"

#include <float.h>
#include <math.h>

enum { FARTHEST_OFFSET = 1000, MOST_CHOSEN_BANDS = 256 };
enum { OUTSIDE_SKIP, OUTSIDE_CLAMP };
enum { COMBINE_SEPARATE, COMBINE_MEAN };

/* In the order of TextureFeature. */
#define ORFEO_FEATURES                                                                             \
    "energy,entropy,orfeo-correlation,inverse-difference-moment,inertia,cluster-shade,"            \
    "cluster-prominence,haralick-correlation"

/* ---- Settings ------------------------------------------------------------------------------- */

static int64_t chosen_band_count(const ImageStage *stage) {
    const Setting *bands = lc_stage_setting(stage, "bands");
    return bands != NULL ? bands->count : stage->input.bands;
}

static int64_t chosen_band(const ImageStage *stage, int64_t index) {
    const Setting *bands = lc_stage_setting(stage, "bands");
    return bands != NULL ? (int64_t)bands->numbers[index] : index;
}

static void check_bands(const ImageStage *stage) {
    for (int64_t i = 0; i < chosen_band_count(stage); i++) {
        if (chosen_band(stage, i) >= stage->input.bands) {
            lc_stage_refuse(stage,
                            "'bands' has %" PRId64 ", but they count from 0 and the image's last "
                            "is %" PRId64,
                            chosen_band(stage, i), stage->input.bands - 1);
        }
    }
}

static void check_range(const ImageStage *stage, const Setting *range) {
    if (range->count != 2 && range->count != 2 * chosen_band_count(stage)) {
        lc_stage_refuse(stage,
                        "'range' has %" PRId64 " values; expected the lowest and the highest, once "
                        "or for each band",
                        range->count);
    }
    for (int64_t i = 0; i < range->count; i += 2) {
        if (range->numbers[i] > range->numbers[i + 1]) {
            lc_stage_refuse(stage, "'range' must have the lowest value first");
        }
    }
}

static void read_offsets(const ImageStage *stage, Cooccurrence *texture) {
    const Setting *offsets = lc_stage_setting(stage, "offset");
    if (offsets->count % 2 != 0) {
        lc_stage_refuse(stage, "'offset' has an odd number of values; expected pairs of x and y");
    }
    for (int64_t i = 0; i < offsets->count; i += 2) {
        texture->offsets[texture->offset_count++] =
            (PairOffset){(int32_t)offsets->numbers[i], (int32_t)offsets->numbers[i + 1]};
    }
}

static void read_features(const ImageStage *stage, Cooccurrence *texture) {
    const Setting *features = lc_stage_setting(stage, "features");
    bool is_chosen[TEXTURE_FEATURE_COUNT] = {0};
    for (int64_t i = 0; i < features->count; i++) {
        int32_t feature = (int32_t)features->numbers[i];
        if (is_chosen[feature]) {
            lc_stage_refuse(stage, "'features' has the same one twice");
        }
        is_chosen[feature] = true;
        texture->features[texture->feature_count++] = feature;
    }
}

static Cooccurrence read_texture(const ImageStage *stage) {
    const Setting *radius = lc_stage_setting(stage, "radius");
    Cooccurrence texture = {.bins = (int32_t)lc_stage_integer(stage, "bins"),
                            .radius_x = (int32_t)radius->numbers[0],
                            .radius_y = (int32_t)radius->numbers[radius->count - 1],
                            .takes_mean = lc_stage_integer(stage, "combine") == COMBINE_MEAN,
                            .has_no_data = stage->input.has_no_data};
    read_offsets(stage, &texture);
    read_features(stage, &texture);
    return texture;
}

static void reach_partner(Reach *reach, int64_t radius, int64_t offset) {
    reach->before = max_i64(reach->before, radius - min_i64(offset, 0));
    reach->after = max_i64(reach->after, radius + max_i64(offset, 0));
}

static void prepare(ImageStage *stage) {
    /* Tiles at the edges and corners have plans of their own, each with a table of entropies. */
    enum { TILE_SHAPES = 9, PLAN_BYTES = 20000 };
    StagePlan *plan = &stage->plan;
    const Setting *range = lc_stage_setting(stage, "range");
    Cooccurrence texture = read_texture(stage);
    check_bands(stage);
    if (range != NULL) {
        check_range(stage, range);
    }
    for (int i = 0; i < texture.offset_count; i++) {
        reach_partner(&plan->reach[AXIS_X], texture.radius_x, texture.offsets[i].x);
        reach_partner(&plan->reach[AXIS_Y], texture.radius_y, texture.offsets[i].y);
    }
    int64_t bands = chosen_band_count(stage);
    plan->type = LICHEN_F32;
    plan->bands = bands * cooccurrence_results_per_band(&texture);
    plan->handles_no_data = true;
    plan->statistics.is_wanted = range == NULL && stage->input.type != LICHEN_U8;
    /* The samples band by band, and their levels. */
    plan->working_bytes = (double)(bands * (type_size(stage->input.type) + type_size(LICHEN_I16)));
    plan->largest_bytes = plan->working_bytes;
    if (stage->input.has_no_data) {
        plan->working_bytes += (double)(plan->bands * type_size(LICHEN_F32));
    }
    plan->fixed_bytes =
        lc_stage_device(stage)->threads * lc_cooccurrence_scratch_bytes(&texture) +
        TILE_SHAPES * (PLAN_BYTES + cooccurrence_area(&texture) * type_size(LICHEN_I32));
}

/* ---- Levels --------------------------------------------------------------------------------- */

/* For each band. All but `highest` are for samples that have been multiplied by `shrink`. */
typedef struct Binning {
    float *highest;
    float *origins;
    float *widths;
    float *inverse_widths;
    float shrink; /* 1, unless differences of samples could overflow. */
} Binning;

typedef struct ValueRange {
    float lowest;
    float highest;
} ValueRange;

static ValueRange range_of(const ImageStage *stage, int64_t index) {
    const Setting *range = lc_stage_setting(stage, "range");
    if (range != NULL) {
        const double *ends = range->numbers + (range->count > 2 ? 2 * index : 0);
        return (ValueRange){(float)ends[0], (float)ends[1]};
    }
    if (!stage->plan.statistics.is_wanted) {
        return (ValueRange){0, UINT8_MAX};
    }
    const BandStatistics *figures = &stage->statistics[chosen_band(stage, index)];
    return (ValueRange){(float)figures->minimum, (float)figures->maximum};
}

/* Orfeo ToolBox adds 1 to any range. For floats from 0 to 1 that would leave half the bins empty,
 * so they get it only where it is less than a bin. */
static double binned_span(ValueRange range, lichen_type type, int64_t bins) {
    double span = (double)range.highest - range.lowest;
    return type != LICHEN_F32 || span >= (double)bins || span == 0 ? span + 1 : span;
}

static Binning plan_binning(const ImageStage *stage, Attempt *attempt, int64_t bins) {
    int64_t count = chosen_band_count(stage);
    float *numbers = ALLOCATE(attempt, float, 4 * (size_t)count);
    Binning binning = {numbers, numbers + count, numbers + 2 * count, numbers + 3 * count, 1};
    for (int64_t i = 0; i < count; i++) {
        if (binned_span(range_of(stage, i), stage->input.type, bins) > FLT_MAX / 8) {
            binning.shrink = 1.0F / 16;
        }
    }
    for (int64_t i = 0; i < count; i++) {
        ValueRange range = range_of(stage, i);
        float span = (float)(binned_span(range, stage->input.type, bins) * binning.shrink);
        binning.highest[i] = range.highest;
        binning.origins[i] = range.lowest * binning.shrink;
        binning.widths[i] = fmaxf(span / (float)bins, FLT_MIN);
        binning.inverse_widths[i] = 1 / binning.widths[i];
    }
    return binning;
}

/* The chosen bands, as [bands, height, width]. */
static Tensor *planes_of(const ImageStage *stage, Graph *graph, Tensor *window) {
    Tensor *planes = lc_move_axis(graph, window, 2, 0);
    if (lc_stage_setting(stage, "bands") == NULL) {
        return lc_row_major(graph, planes);
    }
    int count = (int)chosen_band_count(stage);
    Tensor *chosen[MOST_CHOSEN_BANDS];
    for (int i = 0; i < count; i++) {
        chosen[i] = lc_slice(graph, planes, 0, chosen_band(stage, i), 1, 1);
    }
    return lc_concat(graph, chosen, count, 0);
}

static Tensor *with_each_band(Graph *graph, MapOp op, Tensor *planes, const float *numbers) {
    Shape shape = SHAPE(tensor_dim(planes, 0), 1, 1);
    return lc_binary(graph, op, planes, lc_constant(graph, LICHEN_F32, shape, numbers));
}

/* It finds the nearest edge between bins, and then which side of it a sample is on. The edges are
 * thus rounded as Orfeo ToolBox's are. NaN, and whatever is below the first, come out as 0. */
static Tensor *levels_of(const ImageStage *stage, Graph *graph, Tensor *planes, int64_t bins) {
    Binning binning = plan_binning(stage, graph->attempt, bins);
    Tensor *samples = lc_cast(graph, planes, LICHEN_F32);
    Tensor *shrunk =
        binning.shrink < 1 ? lc_with_number(graph, MAP_MULTIPLY, samples, binning.shrink) : samples;
    Tensor *distance = with_each_band(graph, MAP_SUBTRACT, shrunk, binning.origins);
    bool clamps = lc_stage_integer(stage, "outside") == OUTSIDE_CLAMP;
    if (clamps) {
        distance = lc_with_number(graph, MAP_MAX, distance, 0);
    }
    Tensor *nearest = lc_saturate(
        graph, with_each_band(graph, MAP_MULTIPLY, distance, binning.inverse_widths),
        lc_scalar(graph, LICHEN_F32, 0), lc_scalar(graph, LICHEN_F32, (double)bins - 1));
    Tensor *edge = with_each_band(graph, MAP_MULTIPLY, nearest, binning.widths);
    Tensor *is_past_edge = lc_binary(graph, MAP_LESS_EQUAL, edge, distance);
    Tensor *levels = lc_binary(graph, MAP_ADD, nearest, lc_cast(graph, is_past_edge, LICHEN_F32));

    /* An integer image's usual range holds all of its samples. */
    if (!clamps && (planes->type == LICHEN_F32 || lc_stage_setting(stage, "range") != NULL)) {
        levels = lc_select(graph, with_each_band(graph, MAP_LESS_EQUAL, samples, binning.highest),
                           levels, lc_scalar(graph, LICHEN_F32, LEVEL_LEFT_OUT));
    }
    if (stage->input.has_no_data) {
        levels = lc_select(graph, lc_is_no_data(graph, &stage->input, samples),
                           lc_scalar(graph, LICHEN_F32, LEVEL_NO_DATA), levels);
    }
    return lc_cast(graph, levels, LICHEN_I16);
}

static Tensor *build(const ImageStage *stage, Graph *graph, Tensor *window, const Box *crop) {
    Cooccurrence texture = read_texture(stage);
    texture.top = (int32_t)crop->axes[AXIS_Y].start;
    texture.left = (int32_t)crop->axes[AXIS_X].start;
    Tensor *levels = levels_of(stage, graph, planes_of(stage, graph, window), texture.bins);
    Tensor *features =
        lc_cooccurrence(graph, levels, &texture, crop->axes[AXIS_Y].size, crop->axes[AXIS_X].size);
    if (!stage->input.has_no_data || isnan(stage->output.no_data)) {
        return features;
    }
    Tensor *is_missing = lc_is_nan(graph, features);
    return lc_put_no_data(graph, &stage->output, is_missing, features);
}

const StageKind lc_haralick_filter = {
    {"haralick", "Haralick's texture features, in a sliding window",
     SETTINGS(
         INTEGERS("radius", "2", 2, 0, MOST_TEXTURE_RADIUS, "the window's radius, or one for x,y"),
         INTEGERS("bins", "8", 1, 2, MOST_TEXTURE_BINS, "how many levels the range is cut into"),
         INTEGERS("offset", "1,1", 2 * MOST_TEXTURE_OFFSETS, -FARTHEST_OFFSET, FARTHEST_OFFSET,
                  "from a pixel to its partner, as one or more pairs x,y"),
         CHOICES("features", ORFEO_FEATURES, ORFEO_FEATURES ",pearson-correlation",
                 "which to compute, and in what order"),
         INTEGERS("bands", "", MOST_CHOSEN_BANDS, 0, MOST_BANDS - 1,
                  "which to describe, counting from 0; by default, all"),
         NUMBERS("range", "", 2 * MOST_CHOSEN_BANDS, -FLT_MAX, FLT_MAX,
                 "the lowest and highest value to count, once or for each band; by default 0,255 "
                 "for 8 bits, and otherwise each band's own"),
         CHOICE("outside", "skip", "skip,clamp",
                "whether values outside the range are left out, or count in the end bins"),
         CHOICE("combine", "separate", "separate,mean",
                "whether each offset has its own features, or they are averaged")),
     0},
    prepare,
    .build = build};
