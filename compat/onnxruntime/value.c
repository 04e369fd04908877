#include "value.h"

#include "allocator.h"
#include "status.h"
#include "string_tensor.h"
#include "system.h"

#include <stdlib.h>
#include <string.h>

/* The element types whose numbers are not ONNX's. */
enum { ORT_UINT2 = 24, ORT_INT2 = 25, ORT_FLOAT8E8M0 = 26 };

int lc_ort_kind_of(lichen_kind kind) {
    return kind == LICHEN_OPTIONAL ? ONNX_TYPE_OPTIONAL : kind;
}

int lc_ort_type_of(lichen_type type) {
    switch (type) {
    case LICHEN_U2:
        return ORT_UINT2;
    case LICHEN_I2:
        return ORT_INT2;
    case LICHEN_F8_E8M0:
        return ORT_FLOAT8E8M0;
    default:
        return type <= LICHEN_F4_E2M1 ? type : LICHEN_TYPE_UNKNOWN;
    }
}

/* ONNX Runtime packs elements that are narrower than a byte, and lichen does not. */
static OrtStatus *find_type(int number, lichen_type *type) {
    *type = number == ORT_FLOAT8E8M0 ? LICHEN_F8_E8M0 : number;
    if (number == ORT_FLOAT8E8M0 || (number >= LICHEN_F32 && number < LICHEN_U4)) {
        return NULL;
    }
    return lc_ort_fail(ORT_NOT_IMPLEMENTED, "tensors of element type %d are not implemented",
                       number);
}

/* Makes a tensor that has no elements yet. */
static OrtStatus *create_tensor(int number, const int64_t *shape, size_t rank, OrtValue **out) {
    lichen_type type;
    OrtStatus *status = find_type(number, &type);
    if (status != NULL) {
        return status;
    }
    if ((shape == NULL && rank > 0) || rank > INT16_MAX) {
        return lc_ort_fail(ORT_INVALID_ARGUMENT, "a shape of rank %zu is NULL or too long", rank);
    }
    size_t count = 1;
    size_t most = PTRDIFF_MAX / lichen_type_size(type);
    for (size_t axis = 0; axis < rank; axis++) {
        if (shape[axis] < 0 || (shape[axis] > 0 && count > most / (uint64_t)shape[axis])) {
            return lc_ort_fail(ORT_INVALID_ARGUMENT,
                               "dimension %zu of a tensor is %lld, which is negative or too large",
                               axis, (long long)shape[axis]);
        }
        count *= (size_t)shape[axis];
    }
    OrtValue *value = calloc(1, sizeof *value + rank * sizeof *shape);
    if (value == NULL) {
        return lc_ort_out_of_memory();
    }
    value->references = 1;
    value->kind = LICHEN_TENSOR;
    value->count = count;
    value->type = type;
    value->rank = (int32_t)rank;
    for (size_t axis = 0; axis < rank; axis++) {
        value->shape[axis] = shape[axis];
    }
    *out = value;
    return NULL;
}

static OrtStatus *allocate_elements(OrtValue *value, OrtAllocator *allocator) {
    value->data = allocator->Alloc(allocator, tensor_bytes(value));
    if (value->data == NULL) {
        return value->count == 0 ? NULL : lc_ort_out_of_memory();
    }
    value->allocator = allocator;
    if (value->type == LICHEN_STRING) {
        memset(value->data, 0, tensor_bytes(value));
    }
    return NULL;
}

/* Hands the value to the caller, unless making it has failed. */
static OrtStatus *deliver(OrtStatus *status, OrtValue *value, OrtValue **out) {
    if (status == NULL) {
        *out = value;
    } else {
        ReleaseValue(value);
    }
    return status;
}

OrtValue *lc_ort_value_retain(OrtValue *value) {
    lc_ort_count_add(&value->references, 1);
    return value;
}

void ReleaseValue(OrtValue *value) {
    if (value == NULL || lc_ort_count_add(&value->references, -1) > 0) {
        return;
    }
    if (value->allocator != NULL) {
        if (value->type == LICHEN_STRING) {
            lc_ort_strings_free(value);
        }
        value->allocator->Free(value->allocator, value->data);
    }
    lichen_value_release(value->held);
    free(value);
}

OrtStatus *lc_ort_value_fill(OrtValue *value, const lichen_value *source) {
    if (value->type == LICHEN_STRING) {
        return lc_ort_strings_copy(value, lichen_value_data(source));
    }
    if (value->count > 0) {
        memmove(value->data, lichen_value_data(source), tensor_bytes(value));
    }
    return NULL;
}

static OrtStatus *adopt_tensor(lichen_value *source, OrtValue **out) {
    OrtValue *value = NULL;
    OrtStatus *status =
        create_tensor(lc_ort_type_of(lichen_value_type(source)), lichen_value_shape(source),
                      (size_t)lichen_value_rank(source), &value);
    if (status != NULL) {
        return status;
    }
    value->data = lichen_value_writable_data(source);
    if (value->data != NULL) {
        value->held = lichen_value_retain(source);
        return deliver(NULL, value, out);
    }
    status = allocate_elements(value, lc_ort_default_allocator());
    return deliver(status != NULL ? status : lc_ort_value_fill(value, source), value, out);
}

