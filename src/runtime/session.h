#ifndef LICHEN_RUNTIME_SESSION_H
#define LICHEN_RUNTIME_SESSION_H

#include "base/value.h"
#include "runtime/model.h"
#include "runtime/port_index.h"
#include "runtime/profile.h"
#include "runtime/segment.h"
#include "runtime/selection.h"

/* What a slot holds between segments. */
typedef struct SlotState {
    lichen_value *value;
    /* The value before it. When each output is fed back as an input, two take turns. */
    lichen_value *spare;
    lichen_value *stored; /* The slot's stored tensor, once a host instruction has read it. */
    uint64_t run;         /* The last that wrote it. */
    bool is_static; /* Planning computed it, so the next segment may plan with its elements too. */

    /* While plan number `plan` is made. */
    Tensor *tensor;
    bool is_written;
    uint64_t plan;
} SlotState;

typedef struct Output {
    SlotState state; /* First, so that its address is the output's. */
    void *bound_buffer;
    size_t bound_capacity;
    const lichen_value_info *declared; /* Of an intermediate value, only the name. */
    lichen_value_info info;
    lichen_dimension dimensions[MAX_RANK];
} Output;

/* All that depends on which of a signature's outputs are selected. */
typedef struct Goal {
    const Signature *signature;
    Arena arena;
    Selection selection;
    Output *outputs; /* One for each of the selection's results. */
    Segment **plans; /* For each place where a segment can begin, the most recently used first. */
    PortIndex index;
} Goal;

typedef struct Block {
    char *bytes;
    size_t size;
} Block;

enum { NOT_CANCELLED, THIS_RUN_CANCELLED, EVERY_RUN_CANCELLED };

struct lichen_session {
    lichen_model *model;
    const Device *device;
    Queue *queue;                /* From the first run, on a device that has them. */
    lichen_error device_failure; /* Why it has fallen back, if it has. */
    Heap heap;
    SlotState *slots;
    Goal *goals; /* One for each signature; zeros until that is first selected. */
    Goal *goal;
    Block arena;
    Block scratch;
    Arena planning; /* Also for host instructions. */
    Arena text;     /* Strings that a segment's steps make. */
    Entropy entropy;
    Team team;
    Atomic cancelled;
    const Atomic *cancellation; /* What runs heed: that, or the flag of a chain that it serves. */
    uint64_t run_count;
    uint64_t plan_count;
    bool is_preparing; /* No step runs, so only static values have their elements. */
    bool has_outputs;
    Profile profile;
};

/* The outputs' slots are numbered after the program's. */
static inline SlotState *session_slot(lichen_session *session, SlotId slot) {
    size_t count = session->model->program.slots.count;
    return (size_t)slot < count ? &session->slots[slot]
                                : &session->goal->outputs[(size_t)slot - count].state;
}

static inline bool session_knows_elements(const lichen_session *session, const SlotState *state) {
    return !session->is_preparing || state->is_static;
}

/* Here `error` is never NULL. */

static inline bool check_not_cancelled(const lichen_session *session, lichen_error *error) {
    return atomic_get(session->cancellation) == NOT_CANCELLED ||
           lc_fail(error, LICHEN_ERROR_CANCELLED, "the run was cancelled");
}

lichen_session *lc_session_create(lichen_model *model, lichen_error *error);
void lc_session_release(lichen_session *session);

/* Ends its use of a device that has failed, if the model allows that. */
bool lc_session_fall_back(lichen_session *session, const lichen_error *failure);

/* Frees all that a later run can make again, so that one which took too much starves no other. */
void lc_session_shed_memory(lichen_session *session);

uint64_t lc_session_held_bytes(const lichen_session *session);
void lc_slot_clear(SlotState *state);

/* Hands the results of a run's updates over to their variables. */
void lc_session_commit_state(lichen_session *session);
void lc_session_reset_state(lichen_session *session);

bool lc_session_select_signature(lichen_session *session, const char *name, lichen_error *error);
bool lc_session_select(lichen_session *session, const char *const *names, size_t count,
                       lichen_error *error);
void lc_session_drop_plans(lichen_session *session);
void lc_session_release_goals(lichen_session *session);

/* Sets an output's description from a value, or to what the model declares if that is NULL. */
void lc_session_describe_output(lichen_session *session, size_t index, const lichen_value *value);

bool lc_session_set_tensor(lichen_session *session, const char *name, lichen_type type,
                           const Shape *shape, const void *data, lichen_error *error);
bool lc_session_set_value(lichen_session *session, const char *name, const lichen_value *value,
                          lichen_error *error);
void lc_session_clear_inputs(lichen_session *session);
bool lc_session_check_inputs(const lichen_session *session, lichen_error *error);

/* Adds the inputs' shapes to an error, since they are the usual cause of one in planning. */
void lc_session_mention_inputs(const lichen_session *session, lichen_error *error);

bool lc_session_run(lichen_session *session, bool only_prepare, lichen_error *error);

#endif
