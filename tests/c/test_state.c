/* State and signatures, through the public interface.
 *
 * The model keeps a balance, which starts as {10, 20}. The signature "deposit" adds `amount` to it
 * and gives the sum. "interest" multiplies it by `rate`, and gives it before and after. */
#include "faults.h"
#include "harness.h"
#include "lichen.h"

#include <string.h>

extern const unsigned char bank_bytes[];
extern const size_t bank_size;

static lichen_error error;

#define CHECK_OK(call) CHECKF((call) == LICHEN_OK, "%s", error.message)

static lichen_model *open_bank(void) {
    return lichen_model_open_memory(bank_bytes, bank_size, LICHEN_COPY, NULL, &error);
}

static lichen_session *open_account(void) {
    lichen_model *model = open_bank();
    lichen_session *session = model != NULL ? lichen_session_create(model, &error) : NULL;
    lichen_model_release(model);
    return session;
}

static lichen_status call(lichen_session *session, const char *signature, const int64_t *shape,
                          int32_t rank, const float *input) {
    lichen_status status = lichen_session_select_signature(session, signature, &error);
    if (status == LICHEN_OK) {
        status = lichen_session_set_input(session, NULL, LICHEN_F32, shape, rank, input, &error);
    }
    return status == LICHEN_OK ? lichen_session_run(session, &error) : status;
}

static lichen_status deposit(lichen_session *session) {
    static const float amount[] = {1, 2};
    return call(session, "deposit", (int64_t[]){2}, 1, amount);
}

static lichen_status double_balance(lichen_session *session) {
    static const float rate = 2;
    return call(session, "interest", NULL, 0, &rate);
}

static bool holds_balance(const lichen_value *value, float first) {
    const float *balance = lichen_value_data(value);
    return balance != NULL && balance[0] == first && balance[1] == 2 * first;
}

static bool gave_balance(const lichen_session *session, float first) {
    size_t last = lichen_session_output_count(session) - 1;
    return holds_balance(lichen_session_output(session, last), first);
}

static void the_model_lists_its_signatures(void) {
    lichen_model *model = open_bank();
    const lichen_signature *interest = lichen_model_signature(model, 1);
    CHECK(lichen_model_measure(model, LICHEN_MODEL_VARIABLES) == 1);
    CHECK(lichen_model_signature_count(model) == 2 && lichen_model_signature(model, 2) == NULL);
    if (CHECK(interest != NULL && interest->input_count == 1 && interest->output_count == 2)) {
        CHECK(strcmp(interest->name, "interest") == 0);
        CHECK(strcmp(interest->outputs[1]->name, "after") == 0);
    }
    lichen_model_release(model);
}

static void sessions_of_one_model_have_their_own_state(void) {
    lichen_model *model = open_bank();
    lichen_session *first = lichen_session_create(model, &error);
    lichen_session *second = lichen_session_create(model, &error);
    CHECK_OK(deposit(first));
    CHECK_OK(double_balance(second));
    CHECK_OK(double_balance(first));
    CHECK(gave_balance(first, 22) && gave_balance(second, 20));
    lichen_session_reset_state(first);
    CHECK_OK(deposit(first));
    CHECK_OK(deposit(second));
    CHECK(gave_balance(first, 11) && gave_balance(second, 21));
    lichen_session_release(first);
    lichen_session_release(second);
    lichen_model_release(model);
}

static void warm_runs_allocate_nothing(void) {
    lichen_session *session = open_account();
    CHECK_OK(deposit(session));
    CHECK_OK(deposit(session));
    watch_allocations();
    for (int i = 0; i < 10; i++) {
        CHECK_OK(deposit(session));
    }
    CHECK(allocations_seen() == 0 && gave_balance(session, 22));
    lichen_session_release(session);
}