static OrtStatus *adopt_container(const lichen_value *source, OrtValue **out) {
    if (lichen_value_kind(source) == LICHEN_OPTIONAL && lichen_value_count(source) > 0) {
        return lc_ort_value_adopt(lichen_value_retain(lichen_value_item(source, 0)), out);
    }
    OrtValue *value = calloc(1, sizeof *value);
    if (value == NULL) {
        return lc_ort_out_of_memory();
    }
    value->references = 1;
    value->kind = lichen_value_kind(source);
    value->held = lichen_value_retain(source);
    *out = value;
    return NULL;
}

OrtStatus *lc_ort_value_adopt(lichen_value *source, OrtValue **out) {
    OrtStatus *status = lichen_value_kind(source) == LICHEN_TENSOR ? adopt_tensor(source, out)
                                                                   : adopt_container(source, out);
    lichen_value_release(source);
    return status;
}

lichen_value *lc_ort_value_snapshot(const OrtValue *value, lichen_error *error) {
    if (!is_tensor(value)) {
        return lichen_value_retain(value->held);
    }
    if (value->type == LICHEN_STRING || value->count == 0) {
        return lichen_value_create(value->type, value->shape, value->rank, value->data, error);
    }
    /* lichen refuses elements that are not aligned, as those in a Java buffer may be. */
    lichen_value *copy = lichen_value_create(value->type, value->shape, value->rank, NULL, error);
    if (copy != NULL) {
        memcpy(lichen_value_writable_data(copy), value->data, tensor_bytes(value));
    }
    return copy;
}

OrtStatus *CreateTensorAsOrtValue(OrtAllocator *allocator, const int64_t *shape, size_t rank,
                                  int type, OrtValue **out) {
    REQUIRE(allocator != NULL && out != NULL);
    OrtValue *value = NULL;
    OrtStatus *status = create_tensor(type, shape, rank, &value);
    return status != NULL ? status : deliver(allocate_elements(value, allocator), value, out);
}

OrtStatus *CreateTensorWithDataAsOrtValue(const OrtMemoryInfo *info, void *data, size_t size,
                                          const int64_t *shape, size_t rank, int type,
                                          OrtValue **out) {
    REQUIRE(info != NULL && type != LICHEN_STRING && out != NULL);
    OrtValue *value = NULL;
    OrtStatus *status = create_tensor(type, shape, rank, &value);
    if (status != NULL) {
        return status;
    }
    value->data = data;
    size_t given = data != NULL ? size : 0;
    if (given < tensor_bytes(value)) {
        status = lc_ort_fail(ORT_INVALID_ARGUMENT, "a tensor's buffer has %zu bytes; expected %zu",
                             given, tensor_bytes(value));
    }
    return deliver(status, value, out);
}

OrtStatus *CreateTensorWithDataAndDeleterAsOrtValue(OrtAllocator *deleter, void *data, size_t size,
                                                    const int64_t *shape, size_t rank, int type,
                                                    OrtValue **out) {
    REQUIRE(deleter != NULL);
    OrtStatus *status =
        CreateTensorWithDataAsOrtValue(deleter->Info(deleter), data, size, shape, rank, type, out);
    if (status == NULL) {
        (*out)->allocator = deleter;
    }
    return status;
}

OrtStatus *GetValueType(const OrtValue *value, int *out) {
    REQUIRE(value != NULL && out != NULL);
    *out = value->kind == LICHEN_OPTIONAL ? ONNX_TYPE_UNKNOWN : lc_ort_kind_of(value->kind);
    return NULL;
}

OrtStatus *HasValue(const OrtValue *value, int *out) {
    REQUIRE(value != NULL && out != NULL);
    *out = value->kind != LICHEN_OPTIONAL;
    return NULL;
}

OrtStatus *IsTensor(const OrtValue *value, int *out) {
    REQUIRE(value != NULL && out != NULL);
    *out = is_tensor(value);
    return NULL;
}

OrtStatus *IsSparseTensor(const OrtValue *value, int *out) {
    REQUIRE(value != NULL && out != NULL);
    *out = 0;
    return NULL;
}

OrtStatus *GetTensorData(const OrtValue *value, void **out) {
    REQUIRE(is_tensor(value) && out != NULL);
    *out = value->data;
    return NULL;
}

OrtStatus *GetTensorSizeInBytes(const OrtValue *value, size_t *out) {
    REQUIRE(is_tensor(value) && value->type != LICHEN_STRING && out != NULL);
    *out = tensor_bytes(value);
    return NULL;
}

OrtStatus *GetTensorMemoryInfo(const OrtValue *value, const OrtMemoryInfo **out) {
    REQUIRE(is_tensor(value));
    return AllocatorGetInfo(lc_ort_default_allocator(), out);
}

OrtStatus *GetTensorElementTypeAndShapeDataReference(const OrtValue *value, int *type,
                                                     const int64_t **shape, size_t *rank) {
    REQUIRE(is_tensor(value) && type != NULL && shape != NULL && rank != NULL);
    *type = lc_ort_type_of(value->type);
    *shape = value->rank > 0 ? value->shape : NULL;
    *rank = (size_t)value->rank;
    return NULL;
}

OrtStatus *TensorAt(OrtValue *value, const int64_t *location, size_t rank, void **out) {
    REQUIRE(is_tensor(value) && value->type != LICHEN_STRING && out != NULL);
    REQUIRE(rank == (size_t)value->rank && (location != NULL || rank == 0));
    size_t index = 0;
    for (size_t axis = 0; axis < rank; axis++) {
        REQUIRE(location[axis] >= 0 && location[axis] < value->shape[axis]);
        index = index * (size_t)value->shape[axis] + (size_t)location[axis];
    }
    *out = (char *)value->data + index * lichen_type_size(value->type);
    return NULL;
}
