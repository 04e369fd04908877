/* What a model asks of an OpenCL driver, and what becomes of it when the driver fails. */
#define _POSIX_C_SOURCE 200809L
#include "faults.h"
#include "fixture.h"
#include "onnx_writer.h"

#include <stdlib.h>

/* ---- The model ------------------------------------------------------------------------------ */

enum { WIDTH = 32, MOST_ROWS = 900 };

/* Small integers, so that every device's results are exact. */
static float weights[WIDTH][WIDTH];
static float rows[MOST_ROWS][WIDTH];

static void draw_integers(float *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        values[i] = (float)random_between(-3, 3);
    }
}

/* y = relu(x W), and z = flag ? cumsum(y) W : y. The sum is the CPU's, and the branch begins a
 * second segment, so a failure can come between any two kinds of work. */
static Message model_file(void) {
    const int64_t axis = 1;
    Message then_graph = {0};
    Message else_graph = {0};
    Message graph = {0};
    add_input(&graph, "x", LICHEN_F32, SHAPE(-1, WIDTH));
    add_input(&graph, "flag", LICHEN_BOOL, SCALAR_SHAPE);
    add_weights(&graph, "w", LICHEN_F32, SHAPE(WIDTH, WIDTH), weights);
    add_weights(&graph, "axis", LICHEN_I64, SCALAR_SHAPE, &axis);
    add_node(&graph, "MatMul", "x w", "product");
    add_node(&graph, "Relu", "product", "y");
    add_node(&graph, "CumSum", "y axis", "sums");
    add_node(&then_graph, "MatMul", "sums w", "second");
    add_outputs(&then_graph, "second");
    add_node(&else_graph, "Identity", "y", "same");
    add_outputs(&else_graph, "same");
    add_if(&graph, "flag", "z", &then_graph, &else_graph);
    add_outputs(&graph, "y z");
    return model_of(&graph);
}

static float times_column(const float *row, int column) {
    float sum = 0;
    for (int i = 0; i < WIDTH; i++) {
        sum += row[i] * weights[i][column];
    }
    return sum;
}

/* `z` may be NULL. */
static bool is_right(const float *x, const float *y, const float *z) {
    float sums[WIDTH];
    bool is_same = true;
    for (int i = 0; i < WIDTH; i++) {
        float product = times_column(x, i);
        is_same = is_same && y[i] == (product > 0 ? product : 0);
        sums[i] = y[i] + (i > 0 ? sums[i - 1] : 0);
    }
    for (int i = 0; i < WIDTH && z != NULL; i++) {
        is_same = is_same && z[i] == times_column(sums, i);
    }
    return is_same;
}

static bool has_right_outputs(const lichen_session *session, int64_t count) {
    const float *y = lichen_value_data(lichen_session_output(session, 0));
    const float *z = lichen_value_data(lichen_session_output(session, 1));
    bool is_same = y != NULL;
    for (int64_t row = 0; row < count && is_same; row++) {
        is_same = is_right(rows[row], y + row * WIDTH, z != NULL ? z + row * WIDTH : NULL);
    }
    return is_same;
}

/* ---- Running it ----------------------------------------------------------------------------- */

static FakeDriver *fake;

static lichen_model *open_model(const char *device) {
    Message file = model_file();
    lichen_options *options = lichen_options_create(&error);
    lichen_model *model = NULL;
    if (options != NULL) {
        lichen_options_set_text(options, LICHEN_OPTION_DEVICE, device, &error);
        model = lichen_model_open_memory(file.bytes, file.size, LICHEN_COPY, options, &error);
    }
    lichen_options_release(options);
    return model;
}

static lichen_session *open_session(const char *device) {
    lichen_model *model = open_model(device);
    lichen_session *session = model != NULL ? lichen_session_create(model, &error) : NULL;
    lichen_model_release(model);
    return session;
}

static void close_session(lichen_session *session) {
    lichen_session_release(session);
    CHECKF(fake->live_objects == 0, "%d objects are left", (int)fake->live_objects);
}

