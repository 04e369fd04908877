/* Launches for deconvolution. A convolution passes over its blocks three times, or five in a
 * volume, and each transform stays in local memory. One iteration's launches are repeated. */
#include "graph/deconvolution.h"
#include "opencl/draft.h"

#define TEXT_OF(value) #value
#define DEFINITION(name) "#define " #name " " TEXT_OF(name) "\n"

enum { ENTER, LEAVE, ALONG, DAMP };

typedef struct Planner {
    const ClChoice *choice;
    const DeconvolutionAttributes *attributes;
    Tensor *const *operands;
    int64_t local_pairs;
    int64_t counts[VOLUME_AXES]; /* Of the blocks in a band. */
    int64_t most_blocks;         /* In a batch. */
} Planner;

typedef struct Batch {
    DeconvolutionOperand room;
    int64_t first;
    int64_t count;
} Batch;

static int64_t length_of(const Planner *planner, int axis) {
    return transform_length(&planner->attributes->blocking, axis);
}

static int64_t block_pairs(const Planner *planner) {
    return volume_of(planner->attributes->blocking.lengths) / 2;
}

/* How many lines a group takes. They adjoin, within one plane. */
static int64_t group_width(const Planner *planner, int axis) {
    enum { WIDEST = 64 };
    int64_t adjoining = (axis != WIDTH ? length_of(planner, WIDTH) : 1) *
                        (axis != HEIGHT ? length_of(planner, HEIGHT) : 1);
    int64_t width = WIDEST;
    while (adjoining % width != 0 ||
           (width | 1) * length_of(planner, axis) > planner->local_pairs) {
        width /= 2;
    }
    return width;
}

/* ---- Arguments ------------------------------------------------------------------------------ */

static Draft *begin_draft(const Planner *planner) {
    Draft *draft = lc_cl_draft(planner->choice, "deconvolve");
    lc_cl_write(draft, "#define LOCAL_PAIRS %d\n", (int)planner->local_pairs);
    lc_cl_write(draft, "#define PAD_CONSTANT %d\n#define PAD_WRAP %d\n", PAD_CONSTANT, PAD_WRAP);
    lc_cl_write(draft, "#define WEIGHTS %d\n#define RATIOS %d\n", WEIGHTS, RATIOS);
    lc_cl_write(draft, DEFINITION(FAINTEST_BLUR) DEFINITION(LOWEST_ESTIMATE));
    lc_cl_write(draft, DEFINITION(HIGHEST_ESTIMATE) DEFINITION(LEAST_WEIGHT) DEFINITION(SOFTENING));
    return draft;
}

static void pass_float(Draft *draft, float number) {
    lc_cl_pass(draft, &number, sizeof number);
}

static void pass_axes(Draft *draft, const int64_t *axes, int64_t last) {
    int32_t items[] = {(int32_t)axes[WIDTH], (int32_t)axes[HEIGHT], (int32_t)axes[DEPTH],
                       (int32_t)last};
    lc_cl_pass(draft, items, sizeof items);
}

static void pass_with_offset(Draft *draft, const Tensor *tensor) {
    lc_cl_pass_buffer(draft, tensor);
    lc_cl_pass_int(draft, tensor->offset);
}

static void pass_grid(const Planner *planner, Draft *draft, const int64_t *sizes, Batch batch) {
    int64_t lengths[VOLUME_AXES];
    int64_t yields[VOLUME_AXES];
    for (int axis = 0; axis < VOLUME_AXES; axis++) {
        lengths[axis] = length_of(planner, axis);
        yields[axis] = block_yield(&planner->attributes->blocking, axis);
    }
    pass_axes(draft, sizes, 0);
    pass_axes(draft, lengths, group_width(planner, HEIGHT));
    pass_axes(draft, yields, 0);
    pass_axes(draft, planner->counts, batch.first);
    lc_cl_pass_buffer(draft, planner->operands[ROOTS]);
}

static void launch(Draft *draft, int variant, int64_t groups, double work) {
    static const char *const parts[] = {lc_cl_spectrum_source, lc_cl_deconvolution_source, NULL};
    lc_cl_launch(draft, parts,
                 (Launch){.variant = variant,
                          .group_size = draft->choice->device->group,
                          .groups = groups,
                          .work = work});
}

