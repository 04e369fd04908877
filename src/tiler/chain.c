/* A chain's life: its stages are prepared for an image, and then run over it in passes. */
#include "tiler/chain.h"

#include "graph/reduce.h"
#include "os/os.h"

#include <math.h>
#include <string.h>

lichen_chain *lc_chain_create(lichen_error *error) {
    lichen_chain *chain = lc_heap_allocate_zeroed(NULL, sizeof *chain);
    if (chain == NULL) {
        lc_fail_memory(error, sizeof *chain);
        return NULL;
    }
    chain->filters = lc_filter_model_create(chain, error);
    if (chain->filters == NULL) {
        lc_chain_release(chain);
        return NULL;
    }
    return chain;
}

void lc_chain_release(lichen_chain *chain) {
    if (chain == NULL) {
        return;
    }
    while (chain->first != NULL) {
        ImageStage *stage = chain->first;
        chain->first = stage->next;
        if (stage->kind->release != NULL) {
            stage->kind->release(stage);
        }
        lc_settings_release(&stage->settings);
        lc_heap_free(stage);
    }
    lc_model_release(chain->filters);
    lc_arena_release(&chain->arena);
    lc_heap_free(chain);
}

ImageStage *lc_chain_add(lichen_chain *chain, const StageKind *kind, void *source,
                         lichen_error *error) {
    ImageStage *stage = lc_heap_allocate_zeroed(NULL, sizeof *stage);
    if (stage == NULL) {
        lc_fail_memory(error, sizeof *stage);
        return NULL;
    }
    if (!lc_settings_init(&stage->settings, &kind->info, error)) {
        lc_settings_release(&stage->settings);
        lc_heap_free(stage);
        return NULL;
    }
    stage->kind = kind;
    stage->chain = chain;
    stage->source = source;
    stage->attempt = &chain->attempt;
    *(chain->last != NULL ? &chain->last->next : &chain->first) = stage;
    chain->last = stage;
    return stage;
}

void lc_chain_warn(lichen_chain *chain, const char *text) {
    const char *kept = lc_duplicate_text(&chain->attempt, text, strlen(text));
    LIST_APPEND(&chain->attempt, chain->warnings, kept);
}

/* ---- Preparing ------------------------------------------------------------------------------ */

typedef struct Job {
    Pass pass;
    bool runs; /* The caller's output must then be what the stages give. */
    ImageStage *preparing;
    LIST(Pass) surveys;
} Job;

/* Between stages floats use NaN, which no result can be mistaken for. */
static void choose_no_data(ImageStage *stage, const ImageFormat *first) {
    ImageFormat *output = &stage->output;
    bool is_float = output->type == LICHEN_F32;
    if (!stage->input.has_no_data) {
        return;
    }
    if (stage->plan.gives_labels || (is_float && stage->next != NULL) ||
        !lc_format_set_no_data(output, first->no_data)) {
        lc_format_set_no_data(output,
                              is_float ? NAN : (double)lc_highest_number(output->type).integer);
    }
}

static void prepare_stage(ImageStage *stage, const ImageFormat *input, const ImageFormat *first) {
    Attempt *attempt = stage->attempt;
    const Reach alone = {.grain = 1, .output_grain = 1};
    stage->input = *input;
    stage->plan = (StagePlan){input->type, input->bands, .reach = {alone, alone, alone}};
    if (!lc_settings_check(&stage->settings, attempt->error)) {
        lc_abandon_as_is(attempt);
    }
    stage->kind->prepare(stage);
    if (stage->plan.bands > MOST_BANDS) {
        lc_abandon(attempt, LICHEN_ERROR_LIMIT, "it gives %" PRId64 " bands; the limit is %d",
                   stage->plan.bands, MOST_BANDS);
    }
    if (!stage->plan.is_volumetric) {
        stage->plan.reach[AXIS_Z].window = 1;
    }
    stage->output = (ImageFormat){.type = stage->plan.type, .bands = stage->plan.bands};
    for (int axis = 0; axis < IMAGE_AXES; axis++) {
        Cutting cutting = {.reach = stage->plan.reach[axis], .size = input->sizes[axis]};
        stage->output.sizes[axis] = lc_cutting_output_size(&cutting);
        if (stage->output.sizes[axis] > INT32_MAX) {
            lc_abandon(attempt, LICHEN_ERROR_LIMIT,
                       "a side of its output passes the limit of 2^31 - 1");
        }
    }
    choose_no_data(stage, first);
    if (stage->kind->build != NULL) {
        lc_filter_add_working_bytes(stage);
        stage->session = lc_session_create(stage->chain->filters, attempt->error);
        if (stage->session == NULL) {
            lc_abandon_as_is(attempt);
        }
    }
    if (stage->session != NULL) {
        stage->session->cancellation = &stage->chain->cancelled;
    }
}

static const char *describe(Attempt *attempt, const ImageFormat *format) {
    enum { CAPACITY = 128 };
    char *text = ALLOCATE(attempt, char, CAPACITY);
    lc_text_append(text, CAPACITY,
                   "%s, %" PRId64 "x%" PRId64 "x%" PRId64 " with %" PRId64 " band%s",
                   type_name(format->type), format->sizes[AXIS_X], format->sizes[AXIS_Y],
                   format->sizes[AXIS_Z], format->bands, format->bands == 1 ? "" : "s");
    return text;
}

static void adopt_output(lichen_chain *chain, const ImageFormat *given) {
    ImageFormat *made = &chain->last->output;
    if (given->type != made->type || given->bands != made->bands ||
        memcmp(given->sizes, made->sizes, sizeof made->sizes) != 0) {
        lc_abandon(&chain->attempt, LICHEN_ERROR_ARGUMENT, "the output is %s; expected %s",
                   describe(&chain->attempt, given), describe(&chain->attempt, made));
    }
    if (given->has_no_data && made->has_no_data) {
        made->no_data = given->no_data;
    }
}

