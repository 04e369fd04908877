/* Custom operators through the public interface: what their Python tests cannot reach. */
#include "faults.h"
#include "harness.h"
#include "onnx_writer.h"

#include <stdio.h>
#include <string.h>

enum { COUNT = 100 };

static lichen_error error;
static float numbers[COUNT];

#define CHECK_OK(call) CHECKF((call) == LICHEN_OK, "%s", error.message)
#define CHECK_FAILS(call, status, words)                                                           \
    CHECKF((call) == (status) && strstr(error.message, words) != NULL, "%s", error.message)

typedef struct Log {
    int shapes;
    int kernels;
    int releases;
    lichen_session *session;
} Log;

static void log_release(void *user_data) {
    ((Log *)user_data)->releases++;
}

static lichen_status shape_with_scratch(void *user_data, lichen_call *call, lichen_error *failure) {
    ((Log *)user_data)->shapes++;
    const lichen_view *x = lichen_call_input(call, 0);
    CHECK(x->data == NULL && lichen_call_input(call, 1)->data == NULL);
    CHECK_OK(lichen_call_reserve_scratch(call, x->count * sizeof(double), &error));
    return lichen_call_declare_output(call, 0, x->type, x->shape, x->rank, failure);
}

/* y = reversed(x + w) */
static lichen_status reverse_sum(void *user_data, lichen_call *call, lichen_error *failure) {
    ((Log *)user_data)->kernels++;
    const float *x = lichen_call_input(call, 0)->data;
    const float *w = lichen_call_input(call, 1)->data;
    double *sums = lichen_call_scratch(call);
    float *y = lichen_call_output_data(call, 0);
    CHECK((uintptr_t)w % sizeof *w == 0 && (uintptr_t)sums % sizeof *sums == 0);
    CHECK(lichen_call_reserve_scratch(call, 1, failure) == LICHEN_ERROR_ARGUMENT);
    CHECK(lichen_call_set_string(call, 0, 0, "", 0, failure) == LICHEN_ERROR_ARGUMENT);
    for (int i = 0; i < COUNT; i++) {
        sums[i] = x[i] + w[i];
    }
    for (int i = 0; i < COUNT; i++) {
        y[i] = (float)sums[COUNT - 1 - i];
    }
    return LICHEN_OK;
}

/* y = -Mine(x, w). The weights' name moves them in the file. */
static lichen_session *open_session(lichen_operator_function shape, lichen_operator_function kernel,
                                    Log *log, const char *weights_name) {
    for (int i = 0; i < COUNT; i++) {
        numbers[i] = (float)i;
    }
    char inputs[16];
    snprintf(inputs, sizeof inputs, "x %s", weights_name);
    Message graph = {0};
    add_input(&graph, "x", LICHEN_F32, SHAPE(COUNT));
    add_weights(&graph, weights_name, LICHEN_F32, SHAPE(COUNT), numbers);
    add_node(&graph, "Mine", inputs, "mine");
    add_node(&graph, "Neg", "mine", "y");
    add_outputs(&graph, "y");
    Message file = model_of(&graph);

    lichen_operator mine = {sizeof mine, NULL, "Mine", shape, kernel, log, log_release, NULL};
    lichen_options *options = lichen_options_create(&error);
    CHECK_OK(lichen_options_add_operator(options, &mine, &error));
    lichen_model *model =
        lichen_model_open_memory(file.bytes, file.size, LICHEN_COPY, options, &error);
    log->session = lichen_session_create(model, &error);
    lichen_options_release(options);
    lichen_model_release(model);
    CHECK_OK(lichen_session_set_input(log->session, "x", LICHEN_F32, (int64_t[]){COUNT}, 1, numbers,
                                      &error));
    return log->session;
}

static void kernel_gets_aligned_weights_and_scratch(void) {
    static const char *const names[] = {"w", "ww", "www", "wwww"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Log log = {0};
        lichen_session *session = open_session(shape_with_scratch, reverse_sum, &log, names[i]);
        if (CHECK_OK(lichen_session_run(session, &error))) {
            const float *y = lichen_value_data(lichen_session_output(session, 0));
            CHECK(y[0] == -2 * (COUNT - 1) && y[COUNT - 2] == -2);
        }
        lichen_session_release(session);
    }
}