static void launch_lines(const Planner *planner, Draft *draft, int variant, int axis, Batch batch) {
    /* With its indices, a pair takes as long as this many of a product's multiply-adds. */
    const double pair_cost = 256;
    int64_t pairs = batch.count * block_pairs(planner);
    launch(draft, variant, pairs / length_of(planner, axis) / group_width(planner, axis),
           pair_cost * (double)pairs);
}

/* ---- Launches ------------------------------------------------------------------------------- */

static void enter(const Planner *planner, DeconvolutionOperand source, Batch batch) {
    const DeconvolutionAttributes *attributes = planner->attributes;
    const int64_t *taps = attributes->blocking.taps;
    bool is_psf = source == PSF;
    int64_t lead[VOLUME_AXES];
    int64_t edges[VOLUME_AXES];
    for (int axis = 0; axis < VOLUME_AXES; axis++) {
        int64_t blur_lead = taps[axis] - 1 - attributes->settings.centre[axis];
        lead[axis] = is_psf ? 0 : source == ESTIMATE ? blur_lead : taps[axis] / 2;
        edges[axis] = is_psf ? PAD_CONSTANT : attributes->settings.edges[axis];
    }
    Draft *draft = begin_draft(planner);
    pass_grid(planner, draft, is_psf ? taps : attributes->sizes, batch);
    pass_axes(draft, lead, 0);
    pass_axes(draft, edges, 0);
    /* The spectrum takes the division that the inverse transforms leave out. */
    pass_float(draft, is_psf ? 1 / (float)block_pairs(planner) : 1);
    pass_with_offset(draft, planner->operands[source]);
    lc_cl_pass_buffer(draft, planner->operands[batch.room]);
    launch_lines(planner, draft, ENTER, HEIGHT, batch);
}

typedef struct Directions {
    bool forward;
    bool backward;
    bool correlates;
} Directions;

static void transform_along(const Planner *planner, int axis, Directions directions, Batch batch) {
    Draft *draft = begin_draft(planner);
    lc_cl_pass_int(draft, length_of(planner, axis));
    lc_cl_pass_int(draft, axis == WIDTH ? 1 : block_pairs(planner) / length_of(planner, DEPTH));
    lc_cl_pass_int(draft, group_width(planner, axis));
    lc_cl_pass_int(draft, directions.forward);
    lc_cl_pass_int(draft, directions.backward);
    pass_float(draft, directions.correlates ? -1 : 1);
    lc_cl_pass_int(draft, block_pairs(planner));
    lc_cl_pass_buffer(draft, planner->operands[ROOTS]);
    lc_cl_pass_int(draft, first_root(&planner->attributes->blocking, axis));
    lc_cl_pass_buffer(draft, planner->operands[SPECTRUM]);
    lc_cl_pass_buffer(draft, planner->operands[batch.room]);
    launch_lines(planner, draft, ALONG, axis, batch);
}

static void leave(const Planner *planner, DeconvolutionOperand result, Batch batch) {
    const DeconvolutionAttributes *attributes = planner->attributes;
    DeconvolutionOperand corrected = attributes->settings.variation > 0 ? DAMPED : ESTIMATE;
    int64_t skipped[VOLUME_AXES];
    for (int axis = 0; axis < VOLUME_AXES; axis++) {
        skipped[axis] = result == RATIOS ? attributes->blocking.taps[axis] - 1 : 0;
    }
    Draft *draft = begin_draft(planner);
    pass_grid(planner, draft, attributes->sizes, batch);
    pass_axes(draft, skipped, 0);
    lc_cl_pass_int(draft, result);
    pass_float(draft, attributes->settings.base_weight);
    lc_cl_pass_int(draft, attributes->is_weighted);
    lc_cl_pass_buffer(draft, planner->operands[batch.room]);
    pass_with_offset(draft, planner->operands[result == RATIOS ? OBSERVED : corrected]);
    lc_cl_pass_buffer(draft, planner->operands[WEIGHTS]);
    lc_cl_pass_buffer(draft, planner->operands[result]);
    launch_lines(planner, draft, LEAVE, HEIGHT, batch);
}

static void keep_spectrum(const Planner *planner) {
    Batch batch = {SPECTRUM, 0, 1};
    enter(planner, PSF, batch);
    transform_along(planner, WIDTH, (Directions){.forward = true}, batch);
    if (length_of(planner, DEPTH) > 1) {
        transform_along(planner, DEPTH, (Directions){.forward = true}, batch);
    }
}

