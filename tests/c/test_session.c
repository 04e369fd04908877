/* Models and sessions, through the public interface. */
#include "faults.h"
#include "harness.h"
#include "onnx_writer.h"
#include "os/pool.h"
#include "runtime/session.h"

#include <fenv.h>
#include <string.h>

enum { WIDTH = 48 };

static lichen_error error;

#define CHECK_OK(call) CHECKF((call) == LICHEN_OK, "%s", error.message)
#define CHECK_FAILS(call, status, words)                                                           \
    CHECKF((call) == (status) && strstr(error.message, words) != NULL, "%s", error.message)

/* ---- Models --------------------------------------------------------------------------------- */

static lichen_session *open_session(const Message *graph, const lichen_options *options) {
    Message file = model_of(graph);
    lichen_model *model =
        lichen_model_open_memory(file.bytes, file.size, LICHEN_COPY, options, &error);
    lichen_session *session = model != NULL ? lichen_session_create(model, &error) : NULL;
    /* The session keeps the model alive. */
    lichen_model_release(model);
    return session;
}

/* y = relu(x W), where W doubles each element and moves it one column to the right. */
static Message layer(void) {
    static float weights[WIDTH][WIDTH];
    for (int i = 0; i < WIDTH; i++) {
        weights[i][(i + 1) % WIDTH] = 2;
    }
    Message graph = {0};
    add_input(&graph, "x", LICHEN_F32, SHAPE(-1, WIDTH));
    add_weights(&graph, "w", LICHEN_F32, SHAPE(WIDTH, WIDTH), weights);
    add_node(&graph, "MatMul", "x w", "product");
    add_node(&graph, "Relu", "product", "y");
    add_outputs(&graph, "y");
    return graph;
}

/* The layer, and z = flag ? -y : the shape of y. */
static Message layer_and_choice(void) {
    Message then_graph = {0};
    Message else_graph = {0};
    add_node(&then_graph, "Neg", "y", "negated");
    add_outputs(&then_graph, "negated");
    add_node(&else_graph, "Shape", "y", "shape");
    add_outputs(&else_graph, "shape");
    Message graph = layer();
    add_input(&graph, "flag", LICHEN_BOOL, SCALAR_SHAPE);
    add_if(&graph, "flag", "z", &then_graph, &else_graph);
    add_outputs(&graph, "z");
    return graph;
}

static float rows[600][WIDTH] = {{1, -1}};

static lichen_status set_rows(lichen_session *session, int64_t count, const void *data) {
    return lichen_session_set_input(session, "x", LICHEN_F32, (int64_t[]){count, WIDTH}, 2, data,
                                    &error);
}

static lichen_status run_rows(lichen_session *session, int64_t count) {
    lichen_status status = set_rows(session, count, rows);
    return status != LICHEN_OK ? status : lichen_session_run(session, &error);
}

static lichen_status run_choice(lichen_session *session, const uint8_t *flag) {
    lichen_status status =
        lichen_session_set_input(session, "flag", LICHEN_BOOL, NULL, 0, flag, &error);
    return status != LICHEN_OK ? status : run_rows(session, 3);
}

static float element(const lichen_session *session, size_t output, size_t index) {
    const float *data = lichen_value_data(lichen_session_output(session, output));
    return data != NULL ? data[index] : -1000;
}

/* ---- Allocation ----------------------------------------------------------------------------- */

static void warm_runs_allocate_nothing(void) {
    static const uint8_t flags[] = {0, 1};
    Message graph = layer_and_choice();
    lichen_session *session = open_session(&graph, NULL);
    for (int round = 0; round < 2; round++) {
        watch_allocations();
        for (int i = 0; i < 6; i++) {
            CHECK_OK(run_choice(session, &flags[i % 2]));
            CHECK_OK(run_rows(session, 100 + i % 3));
        }
        CHECK((allocations_seen() == 0) == (round > 0));
    }
    lichen_session_release(session);
}

