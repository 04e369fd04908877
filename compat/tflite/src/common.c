/* The public functions of arrays, types and tensors, which need no interpreter. */
#include <string.h>

#include "tensorflow/lite/c/c_api.h"

/* ---- Arrays --------------------------------------------------------------------------------- */

/* Each is a block from malloc, since bindings free a tensor's shape themselves. */
TfLiteIntArray *TfLiteIntArrayCreate(int size) {
    TfLiteIntArray *array = size >= 0 ? calloc((size_t)size + 1, sizeof(int)) : NULL;
    if (array != NULL) {
        array->size = size;
    }
    return array;
}

TfLiteFloatArray *TfLiteFloatArrayCreate(int size) {
    TfLiteFloatArray *array = size >= 0 ? calloc((size_t)size + 1, sizeof(float)) : NULL;
    if (array != NULL) {
        array->size = size;
    }
    return array;
}

TfLiteIntArray *TfLiteIntArrayCopy(const TfLiteIntArray *array) {
    TfLiteIntArray *copy = array != NULL ? TfLiteIntArrayCreate(array->size) : NULL;
    if (copy != NULL) {
        memcpy(copy->data, array->data, (size_t)array->size * sizeof(int));
    }
    return copy;
}

int TfLiteIntArrayEqualsArray(const TfLiteIntArray *array, int size, const int *items) {
    if (array == NULL) {
        return size == 0;
    }
    return array->size == size &&
           (size == 0 || memcmp(array->data, items, (size_t)size * sizeof(int)) == 0);
}

int TfLiteIntArrayEqual(const TfLiteIntArray *a, const TfLiteIntArray *b) {
    if (a == NULL || b == NULL) {
        return a == b;
    }
    return TfLiteIntArrayEqualsArray(a, b->size, b->data);
}

void TfLiteIntArrayFree(TfLiteIntArray *array) {
    free(array);
}

void TfLiteFloatArrayFree(TfLiteFloatArray *array) {
    free(array);
}

/* ---- Types ---------------------------------------------------------------------------------- */

const char *TfLiteTypeGetName(TfLiteType type) {
    static const char *const names[] = {
        "NOTYPE",   "FLOAT32",   "INT32",  "UINT8",   "INT64",   "STRING",     "BOOL",
        "INT16",    "COMPLEX64", "INT8",   "FLOAT16", "FLOAT64", "COMPLEX128", "UINT64",
        "RESOURCE", "VARIANT",   "UINT32", "UINT16",  "INT4",    "BFLOAT16"};
    return (size_t)type < sizeof names / sizeof *names ? names[type] : "Unknown type";
}

/* ---- Tensors -------------------------------------------------------------------------------- */

TfLiteType TfLiteTensorType(const TfLiteTensor *tensor) {
    return tensor != NULL ? tensor->type : kTfLiteNoType;
}

int32_t TfLiteTensorNumDims(const TfLiteTensor *tensor) {
    return tensor != NULL && tensor->dims != NULL ? tensor->dims->size : -1;
}

int32_t TfLiteTensorDim(const TfLiteTensor *tensor, int32_t axis) {
    return axis >= 0 && axis < TfLiteTensorNumDims(tensor) ? tensor->dims->data[axis] : -1;
}

size_t TfLiteTensorByteSize(const TfLiteTensor *tensor) {
    return tensor != NULL ? tensor->bytes : 0;
}

void *TfLiteTensorData(const TfLiteTensor *tensor) {
    return tensor != NULL ? tensor->data.data : NULL;
}

const char *TfLiteTensorName(const TfLiteTensor *tensor) {
    return tensor != NULL ? tensor->name : NULL;
}

TfLiteQuantizationParams TfLiteTensorQuantizationParams(const TfLiteTensor *tensor) {
    return tensor != NULL ? tensor->params : (TfLiteQuantizationParams){0};
}

TfLiteStatus TfLiteTensorRealloc(size_t bytes, TfLiteTensor *tensor) {
    if (tensor == NULL) {
        return kTfLiteError;
    }
    if (tensor->allocation_type != kTfLiteDynamic) {
        return kTfLiteOk;
    }
    if (tensor->data.data == NULL || bytes > tensor->bytes) {
        void *data = realloc(tensor->data.data, bytes > 0 ? bytes : 1);
        if (data == NULL) {
            return kTfLiteError;
        }
        tensor->data.data = data;
    }
    tensor->bytes = bytes;
    return kTfLiteOk;
}

static TfLiteStatus copy(const TfLiteTensor *tensor, void *to, const void *from, size_t size) {
    if (tensor == NULL || tensor->bytes != size || (size > 0 && (to == NULL || from == NULL))) {
        return kTfLiteError;
    }
    if (size > 0) {
        memmove(to, from, size);
    }
    return kTfLiteOk;
}

TfLiteStatus TfLiteTensorCopyFromBuffer(TfLiteTensor *tensor, const void *bytes, size_t size) {
    if (bytes != NULL) {
        TF_LITE_ENSURE_STATUS(TfLiteTensorRealloc(size, tensor));
    }
    return copy(tensor, TfLiteTensorData(tensor), bytes, size);
}

TfLiteStatus TfLiteTensorCopyToBuffer(const TfLiteTensor *tensor, void *bytes, size_t size) {
    return copy(tensor, bytes, TfLiteTensorData(tensor), size);
}
