/* The step that deconvolves. Each iteration computes only what the wanted part still depends on. */
#include "graph/deconvolution.h"
#include "cpu/spectrum.h"

#include <string.h>

typedef struct DeconvolutionStep {
    DeconvolutionAttributes attributes;
    BlockLayout layout;
    int64_t task_count; /* For work on each pixel. */
} DeconvolutionStep;

typedef struct Run {
    const DeconvolutionStep *step;
    const Call *call;
    Convolver convolver;
    Estimation estimation;
    Span updated[VOLUME_AXES]; /* By the current iteration. */
} Run;

static void start_part(const void *context, int64_t part, int thread) {
    (void)thread;
    const Run *run = context;
    const DeconvolutionAttributes *attributes = &run->step->attributes;
    const float *start = run->call->data[START];
    Span span =
        share_of(attributes->bands * volume_of(attributes->sizes), run->step->task_count, part);
    float *estimate = run->estimation.estimate + span.first;
    if (!attributes->starts_flat) {
        memcpy(estimate, start + span.first, (size_t)span.count * sizeof(float));
        return;
    }
    float level = *start;
    for (int64_t i = 0; i < span.count; i++) {
        estimate[i] = level;
    }
}

static void damp_row(const Run *run, int64_t band, int64_t z, int64_t y) {
    const int64_t *sizes = run->step->attributes.sizes;
    int64_t width = sizes[WIDTH];
    int64_t slice = sizes[HEIGHT] * width;
    int64_t row = (band * sizes[DEPTH] + z) * slice + y * width;
    int64_t end = run->updated[WIDTH].first + run->updated[WIDTH].count;
    /* The first and last pixels of a row lack a neighbour, so each is a run of its own. */
    for (int64_t x = run->updated[WIDTH].first; x < end;) {
        Neighbours neighbours = {.before = {z > 0 ? slice : 0, y > 0 ? width : 0, x > 0},
                                 .after = {z + 1 < sizes[DEPTH] ? slice : 0,
                                           y + 1 < sizes[HEIGHT] ? width : 0, x + 1 < width}};
        int64_t count = x > 0 && x + 1 < width ? min_i64(end, width - 1) - x : 1;
        run->step->layout.kernels->damp(&run->estimation, row + x, &neighbours, count);
        x += count;
    }
}

static void damp_part(const void *context, int64_t part, int thread) {
    (void)thread;
    const Run *run = context;
    Span slices = run->updated[DEPTH];
    Span rows = run->updated[HEIGHT];
    Span share = share_of(run->step->attributes.bands * slices.count * rows.count,
                          run->step->task_count, part);
    for (int64_t i = share.first; i < share.first + share.count && !call_is_cancelled(run->call);
         i++) {
        int64_t plane = i / rows.count;
        damp_row(run, plane / slices.count, slices.first + plane % slices.count,
                 rows.first + i % rows.count);
    }
}

static Span widen(const DeconvolutionAttributes *attributes, int axis, Span span, int64_t reach) {
    int64_t size = attributes->sizes[axis];
    int64_t first = span.first - reach;
    int64_t end = span.first + span.count + reach;
    if (attributes->settings.edges[axis] == PAD_WRAP && (first < 0 || end > size)) {
        return (Span){0, size};
    }
    return (Span){max_i64(first, 0), min_i64(end, size) - max_i64(first, 0)};
}

static void find_updated(Run *run, int64_t iterations_after) {
    const DeconvolutionAttributes *attributes = &run->step->attributes;
    const Deconvolution *settings = &attributes->settings;
    for (int axis = 0; axis < VOLUME_AXES; axis++) {
        int64_t reach =
            lc_iteration_reach(attributes->blocking.taps[axis], settings->variation > 0);
        Span wanted = {settings->first[axis], settings->count[axis]};
        run->updated[axis] = widen(attributes, axis, wanted, iterations_after * reach);
    }
}

/* A gathering gives what is being updated, and a blur all that the gathering will read. */
static void convolve(const Run *run, DeconvolutionOperand source, SumsKernel *finish) {
    const DeconvolutionAttributes *attributes = &run->step->attributes;
    bool gathers = source != ESTIMATE;
    Convolution convolution = {.source = run->call->data[source],
                               .bands = attributes->bands,
                               .sizes = attributes->sizes,
                               .edges = attributes->settings.edges,
                               .correlates = gathers,
                               .finish = finish,
                               .estimation = &run->estimation};
    for (int axis = 0; axis < VOLUME_AXES; axis++) {
        int64_t radius = attributes->blocking.taps[axis] / 2;
        convolution.centre[axis] = gathers ? radius : attributes->settings.centre[axis];
        convolution.wanted[axis] =
            widen(attributes, axis, run->updated[axis], gathers ? 0 : radius);
    }
    lc_convolve_blocks(&run->convolver, &convolution);
}

static bool run_deconvolution(const void *parameters, const Call *call) {
    enum { ROWS_AHEAD = 4 };
    const DeconvolutionStep *step = parameters;
    const DeconvolutionAttributes *attributes = &step->attributes;
    const Deconvolution *settings = &attributes->settings;
    const SpectrumKernels *kernels = step->layout.kernels;
    void *const *data = call->data;
    Run run = {.step = step,
               .call = call,
               .convolver = {&step->layout, call, data[ROOTS], data[SPECTRUM], data[BLOCKS]},
               .estimation = {.observed = data[OBSERVED],
                              .estimate = data[ESTIMATE],
                              .ratios = data[RATIOS],
                              .damped = data[settings->variation > 0 ? DAMPED : ESTIMATE],
                              .weights = attributes->is_weighted ? data[WEIGHTS] : NULL,
                              .variation = settings->variation,
                              .base_weight = settings->base_weight,
                              .ahead = ROWS_AHEAD * attributes->sizes[WIDTH]}};
    lc_keep_spectrum(&run.convolver, data[PSF]);
    lc_pool_run(call->team, step->task_count, start_part, &run);
    if (attributes->is_weighted) {
        find_updated(&run, settings->iterations - 1);
        convolve(&run, MARKS, kernels->store_weights);
    }
    for (int64_t left = settings->iterations; left > 0 && !call_is_cancelled(call); left--) {
        find_updated(&run, left - 1);
        convolve(&run, ESTIMATE, kernels->store_ratios);
        if (settings->variation > 0) {
            lc_pool_run(call->team, step->task_count, damp_part, &run);
        }
        convolve(&run, RATIOS, kernels->correct_estimate);
        lc_deconvolution_report(attributes, settings->iterations - left + 1);
    }
    return true;
}

void lc_choose_deconvolution(const Choice *choice) {
    Node *node = choice->node;
    DeconvolutionStep *step = ALLOCATE_IN_PLAN(choice, DeconvolutionStep, 1);
    step->attributes = *(const DeconvolutionAttributes *)node->attributes;
    const Blocking *blocking = &step->attributes.blocking;
    step->layout = lc_block_layout(choice->cpu->kernels, blocking);
    step->task_count = lc_task_count(choice->cpu, (double)tensor_count(node->operands[ESTIMATE]));
    lc_deconvolution_reserve(choice->graph, node, SPECTRUM, volume_of(blocking->lengths));
    lc_deconvolution_reserve(choice->graph, node, BLOCKS, step->layout.floats);
    node->kernel = (Kernel){.name = "deconvolve",
                            .run = run_deconvolution,
                            .parameters = step,
                            .scratch_bytes = step->layout.scratch_bytes};
}