static void feed_back(lichen_session *session, bool by_address) {
    const lichen_value *state = lichen_session_output(session, 0);
    CHECK_OK(by_address ? set_rows(session, 1, lichen_value_data(state))
                        : lichen_session_set_input_value(session, NULL, state, &error));
    CHECK_OK(lichen_session_run(session, &error));
    CHECK(lichen_value_data(lichen_session_output(session, 0)) != lichen_value_data(state));
}

static void an_output_can_be_the_next_input(void) {
    for (int by_address = 0; by_address < 2; by_address++) {
        Message graph = layer();
        lichen_session *session = open_session(&graph, NULL);
        CHECK_OK(run_rows(session, 1));
        feed_back(session, by_address);
        watch_allocations();
        for (size_t step = 3; step < 20; step++) {
            feed_back(session, by_address);
            CHECK(element(session, 0, step) == (float)(1 << step));
        }
        CHECK(allocations_seen() == 0);
        lichen_session_release(session);
    }
}

/* Scratch memory is one block, of the most that a step asks for. Fewer rows may ask for more. */
static uint64_t held_beside_scratch(const lichen_session *session) {
    return lichen_session_held_bytes(session) - session->scratch.size;
}

static void memory_stays_flat_as_shapes_change(void) {
    Message graph = layer();
    lichen_session *session = open_session(&graph, NULL);
    uint64_t settled = 0;
    for (int64_t count = COUNT_OF(rows); count > 0; count--) {
        CHECK_OK(set_rows(session, count, NULL));
        CHECK_OK(lichen_session_prepare(session, &error));
        settled = count == COUNT_OF(rows) - 100 ? held_beside_scratch(session) : settled;
    }
    CHECK(held_beside_scratch(session) <= settled);
    lichen_session_release(session);
}

static void sessions_share_packed_weights(void) {
    Message graph = layer();
    Message file = model_of(&graph);
    lichen_model *model =
        lichen_model_open_memory(file.bytes, file.size, LICHEN_BORROW, NULL, &error);
    uint64_t unpacked = lichen_model_measure(model, LICHEN_MODEL_HELD_BYTES);
    uint64_t packed = 0;
    for (int i = 1; i <= 4; i++) {
        lichen_session *session = lichen_session_create(model, &error);
        CHECK_OK(run_rows(session, i));
        packed = i == 1 ? lichen_model_measure(model, LICHEN_MODEL_HELD_BYTES) : packed;
        lichen_session_release(session);
    }
    CHECK(packed >= unpacked + sizeof(float) * WIDTH * WIDTH);
    CHECK(lichen_model_measure(model, LICHEN_MODEL_HELD_BYTES) == packed);
    CHECK(lichen_model_measure(model, LICHEN_MODEL_PARAMETERS) == (uint64_t)WIDTH * WIDTH);
    lichen_model_release(model);
}

static void open_and_choose(void) {
    static const uint8_t flag = 1;
    Message graph = layer_and_choice();
    lichen_session *session = open_session(&graph, NULL);
    if (session == NULL) {
        recover_from(&error);
        return;
    }
    if (run_choice(session, &flag) != LICHEN_OK) {
        recover_from(&error);
        CHECK_OK(run_choice(session, &flag));
    }
    CHECK(element(session, 1, 1) == -2);
    lichen_session_release(session);
}

static void any_allocation_may_fail(void) {
    CHECK(sweep_faults(FAULT_ALLOCATION, open_and_choose) >= 10);
}