/* Runs on fresh numbers. Wrong results fail the test, and count as none. */
static bool run(lichen_session *session, int64_t count) {
    static const uint8_t flag = 1;
    const int64_t shape[] = {count, WIDTH};
    draw_integers(rows[0], (size_t)count * WIDTH);
    bool has_run =
        session != NULL &&
        lichen_session_set_input(session, "x", LICHEN_F32, shape, 2, rows, &error) == LICHEN_OK &&
        lichen_session_set_input(session, "flag", LICHEN_BOOL, NULL, 0, &flag, &error) ==
            LICHEN_OK &&
        lichen_session_run(session, &error) == LICHEN_OK;
    CHECKF(!fake->is_transferring, "the run returned before the device was done with its memory");
    return has_run && CHECK(has_right_outputs(session, count));
}

#define CHECK_RUNS(session, count) CHECKF(run(session, count), "%s", error.message)

static bool is_on(const lichen_session *session, const char *device) {
    return session != NULL && strcmp(lichen_session_device(session), device) == 0;
}

/* A model's whole life: a first run, and one that outgrows the first's buffers. */
static bool live(const char *device, lichen_session **session) {
    *session = open_session(device);
    return run(*session, 20) && run(*session, 40);
}

/* Leaves the programs in the cache, and the counts at 0. */
static void start(void) {
    static bool is_cached;
    random_seed(1);
    draw_integers(weights[0], (size_t)WIDTH * WIDTH);
    fake = reset_fake();
    if (!is_cached) {
        lichen_session *session = NULL;
        use_empty_cache("sessions");
        CHECKF(live("opencl", &session), "%s", error.message);
        CHECK(fake->calls[CALL_clCreateProgramWithSource] > 0);
        close_session(session);
        is_cached = true;
    }
    reset_fake();
}

/* ---- A healthy device ----------------------------------------------------------------------- */

static void auto_takes_a_gpu_and_a_second_start_compiles_nothing(void) {
    start();
    lichen_session *session = NULL;
    CHECKF(live("auto", &session), "%s", error.message);
    CHECK(is_on(session, "opencl:0") && lichen_session_device_note(session) == NULL);
    CHECK(fake->calls[CALL_clEnqueueNDRangeKernel] > 0);
    CHECK(fake->calls[CALL_clCreateProgramWithSource] == 0);
    close_session(session);
}

static void the_cpu_leaves_opencl_alone(void) {
    start();
    lichen_session *session = NULL;
    CHECK(live("cpu", &session) && is_on(session, "cpu"));
    CHECK(lichen_session_device_note(session) == NULL && fake->calls[CALL_clGetPlatformIDs] == 0);
    close_session(session);
}

static void a_new_shape_compiles_nothing(void) {
    static const int64_t counts[] = {1, 2, 7, 64, MOST_ROWS};
    start();
    lichen_session *session = open_session("opencl");
    CHECK_RUNS(session, 20);
    int64_t builds = fake->calls[CALL_clBuildProgram];
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        CHECK_RUNS(session, counts[i]);
        CHECKF(fake->calls[CALL_clBuildProgram] == builds, "%d rows", (int)counts[i]);
    }
    close_session(session);
}

static lichen_session *session_for_one_layer(lichen_model *model) {
    lichen_session *session = lichen_session_create(model, &error);
    lichen_session_select_outputs(session, (const char *[]){"y"}, 1, &error);
    return session;
}

static void weights_are_uploaded_once_for_all_sessions_and_shapes(void) {
    start();
    lichen_model *model = open_model("opencl");
    lichen_session *first = session_for_one_layer(model);
    lichen_session *second = session_for_one_layer(model);
    lichen_model_release(model);
    CHECK_RUNS(first, 20);
    CHECK(fake->uploaded_bytes >= (int64_t)(sizeof weights + 20 * sizeof rows[0]));
    fake->uploaded_bytes = 0;
    CHECK_RUNS(first, 20);
    CHECK_RUNS(first, 30);
    CHECK_RUNS(second, 40);
    CHECKF(fake->uploaded_bytes == (int64_t)((20 + 30 + 40) * sizeof rows[0]), "%d bytes",
           (int)fake->uploaded_bytes);
    lichen_session_release(first);
    close_session(second);
}

