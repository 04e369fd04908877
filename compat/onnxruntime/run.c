#include "run.h"

#include "run_options.h"
#include "session.h"
#include "status.h"
#include "value.h"

#include <string.h>

static bool is_optional_input(const lichen_model *model, const char *name) {
    for (size_t i = 0; i < lichen_model_input_count(model); i++) {
        const lichen_value_info *input = lichen_model_input(model, i);
        if (input->kind == LICHEN_OPTIONAL && strcmp(input->name, name) == 0) {
            return true;
        }
    }
    return false;
}

/* Optional inputs may be left out. Those that are given then replace these. */
static bool empty_the_optionals(const lichen_model *model, lichen_session *session,
                                lichen_error *error) {
    bool succeeded = true;
    for (size_t i = 0; i < lichen_model_input_count(model) && succeeded; i++) {
        const lichen_value_info *input = lichen_model_input(model, i);
        if (input->kind == LICHEN_OPTIONAL) {
            lichen_value *empty = lichen_value_create_container(LICHEN_OPTIONAL, NULL, 0, error);
            succeeded = empty != NULL && lichen_session_set_input_value(session, input->name, empty,
                                                                        error) == LICHEN_OK;
            lichen_value_release(empty);
        }
    }
    return succeeded;
}

static bool is_aligned(const OrtValue *value) {
    size_t width = value->type == LICHEN_STRING ? 1 : lichen_type_size(value->type);
    return (uintptr_t)value->data % width == 0;
}

static bool set_input(const lichen_model *model, lichen_session *session, const char *name,
                      const OrtValue *value, lichen_error *error) {
    bool needs_wrapping = value->kind != LICHEN_OPTIONAL && is_optional_input(model, name);
    if (is_tensor(value) && is_aligned(value) && !needs_wrapping) {
        return lichen_session_set_input(session, name, value->type, value->shape, value->rank,
                                        value->data, error) == LICHEN_OK;
    }
    lichen_value *input = lc_ort_value_snapshot(value, error);
    if (input != NULL && needs_wrapping) {
        lichen_value *content = input;
        input = lichen_value_create_container(LICHEN_OPTIONAL,
                                              (const lichen_value *const *)&content, 1, error);
        lichen_value_release(content);
    }
    bool succeeded =
        input != NULL && lichen_session_set_input_value(session, name, input, error) == LICHEN_OK;
    lichen_value_release(input);
    return succeeded;
}

static OrtStatus *set_inputs(const lichen_model *model, lichen_session *session,
                             const char *const *names, const OrtValue *const *values,
                             size_t count) {
    lichen_error error;
    bool succeeded = empty_the_optionals(model, session, &error);
    for (size_t i = 0; i < count && succeeded; i++) {
        succeeded = set_input(model, session, names[i], values[i], &error);
    }
    return succeeded ? NULL : lc_ort_status_of(&error);
}

static bool has_shape_of(const OrtValue *value, const lichen_value *result) {
    return value->rank == lichen_value_rank(result) &&
           memcmp(value->shape, lichen_value_shape(result),
                  (size_t)value->rank * sizeof(int64_t)) == 0;
}

/* A copy after the run lets an output share its buffer with an input, and leaves it untouched if
 * the run fails. */
static OrtStatus *fill_output(const lichen_session *session, size_t index, OrtValue *value) {
    const char *name = lichen_session_output_info(session, index)->name;
    const lichen_value *result = lichen_session_output(session, index);
    if (lichen_value_kind(result) == LICHEN_OPTIONAL && lichen_value_count(result) > 0) {
        result = lichen_value_item(result, 0);
    }
    if (value->kind != lichen_value_kind(result)) {
        return lc_ort_fail(ORT_INVALID_ARGUMENT,
                           "output '%s' is another kind of value than the one given for it", name);
    }
    if (!is_tensor(value)) {
        lichen_value *old = value->held;
        value->held = lichen_value_retain(result);
        lichen_value_release(old);
        return NULL;
    }
    if (value->type != lichen_value_type(result)) {
        return lc_ort_fail(
            ORT_INVALID_ARGUMENT, "output '%s' has type %s; the tensor given for it has %s", name,
            lichen_type_name(lichen_value_type(result)), lichen_type_name(value->type));
    }
    if (!has_shape_of(value, result)) {
        return lc_ort_fail(ORT_INVALID_ARGUMENT,
                           "output '%s' has another shape (rank %d, %zu elements) than the tensor "
                           "given for it (rank %d, %zu elements)",
                           name, lichen_value_rank(result), lichen_value_count(result), value->rank,
                           value->count);
    }
    return lc_ort_value_fill(value, result);
}

/* On failure, the caller gets no new value. */
static OrtStatus *collect_outputs(lichen_session *session, OrtValue **outputs, size_t count) {
    OrtStatus *status = NULL;
    for (size_t i = 0; i < count && status == NULL; i++) {
        status = outputs[i] != NULL ? fill_output(session, i, outputs[i]) : NULL;
    }
    for (size_t i = 0; i < count && status == NULL; i++) {
        if (outputs[i] == NULL) {
            status = lc_ort_value_adopt(lichen_session_take_output(session, i), &outputs[i]);
        }
    }
    for (size_t i = 0; i < count && status != NULL; i++) {
        bool was_taken = lichen_session_output(session, i) == NULL;
        if (was_taken) {
            ReleaseValue(outputs[i]);
            outputs[i] = NULL;
        }
    }
    return status;
}

OrtStatus *Run(OrtSession *session, OrtRunOptions *options, const char *const *input_names,
               const OrtValue *const *inputs, size_t input_count, const char *const *output_names,
               size_t output_count, OrtValue **outputs) {
    REQUIRE(session != NULL && (input_count == 0 || (input_names != NULL && inputs != NULL)));
    REQUIRE(output_count > 0 && output_names != NULL && outputs != NULL);
    for (size_t i = 0; i < input_count; i++) {
        REQUIRE(input_names[i] != NULL && inputs[i] != NULL);
    }
    for (size_t i = 0; i < output_count; i++) {
        REQUIRE(output_names[i] != NULL);
    }
    Runner *runner;
    OrtStatus *status = lc_ort_pool_take(&session->pool, output_names, output_count, &runner);
    if (status != NULL) {
        return status;
    }
    status = set_inputs(session->pool.model, runner->session, input_names, inputs, input_count);
    if (status == NULL) {
        status = lc_ort_run_stoppably(runner->session, options);
    }
    if (status == NULL) {
        status = collect_outputs(runner->session, outputs, output_count);
    }
    lc_ort_pool_return(&session->pool, runner);
    return status;
}
