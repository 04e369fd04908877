/* The loop that finds or plans each segment, and runs its steps. */
#include "runtime/host.h"
#include "runtime/memory_limit.h"
#include "runtime/plan.h"
#include "runtime/storage.h"

#include <string.h>

/* Counted for each stretch of the program by itself, so that shapes that keep changing in one do
 * not evict another's plan. */
enum { PLANS_KEPT = 32 };

static bool input_matches(const lichen_session *session, const SegmentInput *input) {
    const SlotState *state = &session->slots[input->slot];
    const lichen_value *value = state->value;
    if (value == NULL) {
        return input->kind == LICHEN_KIND_UNKNOWN;
    }
    if (value->kind != input->kind || value->type != input->type ||
        !lc_shape_equal(&value->shape, &input->shape)) {
        return false;
    }
    if (input->content == NULL || value->count == 0) {
        return true;
    }
    return session_knows_elements(session, state) &&
           memcmp(value->data, input->content, value->count * (size_t)type_size(value->type)) == 0;
}

static bool segment_matches(const lichen_session *session, const Segment *segment) {
    for (size_t i = 0; i < segment->input_count; i++) {
        if (!input_matches(session, &segment->inputs[i])) {
            return false;
        }
    }
    return true;
}

static bool find_segment(lichen_session *session, size_t start, Segment **found,
                         lichen_error *error) {
    Segment **first = &session->goal->plans[start];
    Segment **link = first;
    for (int seen = 1; *link != NULL && !segment_matches(session, *link); seen++) {
        if (seen == PLANS_KEPT) {
            lc_segments_release(*link);
            *link = NULL;
        } else {
            link = &(*link)->next;
        }
    }
    *found = *link;
    if (*found != NULL) {
        *link = (*found)->next;
    } else if (!lc_plan_segment(session, start, found, error)) {
        return false;
    }
    if (*found != NULL) {
        (*found)->next = *first;
        *first = *found;
    }
    return true;
}

static bool wait_for_device(const lichen_session *session, lichen_error *error) {
    return session->queue == NULL || session->device->finish(session->queue, error);
}

static bool run_step(lichen_session *session, const Segment *segment, Step *step,
                     const Call *call) {
    for (int i = 0; i < step->operand_count; i++) {
        const Operand *operand = &step->operands[i];
        segment->data[i] = operand->constant != NULL
                               ? (void *)operand->constant
                               : segment->bases[operand->base] + operand->offset;
    }
    if (!step->kernel.is_queued && !wait_for_device(session, call->error)) {
        return false;
    }
    uint64_t start = session->profile.is_enabled ? lc_os_nanoseconds() : 0;
    if (!step->kernel.run(step->kernel.parameters, call)) {
        lc_error_locate(call->error, "node '%s'", step->name);
        return false;
    }
    if (!session->profile.is_enabled) {
        return true;
    }
    return wait_for_device(session, call->error) &&
           lc_profile_record(&session->profile, step, session->run_count, session->device->name,
                             lc_os_nanoseconds() - start, call->error);
}

static bool run_steps(lichen_session *session, const Segment *segment, lichen_error *error) {
    Call call = {.data = segment->data,
                 .scratch = session->scratch.bytes,
                 .scratch_pitch = segment->scratch_bytes,
                 .team = &session->team,
                 .cancelled = session->cancellation,
                 .error = error,
                 .queue = session->queue,
                 .text = &session->text,
                 .entropy = &session->entropy};
    for (size_t i = 0; i < segment->step_count; i++) {
        if (!check_not_cancelled(session, error) ||
            !run_step(session, segment, &segment->steps[i], &call)) {
            /* What is queued may still use the host's memory. */
            wait_for_device(session, NULL);
            return false;
        }
    }
    return wait_for_device(session, error) && check_not_cancelled(session, error) &&
           lc_storage_own_strings(session, segment, error);
}

static bool run_segment(lichen_session *session, const Segment *segment, lichen_error *error) {
    bool succeeded = lc_storage_open(session, segment, error) &&
                     (session->is_preparing || run_steps(session, segment, error));
    lc_storage_close(session, segment);
    if (!succeeded || segment->host == NULL || session->is_preparing) {
        return succeeded;
    }
    return lc_host_run(session, segment->host, error) && check_not_cancelled(session, error);
}

static bool run_segments(lichen_session *session, lichen_error *error) {
    for (size_t position = 0;;) {
        Segment *segment;
        if (!find_segment(session, position, &segment, error)) {
            return false;
        }
        if (segment == NULL) {
            return true;
        }
        if (!run_segment(session, segment, error)) {
            return false;
        }
        /* Preparing can follow neither the host's code nor a loop's iterations. */
        bool is_blocked = session->is_preparing && (segment->host != NULL || segment->iterates);
        if (segment->is_last || is_blocked) {
            return true;
        }
        position = segment->end;
    }
}

static bool run_on_device(lichen_session *session, lichen_error *error) {
    const Device *device = session->device;
    session->run_count++;
    session->profile.count = 0;
    if (device->open_queue == NULL) {
        return run_segments(session, error);
    }
    if (!device->check_usable(device, error)) {
        return false;
    }
    if (session->queue == NULL) {
        session->queue = device->open_queue(device, &session->heap, error);
    }
    return session->queue != NULL && run_segments(session, error);
}

/* A run that fails uses up no random numbers. */
static bool run_or_rewind(lichen_session *session, lichen_error *error) {
    Entropy entropy = session->entropy;
    if (run_on_device(session, error)) {
        return true;
    }
    session->entropy = entropy;
    return false;
}

/* A run that fails changes no state, so it can begin again elsewhere. */
static bool run_anywhere(lichen_session *session, lichen_error *error) {
    return run_or_rewind(session, error) ||
           (lc_session_fall_back(session, error) && run_or_rewind(session, error));
}

/* Preparing may stop before the last segment, with some outputs still in the program's slots. */
static const lichen_value *latest_value(const lichen_session *session, size_t index) {
    const SlotState *state = &session->goal->outputs[index].state;
    if (state->run != session->run_count) {
        state = &session->slots[session->goal->selection.results[index]];
    }
    return state->run == session->run_count ? state->value : NULL;
}

static void recover_from_lack_of_memory(lichen_session *session, lichen_error *error) {
    lc_explain_refusal(&session->heap, error);
    lc_explain_refusal(&session->model->heap, error);
    session->profile.count = 0;
    lc_session_shed_memory(session);
}

bool lc_session_run(lichen_session *session, bool only_prepare, lichen_error *error) {
    atomic_replace(&session->cancelled, THIS_RUN_CANCELLED, NOT_CANCELLED);
    session->is_preparing = only_prepare;
    session->profile.count = 0;

    uint64_t callers_mode = lc_os_float_mode_enter();
    bool succeeded = lc_session_check_inputs(session, error) && run_anywhere(session, error);
    lc_pool_dismiss(&session->team);
    lc_os_float_mode_restore(callers_mode);

    if (!succeeded && error->code == LICHEN_ERROR_MEMORY) {
        recover_from_lack_of_memory(session, error);
    }
    session->has_outputs = succeeded && !only_prepare;
    if (session->has_outputs) {
        lc_session_commit_state(session);
    }
    for (size_t i = 0; i < session->goal->selection.output_count; i++) {
        lc_session_describe_output(session, i, succeeded ? latest_value(session, i) : NULL);
    }
    return succeeded;
}
