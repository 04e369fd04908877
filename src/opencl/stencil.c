/* Launches for stencils. */
#include "opencl/stencil.h"

#include "opencl/draft.h"

/* The kernels of stencil_sums.cl, and of stencil_moments.cl. */
enum { SOBEL, SUMS, WAVE };
enum { GROW_SUMS, GATHER_SUMS, GROW_MOMENTS, GATHER_MOMENTS };

enum { ROWS_OF_SUMS = 4 };

typedef struct Job {
    const ClChoice *choice;
    const Stencil *stencil;
    StencilCrop crop;
    StencilCrop whole_rows; /* The crop's rows, over the image's width. */
    const Tensor *image;
    const Tensor *output;
    Tensor **planes;
} Job;

StencilPlanes lc_cl_stencil_planes(const Stencil *stencil) {
    static const StencilPlanes planes[] = {[STENCIL_SEPARABLE] = {1, 1},
                                           [STENCIL_WAVES] = {2, 1},
                                           [STENCIL_MEAN] = {2, 1},
                                           [STENCIL_VARIANCE] = {2, 2}};
    return planes[stencil->op];
}

static bool has_moments(const Job *job) {
    return job->stencil->op == STENCIL_MEAN || job->stencil->op == STENCIL_VARIANCE;
}

/* ---- One launch ----------------------------------------------------------------------------- */

typedef struct Pass {
    Draft *draft;
    int64_t groups;
    double samples;
} Pass;

static Pass begin_pass(const Job *job, const Tensor *source, const StencilCrop *crop,
                       int64_t rows_of_item) {
    Draft *draft = lc_cl_draft(job->choice, has_moments(job) ? "stencil_moments" : "stencil_sums");
    int64_t length = crop->width * tensor_dim(source, 2);
    int64_t groups = lc_cl_pass_runs(draft, &SHAPE(divide_up(crop->height, rows_of_item), length));
    const int32_t shape[4] = {(int32_t)tensor_dim(source, 0), (int32_t)tensor_dim(source, 1),
                              (int32_t)tensor_dim(source, 2), (int32_t)type_size(source->type)};
    const int32_t corner[4] = {(int32_t)crop->top, (int32_t)crop->left, (int32_t)source->offset};
    lc_cl_pass_buffer(draft, source);
    lc_cl_pass(draft, shape, sizeof shape);
    lc_cl_pass(draft, corner, sizeof corner);
    return (Pass){draft, groups, (double)(crop->height * length)};
}

static void pass_target(const Pass *pass, const Tensor *target) {
    lc_cl_pass_buffer(pass->draft, target);
    lc_cl_pass_int(pass->draft, type_size(target->type));
}

static void launch_pass(const Job *job, const Pass *pass, int variant, int64_t taps) {
    /* With its address, a tap takes about as long as this many of a product's multiply-adds. */
    enum { TAP_COST = 8 };
    const char *parts[] = {
        lc_cl_stencil_source,
        has_moments(job) ? lc_cl_stencil_moments_source : lc_cl_stencil_sums_source, NULL};
    lc_cl_launch(pass->draft, parts,
                 (Launch){.variant = variant,
                          .group_size = job->choice->device->group,
                          .groups = pass->groups,
                          .work = TAP_COST * pass->samples * (double)taps});
}

/* ---- Weighted sums -------------------------------------------------------------------------- */

typedef struct Sums {
    const Tensor *source;
    StencilCrop crop;
    const Tensor *target;
    StencilReach down;
    StencilReach across;
    int64_t first_weight;
} Sums;

static Pass begin_sums(const Job *job, const Sums *sums) {
    const Tensor *weights = job->choice->node->operands[1];
    const int32_t reach[4] = {sums->down.before, sums->down.after, sums->across.before,
                              sums->across.after};
    Pass pass = begin_pass(job, sums->source, &sums->crop, ROWS_OF_SUMS);
    pass_target(&pass, sums->target);
    lc_cl_pass_int(pass.draft, sums->crop.height);
    lc_cl_pass(pass.draft, reach, sizeof reach);
    lc_cl_pass_buffer(pass.draft, weights);
    lc_cl_pass_int(pass.draft, weights->offset + sums->first_weight);
    return pass;
}

static void launch_sums(const Job *job, Sums sums) {
    Pass pass = begin_sums(job, &sums);
    launch_pass(job, &pass, SUMS, stencil_taps(sums.down) * stencil_taps(sums.across));
}

static Sums down_to_plane(const Job *job, int plane, StencilReach reach, int64_t first_weight) {
    return (Sums){job->image, job->whole_rows, job->planes[plane], .down = reach,
                  .first_weight = first_weight};
}

static Sums across_plane(const Job *job, StencilReach reach, int64_t first_weight) {
    StencilCrop crop = job->crop;
    crop.top = 0;
    return (Sums){job->planes[0], crop, job->output, .across = reach, .first_weight = first_weight};
}

