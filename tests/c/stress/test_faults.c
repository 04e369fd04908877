/* Whichever call to the system fails while a model is opened, planned and run, the error is clean,
 * nothing leaks, and the same call then gives what it would have given. */
#define _POSIX_C_SOURCE 200809L
#include "base/file_content.h"
#include "faults.h"
#include "harness.h"
#include "specimen.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum Opening { BY_MAPPING, BY_READING, FROM_MEMORY } Opening;

static lichen_error error;

static struct {
    const Specimen *specimen;
    Opening opening;
    Script script;
    FileContent content;
    FileContent external_data;
} subject;

static lichen_model *open_from_memory(lichen_options *options) {
    const char *name = subject.specimen->external_data;
    if (name != NULL && lichen_options_add_external_data(options, name, subject.external_data.bytes,
                                                         subject.external_data.size, LICHEN_COPY,
                                                         &error) != LICHEN_OK) {
        return NULL;
    }
    return lichen_model_open_memory(subject.content.bytes, subject.content.size, LICHEN_COPY,
                                    options, &error);
}

static lichen_model *open_subject(void) {
    lichen_options *options = options_for(subject.specimen, &error);
    if (options == NULL) {
        return NULL;
    }
    lichen_options_set(options, LICHEN_OPTION_MAP_FILES, subject.opening == BY_MAPPING, NULL);
    lichen_model *model = subject.opening == FROM_MEMORY
                              ? open_from_memory(options)
                              : lichen_model_open(subject.specimen->path, options, &error);
    lichen_options_release(options);
    return model;
}

/* The turn that changes shapes is prepared and profiled too. */
static bool take_turn(lichen_session *session, const lichen_model *model, size_t turn) {
    bool is_elaborate = turn == 2;
    if (is_elaborate) {
        lichen_session_set_profiling(session, 1);
    }
    return feed(session, model, &subject.script.inputs[turn], &error) == LICHEN_OK &&
           (!is_elaborate || lichen_session_prepare(session, &error) == LICHEN_OK) &&
           lichen_session_run(session, &error) == LICHEN_OK;
}

static void open_and_run(void) {
    lichen_model *model = open_subject();
    if (model == NULL) {
        recover_from(&error);
        return;
    }
    lichen_session *session = lichen_session_create(model, &error);
    if (session == NULL) {
        recover_from(&error);
        session = lichen_session_create(model, &error);
    }
    for (size_t turn = 0; turn < TURNS; turn++) {
        if (!take_turn(session, model, turn)) {
            recover_from(&error);
            CHECKF(take_turn(session, model, turn), "%s", error.message);
        }
        CHECKF(digest_outputs(session) == subject.script.digests[turn], "turn %zu differs", turn);
    }
    lichen_model_release(model);
    lichen_session_release(session);
}

static void load(FileContent *content, const char *folder, const char *name) {
    char path[4096];
    snprintf(path, sizeof path, "%s%s", folder, name);
    CHECKF(lc_content_load(content, path, true, NULL, &error), "%s", error.message);
}

/* Returns how many calls failed in turn, or -1 if the model does not run even undisturbed. */
static int64_t sweep_model(const Specimen *specimen, Opening opening, Fault kind) {
    uint64_t failures = failure_count();
    int64_t calls = -1;
    subject.specimen = specimen;
    subject.opening = opening;
    if (rehearse(&subject.script, specimen, &error)) {
        load(&subject.content, "", specimen->path);
        if (specimen->external_data != NULL) {
            load(&subject.external_data, STRESS_MODELS, specimen->external_data);
        }
        calls = sweep_faults(kind, open_and_run);
        lc_content_release(&subject.content);
        lc_content_release(&subject.external_data);
    }
    release_script(&subject.script);
    if (failure_count() > failures) {
        printf("       in %s\n", specimen->path);
    }
    return calls;
}

static void sweep_specimens(Opening opening, Fault kind, int64_t fewest_calls) {
    for (size_t i = 0; i < SPECIMEN_COUNT; i++) {
        int64_t calls = sweep_model(&specimens[i], opening, kind);
        CHECKF(calls >= fewest_calls, "%s had %lld calls to fail: %s", specimens[i].path,
               (long long)calls, error.message);
    }
}

static void each_allocation_may_fail(void) {
    sweep_specimens(BY_MAPPING, FAULT_ALLOCATION, 20);
    sweep_specimens(FROM_MEMORY, FAULT_ALLOCATION, 20);
    sweep_specimens(BY_READING, FAULT_SYSTEM_MEMORY, 20);
}

/* Run the program without ctest to have them under a sanitizer too. */
static bool has_time_for_long_sweeps(void) {
    if (getenv("LICHEN_TEST_INSTRUMENTED") == NULL) {
        return true;
    }
    skip_test("the long sweeps take a minute under a sanitizer");
    return false;
}

static void each_piece_of_an_arena_may_fail(void) {
    if (has_time_for_long_sweeps()) {
        sweep_specimens(BY_MAPPING, FAULT_ARENA, 200);
    }
}

static void each_call_on_a_file_may_fail(void) {
    sweep_specimens(BY_MAPPING, FAULT_FILE, 3);
    sweep_specimens(BY_READING, FAULT_FILE, 4);
    sweep_specimens(BY_READING, FAULT_INTERRUPTION, 3);
}

static void a_failed_run_uses_up_no_random_numbers(void) {
    Specimen specimen = {.path = STRESS_MODELS "random.onnx"};
    CHECK(sweep_model(&specimen, BY_MAPPING, FAULT_ALLOCATION) > 0);
}

/* The others are too small to be shared out. */
static void each_thread_may_fail_to_start(void) {
    CHECK(sweep_model(&specimens[0], BY_MAPPING, FAULT_THREAD) == 2);
    CHECK(sweep_model(&specimens[1], BY_MAPPING, FAULT_THREAD) == 2);
}

/* LICHEN_TEST_SWEEP is a pattern of other files to try, such as the fuzzers' seeds. */
static void each_allocation_of_many_models_may_fail(void) {
    const char *pattern = getenv("LICHEN_TEST_SWEEP");
    glob_t files;
    if (!has_time_for_long_sweeps() ||
        !CHECK(glob(pattern != NULL ? pattern : DL4J_FIXTURES "*.zip", 0, NULL, &files) == 0)) {
        return;
    }
    size_t swept = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        Specimen specimen = {.path = files.gl_pathv[i]};
        swept += sweep_model(&specimen, FROM_MEMORY, FAULT_ALLOCATION) > 0;
    }
    printf("       %zu of %zu models could be run\n", swept, files.gl_pathc);
    CHECK(swept > (pattern != NULL ? 0 : files.gl_pathc / 2));
    globfree(&files);
}

int main(int argc, char **argv) {
    static const TestCase tests[] = {
        TEST(each_allocation_may_fail),      TEST(each_piece_of_an_arena_may_fail),
        TEST(each_call_on_a_file_may_fail),  TEST(a_failed_run_uses_up_no_random_numbers),
        TEST(each_thread_may_fail_to_start), TEST(each_allocation_of_many_models_may_fail),
    };
    return run_tests(argc, argv, tests, COUNT_OF(tests));
}
