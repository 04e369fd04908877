/* Deconvolution. This file brings a window to the form that the primitive takes: bands apart, in
 * units of the image's own brightness, and with marks on what was not measured. */
#include "filters/filters.h"

#include "base/integers.h"
#include "filters/psf.h"
#include "graph/deconvolution.h"
#include "graph/map.h"
#include "graph/views.h"

#include <float.h>
#include <math.h>

enum { MIRROR, ZERO, CIRCULAR, NON_CIRCULANT };
enum { FROM_INPUT };

/* ---- Preparing ------------------------------------------------------------------------------ */

static void set_reach(ImageStage *stage, const Psf *psf) {
    int64_t iterations = lc_stage_integer(stage, "iterations");
    bool damps = lc_stage_number(stage, "total-variation") > 0;
    bool wraps = lc_stage_integer(stage, "edges") == CIRCULAR;
    for (int axis = stage->plan.is_volumetric ? AXIS_Z : AXIS_Y; axis < IMAGE_AXES; axis++) {
        Reach *reach = &stage->plan.reach[axis];
        int64_t step = lc_iteration_reach(psf->taps[axis], damps);
        reach->before = wraps && psf->taps[axis] > 1 ? WHOLE_AXIS : iterations * step;
        reach->after = reach->before;
        /* A false edge's effect spreads as a random walk does, far more slowly than it might. */
        reach->overlap = (int64_t)ceil((double)step * (2 + sqrt((double)iterations)));
    }
    stage->plan.why_blended = wraps
                                  ? "circular edges need the whole image at once"
                                  : "the halo of so many iterations takes too much memory or work";
}

static void count_memory(ImageStage *stage, const Psf *psf) {
    StagePlan *plan = &stage->plan;
    const Device *device = lc_stage_device(stage);
    bool is_padded = lc_stage_integer(stage, "edges") == NON_CIRCULANT;
    bool has_batches = device->memory_bytes > 0;
    int64_t sizes[IMAGE_AXES];
    for (int axis = 0; axis < IMAGE_AXES; axis++) {
        plan->margins[axis] = is_padded ? psf->taps[axis] / 2 * 2 : 0;
        sizes[axis] = stage->input.sizes[axis] + plan->margins[axis];
    }
    sizes[AXIS_Z] = plan->is_volumetric ? sizes[AXIS_Z] : 1;

    /* The observed pixels, the estimate and the ratios; and perhaps a start, marks and weights. */
    int volumes = is_padded || stage->input.has_no_data ? 6 : 3;
    /* Padding leaves gaps in the arena, and no-data a mask. */
    volumes += 2 * is_padded + stage->input.has_no_data;
    volumes += (lc_stage_number(stage, "total-variation") > 0) + has_batches;
    plan->largest_bytes = (double)stage->input.bands * sizeof(float);
    plan->working_bytes = volumes * plan->largest_bytes;
    Blocking largest = lc_largest_blocking(psf->taps, sizes);
    plan->fixed_bytes = has_batches ? lc_batched_blocking_bytes(&largest)
                                    : lc_threaded_blocking_bytes(&largest, device->threads);
}

static void prepare(ImageStage *stage) {
    Psf *psf = ALLOCATE(stage->attempt, Psf, 1);
    *psf = lc_read_psf(stage);
    const Shape *given = &lc_stage_setting(stage, "psf")->shape;
    StagePlan *plan = &stage->plan;
    plan->is_volumetric = given->rank == 3;
    if (plan->is_volumetric && given->dims[0] > 1 && stage->input.sizes[AXIS_Z] == 1) {
        lc_stage_refuse(stage, "the psf has %" PRId64 " slices, but the image is no stack",
                        given->dims[0]);
    }
    plan->state = psf;
    plan->type = LICHEN_F32;
    plan->handles_no_data = true;
    plan->statistics = (StatisticsRequest){.is_wanted = true, .needs_finite = true};
    set_reach(stage, psf);
    count_memory(stage, psf);
}

/* ---- Building ------------------------------------------------------------------------------- */

/* Each band's root mean square, unless negative pixels make that more than its maximum. */
static Tensor *find_units(const ImageStage *stage, Graph *graph) {
    float *units = ALLOCATE(graph->attempt, float, (size_t)stage->input.bands);
    for (int64_t band = 0; band < stage->input.bands; band++) {
        const BandStatistics *figures = &stage->statistics[band];
        double unit = fmin(hypot(figures->mean, figures->deviation), figures->maximum);
        units[band] = (float)fmax(unit, FLT_MIN);
    }
    return lc_constant(graph, LICHEN_F32, SHAPE(stage->input.bands, 1, 1, 1), units);
}

static void report(const void *stage, double fraction) {
    lc_stage_report(stage, fraction);
}

