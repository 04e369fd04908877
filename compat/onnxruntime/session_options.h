/* Session options. */
#ifndef LICHEN_ORT_SESSION_OPTIONS_H
#define LICHEN_ORT_SESSION_OPTIONS_H

#include "types.h"

/* `options` may be NULL. The caller releases `*out`, even on failure. */
OrtStatus *lc_ort_options_translate(const OrtSessionOptions *options, const OrtEnv *env,
                                    lichen_options **out);

OrtStatus *CreateSessionOptions(OrtSessionOptions **out);
void ReleaseSessionOptions(OrtSessionOptions *options);
OrtStatus *CloneSessionOptions(const OrtSessionOptions *options, OrtSessionOptions **out);
OrtStatus *SetIntraOpNumThreads(OrtSessionOptions *options, int threads);
OrtStatus *DisablePerSessionThreads(OrtSessionOptions *options);
OrtStatus *SetSessionGraphOptimizationLevel(OrtSessionOptions *options, int level);
OrtStatus *AddSessionConfigEntry(OrtSessionOptions *options, const char *key, const char *value);
OrtStatus *HasSessionConfigEntry(const OrtSessionOptions *options, const char *key, int *out);
OrtStatus *GetSessionConfigEntry(const OrtSessionOptions *options, const char *key, char *buffer,
                                 size_t *size);
OrtStatus *AddExternalInitializersFromFilesInMemory(OrtSessionOptions *options,
                                                    const PathChar *const *names,
                                                    char *const *contents, const size_t *sizes,
                                                    size_t count);

#endif
