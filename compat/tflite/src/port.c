#include "port.h"

#include <limits.h>
#include <string.h>

#include "packed_strings.h"

/* What TensorFlow Lite promises of a tensor's data. */
enum { ALIGNMENT = 64 };

/* It has none of fewer than 8 bits: TensorFlow Lite packs those, and lichen does not. */
static const TfLiteType tensor_types[] = {
    [LICHEN_F32] = kTfLiteFloat32,
    [LICHEN_U8] = kTfLiteUInt8,
    [LICHEN_I8] = kTfLiteInt8,
    [LICHEN_U16] = kTfLiteUInt16,
    [LICHEN_I16] = kTfLiteInt16,
    [LICHEN_I32] = kTfLiteInt32,
    [LICHEN_I64] = kTfLiteInt64,
    [LICHEN_STRING] = kTfLiteString,
    [LICHEN_BOOL] = kTfLiteBool,
    [LICHEN_F16] = kTfLiteFloat16,
    [LICHEN_F64] = kTfLiteFloat64,
    [LICHEN_U32] = kTfLiteUInt32,
    [LICHEN_U64] = kTfLiteUInt64,
    [LICHEN_COMPLEX64] = kTfLiteComplex64,
    [LICHEN_COMPLEX128] = kTfLiteComplex128,
    [LICHEN_BF16] = kTfLiteBFloat16,
};

char *lc_tfl_copy_text(const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = malloc(size);
    return copy != NULL ? memcpy(copy, text, size) : NULL;
}

/* ---- Describing ----------------------------------------------------------------------------- */

static TfLiteStatus set_type(Port *port, lichen_type type, const Reporter *reporter) {
    bool is_listed = (size_t)type < sizeof tensor_types / sizeof *tensor_types;
    if (!is_listed || tensor_types[type] == kTfLiteNoType) {
        return lc_tfl_fail(reporter, "'%s' is of type %s, which no input or output may have",
                           port->name, lichen_type_name(type));
    }
    port->type = type;
    port->tensor.type = tensor_types[type];
    port->tensor.allocation_type = type == LICHEN_STRING ? kTfLiteDynamic : kTfLiteArenaRw;
    return kTfLiteOk;
}

static bool set_quantization(Port *port, const lichen_value_info *info) {
    if (info->scale == 0 || info->type == LICHEN_STRING) {
        return true;
    }
    TfLiteTensor *tensor = &port->tensor;
    tensor->params = (TfLiteQuantizationParams){(float)info->scale, (int32_t)info->zero_point};
    tensor->quantization = (TfLiteQuantization){kTfLiteAffineQuantization, &port->affine};
    port->affine.scale = TfLiteFloatArrayCreate(1);
    port->affine.zero_point = TfLiteIntArrayCreate(1);
    if (port->affine.scale == NULL || port->affine.zero_point == NULL) {
        return false;
    }
    port->affine.scale->data[0] = tensor->params.scale;
    port->affine.zero_point->data[0] = tensor->params.zero_point;
    return true;
}

TfLiteStatus lc_tfl_port_init(Port *port, const lichen_value_info *info, const Reporter *reporter) {
    int32_t rank = info->rank != LICHEN_UNKNOWN ? info->rank : 0;
    TfLiteIntArray *declared = TfLiteIntArrayCreate(rank);
    port->name = lc_tfl_copy_text(info->name);
    port->tensor.name = lc_tfl_copy_text(info->alias != NULL ? info->alias : info->name);
    port->tensor.dims_signature = declared;
    port->tensor.buffer_handle = kTfLiteNullBufferHandle;
    if (declared == NULL || port->name == NULL || port->tensor.name == NULL ||
        !set_quantization(port, info)) {
        return lc_tfl_fail_for_memory(reporter);
    }
    for (int32_t axis = 0; axis < rank; axis++) {
        declared->data[axis] = (int)info->dimensions[axis].size;
    }
    TF_LITE_ENSURE_STATUS(set_type(port, info->type, reporter));
    return lc_tfl_port_reshape(port, info->saved_shape, rank, reporter);
}

void lc_tfl_port_clear(Port *port) {
    if (port->type == LICHEN_STRING) {
        free(port->tensor.data.data);
    }
    free(port->block);
    free(port->name);
    free((char *)port->tensor.name);
    TfLiteIntArrayFree(port->tensor.dims);
    TfLiteIntArrayFree((TfLiteIntArray *)port->tensor.dims_signature);
    TfLiteFloatArrayFree(port->affine.scale);
    TfLiteIntArrayFree(port->affine.zero_point);
}

/* ---- Shapes and memory ---------------------------------------------------------------------- */

static TfLiteStatus count_elements(const Port *port, const int64_t *shape, int32_t rank,
                                   size_t *count, const Reporter *reporter) {
    size_t most = SIZE_MAX / 2 / lichen_type_size(port->type);
    *count = 1;
    for (int32_t axis = 0; axis < rank; axis++) {
        if (shape[axis] < 0 || shape[axis] > INT_MAX) {
            return lc_tfl_fail(reporter,
                               "axis %d of '%s' has a negative size, or one past 2^31 - 1",
                               (int)axis, port->name);
        }
        if (shape[axis] > 0 && *count > most / (size_t)shape[axis]) {
            return lc_tfl_fail(reporter, "'%s' would be larger than memory", port->name);
        }
        *count *= (size_t)shape[axis];
    }
    return kTfLiteOk;
}