static Deconvolution describe(const ImageStage *stage, const Tensor *volumes, const Box *crop) {
    const Psf *psf = stage->plan.state;
    int64_t edges = lc_stage_integer(stage, "edges");
    Deconvolution settings = {.iterations = lc_stage_integer(stage, "iterations"),
                              .variation = (float)lc_stage_number(stage, "total-variation"),
                              .base_weight = edges == NON_CIRCULANT ? 0 : 1,
                              .report = report,
                              .listener = stage};
    for (int axis = 0; axis < IMAGE_AXES; axis++) {
        /* In a blended window, the far side is no better a guess than zeros are. */
        bool wraps = edges == CIRCULAR && tensor_dim(volumes, 1 + axis) == stage->input.sizes[axis];
        bool has_zeros = edges == ZERO || edges == NON_CIRCULANT;
        settings.edges[axis] = wraps ? PAD_WRAP : has_zeros ? PAD_CONSTANT : PAD_REFLECT;
        /* scikit-image blurs about the earlier of an even psf's two middle taps. */
        settings.centre[axis] = (psf->taps[axis] - (edges == ZERO)) / 2;
        settings.first[axis] = crop->axes[axis].start + stage->plan.margins[axis] / 2;
        settings.count[axis] = crop->axes[axis].size;
    }
    return settings;
}

/* Non-circulant edges also estimate the pixels outside whose light reaches the image. */
static Tensor *add_margins(const ImageStage *stage, Graph *graph, Tensor *volumes, PadMode mode) {
    const int64_t *margins = stage->plan.margins;
    const int64_t sides[] = {0, margins[AXIS_Z] / 2, margins[AXIS_Y] / 2, margins[AXIS_X] / 2};
    return lc_pad(graph, volumes, sides, sides, mode, NULL);
}

static Tensor *replace(Graph *graph, Tensor *is_missing, double number, Tensor *values) {
    return is_missing != NULL
               ? lc_select(graph, is_missing, lc_scalar(graph, LICHEN_F32, number), values)
               : values;
}

/* With the base weight added, they are 1 on each measured pixel and 0 on the others. */
static Tensor *mark(const ImageStage *stage, Graph *graph, Tensor *is_missing, const Shape *shape,
                    float base_weight) {
    if (is_missing == NULL && base_weight == 1) {
        return NULL;
    }
    Tensor *marks = lc_broadcast(graph, lc_scalar(graph, LICHEN_F32, 1 - base_weight), *shape);
    return add_margins(stage, graph, replace(graph, is_missing, -base_weight, marks), PAD_CONSTANT);
}

static Tensor *build(const ImageStage *stage, Graph *graph, Tensor *window, const Box *crop) {
    const Psf *psf = stage->plan.state;
    Tensor *stack = stage->plan.is_volumetric ? window : lc_unsqueeze(graph, window, 0);
    Tensor *samples = lc_move_axis(graph, stack, IMAGE_AXES, 0);
    Tensor *is_missing =
        stage->input.has_no_data ? lc_is_no_data(graph, &stage->input, samples) : NULL;
    Tensor *units = find_units(stage, graph);
    Tensor *light = lc_with_number(graph, MAP_MAX, lc_cast(graph, samples, LICHEN_F32), 0);
    light = lc_row_major(graph,
                         replace(graph, is_missing, 0, lc_binary(graph, MAP_DIVIDE, light, units)));

    Deconvolution settings = describe(stage, samples, crop);
    Tensor *observed = add_margins(stage, graph, light, PAD_CONSTANT);
    Tensor *marks = mark(stage, graph, is_missing, &samples->shape, settings.base_weight);
    /* The level of a flat start cancels in the first iteration. */
    Tensor *start = lc_stage_integer(stage, "start") == FROM_INPUT
                        ? add_margins(stage, graph, replace(graph, is_missing, 1, light), PAD_EDGE)
                        : lc_scalar(graph, LICHEN_F32, 1);
    Tensor *weights =
        lc_constant(graph, LICHEN_F32,
                    SHAPE(psf->taps[AXIS_Z], psf->taps[AXIS_Y], psf->taps[AXIS_X]), psf->weights);
    /* It outlasts the stage's session, so no plan needs a copy. */
    weights->buffer->is_lasting = true;
    Tensor *estimate = lc_deconvolve(graph, observed, start, marks, weights, &settings);

    Tensor *result =
        lc_move_axis(graph, lc_binary(graph, MAP_MULTIPLY, estimate, units), 0, IMAGE_AXES);
    result = stage->plan.is_volumetric ? result : lc_squeeze(graph, result, 0);
    if (is_missing == NULL) {
        return result;
    }
    is_missing = lc_is_no_data(graph, &stage->input, lc_crop(graph, window, crop));
    return lc_put_no_data(graph, &stage->output, is_missing, result);
}

const StageKind lc_richardson_lucy_filter = {
    {"richardson-lucy", "Undoes a known blur, in a plane or a volume",
     SETTINGS(TENSOR_SETTING("psf", NULL, "the point spread function, with two or three axes"),
              INTEGERS("iterations", "10", 1, 1, 100000, "how often the estimate is corrected"),
              CHOICE("edges", "mirror", "mirror,zero,circular,non-circulant",
                     "what lies beyond the image; with non-circulant, it is estimated too"),
              CHOICE("start", "input", "input,mean,half", "the first estimate"),
              NUMBERS("total-variation", "0", 1, 0, 0.1,
                      "how strongly noise is held down; 0.002 is usual")),
     0},
    prepare,
    .build = build};
