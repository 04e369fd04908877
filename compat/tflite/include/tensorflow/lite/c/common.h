/* The structs whose fields programs read: tensors, their shapes and their quantisation. */
#ifndef LICHEN_TFLITE_COMMON_H
#define LICHEN_TFLITE_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tensorflow/lite/c/c_api_types.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TF_LITE_ENSURE_STATUS(call)                                                                \
    do {                                                                                           \
        const TfLiteStatus ensured_status = (call);                                                \
        if (ensured_status != kTfLiteOk) {                                                         \
            return ensured_status;                                                                 \
        }                                                                                          \
    } while (0)

/* MSVC warns of an array without a size. */
#ifdef _MSC_VER
#define LICHEN_TFLITE_ANY_SIZE 1
#else
#define LICHEN_TFLITE_ANY_SIZE
#endif

typedef struct TfLiteIntArray {
    int size;
    int data[LICHEN_TFLITE_ANY_SIZE];
} TfLiteIntArray;

typedef struct TfLiteFloatArray {
    int size;
    float data[LICHEN_TFLITE_ANY_SIZE];
} TfLiteFloatArray;

/* These return NULL for a negative size, or without memory. */
TFL_CAPI_EXPORT TfLiteIntArray *TfLiteIntArrayCreate(int size);
TFL_CAPI_EXPORT TfLiteIntArray *TfLiteIntArrayCopy(const TfLiteIntArray *array);
TFL_CAPI_EXPORT TfLiteFloatArray *TfLiteFloatArrayCreate(int size);

TFL_CAPI_EXPORT int TfLiteIntArrayEqual(const TfLiteIntArray *a, const TfLiteIntArray *b);
TFL_CAPI_EXPORT int TfLiteIntArrayEqualsArray(const TfLiteIntArray *array, int size,
                                              const int *items);
TFL_CAPI_EXPORT void TfLiteIntArrayFree(TfLiteIntArray *array);
TFL_CAPI_EXPORT void TfLiteFloatArrayFree(TfLiteFloatArray *array);

typedef struct TfLiteComplex64 {
    float re, im;
} TfLiteComplex64;

typedef struct TfLiteComplex128 {
    double re, im;
} TfLiteComplex128;

typedef struct TfLiteFloat16 {
    uint16_t data;
} TfLiteFloat16;

typedef struct TfLiteBFloat16 {
    uint16_t data;
} TfLiteBFloat16;

/* Such as "FLOAT32". */
TFL_CAPI_EXPORT const char *TfLiteTypeGetName(TfLiteType type);

typedef enum TfLiteQuantizationType {
    kTfLiteNoQuantization = 0,
    kTfLiteAffineQuantization = 1
} TfLiteQuantizationType;

typedef struct TfLiteQuantization {
    TfLiteQuantizationType type;
    void *params; /* A TfLiteAffineQuantization, or NULL. */
} TfLiteQuantization;

typedef struct TfLiteAffineQuantization {
    TfLiteFloatArray *scale;
    TfLiteIntArray *zero_point;
    int32_t quantized_dimension;
} TfLiteAffineQuantization;

typedef union TfLitePtrUnion {
    int32_t *i32;
    uint32_t *u32;
    int64_t *i64;
    uint64_t *u64;
    float *f;
    TfLiteFloat16 *f16;
    TfLiteBFloat16 *bf16;
    double *f64;
    char *raw;
    const char *raw_const;
    uint8_t *uint8;
    bool *b;
    int16_t *i16;
    uint16_t *ui16;
    TfLiteComplex64 *c64;
    TfLiteComplex128 *c128;
    int8_t *int8;
    void *data;
} TfLitePtrUnion;

typedef enum TfLiteAllocationType {
    kTfLiteMemNone = 0,
    kTfLiteMmapRo = 1,
    kTfLiteArenaRw = 2, /* Numbers, in memory that the interpreter owns. */
    kTfLiteArenaRwPersistent = 3,
    kTfLiteDynamic = 4, /* Strings, in memory from malloc that the tensor owns. */
    kTfLitePersistentRo = 5,
    kTfLiteCustom = 6, /* Numbers, in the program's memory. */
    kTfLiteVariantObject = 7
} TfLiteAllocationType;