static void any_allocation_may_pass_the_memory_limit(void) {
    static const uint8_t flag = 1;
    Message graph = layer_and_choice();
    lichen_options *options = lichen_options_create(&error);
    int refusals = 0;
    for (bool has_run = false; !has_run && refusals < 1000; refusals += !has_run) {
        int64_t limit = (int64_t)(refusals + 1) * 500;
        CHECK_OK(lichen_options_set(options, LICHEN_OPTION_MEMORY_LIMIT, limit, &error));
        lichen_session *session = open_session(&graph, options);
        has_run = session != NULL && run_choice(session, &flag) == LICHEN_OK;
        if (has_run) {
            CHECK(element(session, 1, 1) == -2);
        } else {
            CHECK_FAILS(error.code, LICHEN_ERROR_LIMIT, "memory_limit");
        }
        lichen_session_release(session);
    }
    CHECKF(refusals > 20 && refusals < 1000, "%d refusals", refusals);
    lichen_options_release(options);
}

/* ---- Outputs -------------------------------------------------------------------------------- */

static void a_retained_output_outlives_runs_and_the_session(void) {
    Message graph = layer();
    lichen_session *session = open_session(&graph, NULL);
    CHECK_OK(run_rows(session, 1));
    lichen_value *kept = lichen_value_retain(lichen_session_output(session, 0));
    for (int i = 0; i < 3; i++) {
        CHECK_OK(set_rows(session, 1, rows[1]));
        CHECK_OK(lichen_session_run(session, &error));
        CHECK(element(session, 0, 1) == 0);
    }
    lichen_value *taken = lichen_session_take_output(session, 0);
    CHECK(lichen_value_writable_data(taken) != NULL && lichen_session_output(session, 0) == NULL);
    lichen_value_release(taken);
    CHECK_OK(run_rows(session, 1));
    lichen_session_release(session);
    CHECK(kept != NULL && ((const float *)lichen_value_writable_data(kept))[1] == 2);
    lichen_value_release(kept);
}

static void a_bound_buffer_gets_the_output(void) {
    Message graph = layer();
    lichen_session *session = open_session(&graph, NULL);
    size_t size = sizeof(float) * 2 * WIDTH;
    float *buffer = guarded_allocate(size, true);
    CHECK_OK(lichen_session_bind_output(session, 0, buffer, size, &error));
    CHECK_OK(run_rows(session, 2));
    CHECK(buffer[1] == 2 && lichen_value_data(lichen_session_output(session, 0)) == buffer);
    CHECK_FAILS(run_rows(session, 3), LICHEN_ERROR_ARGUMENT, "needs 576 bytes");
    CHECK(lichen_session_output(session, 0) == NULL);
    CHECK_OK(lichen_session_bind_output(session, 0, NULL, 0, &error));
    guarded_free(buffer);
    CHECK_OK(run_rows(session, 3));
    lichen_session_release(session);
}

static void a_selection_needs_only_its_own_inputs(void) {
    Message graph = layer_and_choice();
    lichen_session *session = open_session(&graph, NULL);
    CHECK_FAILS(run_rows(session, 1), LICHEN_ERROR_INPUT, "'flag' is missing");
    const char *names[] = {"product", "y", "x", "y", "negated"};
    CHECK_OK(lichen_session_select_outputs(session, names, 4, &error));
    CHECK_FAILS(lichen_session_select_outputs(session, names, 5, &error), LICHEN_ERROR_INPUT,
                "no value named 'negated'");
    CHECK_OK(run_rows(session, 1));
    CHECK(element(session, 0, 2) == -2 && element(session, 1, 2) == 0);
    CHECK(element(session, 2, 0) == 1 && element(session, 3, 1) == 2);
    CHECK_OK(lichen_session_select_outputs(session, NULL, 0, &error));
    CHECK(lichen_session_output_count(session) == 2);
    lichen_session_release(session);
}

