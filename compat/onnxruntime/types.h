/* The types and numbers of ONNX Runtime's C API that this layer needs. Enumerations are ints.
 *
 * Functions with CamelCase names are that API's entries, and mean what its manual says. */
#ifndef LICHEN_ORT_TYPES_H
#define LICHEN_ORT_TYPES_H

#include <lichen.h>
#include <stdbool.h>

#ifdef _WIN32
typedef wchar_t PathChar;
#else
typedef char PathChar;
#endif

enum {
    ORT_FAIL = 1,
    ORT_INVALID_ARGUMENT = 2,
    ORT_NO_SUCHFILE = 3,
    ORT_INVALID_PROTOBUF = 7,
    ORT_NOT_IMPLEMENTED = 9,
    ORT_EP_FAIL = 11
};

enum {
    ONNX_TYPE_UNKNOWN = 0,
    ONNX_TYPE_TENSOR = 1,
    ONNX_TYPE_SEQUENCE = 2,
    ONNX_TYPE_MAP = 3,
    ONNX_TYPE_OPTIONAL = 6
};

typedef struct OrtEnv OrtEnv;
typedef struct OrtIoBinding OrtIoBinding;
typedef struct OrtKeyValuePairs OrtKeyValuePairs;
typedef struct OrtMemoryInfo OrtMemoryInfo;
typedef struct OrtModelMetadata OrtModelMetadata;
typedef struct OrtRunOptions OrtRunOptions;
typedef struct OrtSession OrtSession;
typedef struct OrtSessionOptions OrtSessionOptions;
typedef struct OrtStatus OrtStatus;
typedef struct OrtThreadingOptions OrtThreadingOptions;
typedef struct OrtValue OrtValue;

/* It also stands for the descriptions of tensors, sequences, maps and optionals. */
typedef struct OrtTypeInfo OrtTypeInfo;

/* Callers fill in their own, and call through ours. Those after Info may be NULL or missing. */
typedef struct OrtAllocator OrtAllocator;
struct OrtAllocator {
    uint32_t version;
    void *(*Alloc)(OrtAllocator *self, size_t size);
    void (*Free)(OrtAllocator *self, void *block);
    const OrtMemoryInfo *(*Info)(const OrtAllocator *self);
    void *(*Reserve)(OrtAllocator *self, size_t size);
    OrtStatus *(*GetStats)(const OrtAllocator *self, OrtKeyValuePairs **out);
    void *(*AllocOnStream)(OrtAllocator *self, size_t size, void *stream);
    OrtStatus *(*Shrink)(OrtAllocator *self);
};

#endif
