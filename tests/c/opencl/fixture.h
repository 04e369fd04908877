/* What the tests that use the fake driver share. */
#ifndef LICHEN_TESTS_OPENCL_FIXTURE_H
#define LICHEN_TESTS_OPENCL_FIXTURE_H

#include "fake_driver.h"
#include "harness.h"
#include "lichen.h"

#include <string.h>

extern lichen_error error;

#define CHECK_SAYS(text, words)                                                                    \
    CHECKF((text) != NULL && strstr(text, words) != NULL, "expected '%s' in '%s'", words,          \
           (text) != NULL ? (text) : "")

/* Has lichen load the fake, with one healthy GPU and all counts but that of objects at 0. */
FakeDriver *reset_fake(void);

/* Empties a folder under the build's, and makes it lichen's cache. Returns its path. */
const char *use_empty_cache(const char *name);

/* Runs the function in a forked child, and returns its result; false if it crashes or hangs. */
bool holds_in_child(bool (*function)(void));

#endif
