/* Runs a small network on a device and on the reference kernels, and compares each stage. */
#include "api/arguments.h"
#include "api/device_choice.h"
#include "api/selftest_graph.h"

#include <math.h>

/* Of a stage's largest result. */
static const double tolerance = 1e-4;

typedef struct Trial {
    lichen_options *options;
    lichen_value *input;
    lichen_session *reference;
    lichen_session *subject;
    double worst_error;
    lichen_error error;
} Trial;

static void leave_to_reference(const Device *device, Graph *graph, Arena *plan, Node *node) {
    (void)device;
    (void)graph;
    (void)plan;
    (void)node;
}

static const Device reference_device = {
    .name = "cpu", .threads = 1, .choose_kernel = leave_to_reference};

static lichen_session *open_reference(lichen_error *error) {
    lichen_model *model = lc_selftest_model(error);
    if (model == NULL) {
        return NULL;
    }
    model->device = &reference_device;
    lichen_session *session = lichen_session_create(model, error);
    lc_model_release(model);
    return session;
}

static lichen_session *open_subject(const lichen_options *options, lichen_error *error) {
    lichen_model *model = lc_selftest_model(error);
    if (model == NULL) {
        return NULL;
    }
    model->rewrites = true;
    bool has_device = lc_model_choose_device(model, options, error);
    lichen_session *session = has_device ? lichen_session_create(model, error) : NULL;
    lc_model_release(model);
    return session;
}

static bool run(Trial *trial, lichen_session *session) {
    return session != NULL &&
           lichen_session_set_input_value(session, NULL, trial->input, &trial->error) ==
               LICHEN_OK &&
           lichen_session_run(session, &trial->error) == LICHEN_OK;
}

static bool run_both(Trial *trial, const char *device) {
    lichen_error *error = &trial->error;
    trial->options = lichen_options_create(error);
    if (trial->options == NULL ||
        lichen_options_set_text(trial->options, LICHEN_OPTION_DEVICE, device, error) != LICHEN_OK) {
        return false;
    }
    trial->input = lc_selftest_input(error);
    if (trial->input == NULL) {
        return false;
    }
    trial->subject = open_subject(trial->options, error);
    if (!run(trial, trial->subject)) {
        return false;
    }
    trial->reference = open_reference(error);
    return run(trial, trial->reference);
}

/* The largest difference, as a fraction of the largest expected element. NaN is infinitely far. */
static double distance(const lichen_value *actual, const lichen_value *expected) {
    const float *found = lichen_value_data(actual);
    const float *wanted = lichen_value_data(expected);
    double difference = 0;
    double largest = 0;
    for (size_t i = 0; i < lichen_value_count(expected); i++) {
        difference = fmax(difference, isnan(found[i]) ? INFINITY : fabsf(found[i] - wanted[i]));
        largest = fmax(largest, fabsf(wanted[i]));
    }
    return difference / largest;
}

/* The error names the first stage that is off, since the later ones inherit its fault. */
static bool compare_stages(Trial *trial) {
    bool agrees = true;
    trial->worst_error = 0;
    for (size_t i = 0; i < lichen_session_output_count(trial->reference); i++) {
        double error = distance(lichen_session_output(trial->subject, i),
                                lichen_session_output(trial->reference, i));
        trial->worst_error = fmax(trial->worst_error, error);
        if (agrees && error > tolerance) {
            agrees = lc_fail(&trial->error, LICHEN_ERROR_DEVICE,
                             "the %s differs from the reference by more than 1e-4 of its largest "
                             "result",
                             lichen_session_output_info(trial->reference, i)->name);
        }
    }
    return agrees;
}

lichen_status lichen_selftest(const char *device, double *worst_error, lichen_error *error) {
    Trial trial = {.worst_error = NAN};
    uint64_t callers_mode = lc_os_float_mode_enter();
    bool passed = run_both(&trial, device) && compare_stages(&trial);
    lc_os_float_mode_restore(callers_mode);
    if (worst_error != NULL) {
        *worst_error = trial.worst_error;
    }
    lichen_session_release(trial.subject);
    lichen_session_release(trial.reference);
    lichen_value_release(trial.input);
    lichen_options_release(trial.options);
    return report(passed, &trial.error, error);
}
