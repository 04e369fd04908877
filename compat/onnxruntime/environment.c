#include "environment.h"

#include "status.h"

#include <stdlib.h>

struct OrtEnv {
    int threads;
};

struct OrtThreadingOptions {
    int threads;
};

int lc_ort_env_threads(const OrtEnv *env) {
    return env != NULL ? env->threads : 0;
}

/* lichen logs nothing, so all four ways to make an environment drop what concerns logging. */
OrtStatus *CreateEnvWithGlobalThreadPools(int log_level, const char *log_name,
                                          const OrtThreadingOptions *threading, OrtEnv **out) {
    (void)log_level;
    (void)log_name;
    REQUIRE(out != NULL);
    *out = malloc(sizeof **out);
    if (*out == NULL) {
        return lc_ort_out_of_memory();
    }
    (*out)->threads = threading != NULL ? threading->threads : 0;
    return NULL;
}

OrtStatus *CreateEnv(int log_level, const char *log_name, OrtEnv **out) {
    return CreateEnvWithGlobalThreadPools(log_level, log_name, NULL, out);
}

OrtStatus *CreateEnvWithCustomLoggerAndGlobalThreadPools(void (*logger)(void), void *logger_data,
                                                         int log_level, const char *log_name,
                                                         const OrtThreadingOptions *threading,
                                                         OrtEnv **out) {
    (void)logger;
    (void)logger_data;
    return CreateEnvWithGlobalThreadPools(log_level, log_name, threading, out);
}

OrtStatus *CreateEnvWithCustomLogger(void (*logger)(void), void *logger_data, int log_level,
                                     const char *log_name, OrtEnv **out) {
    return CreateEnvWithCustomLoggerAndGlobalThreadPools(logger, logger_data, log_level, log_name,
                                                         NULL, out);
}

void ReleaseEnv(OrtEnv *env) {
    free(env);
}

OrtStatus *CreateThreadingOptions(OrtThreadingOptions **out) {
    REQUIRE(out != NULL);
    *out = calloc(1, sizeof **out);
    return *out != NULL ? NULL : lc_ort_out_of_memory();
}

OrtStatus *SetGlobalIntraOpNumThreads(OrtThreadingOptions *threading, int threads) {
    REQUIRE(threading != NULL);
    threading->threads = threads;
    return NULL;
}

void ReleaseThreadingOptions(OrtThreadingOptions *threading) {
    free(threading);
}

/* The list is constant, so releasing it does nothing. */
OrtStatus *GetAvailableProviders(const char *const **out, int *count) {
    static const char *const providers[] = {"CPUExecutionProvider"};
    REQUIRE(out != NULL && count != NULL);
    *out = providers;
    *count = 1;
    return NULL;
}

const char *GetBuildInfoString(void) {
    return "ORT Build Info: lichen " LICHEN_VERSION;
}
