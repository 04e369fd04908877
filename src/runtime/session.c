/* A session's life, and its state. */
#include "runtime/session.h"

#include "runtime/memory_limit.h"

void lc_slot_clear(SlotState *state) {
    lc_value_release(state->value);
    lc_value_release(state->spare);
    lc_value_release(state->stored);
    *state = (SlotState){0};
}

lichen_session *lc_session_create(lichen_model *model, lichen_error *error) {
    lichen_session *session = lc_heap_allocate_zeroed(NULL, sizeof *session);
    if (session == NULL) {
        lc_fail_memory(error, sizeof *session);
        return NULL;
    }
    lc_model_retain(model);
    session->model = model;
    session->device = model->device;
    session->cancellation = &session->cancelled;
    session->heap.allowance = model->heap.allowance;
    session->planning.heap = &session->heap;
    session->text.heap = &session->heap;
    session->profile.heap = &session->heap;
    session->team.threads = model->device->threads;
    size_t slots_size = model->program.slots.count * sizeof(SlotState);
    session->slots = lc_heap_allocate_zeroed(&session->heap, slots_size);
    size_t goals_size = model->program.signatures.count * sizeof(Goal);
    session->goals = lc_heap_allocate_zeroed(&session->heap, goals_size);
    bool is_ready = session->slots != NULL && session->goals != NULL
                        ? lc_session_select_signature(session, NULL, error)
                        : lc_fail_memory(error, slots_size + goals_size);
    if (!is_ready) {
        lc_explain_refusal(&session->heap, error);
        lc_session_release(session);
        return NULL;
    }
    /* Last, so that a failure does not change what the nth session draws. */
    session->entropy.seed = lc_model_draw_seed(model);
    return session;
}

static void close_queue(lichen_session *session) {
    if (session->queue != NULL) {
        session->device->close_queue(session->queue);
        session->queue = NULL;
    }
}

bool lc_session_fall_back(lichen_session *session, const lichen_error *failure) {
    const Device *fallback = session->model->fallback;
    if (failure->code != LICHEN_ERROR_DEVICE || fallback == NULL || session->device == fallback) {
        return false;
    }
    close_queue(session);
    lc_session_drop_plans(session);
    session->device = fallback;
    session->device_failure = *failure;
    return true;
}

void lc_session_release(lichen_session *session) {
    if (session == NULL) {
        return;
    }
    close_queue(session);
    lc_session_release_goals(session);
    for (size_t i = 0; session->slots != NULL && i < session->model->program.slots.count; i++) {
        lc_slot_clear(&session->slots[i]);
    }
    lc_heap_free(session->slots);
    lc_heap_free(session->arena.bytes);
    lc_heap_free(session->scratch.bytes);
    lc_arena_release(&session->planning);
    lc_arena_release(&session->text);
    lc_profile_release(&session->profile);
    lc_model_release(session->model);
    lc_heap_free(session);
}

void lc_session_shed_memory(lichen_session *session) {
    const Program *program = &session->model->program;
    for (size_t i = 0; i < program->slots.count; i++) {
        if (!program->slots.items[i].is_input && !program->slots.items[i].is_variable) {
            lc_slot_clear(&session->slots[i]);
        }
    }
    for (size_t i = 0; i < session->goal->selection.result_count; i++) {
        lc_slot_clear(&session->goal->outputs[i].state);
    }
    lc_heap_free(session->arena.bytes);
    lc_heap_free(session->scratch.bytes);
    session->arena = session->scratch = (Block){0};
    lc_arena_release(&session->planning);
    lc_arena_release(&session->text);
    lc_session_drop_plans(session);
}

/* Swapping leaves the old value for the next run to write into. */
void lc_session_commit_state(lichen_session *session) {
    const Goal *goal = session->goal;
    for (size_t i = 0; i < goal->signature->updates.count; i++) {
        SlotState *variable = &session->slots[goal->signature->updates.items[i].variable];
        SlotState *result = &goal->outputs[goal->selection.output_count + i].state;
        lichen_value *old = variable->value;
        variable->value = result->value;
        result->value = old;
    }
}

void lc_session_reset_state(lichen_session *session) {
    const Program *program = &session->model->program;
    for (size_t i = 0; i < program->variables.count; i++) {
        lc_slot_clear(&session->slots[program->variables.items[i]]);
    }
}

static uint64_t slot_bytes(const SlotState *state) {
    return (state->value != NULL ? state->value->capacity : 0) +
           (state->spare != NULL ? state->spare->capacity : 0);
}

uint64_t lc_session_held_bytes(const lichen_session *session) {
    const Program *program = &session->model->program;
    uint64_t bytes = sizeof *session + (uint64_t)atomic_get(&session->heap.bytes);
    for (size_t i = 0; i < program->slots.count; i++) {
        bytes += program->slots.items[i].is_input ? 0 : slot_bytes(&session->slots[i]);
    }
    for (size_t i = 0; i < program->signatures.count; i++) {
        const Goal *goal = &session->goals[i];
        for (size_t result = 0; result < goal->selection.result_count; result++) {
            bytes += slot_bytes(&goal->outputs[result].state);
        }
    }
    return bytes;
}
