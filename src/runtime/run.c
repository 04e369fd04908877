/* The loop that finds or plans each segment, and runs its steps. */
#include "base/integers.h"
#include "runtime/plan.h"

#include <string.h>

/* Counted for each stretch of the program by itself, so that shapes that keep changing in one do
 * not evict another's plan. */
enum { PLANS_KEPT = 32 };

static bool input_matches(const lichen_session *session, const SegmentInput *input) {
    const SlotState *state = &session->slots[input->slot];
    const lichen_value *value = state->value;
    if (value == NULL || input->is_unset) {
        return value == NULL && input->is_unset;
    }
    if (value->kind != LICHEN_TENSOR || value->type != input->type ||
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
    Segment **first = &session->goal.plans[start];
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

static bool reserve(lichen_session *session, Block *block, size_t size, lichen_error *error) {
    if (size <= block->size && block->bytes != NULL) {
        return true;
    }
    lc_heap_free(block->bytes);
    block->bytes = lc_heap_allocate(&session->heap, size);
    block->size = size;
    return block->bytes != NULL || lc_fail_memory(error, size);
}

static bool can_hold(const lichen_value *value, size_t bytes) {
    return value != NULL && !value->is_borrowed && value->kind == LICHEN_TENSOR &&
           value->capacity >= bytes && !value_is_shared(value);
}

/* Gives the slot a value that nobody else can see. */
static bool claim_value(SlotState *state, const SegmentOutput *output, size_t bytes,
                        lichen_error *error) {
    if (state->value != NULL && value_is_shared(state->value)) {
        lichen_value *held = state->value;
        state->value = state->spare;
        state->spare = held;
    }
    if (can_hold(state->value, bytes)) {
        lc_value_relabel(state->value, output->type, &output->shape);
        return true;
    }
    lc_value_release(state->value);
    state->value = lc_value_allocate(output->type, &output->shape, error);
    return state->value != NULL;
}

static bool claim_bound_buffer(Output *bound, const SegmentOutput *output, size_t bytes,
                               lichen_error *error) {
    const char *name = bound->info.name;
    if (output->type == LICHEN_STRING || !lc_type_is_aligned(output->type, bound->bound_buffer)) {
        return lc_fail(error, LICHEN_ERROR_ARGUMENT,
                       "the buffer bound to output '%s' cannot hold %s; expected a numeric type, "
                       "and an address aligned for it",
                       name, type_name(output->type));
    }
    if (bytes > bound->bound_capacity) {
        return lc_fail(error, LICHEN_ERROR_ARGUMENT,
                       "output '%s' has shape %s and needs %" PRIu64
                       " bytes; its bound buffer has %" PRIu64,
                       name, lc_shape_text(&output->shape).text, (uint64_t)bytes,
                       (uint64_t)bound->bound_capacity);
    }
    return lc_value_rewrap(&bound->state.value, output->type, &output->shape, bound->bound_buffer,
                           error);
}

static bool claim_output(lichen_session *session, const SegmentOutput *output,
                         lichen_error *error) {
    SlotState *state = session_slot(session, output->slot);
    size_t bytes = (size_t)(shape_count(&output->shape) * type_size(output->type));
    bool is_selected = (size_t)output->slot >= session->model->program.slots.count;
    Output *bound = is_selected && !session->is_preparing ? (Output *)state : NULL;
    if (bound != NULL && bound->bound_buffer != NULL
            ? !claim_bound_buffer(bound, output, bytes, error)
            : !claim_value(state, output, bytes, error)) {
        return false;
    }
    state->run = session->run_count;
    /* A string's element is only its address, which cannot be a key. */
    state->is_static = output->content != NULL && output->type != LICHEN_STRING;
    if (output->content != NULL) {
        memcpy(state->value->data, output->content, bytes);
    }
    return true;
}

static bool settle_bases(lichen_session *session, const Segment *segment, lichen_error *error) {
    int64_t scratch = multiply_saturating((int64_t)segment->scratch_bytes, session->team.threads);
    if (!reserve(session, &session->arena, segment->arena_bytes, error) ||
        !reserve(session, &session->scratch, (size_t)scratch, error)) {
        return false;
    }
    char **base = segment->bases;
    *base++ = session->arena.bytes;
    for (size_t i = 0; i < segment->input_count; i++) {
        const lichen_value *value = session->slots[segment->inputs[i].slot].value;
        *base++ = value != NULL ? value->data : NULL;
    }
    for (size_t i = 0; i < segment->output_count; i++) {
        if (!claim_output(session, &segment->outputs[i], error)) {
            return false;
        }
        *base++ = session_slot(session, segment->outputs[i].slot)->value->data;
    }
    return true;
}

static bool run_step(lichen_session *session, const Segment *segment, Step *step,
                     const Call *call) {
    for (int i = 0; i < step->operand_count; i++) {
        const Operand *operand = &step->operands[i];
        segment->data[i] = operand->constant != NULL
                               ? (void *)operand->constant
                               : segment->bases[operand->base] + operand->offset;
    }
    uint64_t start = session->profile.is_enabled ? lc_os_nanoseconds() : 0;
    if (!step->kernel.run(step->kernel.parameters, call)) {
        lc_error_locate(call->error, "node '%s'", step->name);
        return false;
    }
    return !session->profile.is_enabled ||
           lc_profile_record(&session->profile, step, session->run_count,
                             session->model->device->name, lc_os_nanoseconds() - start,
                             call->error);
}

/* Steps move only the addresses of strings, whose bytes an output must own. */
static bool own_strings(lichen_session *session, const Segment *segment, lichen_error *error) {
    for (size_t i = 0; i < segment->output_count; i++) {
        if (segment->outputs[i].type != LICHEN_STRING) {
            continue;
        }
        SlotState *state = session_slot(session, segment->outputs[i].slot);
        lichen_value *addresses = state->value;
        state->value = lc_value_copy(LICHEN_STRING, &addresses->shape, addresses->data, error);
        lc_value_release(addresses);
        if (state->value == NULL) {
            return false;
        }
    }
    return true;
}

static bool check_not_cancelled(const lichen_session *session, lichen_error *error) {
    return atomic_get(&session->cancelled) == NOT_CANCELLED ||
           lc_fail(error, LICHEN_ERROR_CANCELLED, "the run was cancelled");
}

static bool run_steps(lichen_session *session, const Segment *segment, lichen_error *error) {
    Call call = {.data = segment->data,
                 .scratch = session->scratch.bytes,
                 .scratch_pitch = segment->scratch_bytes,
                 .team = &session->team,
                 .cancelled = &session->cancelled,
                 .error = error};
    for (size_t i = 0; i < segment->step_count; i++) {
        if (!check_not_cancelled(session, error) ||
            !run_step(session, segment, &segment->steps[i], &call)) {
            return false;
        }
    }
    return check_not_cancelled(session, error) && own_strings(session, segment, error);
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
        if (!settle_bases(session, segment, error) ||
            (!session->is_preparing && !run_steps(session, segment, error))) {
            return false;
        }
        if (segment->is_last) {
            return true;
        }
        position = segment->end;
    }
}

/* Preparing may stop before the last segment, with some outputs still in the program's slots. */
static const lichen_value *latest_value(const lichen_session *session, size_t index) {
    const SlotState *state = &session->goal.outputs[index].state;
    if (state->run != session->run_count) {
        state = &session->slots[session->goal.selection.outputs[index]];
    }
    return state->run == session->run_count ? state->value : NULL;
}

bool lc_session_run(lichen_session *session, bool only_prepare, lichen_error *error) {
    atomic_replace(&session->cancelled, THIS_RUN_CANCELLED, NOT_CANCELLED);
    session->run_count++;
    session->is_preparing = only_prepare;
    session->profile.count = 0;

    uint64_t callers_mode = lc_os_float_mode_enter();
    bool succeeded = lc_session_check_inputs(session, error) && run_segments(session, error);
    lc_pool_dismiss(&session->team);
    lc_os_float_mode_restore(callers_mode);

    session->has_outputs = succeeded && !only_prepare;
    for (size_t i = 0; i < session->goal.selection.output_count; i++) {
        lc_session_describe_output(session, i, succeeded ? latest_value(session, i) : NULL);
    }
    return succeeded;
}