static void switching_signatures_keeps_plans_and_inputs(void) {
    lichen_session *session = open_account();
    for (int i = 0; i < 2; i++) {
        CHECK_OK(deposit(session));
        CHECK_OK(double_balance(session));
    }
    watch_allocations();
    float balance = 46;
    for (int i = 0; i < 10; i++) {
        bool deposits = i % 2 == 0;
        CHECK_OK(lichen_session_select_signature(session, deposits ? NULL : "interest", &error));
        CHECK_OK(lichen_session_run(session, &error));
        balance = deposits ? balance + 1 : balance * 2;
        CHECK(gave_balance(session, balance));
    }
    CHECK(allocations_seen() == 0);
    lichen_session_release(session);
}

static void only_a_run_that_succeeds_changes_the_state(void) {
    float too_small[1];
    lichen_session *session = open_account();
    CHECK_OK(deposit(session));
    CHECK_OK(lichen_session_prepare(session, &error));
    lichen_session_set_stopped(session, 1);
    CHECK(deposit(session) == LICHEN_ERROR_CANCELLED);
    lichen_session_set_stopped(session, 0);
    CHECK_OK(lichen_session_bind_output(session, 0, too_small, sizeof too_small, &error));
    CHECK(deposit(session) == LICHEN_ERROR_ARGUMENT);
    CHECK_OK(lichen_session_bind_output(session, 0, NULL, 0, &error));
    CHECK(lichen_session_select_signature(session, "withdraw", &error) == LICHEN_ERROR_INPUT);
    CHECK_OK(deposit(session));
    CHECK(gave_balance(session, 12));
    lichen_session_release(session);
}

static void outputs_are_not_the_state(void) {
    float bound[2];
    lichen_session *session = open_account();
    CHECK_OK(deposit(session));
    lichen_value *retained = lichen_value_retain(lichen_session_output(session, 0));
    CHECK_OK(deposit(session));
    lichen_value *taken = lichen_session_take_output(session, 0);
    float *elements = lichen_value_writable_data(taken);
    if (CHECK(elements != NULL)) {
        elements[0] = -1;
    }
    CHECK_OK(lichen_session_bind_output(session, 0, bound, sizeof bound, &error));
    CHECK_OK(deposit(session));
    bound[0] = -1;
    CHECK_OK(deposit(session));
    CHECK(gave_balance(session, 14) && holds_balance(retained, 11));
    lichen_value_release(taken);
    lichen_value_release(retained);
    lichen_session_release(session);
}

static void an_output_answers_to_its_alias(void) {
    static const char *const names[] = {"t3"};
    lichen_session *session = open_account();
    CHECK_OK(lichen_session_select_signature(session, "interest", &error));
    CHECK_OK(lichen_session_select_outputs(session, names, 1, &error));
    CHECK_OK(double_balance(session));
    const lichen_value_info *info = lichen_session_output_info(session, 0);
    CHECK(gave_balance(session, 20) && info != NULL && strcmp(info->name, "after") == 0);
    lichen_session_release(session);
}

/* Each call is tried again after a failure, and must then count only once. */
static void save_with_interest(void) {
    static lichen_status (*const calls[])(lichen_session *) = {deposit, deposit, double_balance};
    lichen_session *session = open_account();
    if (session == NULL) {
        recover_from(&error);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        if (calls[i](session) != LICHEN_OK) {
            recover_from(&error);
            CHECK_OK(calls[i](session));
        }
    }
    CHECK(gave_balance(session, 24));
    lichen_session_release(session);
}

static void any_allocation_may_fail(void) {
    CHECK(sweep_faults(FAULT_ALLOCATION, save_with_interest) >= 10);
}

int main(int argc, char **argv) {
    static const TestCase tests[] = {
        TEST(the_model_lists_its_signatures),
        TEST(sessions_of_one_model_have_their_own_state),
        TEST(warm_runs_allocate_nothing),
        TEST(switching_signatures_keeps_plans_and_inputs),
        TEST(only_a_run_that_succeeds_changes_the_state),
        TEST(outputs_are_not_the_state),
        TEST(an_output_answers_to_its_alias),
        TEST(any_allocation_may_fail),
    };
    return run_tests(argc, argv, tests, COUNT_OF(tests));
}
