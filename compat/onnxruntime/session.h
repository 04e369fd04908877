/* Opening a session, and what it tells of its inputs and outputs. */
#ifndef LICHEN_ORT_SESSION_H
#define LICHEN_ORT_SESSION_H

#include "pool.h"

struct OrtSession {
    Pool pool;
};

void ReleaseSession(OrtSession *session);
OrtStatus *CreateSession(const OrtEnv *env, const PathChar *path, const OrtSessionOptions *options,
                         OrtSession **out);
OrtStatus *CreateSessionFromArray(const OrtEnv *env, const void *bytes, size_t size,
                                  const OrtSessionOptions *options, OrtSession **out);
OrtStatus *SessionGetInputCount(const OrtSession *session, size_t *out);
OrtStatus *SessionGetInputName(const OrtSession *session, size_t index, OrtAllocator *allocator,
                               char **out);
OrtStatus *SessionGetInputTypeInfo(const OrtSession *session, size_t index, OrtTypeInfo **out);
OrtStatus *SessionGetOutputCount(const OrtSession *session, size_t *out);
OrtStatus *SessionGetOutputName(const OrtSession *session, size_t index, OrtAllocator *allocator,
                                char **out);
OrtStatus *SessionGetOutputTypeInfo(const OrtSession *session, size_t index, OrtTypeInfo **out);
OrtStatus *SessionGetOverridableInitializerCount(const OrtSession *session, size_t *out);
OrtStatus *SessionGetOverridableInitializerName(const OrtSession *session, size_t index,
                                                OrtAllocator *allocator, char **out);
OrtStatus *SessionGetOverridableInitializerTypeInfo(const OrtSession *session, size_t index,
                                                    OrtTypeInfo **out);
OrtStatus *SessionGetMemoryInfoForInputs(const OrtSession *session, const OrtMemoryInfo **infos,
                                         size_t count);
OrtStatus *SessionGetMemoryInfoForOutputs(const OrtSession *session, const OrtMemoryInfo **infos,
                                          size_t count);

#endif
