/* Values, and tensors of numbers. */
#ifndef LICHEN_ORT_VALUE_H
#define LICHEN_ORT_VALUE_H

#include "types.h"

/* The caller may write to a tensor at any time, so no one else shares its elements. Containers
 * never change. An optional is always empty, since a full one is simply its content. */
struct OrtValue {
    volatile long references;
    lichen_kind kind;
    lichen_value *held;      /* A container, or the owner of `data`, or NULL. */
    OrtAllocator *allocator; /* It frees `data`, unless it is NULL. */
    void *data;              /* Strings are lichen_strings, each with a block of its own. */
    size_t count;
    lichen_type type;
    int32_t rank;
    int64_t shape[];
};

static inline bool is_tensor(const OrtValue *value) {
    return value != NULL && value->kind == LICHEN_TENSOR;
}

static inline size_t tensor_bytes(const OrtValue *value) {
    return value->count * lichen_type_size(value->type);
}

/* From the numbers of lichen to those of ONNX Runtime. */
int lc_ort_kind_of(lichen_kind kind);
int lc_ort_type_of(lichen_type type);

OrtValue *lc_ort_value_retain(OrtValue *value);

/* Takes over the reference to `source`, even on failure, and copies only what others hold. */
OrtStatus *lc_ort_value_adopt(lichen_value *source, OrtValue **out);

/* Copies the elements of a tensor of the same type and shape. */
OrtStatus *lc_ort_value_fill(OrtValue *value, const lichen_value *source);

/* The present content, which later writes do not change. The caller releases it. */
lichen_value *lc_ort_value_snapshot(const OrtValue *value, lichen_error *error);

void ReleaseValue(OrtValue *value);
OrtStatus *CreateTensorAsOrtValue(OrtAllocator *allocator, const int64_t *shape, size_t rank,
                                  int type, OrtValue **out);
OrtStatus *CreateTensorWithDataAsOrtValue(const OrtMemoryInfo *info, void *data, size_t size,
                                          const int64_t *shape, size_t rank, int type,
                                          OrtValue **out);
OrtStatus *CreateTensorWithDataAndDeleterAsOrtValue(OrtAllocator *deleter, void *data, size_t size,
                                                    const int64_t *shape, size_t rank, int type,
                                                    OrtValue **out);
OrtStatus *GetValueType(const OrtValue *value, int *out);
OrtStatus *HasValue(const OrtValue *value, int *out);
OrtStatus *IsTensor(const OrtValue *value, int *out);
OrtStatus *IsSparseTensor(const OrtValue *value, int *out);
OrtStatus *GetTensorData(const OrtValue *value, void **out);
OrtStatus *GetTensorSizeInBytes(const OrtValue *value, size_t *out);
OrtStatus *GetTensorMemoryInfo(const OrtValue *value, const OrtMemoryInfo **out);
OrtStatus *GetTensorElementTypeAndShapeDataReference(const OrtValue *value, int *type,
                                                     const int64_t **shape, size_t *rank);
OrtStatus *TensorAt(OrtValue *value, const int64_t *location, size_t rank, void **out);

#endif
