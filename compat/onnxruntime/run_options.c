#include "run_options.h"

#include "allocator.h"
#include "pairs.h"
#include "status.h"
#include "system.h"

#include <stdlib.h>

/* It lives on the stack of the thread that runs. */
typedef struct ActiveRun {
    struct ActiveRun *next;
    lichen_session *session;
} ActiveRun;

struct OrtRunOptions {
    Lock *lock; /* For the next two. */
    ActiveRun *runs;
    bool is_terminated;
    /* These are kept only to be read back. */
    int log_severity;
    int log_verbosity;
    char *tag;
    OrtKeyValuePairs config;
};

OrtStatus *CreateRunOptions(OrtRunOptions **out) {
    REQUIRE(out != NULL);
    OrtRunOptions *options = malloc(sizeof *options);
    if (options == NULL) {
        return lc_ort_out_of_memory();
    }
    *options = (OrtRunOptions){.lock = lc_ort_lock_create(), .log_severity = -1};
    if (options->lock == NULL) {
        free(options);
        return lc_ort_out_of_memory();
    }
    *out = options;
    return NULL;
}

void ReleaseRunOptions(OrtRunOptions *options) {
    if (options != NULL) {
        lc_ort_lock_destroy(options->lock);
        lc_ort_pairs_clear(&options->config);
        free(options->tag);
        free(options);
    }
}

static void set_terminated(OrtRunOptions *options, bool is_terminated) {
    lc_ort_lock(options->lock);
    options->is_terminated = is_terminated;
    for (const ActiveRun *run = options->runs; run != NULL && is_terminated; run = run->next) {
        lichen_session_set_stopped(run->session, 1);
    }
    lc_ort_unlock(options->lock);
}

OrtStatus *RunOptionsSetTerminate(OrtRunOptions *options) {
    REQUIRE(options != NULL);
    set_terminated(options, true);
    return NULL;
}

OrtStatus *RunOptionsUnsetTerminate(OrtRunOptions *options) {
    REQUIRE(options != NULL);
    set_terminated(options, false);
    return NULL;
}

static void enlist(OrtRunOptions *options, ActiveRun *run) {
    lc_ort_lock(options->lock);
    run->next = options->runs;
    options->runs = run;
    lichen_session_set_stopped(run->session, options->is_terminated);
    lc_ort_unlock(options->lock);
}

static void delist(OrtRunOptions *options, const ActiveRun *run) {
    lc_ort_lock(options->lock);
    ActiveRun **link = &options->runs;
    while (*link != run) {
        link = &(*link)->next;
    }
    *link = run->next;
    lc_ort_unlock(options->lock);
    lichen_session_set_stopped(run->session, 0);
}

OrtStatus *lc_ort_run_stoppably(lichen_session *session, OrtRunOptions *options) {
    ActiveRun run = {.session = session};
    lichen_error error;
    if (options != NULL) {
        enlist(options, &run);
    }
    lichen_status status = lichen_session_run(session, &error);
    if (options != NULL) {
        delist(options, &run);
    }
    if (status == LICHEN_ERROR_CANCELLED) {
        /* No code tells this from other failures, so programs look for "terminate flag". */
        return CreateStatus(ORT_FAIL, "the run ended because the terminate flag is set");
    }
    return status == LICHEN_OK ? NULL : lc_ort_status_of(&error);
}

OrtStatus *RunOptionsSetRunLogVerbosityLevel(OrtRunOptions *options, int level) {
    REQUIRE(options != NULL);
    options->log_verbosity = level;
    return NULL;
}

OrtStatus *RunOptionsGetRunLogVerbosityLevel(const OrtRunOptions *options, int *out) {
    REQUIRE(options != NULL && out != NULL);
    *out = options->log_verbosity;
    return NULL;
}

OrtStatus *RunOptionsSetRunLogSeverityLevel(OrtRunOptions *options, int level) {
    REQUIRE(options != NULL);
    options->log_severity = level;
    return NULL;
}

OrtStatus *RunOptionsGetRunLogSeverityLevel(const OrtRunOptions *options, int *out) {
    REQUIRE(options != NULL && out != NULL);
    *out = options->log_severity;
    return NULL;
}

OrtStatus *RunOptionsSetRunTag(OrtRunOptions *options, const char *tag) {
    REQUIRE(options != NULL && tag != NULL);
    char *copy = lc_ort_copy_text(tag);
    if (copy == NULL) {
        return lc_ort_out_of_memory();
    }
    free(options->tag);
    options->tag = copy;
    return NULL;
}

OrtStatus *RunOptionsGetRunTag(const OrtRunOptions *options, const char **out) {
    REQUIRE(options != NULL && out != NULL);
    *out = options->tag != NULL ? options->tag : "";
    return NULL;
}

OrtStatus *AddRunConfigEntry(OrtRunOptions *options, const char *key, const char *value) {
    REQUIRE(options != NULL && key != NULL && key[0] != '\0' && value != NULL);
    return lc_ort_pairs_set(&options->config, key, value) ? NULL : lc_ort_out_of_memory();
}

const char *GetRunConfigEntry(const OrtRunOptions *options, const char *key) {
    return options != NULL ? GetKeyValue(&options->config, key) : NULL;
}
