#include "harness.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A broken kernel fails at every element, and the first few say it all. */
enum { MAX_PRINTED_FAILURES = 20 };

typedef enum test_outcome { PASSED, FAILED, SKIPPED, OUTCOME_COUNT } test_outcome;

static uint64_t failures_in_test;
static bool test_was_skipped;

void record_failure(const char *file, int line, const char *format, ...) {
    failures_in_test++;
    if (failures_in_test > MAX_PRINTED_FAILURES) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    printf("%s:%d: ", file, line);
    vprintf(format, arguments);
    printf("\n");
    va_end(arguments);
}

uint64_t failure_count(void) {
    return failures_in_test;
}

void skip_test(const char *reason) {
    printf("skip   %s\n", reason);
    test_was_skipped = true;
}

static uint64_t hash_name(const char *name) {
    uint64_t hash = 0;
    for (const char *letter = name; *letter != '\0'; letter++) {
        hash = hash * 131 + (unsigned char)*letter;
    }
    return hash;
}

static test_outcome run_test(const TestCase *test) {
    /* Named before it runs, so that a crash has a culprit. */
    printf("run    %s\n", test->name);
    failures_in_test = 0;
    test_was_skipped = false;
    random_seed(hash_name(test->name));
    test->function();
    if (failures_in_test > 0) {
        printf("FAILED %s, in %llu checks\n", test->name, (unsigned long long)failures_in_test);
        return FAILED;
    }
    return test_was_skipped ? SKIPPED : PASSED;
}

int run_tests(int argc, char **argv, const TestCase *tests, size_t count) {
    const char *filter = argc > 1 ? argv[1] : "";
    int totals[OUTCOME_COUNT] = {0};
    setvbuf(stdout, NULL, _IONBF, 0);
    for (size_t i = 0; i < count; i++) {
        if (strstr(tests[i].name, filter) != NULL) {
            totals[run_test(&tests[i])]++;
        }
    }
    printf("%d passed, %d failed", totals[PASSED], totals[FAILED]);
    if (totals[SKIPPED] > 0) {
        printf(", %d skipped", totals[SKIPPED]);
    }
    printf("\n");
    return totals[PASSED] > 0 && totals[FAILED] == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
