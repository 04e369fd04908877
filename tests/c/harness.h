/* A test runner in plain C, so that the same tests run on every target.
 *
 *     static void adds(void) {
 *         CHECK(1 + 1 == 2);
 *     }
 *
 *     int main(int argc, char **argv) {
 *         static const TestCase tests[] = {TEST(adds)};
 *         return run_tests(argc, argv, tests, COUNT_OF(tests));
 *     }
 *
 * Only the main thread may use what is declared here. */
#ifndef LICHEN_TESTS_HARNESS_H
#define LICHEN_TESTS_HARNESS_H

#include "base/compiler.h"

/* ---- Running and checking ------------------------------------------------------------------- */

typedef struct TestCase {
    const char *name;
    void (*function)(void);
} TestCase;

#define TEST(function) {#function, function}

/* Runs the tests whose names contain argv[1], or all of them, and returns the exit status. */
int run_tests(int argc, char **argv, const TestCase *tests, size_t count);

/* These fail the running test unless the condition holds. The test goes on, and they evaluate to
 * the condition, so that it can stop with `if (!CHECK(pointer != NULL)) { return; }`. */
#define CHECK(condition) CHECKF(condition, "%s", #condition)
#define CHECKF(condition, ...)                                                                     \
    check_result((condition) ? true : (record_failure(__FILE__, __LINE__, __VA_ARGS__), false))

PRINTF_LIKE(3) void record_failure(const char *file, int line, const char *format, ...);

/* How many checks of the running test have failed. */
uint64_t failure_count(void);

/* Reports the running test as skipped, where the tools that it runs under make it impossible. */
void skip_test(const char *reason);

/* Lets a check stand as a statement without a warning about its unused value. */
static inline bool check_result(bool passed) {
    return passed;
}

/* ---- Random numbers ------------------------------------------------------------------------- */

/* Each test starts with a seed made from its name, so it draws the same numbers when run alone. */
void random_seed(uint64_t seed);

/* From 0 to `limit` - 1. */
int64_t random_below(int64_t limit);

/* From `low` to `high`, both included. */
int64_t random_between(int64_t low, int64_t high);

/* Spread evenly from `low` to `high`. */
float random_float(float low, float high);

/* ---- Guarded buffers ------------------------------------------------------------------------ */

/* A buffer between two inaccessible pages, touching the one after it or else the one before it, so
 * that stepping over that edge by one byte faults. `size` may be 0. Every byte starts as 0xFF,
 * which makes every float a NaN. Never NULL: the program ends if memory runs out. */
void *guarded_allocate(size_t size, bool flush_with_end);
void guarded_free(void *buffer);

#endif