static void preparing_plans_and_warm_runs_allocate_nothing(void) {
    Log log = {0};
    lichen_session *session = open_session(shape_with_scratch, reverse_sum, &log, "w");
    CHECK_OK(lichen_session_prepare(session, &error));
    CHECK(lichen_session_output_info(session, 0)->rank == 1 && log.kernels == 0);
    CHECK_OK(lichen_session_run(session, &error));
    refuse_allocations();
    CHECK_OK(lichen_session_run(session, &error));
    watch_allocations();
    CHECK(log.shapes == 1 && log.kernels == 2 && log.releases == 0);
    lichen_session_release(session);
    CHECK(log.releases == 1);
}

static lichen_status lack_memory(void *user_data, lichen_call *call, lichen_error *failure) {
    refuse_allocations();
    lichen_status status =
        lichen_call_declare_output(call, 0, LICHEN_F64, (int64_t[]){COUNT}, 1, failure);
    watch_allocations();
    ((Log *)user_data)->kernels++;
    return status;
}

static void failed_allocation_returns_to_the_kernel(void) {
    Log log = {0};
    lichen_session *session = open_session(NULL, lack_memory, &log, "w");
    CHECK_FAILS(lichen_session_run(session, &error), LICHEN_ERROR_MEMORY, "out of memory");
    CHECK(log.kernels == 1);
    lichen_session_release(session);
}

static lichen_status complain(void *user_data, lichen_call *call, lichen_error *failure) {
    (void)call;
    if (((Log *)user_data)->kernels++ > 0) {
        snprintf(failure->message, sizeof failure->message, "100%%s\nwrong");
    }
    return LICHEN_ERROR_INPUT;
}

static void failure_names_the_node_on_one_line(void) {
    Log log = {0};
    lichen_session *session = open_session(shape_with_scratch, complain, &log, "w");
    CHECK_FAILS(lichen_session_run(session, &error), LICHEN_ERROR_INPUT, "Mine failed");
    CHECK_FAILS(lichen_session_run(session, &error), LICHEN_ERROR_INPUT, "'mine': 100%s");
    CHECK(strchr(error.message, '\n') == NULL);
    lichen_session_release(session);
}

static lichen_status cancel(void *user_data, lichen_call *call, lichen_error *failure) {
    (void)failure;
    CHECK(!lichen_call_is_cancelled(call));
    lichen_session_cancel(((Log *)user_data)->session);
    CHECK(lichen_call_is_cancelled(call));
    return LICHEN_OK;
}

static void cancelled_kernel_may_leave_its_work_undone(void) {
    for (int has_shape = 0; has_shape < 2; has_shape++) {
        Log log = {0};
        open_session(has_shape ? shape_with_scratch : NULL, cancel, &log, "w");
        CHECK_FAILS(lichen_session_run(log.session, &error), LICHEN_ERROR_CANCELLED, "cancelled");
        lichen_session_release(log.session);
    }
}

static void definitions_are_checked_and_may_grow(void) {
    Log log = {0};
    struct {
        lichen_operator known;
        size_t newer;
    } mine = {{0, NULL, "Mine", NULL, NULL, &log, log_release, NULL}, 1};
    lichen_options *options = lichen_options_create(&error);
    CHECK_FAILS(lichen_options_add_operator(options, &mine.known, &error), LICHEN_ERROR_ARGUMENT,
                "struct_size");
    mine.known.struct_size = sizeof mine;
    CHECK_FAILS(lichen_options_add_operator(options, &mine.known, &error), LICHEN_ERROR_ARGUMENT,
                "newer");
    mine.newer = 0;
    CHECK_FAILS(lichen_options_add_operator(options, &mine.known, &error), LICHEN_ERROR_ARGUMENT,
                "no kernel");
    mine.known.kernel = complain;
    CHECK_OK(lichen_options_add_operator(options, &mine.known, &error));
    lichen_options_release(options);
    CHECK(log.releases == 1);
}

int main(int argc, char **argv) {
    static const TestCase tests[] = {
        TEST(kernel_gets_aligned_weights_and_scratch),
        TEST(preparing_plans_and_warm_runs_allocate_nothing),
        TEST(failed_allocation_returns_to_the_kernel),
        TEST(failure_names_the_node_on_one_line),
        TEST(cancelled_kernel_may_leave_its_work_undone),
        TEST(definitions_are_checked_and_may_grow),
    };
    return run_tests(argc, argv, tests, COUNT_OF(tests));
}
