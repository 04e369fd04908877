/* A session's life, and the choice of its outputs. */
#include "runtime/session.h"

#include "runtime/plan.h"

#include <string.h>

static void clear_slot(SlotState *state) {
    lc_value_release(state->value);
    lc_value_release(state->spare);
    lc_value_release(state->stored);
    *state = (SlotState){0};
}

void lc_session_drop_plans(lichen_session *session) {
    Segment **plans = session->goal.plans;
    for (size_t i = 0; plans != NULL && i <= session->model->program.instructions.count; i++) {
        lc_segments_release(plans[i]);
        plans[i] = NULL;
    }
}

static void release_goal(lichen_session *session) {
    Goal *goal = &session->goal;
    lc_session_drop_plans(session);
    for (size_t i = 0; i < goal->selection.output_count; i++) {
        clear_slot(&goal->outputs[i].state);
    }
    lc_arena_release(&goal->arena);
}

static const Port *find_output(const Program *program, SlotId slot, size_t likely_index) {
    for (size_t i = 0; i < program->outputs.count; i++) {
        const Port *port = &program->outputs.items[(likely_index + i) % program->outputs.count];
        if (port->slot == slot) {
            return port;
        }
    }
    return NULL;
}

void lc_session_describe_output(lichen_session *session, size_t index, const lichen_value *value) {
    const Program *program = &session->model->program;
    Output *output = &session->goal.outputs[index];
    SlotId slot = session->goal.selection.outputs[index];
    const Port *port = find_output(program, slot, index);
    output->info =
        port != NULL ? port->info : (lichen_value_info){.name = program->slots.items[slot].name};
    output->info.rank = LICHEN_UNKNOWN;
    output->info.dimensions = output->dimensions;
    if (value == NULL) {
        return;
    }
    output->info.kind = value->kind;
    if (value->kind == LICHEN_TENSOR) {
        output->info.type = value->type;
        output->info.rank = value->shape.rank;
        for (int axis = 0; axis < value->shape.rank; axis++) {
            output->dimensions[axis] = (lichen_dimension){value->shape.dims[axis], NULL};
        }
    }
}

typedef struct Choice {
    Attempt attempt;
    const Program *program;
    const char *const *names;
    size_t count;
    Goal goal;
} Choice;

static SlotId chosen_slot(const Program *program, const char *const *names, size_t index) {
    return names == NULL ? program->outputs.items[index].slot
                         : lc_program_find_slot(program, names[index]);
}

static void refuse_name(Choice *choice, const char *name) {
    lichen_error *error = choice->attempt.error;
    lc_fail(error, LICHEN_ERROR_INPUT, "the model has no value named '%.200s'; its outputs are",
            name);
    for (size_t i = 0; i < choice->program->outputs.count; i++) {
        lc_error_append(error, "%s '%s'", i > 0 ? "," : "",
                        choice->program->outputs.items[i].info.name);
    }
    lc_abandon_as_is(&choice->attempt);
}

static void make_goal(void *context) {
    Choice *choice = context;
    Attempt *attempt = &choice->attempt;
    SlotId *slots = ALLOCATE(attempt, SlotId, choice->count);
    for (size_t i = 0; i < choice->count; i++) {
        slots[i] = chosen_slot(choice->program, choice->names, i);
        if (slots[i] == NO_SLOT) {
            refuse_name(choice, choice->names[i]);
        }
    }
    choice->goal.selection = lc_select_outputs(attempt, choice->program, slots, choice->count);
    choice->goal.outputs = ALLOCATE(attempt, Output, choice->count);
    choice->goal.plans = ALLOCATE(attempt, Segment *, choice->program->instructions.count + 1);
}

static bool is_current_choice(const lichen_session *session, const Choice *choice) {
    const Selection *selection = &session->goal.selection;
    bool is_same = session->goal.plans != NULL && selection->output_count == choice->count;
    for (size_t i = 0; i < choice->count && is_same; i++) {
        is_same = selection->outputs[i] == chosen_slot(choice->program, choice->names, i);
    }
    return is_same;
}

bool lc_session_select(lichen_session *session, const char *const *names, size_t count,
                       lichen_error *error) {
    const Program *program = &session->model->program;
    Choice choice = {.program = program,
                     .names = count > 0 ? names : NULL,
                     .count = count > 0 ? count : program->outputs.count,
                     .goal = {.arena = {.heap = &session->heap}}};
    if (is_current_choice(session, &choice)) {
        return true;
    }
    choice.attempt = (Attempt){.arena = &choice.goal.arena, .error = error};
    if (!lc_attempt(&choice.attempt, make_goal, &choice)) {
        lc_arena_release(&choice.goal.arena);
        return false;
    }
    release_goal(session);
    session->goal = choice.goal;
    session->has_outputs = false;
    for (size_t i = 0; i < choice.count; i++) {
        lc_session_describe_output(session, i, NULL);
    }
    return true;
}

lichen_session *lc_session_create(lichen_model *model, lichen_error *error) {
    lichen_session *session = lc_heap_allocate_zeroed(NULL, sizeof *session);
    if (session == NULL) {
        lc_fail_memory(error, sizeof *session);
        return NULL;
    }
    lc_model_retain(model);
    session->model = model;
    session->planning.heap = &session->heap;
    session->text.heap = &session->heap;
    session->entropy.seed = lc_model_draw_seed(model);
    session->profile.heap = &session->heap;
    session->team.threads = model->device->threads;
    size_t slots_size = model->program.slots.count * sizeof(SlotState);
    session->slots = lc_heap_allocate_zeroed(&session->heap, slots_size);
    bool is_ready = session->slots != NULL ? lc_session_select(session, NULL, 0, error)
                                           : lc_fail_memory(error, slots_size);
    if (!is_ready) {
        lc_session_release(session);
        return NULL;
    }
    return session;
}

void lc_session_release(lichen_session *session) {
    if (session == NULL) {
        return;
    }
    release_goal(session);
    for (size_t i = 0; session->slots != NULL && i < session->model->program.slots.count; i++) {
        clear_slot(&session->slots[i]);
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
    for (size_t i = 0; i < session->goal.selection.output_count; i++) {
        bytes += slot_bytes(&session->goal.outputs[i].state);
    }
    return bytes;
}
