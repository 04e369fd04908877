/* Choosing what a session computes: a signature, and which of its values. */
#include "runtime/memory_limit.h"
#include "runtime/plan.h"

#include <string.h>

static void drop_plans(const Program *program, Goal *goal) {
    for (size_t i = 0; goal->plans != NULL && i <= program->instructions.count; i++) {
        lc_segments_release(goal->plans[i]);
        goal->plans[i] = NULL;
    }
}

void lc_session_drop_plans(lichen_session *session) {
    const Program *program = &session->model->program;
    for (size_t i = 0; i < program->signatures.count; i++) {
        drop_plans(program, &session->goals[i]);
    }
}

static void release_goal(const Program *program, Goal *goal) {
    drop_plans(program, goal);
    for (size_t i = 0; i < goal->selection.result_count; i++) {
        lc_slot_clear(&goal->outputs[i].state);
    }
    lc_arena_release(&goal->arena);
}

void lc_session_release_goals(lichen_session *session) {
    const Program *program = &session->model->program;
    for (size_t i = 0; session->goals != NULL && i < program->signatures.count; i++) {
        release_goal(program, &session->goals[i]);
    }
    lc_heap_free(session->goals);
}

void lc_session_describe_output(lichen_session *session, size_t index, const lichen_value *value) {
    Output *output = &session->goal->outputs[index];
    output->info = *output->declared;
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

static SlotId chosen_slot(const Choice *choice, size_t index) {
    const Signature *signature = choice->goal.signature;
    return choice->names == NULL ? signature->outputs.items[index].slot
                                 : lc_signature_find_slot(signature, choice->names[index]);
}

static void refuse_name(Choice *choice, const char *name) {
    const Signature *signature = choice->goal.signature;
    lichen_error *error = choice->attempt.error;
    lc_fail(error, LICHEN_ERROR_INPUT, "the model has no value named '%.200s'; its outputs are",
            name);
    for (size_t i = 0; i < signature->outputs.count; i++) {
        lc_error_append(error, "%s '%s'", i > 0 ? "," : "", signature->outputs.items[i].info.name);
    }
    lc_abandon_as_is(&choice->attempt);
}

static bool answers_to(const lichen_value_info *info, const char *name) {
    return strcmp(info->name, name) == 0 || (info->alias != NULL && strcmp(info->alias, name) == 0);
}

/* A name comes before another output's alias. */
static Table index_outputs(Attempt *attempt, const Signature *signature) {
    Table outputs = {0};
    for (size_t i = 0; i < signature->outputs.count; i++) {
        Port *port = &signature->outputs.items[i];
        const char *alias = port->info.alias;
        if (alias != NULL && lc_table_find(&outputs, alias, strlen(alias)) == NULL) {
            lc_table_put(attempt, &outputs, alias, strlen(alias), port);
        }
        lc_table_put(attempt, &outputs, port->info.name, strlen(port->info.name), port);
    }
    return outputs;
}

/* The name decides, since several outputs and intermediate values may be one slot. */
static const lichen_value_info *find_declaration(Choice *choice, const Table *outputs,
                                                 const char *name, SlotId slot) {
    const Port *port = lc_table_find(outputs, name, strlen(name));
    if (port != NULL && port->slot == slot) {
        return &port->info;
    }
    lichen_value_info *intermediate = ALLOCATE(&choice->attempt, lichen_value_info, 1);
    intermediate->name = lc_duplicate_text(&choice->attempt, name, strlen(name));
    return intermediate;
}

static void make_goal(void *context) {
    Choice *choice = context;
    Attempt *attempt = &choice->attempt;
    const Signature *signature = choice->goal.signature;
    size_t result_count = choice->count + signature->updates.count;
    SlotId *results = ALLOCATE(attempt, SlotId, result_count);
    for (size_t i = 0; i < choice->count; i++) {
        results[i] = chosen_slot(choice, i);
        if (results[i] == NO_SLOT) {
            refuse_name(choice, choice->names[i]);
        }
    }
    for (size_t i = 0; i < signature->updates.count; i++) {
        results[choice->count + i] = signature->updates.items[i].source;
    }
    choice->goal.selection =
        lc_select_results(attempt, choice->program, results, result_count, choice->count);
    choice->goal.outputs = ALLOCATE(attempt, Output, result_count);
    Table by_name = choice->names != NULL ? index_outputs(attempt, signature) : (Table){0};
    for (size_t i = 0; i < choice->count; i++) {
        choice->goal.outputs[i].declared =
            choice->names != NULL ? find_declaration(choice, &by_name, choice->names[i], results[i])
                                  : &signature->outputs.items[i].info;
    }
    choice->goal.plans = ALLOCATE(attempt, Segment *, choice->program->instructions.count + 1);
    choice->goal.index = lc_port_index_create(attempt, signature, choice->count);
}

static bool is_already_chosen(const Goal *goal, const Choice *choice) {
    bool is_same = goal->plans != NULL && goal->selection.output_count == choice->count;
    for (size_t i = 0; i < choice->count && is_same; i++) {
        const lichen_value_info *declared = goal->outputs[i].declared;
        is_same = goal->selection.results[i] == chosen_slot(choice, i) &&
                  (choice->names != NULL ? answers_to(declared, choice->names[i])
                                         : declared == &goal->signature->outputs.items[i].info);
    }
    return is_same;
}

static void pursue(lichen_session *session, Goal *goal) {
    session->goal = goal;
    session->has_outputs = false;
    for (size_t i = 0; i < goal->selection.output_count; i++) {
        lc_session_describe_output(session, i, NULL);
    }
}

static bool choose(lichen_session *session, Goal *goal, const char *const *names, size_t count,
                   lichen_error *error) {
    const Program *program = &session->model->program;
    const Signature *signature = program->signatures.items[goal - session->goals];
    Choice choice = {.program = program,
                     .names = count > 0 ? names : NULL,
                     .count = count > 0 ? count : signature->outputs.count,
                     .goal = {.signature = signature, .arena = {.heap = &session->heap}}};
    if (is_already_chosen(goal, &choice)) {
        return true;
    }
    choice.attempt = (Attempt){.arena = &choice.goal.arena, .error = error};
    if (!lc_attempt(&choice.attempt, make_goal, &choice)) {
        lc_arena_release(&choice.goal.arena);
        lc_explain_refusal(&session->heap, error);
        return false;
    }
    release_goal(program, goal);
    *goal = choice.goal;
    pursue(session, goal);
    return true;
}

bool lc_session_select(lichen_session *session, const char *const *names, size_t count,
                       lichen_error *error) {
    return choose(session, session->goal, names, count, error);
}

static bool refuse_signature(const Description *description, const char *name,
                             lichen_error *error) {
    lc_fail(error, LICHEN_ERROR_INPUT, "the model has no signature named '%.200s'; %s", name,
            description->signatures.count > 0 ? "expected" : "it has none");
    for (size_t i = 0; i < description->signatures.count; i++) {
        lc_error_append(error, "%s '%s'", i > 0 ? "," : "", description->signatures.items[i].name);
    }
    return false;
}

static Goal *find_goal(lichen_session *session, const char *name) {
    const Program *program = &session->model->program;
    for (size_t i = 0; i < program->signatures.count; i++) {
        const char *candidate = program->signatures.items[i]->name;
        if (name == NULL || (candidate != NULL && strcmp(candidate, name) == 0)) {
            return &session->goals[i];
        }
    }
    return NULL;
}

bool lc_session_select_signature(lichen_session *session, const char *name, lichen_error *error) {
    Goal *goal = find_goal(session, name);
    if (goal == NULL) {
        return refuse_signature(&session->model->description, name, error);
    }
    if (goal->plans == NULL) {
        return choose(session, goal, NULL, 0, error);
    }
    if (goal != session->goal) {
        pursue(session, goal);
    }
    return true;
}