static void preparing_reports_what_the_shapes_decide(void) {
    static const uint8_t flag = 0;
    Message graph = layer_and_choice();
    lichen_session *session = open_session(&graph, NULL);
    CHECK_OK(set_rows(session, 7, NULL));
    CHECK_OK(lichen_session_set_input(session, "flag", LICHEN_BOOL, NULL, 0, NULL, &error));
    CHECK_OK(lichen_session_prepare(session, &error));
    const lichen_value_info *y = lichen_session_output_info(session, 0);
    CHECK(y->rank == 2 && y->dimensions[0].size == 7 && y->type == LICHEN_F32);
    CHECK(lichen_session_output_info(session, 1)->rank == LICHEN_UNKNOWN);
    CHECK(lichen_session_output(session, 0) == NULL);
    CHECK_FAILS(lichen_session_run(session, &error), LICHEN_ERROR_INPUT, "no data");
    CHECK_OK(run_choice(session, &flag));
    CHECK(lichen_session_output_info(session, 1)->type == LICHEN_I64);
    lichen_session_release(session);
}

static void a_profile_shows_fused_steps(void) {
    Message graph = layer();
    for (int rewrites = 0; rewrites < 2; rewrites++) {
        lichen_options *options = lichen_options_create(&error);
        CHECK_OK(lichen_options_set(options, LICHEN_OPTION_REWRITES, rewrites, &error));
        lichen_session *session = open_session(&graph, options);
        lichen_options_release(options);
        CHECK_OK(run_rows(session, 5));
        CHECK(lichen_session_step_count(session) == 0);
        lichen_session_set_profiling(session, 1);
        CHECK_OK(run_rows(session, 5));
        if (CHECK(lichen_session_step_count(session) == (rewrites ? 1U : 2U))) {
            const lichen_step *step = lichen_session_step(session, 0);
            CHECK(strcmp(step->name, "product") == 0 && strcmp(step->kernel, "matmul") == 0);
            CHECK(step->calls == 1 && step->flops == 2.0 * 5 * WIDTH * WIDTH);
            CHECK(strstr(step->detail, "5x48, 48x48") != NULL);
        }
        lichen_session_release(session);
    }
}

/* ---- Errors, and the caller's world --------------------------------------------------------- */

static void bad_inputs_leave_the_session_usable(void) {
    Message graph = layer();
    lichen_session *session = open_session(&graph, NULL);
    const int64_t shape[] = {1, WIDTH};
    CHECK_FAILS(lichen_session_set_input(session, "q\n", LICHEN_F32, shape, 2, rows, &error),
                LICHEN_ERROR_INPUT, "no input named 'q?'; expected 'x'");
    CHECK_FAILS(lichen_session_set_input(session, "x", LICHEN_I32, shape, 2, rows, &error),
                LICHEN_ERROR_INPUT, "has type int32; expected float32");
    CHECK_FAILS(lichen_session_set_input(session, "x", LICHEN_F32, shape, 1, rows, &error),
                LICHEN_ERROR_INPUT, "has shape [1]; expected [n, 48]");
    CHECK_FAILS(set_rows(session, -1, rows), LICHEN_ERROR_ARGUMENT, "negative");
    CHECK_FAILS(set_rows(session, INT64_MAX, rows), LICHEN_ERROR_LIMIT, "2^48");
    CHECK_FAILS(set_rows(session, 1, (char *)rows + 1), LICHEN_ERROR_ARGUMENT, "aligned");
    CHECK(lichen_session_run(NULL, NULL) == LICHEN_ERROR_ARGUMENT);
    CHECK_OK(run_rows(session, 0));
    CHECK_OK(run_rows(session, 1));
    CHECK(element(session, 0, 1) == 2);
    lichen_session_release(session);
}

static void external_data_can_come_from_memory(void) {
    static const float weights[] = {5, 6};
    Message graph = {0};
    add_external_weights(&graph, "w", SHAPE(2), "./weights.bin");
    add_node(&graph, "Neg", "w", "y");
    add_outputs(&graph, "y");
    CHECK(open_session(&graph, NULL) == NULL && strstr(error.message, "'weights.bin'") != NULL);
    lichen_options *options = lichen_options_create(&error);
    CHECK_OK(lichen_options_add_external_data(options, "weights.bin", weights, sizeof weights,
                                              LICHEN_COPY, &error));
    lichen_session *session = open_session(&graph, options);
    lichen_options_release(options);
    CHECK_OK(lichen_session_run(session, &error));
    CHECK(element(session, 0, 1) == -6);
    lichen_session_release(session);
}

