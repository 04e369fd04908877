/* All that a session does, but for running and giving its outputs: see natives.c. */
#include <stdlib.h>

#include "operations.h"

static lichen_status create_session(const Call *call) {
    lichen_session *session = lichen_session_create(next_pointer(call->request), call->error);
    return put_handle(call->reply, session, call->error);
}

static lichen_status release_session(const Call *call) {
    lichen_session_release(next_pointer(call->request));
    return LICHEN_OK;
}

static lichen_status set_input(const Call *call) {
    lichen_session *session = next_pointer(call->request);
    const char *name = next_text(call->request);
    lichen_type type = (lichen_type)next_integer(call->request);
    int32_t rank;
    const int64_t *shape = next_shape(call->request, &rank);
    const void *elements = next_pointer(call->request);
    return lichen_session_set_input(session, name, type, shape, rank, elements, call->error);
}

static lichen_status set_input_value(const Call *call) {
    lichen_session *session = next_pointer(call->request);
    const char *name = next_text(call->request);
    return lichen_session_set_input_value(session, name, next_pointer(call->request), call->error);
}

static lichen_status clear_inputs(const Call *call) {
    lichen_session_clear_inputs(next_pointer(call->request));
    return LICHEN_OK;
}

static lichen_status select_signature(const Call *call) {
    lichen_session *session = next_pointer(call->request);
    return lichen_session_select_signature(session, next_text(call->request), call->error);
}

static lichen_status select_outputs(const Call *call) {
    lichen_session *session = next_pointer(call->request);
    size_t count = (size_t)next_integer(call->request);
    const char **names = (const char **)calloc(count + 1, sizeof *names);
    if (names == NULL) {
        return fail(call->error, LICHEN_ERROR_MEMORY, "there is no memory for the outputs' names");
    }
    for (size_t i = 0; i < count; i++) {
        names[i] = next_text(call->request);
    }
    lichen_status status = lichen_session_select_outputs(session, names, count, call->error);
    free((void *)names);
    return status;
}

static lichen_status name_outputs(const Call *call) {
    const lichen_session *session = next_pointer(call->request);
    put_integer(call->reply, (int64_t)lichen_session_output_count(session));
    for (size_t i = 0; i < lichen_session_output_count(session); i++) {
        put_text(call->reply, lichen_session_output_info(session, i)->name);
    }
    return LICHEN_OK;
}

static lichen_status bind_output(const Call *call) {
    lichen_session *session = next_pointer(call->request);
    size_t index = (size_t)next_integer(call->request);
    void *buffer = next_pointer(call->request);
    size_t capacity = (size_t)next_integer(call->request);
    return lichen_session_bind_output(session, index, buffer, capacity, call->error);
}

static lichen_status reset_state(const Call *call) {
    lichen_session_reset_state(next_pointer(call->request));
    return LICHEN_OK;
}

static lichen_status cancel_session(const Call *call) {
    lichen_session_cancel(next_pointer(call->request));
    return LICHEN_OK;
}

static lichen_status set_stopped(const Call *call) {
    lichen_session *session = next_pointer(call->request);
    lichen_session_set_stopped(session, (int32_t)next_integer(call->request));
    return LICHEN_OK;
}

static lichen_status name_device(const Call *call) {
    put_text(call->reply, lichen_session_device(next_pointer(call->request)));
    return LICHEN_OK;
}

static lichen_status explain_device(const Call *call) {
    put_text(call->reply, lichen_session_device_note(next_pointer(call->request)));
    return LICHEN_OK;
}

static lichen_status set_profiling(const Call *call) {
    lichen_session *session = next_pointer(call->request);
    lichen_session_set_profiling(session, (int32_t)next_integer(call->request));
    return LICHEN_OK;
}

static lichen_status list_steps(const Call *call) {
    const lichen_session *session = next_pointer(call->request);
    put_integer(call->reply, (int64_t)lichen_session_step_count(session));
    for (size_t i = 0; i < lichen_session_step_count(session); i++) {
        const lichen_step *step = lichen_session_step(session, i);
        put_text(call->reply, step->name);
        put_text(call->reply, step->kernel);
        put_text(call->reply, step->device);
        put_text(call->reply, step->detail);
        put_integer(call->reply, (int64_t)step->calls);
        put_real(call->reply, step->seconds);
        put_real(call->reply, step->flops);
        put_text(call->reply, step->reason);
    }
    return LICHEN_OK;
}

const Operation session_operations[] = {
    {"set input", set_input},
    {"set input value", set_input_value},
    {"bind output", bind_output},
    {"clear inputs", clear_inputs},
    {"create session", create_session},
    {"release session", release_session},
    {"select signature", select_signature},
    {"select outputs", select_outputs},
    {"name outputs", name_outputs},
    {"reset state", reset_state},
    {"cancel session", cancel_session},
    {"set stopped", set_stopped},
    {"name device", name_device},
    {"explain device", explain_device},
    {"set profiling", set_profiling},
    {"list steps", list_steps},
    {NULL, NULL},
};
