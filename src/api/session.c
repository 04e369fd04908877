#include "runtime/session.h"

#include "api/arguments.h"

static bool check_session(const lichen_session *session, lichen_error *error) {
    return check_given(session, "the session", error);
}

lichen_session *lichen_session_create(lichen_model *model, lichen_error *error) {
    lichen_error found;
    lichen_session *session =
        check_given(model, "the model", &found) ? lc_session_create(model, &found) : NULL;
    report(session != NULL, &found, error);
    return session;
}

void lichen_session_release(lichen_session *session) {
    lc_session_release(session);
}

lichen_status lichen_session_select_signature(lichen_session *session, const char *name,
                                              lichen_error *error) {
    lichen_error found;
    bool is_selected =
        check_session(session, &found) && lc_session_select_signature(session, name, &found);
    return report(is_selected, &found, error);
}

void lichen_session_reset_state(lichen_session *session) {
    if (session != NULL) {
        lc_session_reset_state(session);
    }
}

lichen_status lichen_session_set_input(lichen_session *session, const char *name, lichen_type type,
                                       const int64_t *shape, int32_t rank, const void *data,
                                       lichen_error *error) {
    lichen_error found;
    Shape checked;
    bool is_set = check_session(session, &found) &&
                  check_tensor_arguments(type, shape, rank, data, &checked, &found) &&
                  lc_session_set_tensor(session, name, type, &checked, data, &found);
    return report(is_set, &found, error);
}

lichen_status lichen_session_set_input_value(lichen_session *session, const char *name,
                                             const lichen_value *value, lichen_error *error) {
    lichen_error found;
    bool is_set = check_session(session, &found) && check_given(value, "the value", &found) &&
                  lc_session_set_value(session, name, value, &found);
    return report(is_set, &found, error);
}

void lichen_session_clear_inputs(lichen_session *session) {
    if (session != NULL) {
        lc_session_clear_inputs(session);
    }
}

lichen_status lichen_session_select_outputs(lichen_session *session, const char *const *names,
                                            size_t count, lichen_error *error) {
    lichen_error found;
    bool is_valid = check_session(session, &found);
    for (size_t i = 0; i < count && is_valid; i++) {
        is_valid = check_given(names, "the list of names", &found) &&
                   check_given(names[i], "an output's name", &found);
    }
    return report(is_valid && lc_session_select(session, names, count, &found), &found, error);
}

lichen_status lichen_session_bind_output(lichen_session *session, size_t index, void *buffer,
                                         size_t capacity, lichen_error *error) {
    if (!check_session(session, error)) {
        return LICHEN_ERROR_ARGUMENT;
    }
    if (index >= lichen_session_output_count(session)) {
        lc_fail(error, LICHEN_ERROR_ARGUMENT, "there is no output %" PRIu64 " among %" PRIu64,
                (uint64_t)index, (uint64_t)lichen_session_output_count(session));
        return LICHEN_ERROR_ARGUMENT;
    }
    session->goal->outputs[index].bound_buffer = buffer;
    session->goal->outputs[index].bound_capacity = capacity;
    return LICHEN_OK;
}

static lichen_status run(lichen_session *session, bool only_prepare, lichen_error *error) {
    lichen_error found;
    bool succeeded =
        check_session(session, &found) && lc_session_run(session, only_prepare, &found);
    return report(succeeded, &found, error);
}

lichen_status lichen_session_prepare(lichen_session *session, lichen_error *error) {
    return run(session, true, error);
}

lichen_status lichen_session_run(lichen_session *session, lichen_error *error) {
    return run(session, false, error);
}

void lichen_session_cancel(lichen_session *session) {
    if (session != NULL) {
        atomic_replace(&session->cancelled, NOT_CANCELLED, THIS_RUN_CANCELLED);
    }
}

void lichen_session_set_stopped(lichen_session *session, int32_t stopped) {
    if (session != NULL && stopped) {
        atomic_set(&session->cancelled, EVERY_RUN_CANCELLED);
    } else if (session != NULL) {
        /* A kernel may already have left its work undone. */
        atomic_replace(&session->cancelled, EVERY_RUN_CANCELLED, THIS_RUN_CANCELLED);
    }
}

size_t lichen_session_output_count(const lichen_session *session) {
    return session != NULL ? session->goal->selection.output_count : 0;
}

const lichen_value_info *lichen_session_output_info(const lichen_session *session, size_t index) {
    return index < lichen_session_output_count(session) ? &session->goal->outputs[index].info
                                                        : NULL;
}

const lichen_value *lichen_session_output(const lichen_session *session, size_t index) {
    bool exists = index < lichen_session_output_count(session) && session->has_outputs;
    return exists ? session->goal->outputs[index].state.value : NULL;
}

lichen_value *lichen_session_take_output(lichen_session *session, size_t index) {
    lichen_value *value = (lichen_value *)lichen_session_output(session, index);
    if (value != NULL) {
        session->goal->outputs[index].state.value = NULL;
    }
    return value;
}

uint64_t lichen_session_held_bytes(const lichen_session *session) {
    return session != NULL ? lc_session_held_bytes(session) : 0;
}

void lichen_session_set_profiling(lichen_session *session, int32_t enabled) {
    if (session == NULL) {
        return;
    }
    /* Plans describe their steps only if they are made for profiling. */
    if (enabled && !session->profile.is_enabled) {
        lc_session_drop_plans(session);
    }
    session->profile.is_enabled = enabled != 0;
}

size_t lichen_session_step_count(const lichen_session *session) {
    return session != NULL ? session->profile.count : 0;
}

const lichen_step *lichen_session_step(const lichen_session *session, size_t index) {
    return index < lichen_session_step_count(session) ? &session->profile.entries[index].step
                                                      : NULL;
}

const char *lichen_session_device(const lichen_session *session) {
    return session != NULL ? session->device->name : NULL;
}

const char *lichen_session_device_note(const lichen_session *session) {
    if (session == NULL) {
        return NULL;
    }
    bool has_fallen_back = session->device != session->model->device;
    return has_fallen_back ? session->device_failure.message : session->model->device_note;
}