typedef struct TfLiteCustomAllocation {
    void *data;
    size_t bytes;
} TfLiteCustomAllocation;

typedef enum TfLiteCustomAllocationFlags {
    kTfLiteCustomAllocationFlagsNone = 0,
    kTfLiteCustomAllocationFlagsSkipAlignCheck = 1
} TfLiteCustomAllocationFlags;

typedef int TfLiteBufferHandle;
enum { kTfLiteNullBufferHandle = -1 };

typedef struct TfLiteSparsity TfLiteSparsity;

/* The data of n strings is n as an int32, then n + 1 int32 offsets from the data's start, which
 * bound the strings, and then their bytes. */
typedef struct TfLiteTensor {
    TfLiteType type;
    TfLitePtrUnion data; /* NULL until the tensors are allocated. */
    TfLiteIntArray *dims;
    TfLiteQuantizationParams params;
    TfLiteAllocationType allocation_type;
    size_t bytes;
    const void *allocation;
    const char *name;
    TfLiteDelegate *delegate;
    TfLiteBufferHandle buffer_handle;
    bool data_is_stale;
    bool is_variable;
    TfLiteQuantization quantization;
    TfLiteSparsity *sparsity;
    const TfLiteIntArray *dims_signature; /* With -1 for each size that the model leaves open. */
} TfLiteTensor;

/* Changes the size of a tensor of strings, and does nothing to any other. */
TFL_CAPI_EXPORT TfLiteStatus TfLiteTensorRealloc(size_t bytes, TfLiteTensor *tensor);

/* The rest lets bindings compile. lichen calls no kernel or delegate that is written against it. */

typedef struct TfLiteNode TfLiteNode;
typedef struct TfLiteRegistration TfLiteRegistration;
typedef struct TfLiteContext TfLiteContext;

/* Its leading fields. */
struct TfLiteContext {
    size_t tensors_size;
    TfLiteStatus (*GetExecutionPlan)(TfLiteContext *context, TfLiteIntArray **plan);
    TfLiteTensor *tensors;
    void *impl_;
    TfLiteStatus (*ResizeTensor)(TfLiteContext *context, TfLiteTensor *tensor,
                                 TfLiteIntArray *dims);
    void (*ReportError)(TfLiteContext *context, const char *format, ...);
    TfLiteStatus (*AddTensors)(TfLiteContext *context, int count, int *first_index);
    TfLiteStatus (*GetNodeAndRegistration)(TfLiteContext *context, int index, TfLiteNode **node,
                                           TfLiteRegistration **registration);
};

struct TfLiteRegistration {
    void *(*init)(TfLiteContext *context, const char *buffer, size_t length);
    void (*free)(TfLiteContext *context, void *buffer);
    TfLiteStatus (*prepare)(TfLiteContext *context, TfLiteNode *node);
    TfLiteStatus (*invoke)(TfLiteContext *context, TfLiteNode *node);
    const char *(*profiling_string)(const TfLiteContext *context, const TfLiteNode *node);
    int32_t builtin_code;
    const char *custom_name;
    int version;
    void *registration_external;
    void *(*async_kernel)(TfLiteContext *context, TfLiteNode *node);
    uint64_t inplace_operator;
};

struct TfLiteDelegate {
    void *data_;
    TfLiteStatus (*Prepare)(TfLiteContext *context, TfLiteDelegate *delegate);
    TfLiteStatus (*CopyFromBufferHandle)(TfLiteContext *context, TfLiteDelegate *delegate,
                                         TfLiteBufferHandle handle, TfLiteTensor *tensor);
    TfLiteStatus (*CopyToBufferHandle)(TfLiteContext *context, TfLiteDelegate *delegate,
                                       TfLiteBufferHandle handle, TfLiteTensor *tensor);
    void (*FreeBufferHandle)(TfLiteContext *context, TfLiteDelegate *delegate,
                             TfLiteBufferHandle *handle);
    int64_t flags;
    void *opaque_delegate_builder;
};

#ifdef __cplusplus
}
#endif

#endif
