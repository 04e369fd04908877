/* All that the library exports. */
#ifndef LICHEN_ORT_API_H
#define LICHEN_ORT_API_H

#include "types.h"

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

typedef void (*Entry)(void);

typedef struct OrtApiBase {
    const Entry *(*GetApi)(uint32_t version);
    const char *(*GetVersionString)(void);
} OrtApiBase;

EXPORTED const OrtApiBase *OrtGetApiBase(void);
EXPORTED OrtStatus *OrtSessionOptionsAppendExecutionProvider_CPU(OrtSessionOptions *options,
                                                                 int uses_arena);

#endif