TfLiteStatus lc_tfl_port_reshape(Port *port, const int64_t *shape, int32_t rank,
                                 const Reporter *reporter) {
    TfLiteTensor *tensor = &port->tensor;
    size_t count;
    TF_LITE_ENSURE_STATUS(count_elements(port, shape, rank, &count, reporter));
    if (TfLiteTensorNumDims(tensor) != rank) {
        TfLiteIntArray *dims = TfLiteIntArrayCreate(rank);
        if (dims == NULL) {
            return lc_tfl_fail_for_memory(reporter);
        }
        TfLiteIntArrayFree(tensor->dims);
        tensor->dims = dims;
    }
    for (int32_t axis = 0; axis < rank; axis++) {
        tensor->dims->data[axis] = (int)shape[axis];
    }
    if (port->type == LICHEN_STRING) {
        return kTfLiteOk;
    }
    tensor->bytes = count * lichen_type_size(port->type);
    if (tensor->bytes > port->capacity && tensor->allocation_type != kTfLiteCustom) {
        tensor->data.data = NULL;
    }
    return kTfLiteOk;
}

TfLiteStatus lc_tfl_port_reserve(Port *port, const Reporter *reporter) {
    TfLiteTensor *tensor = &port->tensor;
    if (tensor->allocation_type == kTfLiteCustom && tensor->bytes > port->capacity) {
        return lc_tfl_fail(reporter, "the custom allocation for '%s' is too small for its shape",
                           port->name);
    }
    if (port->type == LICHEN_STRING || tensor->data.data != NULL) {
        return kTfLiteOk;
    }
    char *block = calloc(tensor->bytes + ALIGNMENT, 1);
    if (block == NULL) {
        return lc_tfl_fail_for_memory(reporter);
    }
    free(port->block);
    port->block = block;
    port->capacity = tensor->bytes;
    tensor->data.raw = block + (ALIGNMENT - (uintptr_t)block % ALIGNMENT) % ALIGNMENT;
    return kTfLiteOk;
}

TfLiteStatus lc_tfl_port_borrow(Port *port, const TfLiteCustomAllocation *allocation,
                                const Reporter *reporter) {
    if (port->type == LICHEN_STRING || allocation == NULL || allocation->data == NULL ||
        (uintptr_t)allocation->data % lichen_type_size(port->type) != 0) {
        return lc_tfl_fail(reporter,
                           "a custom allocation for '%s' needs a tensor of numbers, and memory "
                           "that is aligned for them",
                           port->name);
    }
    free(port->block);
    port->block = NULL;
    port->capacity = allocation->bytes;
    port->tensor.data.data = allocation->data;
    port->tensor.allocation_type = kTfLiteCustom;
    return kTfLiteOk;
}

/* ---- To and from a session ------------------------------------------------------------------ */

/* The tensor's own fields are read each time, since programs and bindings write to them. */
TfLiteStatus lc_tfl_port_feed(const Port *port, lichen_session *session, bool with_elements,
                              const Reporter *reporter) {
    const TfLiteTensor *tensor = &port->tensor;
    int32_t rank = TfLiteTensorNumDims(tensor);
    if (rank < 0 || rank > HIGHEST_RANK) {
        return lc_tfl_fail(reporter, "the dims of '%s' have been damaged", port->name);
    }
    int64_t shape[HIGHEST_RANK] = {0};
    for (int32_t axis = 0; axis < rank; axis++) {
        shape[axis] = tensor->dims->data[axis];
    }
    size_t count;
    TF_LITE_ENSURE_STATUS(count_elements(port, shape, rank, &count, reporter));
    if (with_elements && port->type == LICHEN_STRING) {
        return lc_tfl_feed_strings(port, session, shape, count, reporter);
    }
    if (with_elements && count * lichen_type_size(port->type) != tensor->bytes) {
        return lc_tfl_fail(reporter, "the dims of '%s' were changed without a resize", port->name);
    }
    lichen_error error;
    const void *elements = with_elements ? tensor->data.data : NULL;
    if (lichen_session_set_input(session, port->name, port->type, shape, rank, elements, &error) !=
        LICHEN_OK) {
        return lc_tfl_fail_with(reporter, &error);
    }
    return kTfLiteOk;
}

TfLiteStatus lc_tfl_port_receive(Port *port, const lichen_value *value, const Reporter *reporter) {
    if (lichen_value_type(value) != port->type) {
        return lc_tfl_fail(reporter, "'%s' is of type %s, but the model declares %s", port->name,
                           lichen_type_name(lichen_value_type(value)),
                           lichen_type_name(port->type));
    }
    TF_LITE_ENSURE_STATUS(
        lc_tfl_port_reshape(port, lichen_value_shape(value), lichen_value_rank(value), reporter));
    if (port->type == LICHEN_STRING) {
        return lc_tfl_receive_strings(port, value, reporter);
    }
    TF_LITE_ENSURE_STATUS(lc_tfl_port_reserve(port, reporter));
    TfLiteTensor *tensor = &port->tensor;
    if (tensor->bytes > 0 && tensor->data.data != lichen_value_data(value)) {
        memmove(tensor->data.data, lichen_value_data(value), tensor->bytes);
    }
    return kTfLiteOk;
}