static void a_warm_run_waits_once_and_creates_nothing(void) {
    start();
    lichen_model *model = open_model("opencl");
    lichen_session *session = session_for_one_layer(model);
    lichen_model_release(model);
    CHECK_RUNS(session, 20);
    reset_fake();
    CHECK_RUNS(session, 20);
    CHECKF(fake->waits == 1, "%d waits", (int)fake->waits);
    CHECK(fake->calls[CALL_clCreateBuffer] == 0 && fake->calls[CALL_clCreateKernel] == 0);
    close_session(session);
}

/* At this speed 100 ms are 400,000 multiply-adds, and the product takes more than twice that. */
static void a_long_step_is_several_launches(void) {
    start();
    setenv("LICHEN_OPENCL_LIMITS", "compute_units=1,megahertz=1", 1);
    lichen_model *model = open_model("opencl");
    lichen_session *session = session_for_one_layer(model);
    lichen_model_release(model);
    CHECK_RUNS(session, MOST_ROWS);
    reset_fake();
    CHECK_RUNS(session, MOST_ROWS);
    CHECK(fake->calls[CALL_clEnqueueNDRangeKernel] >= 3 && fake->waits >= 3);
    close_session(session);
}

/* ---- Failures ------------------------------------------------------------------------------- */

static void check_both_say(const char *words) {
    lichen_session *session = NULL;
    CHECK(!live("opencl", &session) && error.code == LICHEN_ERROR_DEVICE);
    CHECK_SAYS(error.message, words);
    close_session(session);
    CHECKF(live("auto", &session) && is_on(session, "cpu"), "%s", error.message);
    CHECK_SAYS(lichen_session_device_note(session), words);
    close_session(session);
}

static void a_loader_without_a_platform(void) {
    start();
    fake->devices[0].platform = NULL;
    check_both_say("finds no driver");
}

static void auto_takes_no_other_device_than_a_gpu(void) {
    start();
    fake->devices[0].type = FAKE_CPU;
    lichen_session *session = NULL;
    CHECK(live("auto", &session) && is_on(session, "cpu"));
    CHECK_SAYS(lichen_session_device_note(session), "no GPU");
    CHECK(fake->calls[CALL_clCreateContext] == 0);
    close_session(session);
}

static void a_failed_build(void) {
    start();
    fake->driver_version = "not yet in the cache";
    fake->spoils_sources = true;
    check_both_say("spoiled by the fake driver");
}

#define NAME_OF(name) #name,
static const char *const call_names[] = {FAKE_CALLS(NAME_OF)};

/* Returns whether the model gets as far as that call. */
static bool try_failure(const char *device, FakeCall call, int64_t count, bool loses_device) {
    reset_fake();
    fake->failing_call = call;
    fake->failing_count = count;
    fake->loses_device = loses_device;
    lichen_session *session = NULL;
    bool has_run = live(device, &session);
    /* A few failures are harmless, such as that of a cached binary. */
    bool is_unharmed = has_run && is_on(session, "opencl:0");
    const char *cause = has_run ? lichen_session_device_note(session) : error.message;
    bool is_as_promised =
        strcmp(device, "auto") == 0 ? has_run : is_unharmed || error.code == LICHEN_ERROR_DEVICE;
    CHECKF(is_as_promised &&
               (is_unharmed || (cause != NULL && strstr(cause, "CL_OUT_OF_RESOURCES"))),
           "%s, failing %s %d: %s", device, call_names[call], (int)count, cause ? cause : "");
    if (session != NULL && fake->has_failed && !loses_device) {
        CHECKF(run(session, 20), "after %s %d: %s", call_names[call], (int)count, error.message);
    }
    close_session(session);
    return fake->has_failed;
}

static void try_each_failure(const char *device, bool loses_device) {
    static const FakeCall certain[] = {CALL_clCreateContext, CALL_clCreateBuffer,
                                       CALL_clEnqueueNDRangeKernel, CALL_clFinish};
    int64_t counts[FAKE_CALL_COUNT] = {0};
    start();
    for (FakeCall call = 0; call < FAKE_CALL_COUNT; call++) {
        while (try_failure(device, call, counts[call] + 1, loses_device)) {
            counts[call]++;
        }
    }
    for (size_t i = 0; i < COUNT_OF(certain); i++) {
        CHECKF(counts[certain[i]] > 0, "%s never failed", call_names[certain[i]]);
    }
}

