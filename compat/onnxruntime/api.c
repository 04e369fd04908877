/* The table through which callers reach every entry.
 *
 * Entries that ignore their arguments do not declare them. That is sound wherever the caller
 * removes arguments from the stack, which excludes only 32-bit Windows. */
#include "api.h"

#include "allocator.h"
#include "binding.h"
#include "container.h"
#include "environment.h"
#include "metadata.h"
#include "pairs.h"
#include "run.h"
#include "run_options.h"
#include "session.h"
#include "session_options.h"
#include "status.h"
#include "string_tensor.h"
#include "type_info.h"
#include "value.h"

/* What entries.inc covers. Release 1.N has version N. */
#define NEWEST_API_VERSION 31
#define NEWEST_RELEASE "1.31.0"

/* The result reads as success, as NULL, or as 0. */
static void *do_nothing(void) {
    return NULL;
}

static OrtStatus *refuse(const char *name) {
    return lc_ort_fail(ORT_NOT_IMPLEMENTED, "%s is not implemented in lichen", name);
}

#define PRESENT(name)
#define SAME_AS(name, other)
#define IGNORED(name)
#define MISSING(name)                                                                              \
    static OrtStatus *refuse_##name(void) {                                                        \
        return refuse(#name);                                                                      \
    }
#include "entries.inc"
#undef PRESENT
#undef SAME_AS
#undef IGNORED
#undef MISSING

#define PRESENT(name) (Entry)(name),
#define SAME_AS(name, other) (Entry)(other),
#define IGNORED(name) (Entry) do_nothing,
#define MISSING(name) (Entry) refuse_##name,
static const Entry entries[] = {
#include "entries.inc"
};

/* Each version only appends to the table of the one before. */
static const Entry *get_api(uint32_t version) {
    return version >= 1 && version <= NEWEST_API_VERSION ? entries : NULL;
}

static const char *get_version(void) {
    return NEWEST_RELEASE;
}

const OrtApiBase *OrtGetApiBase(void) {
    static const OrtApiBase base = {get_api, get_version};
    return &base;
}

/* Java's library does not load without this. */
OrtStatus *OrtSessionOptionsAppendExecutionProvider_CPU(OrtSessionOptions *options,
                                                        int uses_arena) {
    (void)uses_arena;
    REQUIRE(options != NULL);
    return NULL;
}
