/* The environment, and the list of providers. */
#ifndef LICHEN_ORT_ENVIRONMENT_H
#define LICHEN_ORT_ENVIRONMENT_H

#include "types.h"

/* What sessions without threads of their own take; 0 for the default. */
int lc_ort_env_threads(const OrtEnv *env);

OrtStatus *CreateEnvWithGlobalThreadPools(int log_level, const char *log_name,
                                          const OrtThreadingOptions *threading, OrtEnv **out);
OrtStatus *CreateEnv(int log_level, const char *log_name, OrtEnv **out);
OrtStatus *CreateEnvWithCustomLoggerAndGlobalThreadPools(void (*logger)(void), void *logger_data,
                                                         int log_level, const char *log_name,
                                                         const OrtThreadingOptions *threading,
                                                         OrtEnv **out);
OrtStatus *CreateEnvWithCustomLogger(void (*logger)(void), void *logger_data, int log_level,
                                     const char *log_name, OrtEnv **out);
void ReleaseEnv(OrtEnv *env);
OrtStatus *CreateThreadingOptions(OrtThreadingOptions **out);
OrtStatus *SetGlobalIntraOpNumThreads(OrtThreadingOptions *threading, int threads);
void ReleaseThreadingOptions(OrtThreadingOptions *threading);
OrtStatus *GetAvailableProviders(const char *const **out, int *count);
const char *GetBuildInfoString(void);

#endif