static void the_rounding_mode_is_neither_used_nor_changed(void) {
    static const float halves[] = {0.5F, 1.5F, 2.5F};
    Message graph = {0};
    add_input(&graph, "x", LICHEN_F32, SHAPE(3));
    add_node(&graph, "Round", "x", "y");
    add_outputs(&graph, "y");
    lichen_session *session = open_session(&graph, NULL);
    CHECK_OK(
        lichen_session_set_input(session, NULL, LICHEN_F32, (int64_t[]){3}, 1, halves, &error));
    CHECK(fesetround(FE_UPWARD) == 0);
    CHECK_OK(lichen_session_run(session, &error));
    CHECK(fegetround() == FE_UPWARD);
    CHECK(fesetround(FE_TONEAREST) == 0);
    CHECK(element(session, 0, 0) == 0 && element(session, 0, 1) == 2 &&
          element(session, 0, 2) == 2);
    lichen_session_release(session);
}

typedef struct Race {
    lichen_session *session;
    lichen_status status;
    Atomic is_over;
} Race;

static void run_or_cancel(const void *context, int64_t index, int thread) {
    (void)thread;
    Race *race = (Race *)context;
    for (int i = 0; index == 0 && i < 100000 && race->status == LICHEN_OK; i++) {
        race->status = run_rows(race->session, COUNT_OF(rows));
    }
    if (index == 0) {
        atomic_set(&race->is_over, 1);
    }
    while (atomic_get(&race->is_over) == 0) {
        lichen_session_cancel(race->session);
    }
}

static void another_thread_can_cancel_a_run(void) {
    Message graph = layer();
    Race race = {.session = open_session(&graph, NULL)};
    Team team = {.threads = 2};
    lc_pool_run(&team, 2, run_or_cancel, &race);
    lc_pool_dismiss(&team);
    CHECK(race.status == LICHEN_ERROR_CANCELLED && lichen_session_output(race.session, 0) == NULL);
    /* With no run in progress, it does nothing. */
    lichen_session_cancel(race.session);
    CHECK_OK(run_rows(race.session, COUNT_OF(rows)));
    CHECK(element(race.session, 0, 1) == 2);
    lichen_session_release(race.session);
}

static void a_stopped_session_cancels_every_run(void) {
    Message graph = layer();
    lichen_session *session = open_session(&graph, NULL);
    lichen_session_set_stopped(session, 1);
    lichen_session_cancel(session);
    CHECK_FAILS(run_rows(session, 1), LICHEN_ERROR_CANCELLED, "cancelled");
    CHECK_FAILS(run_rows(session, 1), LICHEN_ERROR_CANCELLED, "cancelled");
    lichen_session_set_stopped(session, 0);
    CHECK_OK(run_rows(session, 1));
    lichen_session_release(session);
}

int main(int argc, char **argv) {
    static const TestCase tests[] = {
        TEST(warm_runs_allocate_nothing),
        TEST(an_output_can_be_the_next_input),
        TEST(memory_stays_flat_as_shapes_change),
        TEST(sessions_share_packed_weights),
        TEST(any_allocation_may_fail),
        TEST(any_allocation_may_pass_the_memory_limit),
        TEST(a_retained_output_outlives_runs_and_the_session),
        TEST(a_bound_buffer_gets_the_output),
        TEST(a_selection_needs_only_its_own_inputs),
        TEST(preparing_reports_what_the_shapes_decide),
        TEST(a_profile_shows_fused_steps),
        TEST(bad_inputs_leave_the_session_usable),
        TEST(external_data_can_come_from_memory),
        TEST(the_rounding_mode_is_neither_used_nor_changed),
        TEST(another_thread_can_cancel_a_run),
        TEST(a_stopped_session_cancels_every_run),
    };
    return run_tests(argc, argv, tests, COUNT_OF(tests));
}
