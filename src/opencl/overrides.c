/* LICHEN_OPENCL_LIMITS, as in "local_bytes=16384,has_local_memory=1". It tests one device as if it
 * were another, and works round a driver that promises too much. */
#include "base/integers.h"
#include "opencl/listing.h"
#include "os/os.h"

#include <stdlib.h>
#include <string.h>

typedef enum OverrideRule { SETS_FLAG, SETS_NUMBER, LOWERS_NUMBER } OverrideRule;

typedef struct Override {
    const char *name;
    size_t offset;
    OverrideRule rule;
    int64_t least;
} Override;

#define FIELD(name) #name, offsetof(ClLimits, name)

static const Override overrides[] = {
    {FIELD(is_gpu), SETS_FLAG, 0},           {FIELD(has_local_memory), SETS_FLAG, 0},
    {FIELD(has_int64), SETS_FLAG, 0},        {FIELD(has_double), SETS_FLAG, 0},
    {FIELD(compute_units), SETS_NUMBER, 1},  {FIELD(megahertz), SETS_NUMBER, 1},
    {FIELD(memory_bytes), LOWERS_NUMBER, 1}, {FIELD(largest_allocation), LOWERS_NUMBER, 1},
    {FIELD(local_bytes), LOWERS_NUMBER, 0},  {FIELD(largest_group), LOWERS_NUMBER, 1},
};

static const Override *find_override(const char *name, size_t length, lichen_error *error) {
    for (size_t i = 0; i < COUNT_OF(overrides); i++) {
        if (strlen(overrides[i].name) == length && memcmp(overrides[i].name, name, length) == 0) {
            return &overrides[i];
        }
    }
    lc_fail(error, LICHEN_ERROR_DEVICE, "there is no limit called '%.*s'; expected one of",
            (int)length, name);
    for (size_t i = 0; i < COUNT_OF(overrides); i++) {
        lc_error_append(error, "%s %s", i == 0 ? "" : ",", overrides[i].name);
    }
    return NULL;
}

static int64_t most_of(const Override *override) {
    /* Estimates multiply these, so they stay small. */
    enum { MAX_SET_NUMBER = 100000 };
    if (override->rule == SETS_FLAG) {
        return 1;
    }
    return override->rule == SETS_NUMBER ? MAX_SET_NUMBER : INT64_MAX;
}

/* Applies the "name=number" at `*text`, and moves past it. */
static bool apply_next(ClLimits *limits, char **text, lichen_error *error) {
    size_t length = strcspn(*text, "=, ");
    const Override *override = find_override(*text, length, error);
    if (override == NULL) {
        return false;
    }
    char *digits = *text + length + strspn(*text + length, "= ");
    int64_t value = strtoll(digits, text, 10);
    bool is_number = *text != digits && strcspn(*text, ", ") == 0;
    if (!is_number || value < override->least || value > most_of(override)) {
        return lc_fail(error, LICHEN_ERROR_DEVICE,
                       "%s is '%.*s'; expected a whole number from %" PRId64 " to %" PRId64,
                       override->name, (int)strcspn(digits, ", "), digits, override->least,
                       most_of(override));
    }
    void *field = (char *)limits + override->offset;
    if (override->rule == SETS_FLAG) {
        *(bool *)field = value == 1;
    } else {
        int64_t *number = field;
        *number = override->rule == SETS_NUMBER ? value : min_i64(*number, value);
    }
    return true;
}

bool lc_cl_override_limits(ClLimits *limits, lichen_error *error) {
    char text[1024];
    if (!lc_os_environment("LICHEN_OPENCL_LIMITS", text, sizeof text)) {
        return true;
    }
    for (char *next = text + strspn(text, ", "); *next != '\0'; next += strspn(next, ", ")) {
        if (!apply_next(limits, &next, error)) {
            lc_error_locate(error, "LICHEN_OPENCL_LIMITS");
            return false;
        }
    }
    return true;
}