static void launch_waves(const Job *job) {
    const Stencil *stencil = job->stencil;
    int64_t first_weight = 0;
    for (int wave = 0; wave < stencil->wave_count; wave++) {
        StencilReach reach = wave_reach(stencil, wave);
        int64_t taps = stencil_taps(reach);
        launch_sums(job, down_to_plane(job, 0, reach, first_weight));
        launch_sums(job, down_to_plane(job, 1, reach, first_weight + taps));
        Sums sums = across_plane(job, reach, first_weight + 2 * taps);
        Pass pass = begin_sums(job, &sums);
        lc_cl_pass_buffer(pass.draft, job->planes[1]);
        lc_cl_pass_int(pass.draft, stencil->part_count);
        lc_cl_pass_int(pass.draft, wave);
        lc_cl_pass_int(pass.draft, stencil->wave_count);
        launch_pass(job, &pass, WAVE, 2 * taps * stencil->part_count);
        first_weight += wave_weight_count(stencil, wave);
    }
}

/* ---- Moments -------------------------------------------------------------------------------- */

/* See ROUND_ARGUMENTS. */
typedef struct Round {
    int64_t grown;
    int64_t half_height;
    int64_t farthest;
    int64_t nearest;
    int64_t size;
} Round;

static Pass begin_round(const Job *job, const StencilCrop *crop, const Round *round) {
    Pass pass = begin_pass(job, job->image, crop, 1);
    lc_cl_pass_int(pass.draft, round->grown);
    lc_cl_pass_int(pass.draft, round->half_height);
    lc_cl_pass_int(pass.draft, round->farthest);
    lc_cl_pass_int(pass.draft, round->nearest);
    lc_cl_pass_int(pass.draft, round->size);
    lc_cl_pass_buffer(pass.draft, job->planes[0]);
    return pass;
}

static void launch_moments(const Job *job) {
    const Stencil *stencil = job->stencil;
    bool is_mean = stencil->op == STENCIL_MEAN;
    Round round = {.farthest = stencil->across.before};
    while (round.farthest > 0) {
        round.half_height = lc_stencil_half_height(stencil, round.farthest);
        round.nearest = round.farthest;
        while (round.nearest > 1 &&
               lc_stencil_half_height(stencil, round.nearest - 1) == round.half_height) {
            round.nearest--;
        }
        int64_t new_rows = 2 * (round.half_height - round.grown);
        int64_t new_columns = 2 * (round.farthest - round.nearest + 1);

        Pass pass = begin_round(job, &job->whole_rows, &round);
        launch_pass(job, &pass, is_mean ? GROW_SUMS : GROW_MOMENTS, 2 * new_rows);
        pass = begin_round(job, &job->crop, &round);
        lc_cl_pass_buffer(pass.draft, job->planes[1]);
        pass_target(&pass, job->output);
        launch_pass(job, &pass, is_mean ? GATHER_SUMS : GATHER_MOMENTS, 4 * new_columns);

        round.size += new_columns * (2 * round.half_height + 1);
        round.grown = round.half_height;
        round.farthest = round.nearest - 1;
    }
}

/* ---- The node ------------------------------------------------------------------------------- */

/* As further outputs of the node, they have slots for as long as it runs. */
static Tensor **add_planes(const ClChoice *choice, int count, const Shape *shape) {
    Node *node = choice->node;
    size_t own = (size_t)node->input_count + (size_t)node->output_count;
    Tensor **operands = ALLOCATE(choice->graph->attempt, Tensor *, own + (size_t)count);
    for (size_t i = 0; i < own; i++) {
        operands[i] = node->operands[i];
    }
    for (size_t i = own; i < own + (size_t)count; i++) {
        operands[i] = lc_new_tensor(choice->graph, LICHEN_F32, shape, NULL);
        operands[i]->buffer->producer = node;
    }
    node->operands = operands;
    node->output_count += count;
    return operands + own;
}

static void launch_stencil(const Job *job) {
    enum { SOBEL_TAPS = 8 };
    const Stencil *stencil = job->stencil;
    if (stencil->op == STENCIL_SOBEL) {
        Pass pass = begin_pass(job, job->image, &job->crop, 1);
        pass_target(&pass, job->output);
        launch_pass(job, &pass, SOBEL, SOBEL_TAPS);
    } else if (stencil->op == STENCIL_SEPARABLE) {
        launch_sums(job, down_to_plane(job, 0, stencil->down, 0));
        launch_sums(job, across_plane(job, stencil->across, stencil_taps(stencil->down)));
    } else if (stencil->op == STENCIL_MATRIX) {
        launch_sums(job,
                    (Sums){job->image, job->crop, job->output, stencil->down, stencil->across, 0});
    } else if (stencil->op == STENCIL_WAVES) {
        launch_waves(job);
    } else {
        launch_moments(job);
    }
}

const char *lc_cl_choose_stencil(const ClChoice *choice) {
    const StencilAttributes *attributes = choice->node->attributes;
    const Tensor *image = choice->node->operands[0];
    const StencilCrop *crop = &attributes->crop;
    StencilPlanes planes = lc_cl_stencil_planes(&attributes->stencil);
    Shape shape =
        SHAPE(crop->height, tensor_dim(image, 1), tensor_dim(image, 2), planes.floats_per_sample);
    if (!device_holds(choice->device, shape_count(&shape), sizeof(float))) {
        return TOO_LARGE;
    }
    launch_stencil(&(Job){.choice = choice,
                          .stencil = &attributes->stencil,
                          .crop = *crop,
                          .whole_rows = {crop->top, 0, crop->height, tensor_dim(image, 1)},
                          .image = image,
                          .output = node_output(choice->node, 0),
                          .planes = add_planes(choice, planes.count, &shape)});
    return NULL;
}