static lichen_status add_to_survey(void *survey, const lichen_region *region, void *pixels,
                                   lichen_error *error) {
    uint64_t callers_mode = lc_os_float_mode_enter();
    bool is_taken = lc_survey_check(survey, region, pixels, error);
    if (is_taken) {
        lc_survey_add(survey, pixels, region->width * region->height * region->depth);
    }
    lc_os_float_mode_restore(callers_mode);
    return is_taken ? LICHEN_OK : error->code;
}

static void add_surveys(Job *job, ImageStage *stage) {
    Survey *survey = lc_survey_create(stage->attempt, stage->kind->info.name, &stage->input,
                                      &stage->plan.statistics);
    Pass pass = {.chain = stage->chain,
                 .input = job->pass.input,
                 .end = stage,
                 .output = {.format = stage->input,
                            .transfer = add_to_survey,
                            .user_data = survey,
                            .blocks = {1, 1, 1}}};
    lc_choose_tile(&pass);
    stage->statistics = lc_survey_results(survey);
    for (int i = 0; i < lc_survey_pass_count(survey); i++) {
        LIST_APPEND(stage->attempt, job->surveys, pass);
    }
}

static void prepare(void *context) {
    Job *job = context;
    lichen_chain *chain = job->pass.chain;
    const ImageFormat *format = &job->pass.input->format;
    if (chain->first == NULL) {
        lc_abandon(&chain->attempt, LICHEN_ERROR_ARGUMENT, "the chain has no stages");
    }
    if (chain->filters->device_note != NULL) {
        lc_chain_warn(chain, chain->filters->device_note);
    }
    for (job->preparing = chain->first; job->preparing != NULL;
         job->preparing = job->preparing->next) {
        prepare_stage(job->preparing, format, &job->pass.input->format);
        format = &job->preparing->output;
    }
    if (job->runs) {
        adopt_output(chain, &job->pass.output.format);
    }
    job->pass.output.format = *format;
    lc_choose_tiling(&job->pass);
    for (ImageStage *stage = chain->first; stage != NULL && job->runs; stage = stage->next) {
        if (stage->plan.statistics.is_wanted) {
            add_surveys(job, stage);
        }
    }
}

static bool begin_job(Job *job, lichen_error *error) {
    lichen_chain *chain = job->pass.chain;
    lc_arena_reset(&chain->arena);
    chain->attempt = (Attempt){.arena = &chain->arena, .error = error};
    chain->warnings.items = NULL;
    chain->warnings.count = 0;
    chain->tiling = (lichen_tiling){.device = chain->filters->device->name};
    uint64_t callers_mode = lc_os_float_mode_enter();
    bool is_prepared = lc_attempt(&chain->attempt, prepare, job);
    lc_os_float_mode_restore(callers_mode);
    if (!is_prepared && job->preparing != NULL) {
        lc_error_locate(error, "%s", job->preparing->kind->info.name);
    }
    return is_prepared;
}

static void end_job(lichen_chain *chain) {
    for (ImageStage *stage = chain->first; stage != NULL; stage = stage->next) {
        lc_session_release(stage->session);
        stage->session = NULL;
        stage->statistics = NULL;
        lc_room_release(&stage->output_room);
        lc_room_release(&stage->window_room);
        lc_room_release(&stage->result_room);
        lc_room_release(&stage->own_room);
    }
}

bool lc_chain_plan(lichen_chain *chain, const ImageEnd *input, ImageEnd *output,
                   lichen_error *error) {
    Job job = {.pass = {.chain = chain, .input = input, .output = *output}};
    bool is_planned = begin_job(&job, error);
    output->format = job.pass.output.format;
    end_job(chain);
    return is_planned;
}

/* ---- Running -------------------------------------------------------------------------------- */

static bool run_passes(Job *job, lichen_error *error) {
    /* A survey is usually quick beside the pass that follows. */
    double survey_share = 1.0 / (double)(job->surveys.count + 4);
    for (size_t i = 0; i < job->surveys.count; i++) {
        Pass *pass = &job->surveys.items[i];
        pass->done_before = (double)i * survey_share;
        pass->share = survey_share;
        if (!lc_run_pass(pass, error)) {
            return false;
        }
        uint64_t callers_mode = lc_os_float_mode_enter();
        lc_survey_end_pass(pass->output.user_data);
        lc_os_float_mode_restore(callers_mode);
    }
    job->pass.done_before = (double)job->surveys.count * survey_share;
    job->pass.share = 1 - job->pass.done_before;
    return lc_run_pass(&job->pass, error) && lc_report_progress(job->pass.chain, 1, error);
}

static void warn_of_fallbacks(void *context) {
    lichen_chain *chain = context;
    for (const ImageStage *stage = chain->first; stage != NULL; stage = stage->next) {
        const lichen_session *session = stage->session;
        if (session != NULL && session->device != session->model->device) {
            lc_stage_warn(stage, "the CPU took over: %s", session->device_failure.message);
        }
    }
}

bool lc_chain_run(lichen_chain *chain, const ImageEnd *input, const ImageEnd *output,
                  lichen_error *error) {
    Job job = {.pass = {.chain = chain, .input = input, .output = *output}, .runs = true};
    atomic_set(&chain->cancelled, NOT_CANCELLED);
    chain->done = 0;
    bool succeeded = begin_job(&job, error) && run_passes(&job, error) &&
                     lc_attempt(&chain->attempt, warn_of_fallbacks, chain);
    end_job(chain);
    return succeeded;
}