static void auto_survives_each_refused_call(void) {
    try_each_failure("auto", false);
}

static void auto_survives_a_device_lost_at_each_call(void) {
    try_each_failure("auto", true);
}

static void opencl_reports_each_refused_call_and_recovers(void) {
    try_each_failure("opencl", false);
}

static void opencl_reports_a_device_lost_at_each_call(void) {
    try_each_failure("opencl", true);
}

/* An output's address may be the next input, so it must outlive the plans that are given up. */
static void feed_back_and_lose_at(int64_t wait) {
    const int64_t shape[] = {20, WIDTH};
    start();
    lichen_session *session = open_session("auto");
    CHECK_RUNS(session, 20);
    const void *last = lichen_value_data(lichen_session_output(session, 0));
    memcpy(rows, last, 20 * sizeof rows[0]);
    fake->failing_call = CALL_clFinish;
    fake->failing_count = fake->calls[CALL_clFinish] + wait;
    fake->loses_device = true;
    CHECK(lichen_session_set_input(session, "x", LICHEN_F32, shape, 2, last, &error) == LICHEN_OK);
    CHECKF(lichen_session_run(session, &error) == LICHEN_OK, "%s", error.message);
    CHECK(is_on(session, "cpu") && has_right_outputs(session, 20));
    close_session(session);
}

static void an_output_that_is_fed_back_survives_the_loss(void) {
    feed_back_and_lose_at(1);
    feed_back_and_lose_at(2);
}

static void live_on_opencl(void) {
    lichen_session *session = NULL;
    if (!live("opencl", &session)) {
        recover_from(&error);
    }
    close_session(session);
}

static void each_allocation_of_the_host_may_fail(void) {
    start();
    CHECK(sweep_faults(FAULT_ALLOCATION, live_on_opencl) >= 10);
}

/* ---- Forks ---------------------------------------------------------------------------------- */

static lichen_session *strict;
static lichen_session *lenient;

static bool is_about_forks(const char *text) {
    return text != NULL && strstr(text, "forked") != NULL;
}

static bool child_does_without_the_driver(void) {
    int64_t objects = reset_fake()->live_objects;
    bool is_refused = !run(strict, 20) && error.code == LICHEN_ERROR_DEVICE &&
                      is_about_forks(error.message) && open_session("opencl") == NULL;
    bool carries_on = run(lenient, 20) && is_about_forks(lichen_session_device_note(lenient));
    lichen_session_release(strict);
    lichen_session_release(lenient);
    bool is_left_alone = fake->live_objects == objects;
    for (FakeCall call = 0; call < FAKE_CALL_COUNT; call++) {
        is_left_alone = is_left_alone && fake->calls[call] == 0;
    }
    return is_refused && carries_on && is_left_alone;
}

static void a_forked_child_gets_an_error_or_the_cpu(void) {
    start();
    CHECK(live("opencl", &strict) && live("auto", &lenient));
    CHECK(holds_in_child(child_does_without_the_driver));
    CHECK(run(strict, 20) && run(lenient, 20) && is_on(lenient, "opencl:0"));
    lichen_session_release(strict);
    close_session(lenient);
}

int main(int argc, char **argv) {
    static const TestCase tests[] = {
        TEST(auto_takes_a_gpu_and_a_second_start_compiles_nothing),
        TEST(the_cpu_leaves_opencl_alone),
        TEST(a_new_shape_compiles_nothing),
        TEST(weights_are_uploaded_once_for_all_sessions_and_shapes),
        TEST(a_warm_run_waits_once_and_creates_nothing),
        TEST(a_long_step_is_several_launches),
        TEST(a_loader_without_a_platform),
        TEST(auto_takes_no_other_device_than_a_gpu),
        TEST(a_failed_build),
        TEST(auto_survives_each_refused_call),
        TEST(auto_survives_a_device_lost_at_each_call),
        TEST(opencl_reports_each_refused_call_and_recovers),
        TEST(opencl_reports_a_device_lost_at_each_call),
        TEST(an_output_that_is_fed_back_survives_the_loss),
        TEST(each_allocation_of_the_host_may_fail),
        TEST(a_forked_child_gets_an_error_or_the_cpu),
    };
    return run_tests(argc, argv, tests, COUNT_OF(tests));
}