static void convolve(const Planner *planner, DeconvolutionOperand source,
                     DeconvolutionOperand result) {
    int64_t count = planner->attributes->bands * volume_of(planner->counts);
    Directions both = {true, true, .correlates = source != ESTIMATE};
    for (int64_t first = 0; first < count; first += planner->most_blocks) {
        Batch batch = {BLOCKS, first, min_i64(planner->most_blocks, count - first)};
        enter(planner, source, batch);
        if (length_of(planner, DEPTH) > 1) {
            transform_along(planner, WIDTH, (Directions){.forward = true}, batch);
            transform_along(planner, DEPTH, both, batch);
            transform_along(planner, WIDTH, (Directions){.backward = true}, batch);
        } else {
            transform_along(planner, WIDTH, both, batch);
        }
        leave(planner, result, batch);
    }
}

static void damp(const Planner *planner, const Tensor *source, float variation,
                 DeconvolutionOperand result) {
    const double pixel_cost = 128;
    const Tensor *target = planner->operands[result];
    Draft *draft = begin_draft(planner);
    int64_t groups = lc_cl_pass_runs(draft, &target->shape);
    pass_float(draft, variation);
    lc_cl_pass_tensor(draft, source);
    lc_cl_pass_buffer(draft, target);
    launch(draft, DAMP, groups, pixel_cost * (double)tensor_count(target));
}

/* Little room lets more groups run at once. Returns 0 if a line does not fit. */
static int64_t choose_local_pairs(const Planner *planner) {
    enum { USUAL_PAIRS = 2304, MOST_PAIRS = 8192, KEPT_BY_DRIVERS = 256 };
    int64_t bytes = planner->choice->device->context.limits.local_bytes - KEPT_BY_DRIVERS;
    int64_t longest = 0;
    for (int axis = 0; axis < VOLUME_AXES; axis++) {
        longest = max_i64(longest, length_of(planner, axis));
    }
    int64_t pairs = min_i64(longest > USUAL_PAIRS ? MOST_PAIRS : USUAL_PAIRS,
                            bytes / (int64_t)sizeof(float[2]));
    return longest <= pairs ? pairs : 0;
}

const char *lc_cl_choose_deconvolution(const ClChoice *choice) {
    Node *node = choice->node;
    const DeconvolutionAttributes *attributes = node->attributes;
    Planner planner = {.choice = choice, .attributes = attributes, .operands = node->operands};
    int64_t block_floats = volume_of(attributes->blocking.lengths);
    int64_t batch_floats = max_i64(tensor_count(node->operands[ESTIMATE]), LEAST_BATCH_FLOATS);
    for (int axis = 0; axis < VOLUME_AXES; axis++) {
        planner.counts[axis] =
            divide_up(attributes->sizes[axis], block_yield(&attributes->blocking, axis));
    }
    planner.most_blocks =
        clamp_i64(batch_floats / block_floats, 1, attributes->bands * volume_of(planner.counts));
    planner.local_pairs = choose_local_pairs(&planner);
    if (planner.local_pairs == 0) {
        return "its transforms are too long for the device's local memory";
    }
    if (!device_holds(choice->device, planner.most_blocks * block_floats, sizeof(float))) {
        return TOO_LARGE;
    }
    lc_deconvolution_reserve(choice->graph, node, SPECTRUM, block_floats);
    lc_deconvolution_reserve(choice->graph, node, BLOCKS, planner.most_blocks * block_floats);

    keep_spectrum(&planner);
    damp(&planner, node->operands[START], 0, ESTIMATE);
    if (attributes->is_weighted) {
        convolve(&planner, MARKS, WEIGHTS);
    }
    choice->task->before_loop = choice->task->last;
    choice->task->repeats = attributes->settings.iterations - 1;
    choice->task->before_repeat = lc_deconvolution_report;
    choice->task->context =
        lc_duplicate_in(choice->graph->attempt, choice->plan, attributes, sizeof *attributes);
    convolve(&planner, ESTIMATE, RATIOS);
    if (attributes->settings.variation > 0) {
        damp(&planner, node->operands[ESTIMATE], attributes->settings.variation, DAMPED);
    }
    convolve(&planner, RATIOS, ESTIMATE);
    return NULL;
}
