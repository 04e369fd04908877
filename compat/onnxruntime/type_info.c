#include "type_info.h"

#include "allocator.h"
#include "status.h"
#include "value.h"

#include <stdlib.h>
#include <string.h>

struct OrtTypeInfo {
    int kind;
    int element_type; /* Or a map's key type. */
    bool has_shape;
    size_t rank;
    int64_t *sizes;
    char **names;      /* Each is NULL where the dimension has none. */
    OrtTypeInfo *item; /* A container always has one. */
};

static void clear_shape(OrtTypeInfo *info) {
    for (size_t axis = 0; axis < info->rank; axis++) {
        free(info->names[axis]);
    }
    free(info->names);
    free(info->sizes);
}

void ReleaseTypeInfo(OrtTypeInfo *info) {
    if (info != NULL) {
        ReleaseTypeInfo(info->item);
        clear_shape(info);
        free(info);
    }
}

/* Gives it `rank` dimensions without names, for the caller to fill in. */
static bool reshape(OrtTypeInfo *info, size_t rank) {
    int64_t *sizes = calloc(rank > 0 ? rank : 1, sizeof *sizes);
    char **names = calloc(rank > 0 ? rank : 1, sizeof *names);
    if (sizes == NULL || names == NULL) {
        free(sizes);
        free(names);
        return false;
    }
    clear_shape(info);
    info->has_shape = true;
    info->rank = rank;
    info->sizes = sizes;
    info->names = names;
    return true;
}

static bool set_sizes(OrtTypeInfo *info, const int64_t *sizes, size_t rank) {
    bool succeeded = reshape(info, rank);
    if (succeeded && rank > 0) {
        memcpy(info->sizes, sizes, rank * sizeof *sizes);
    }
    return succeeded;
}

static bool set_dimension(OrtTypeInfo *info, size_t axis, int64_t size, const char *name) {
    info->sizes[axis] = size;
    info->names[axis] = name != NULL ? lc_ort_copy_text(name) : NULL;
    return name == NULL || info->names[axis] != NULL;
}

/* The builders below return NULL without memory. */
static OrtTypeInfo *if_whole(OrtTypeInfo *info, bool is_whole) {
    if (!is_whole) {
        ReleaseTypeInfo(info);
        return NULL;
    }
    return info;
}

static OrtStatus *give(OrtTypeInfo *info, OrtTypeInfo **out) {
    *out = info;
    return info != NULL ? NULL : lc_ort_out_of_memory();
}

static OrtTypeInfo *create(int kind, int element_type) {
    OrtTypeInfo *info = malloc(sizeof *info);
    if (info != NULL) {
        *info = (OrtTypeInfo){.kind = kind, .element_type = element_type};
    }
    return info;
}

static OrtTypeInfo *create_container(int kind, int key_type, OrtTypeInfo *item) {
    OrtTypeInfo *info = item != NULL ? create(kind, key_type) : NULL;
    if (info == NULL) {
        ReleaseTypeInfo(item);
        return NULL;
    }
    info->item = item;
    return info;
}

static OrtTypeInfo *from_declaration(const lichen_value_info *declared) {
    /* Bindings refuse a whole model for one value of unknown kind, which is nearly always this. */
    if (declared == NULL || declared->kind == LICHEN_KIND_UNKNOWN) {
        return create(ONNX_TYPE_TENSOR, 0);
    }
    int type = lc_ort_type_of(declared->type);
    if (declared->kind != LICHEN_TENSOR) {
        return create_container(lc_ort_kind_of(declared->kind), type,
                                from_declaration(declared->item));
    }
    OrtTypeInfo *info = create(ONNX_TYPE_TENSOR, type);
    if (info == NULL || declared->rank == LICHEN_UNKNOWN) {
        return info;
    }
    bool is_whole = reshape(info, (size_t)declared->rank);
    for (size_t axis = 0; axis < info->rank && is_whole; axis++) {
        const lichen_dimension *dimension = &declared->dimensions[axis];
        is_whole = set_dimension(info, axis, dimension->size, dimension->name);
    }
    return if_whole(info, is_whole);
}

/* What is inside a container has a type, but no shape. */
static OrtTypeInfo *from_content(const lichen_value *value) {
    const lichen_value *first = lichen_value_item(value, 0);
    switch (lichen_value_kind(value)) {
    case LICHEN_SEQUENCE:
        return create_container(ONNX_TYPE_SEQUENCE, 0, from_content(first));
    case LICHEN_MAP:
        return create_container(ONNX_TYPE_MAP, lc_ort_type_of(lichen_value_type(first)),
                                from_content(lichen_value_item(value, 1)));
    default:
        return create(ONNX_TYPE_TENSOR, lc_ort_type_of(lichen_value_type(value)));
    }
}

static OrtTypeInfo *from_value(const OrtValue *value) {
    if (value->kind == LICHEN_OPTIONAL) {
        return create(ONNX_TYPE_UNKNOWN, 0);
    }
    if (value->kind != LICHEN_TENSOR) {
        return from_content(value->held);
    }
    OrtTypeInfo *info = create(ONNX_TYPE_TENSOR, lc_ort_type_of(value->type));
    return if_whole(info, info != NULL && set_sizes(info, value->shape, (size_t)value->rank));
}

static OrtTypeInfo *copy_of(const OrtTypeInfo *source) {
    if (source->item != NULL) {
        return create_container(source->kind, source->element_type, copy_of(source->item));
    }
    OrtTypeInfo *info = create(source->kind, source->element_type);
    bool is_whole = info != NULL && (!source->has_shape || reshape(info, source->rank));
    for (size_t axis = 0; axis < source->rank && is_whole; axis++) {
        is_whole = set_dimension(info, axis, source->sizes[axis], source->names[axis]);
    }
    return if_whole(info, is_whole);
}

OrtStatus *lc_ort_describe(const lichen_value_info *declared, OrtTypeInfo **out) {
    return give(from_declaration(declared), out);
}

OrtStatus *GetTypeInfo(const OrtValue *value, OrtTypeInfo **out) {
    REQUIRE(value != NULL && out != NULL);
    return give(from_value(value), out);
}

OrtStatus *GetTensorTypeAndShape(const OrtValue *value, OrtTypeInfo **out) {
    REQUIRE(is_tensor(value));
    return GetTypeInfo(value, out);
}

OrtStatus *GetOnnxTypeFromTypeInfo(const OrtTypeInfo *info, int *out) {
    REQUIRE(info != NULL && out != NULL);
    *out = info->kind;
    return NULL;
}

OrtStatus *GetDenotationFromTypeInfo(const OrtTypeInfo *info, const char **out, size_t *length) {
    REQUIRE(info != NULL && out != NULL && length != NULL);
    *out = "";
    *length = 0;
    return NULL;
}

static OrtStatus *cast_type_info(const OrtTypeInfo *info, int kind, const OrtTypeInfo **out) {
    REQUIRE(info != NULL && out != NULL);
    *out = info->kind == kind ? info : NULL;
    return NULL;
}

OrtStatus *CastTypeInfoToTensorInfo(const OrtTypeInfo *info, const OrtTypeInfo **out) {
    return cast_type_info(info, ONNX_TYPE_TENSOR, out);
}

OrtStatus *CastTypeInfoToSequenceTypeInfo(const OrtTypeInfo *info, const OrtTypeInfo **out) {
    return cast_type_info(info, ONNX_TYPE_SEQUENCE, out);
}

OrtStatus *CastTypeInfoToMapTypeInfo(const OrtTypeInfo *info, const OrtTypeInfo **out) {
    return cast_type_info(info, ONNX_TYPE_MAP, out);
}

OrtStatus *CastTypeInfoToOptionalTypeInfo(const OrtTypeInfo *info, const OrtTypeInfo **out) {
    return cast_type_info(info, ONNX_TYPE_OPTIONAL, out);
}

OrtStatus *GetSequenceElementType(const OrtTypeInfo *info, OrtTypeInfo **out) {
    REQUIRE(info != NULL && info->item != NULL && out != NULL);
    return give(copy_of(info->item), out);
}

OrtStatus *CreateTensorTypeAndShapeInfo(OrtTypeInfo **out) {
    REQUIRE(out != NULL);
    return give(create(ONNX_TYPE_TENSOR, 0), out);
}

OrtStatus *SetTensorElementType(OrtTypeInfo *info, int type) {
    REQUIRE(info != NULL);
    info->element_type = type;
    return NULL;
}

OrtStatus *SetDimensions(OrtTypeInfo *info, const int64_t *sizes, size_t rank) {
    REQUIRE(info != NULL && (sizes != NULL || rank == 0));
    return set_sizes(info, sizes, rank) ? NULL : lc_ort_out_of_memory();
}

OrtStatus *SetSymbolicDimensions(OrtTypeInfo *info, const char *const *names, size_t count) {
    REQUIRE(info != NULL && count <= info->rank && (names != NULL || count == 0));
    bool is_whole = true;
    for (size_t axis = 0; axis < info->rank && is_whole; axis++) {
        free(info->names[axis]);
        is_whole = set_dimension(info, axis, info->sizes[axis], axis < count ? names[axis] : NULL);
    }
    return is_whole ? NULL : lc_ort_out_of_memory();
}

OrtStatus *GetTensorElementType(const OrtTypeInfo *info, int *out) {
    REQUIRE(info != NULL && out != NULL);
    *out = info->element_type;
    return NULL;
}

bool TensorTypeAndShape_HasShape(const OrtTypeInfo *info) {
    return info != NULL && info->has_shape;
}

OrtStatus *GetDimensionsCount(const OrtTypeInfo *info, size_t *out) {
    REQUIRE(info != NULL && out != NULL);
    *out = info->rank;
    return NULL;
}

OrtStatus *GetDimensions(const OrtTypeInfo *info, int64_t *sizes, size_t capacity) {
    REQUIRE(info != NULL && (sizes != NULL || capacity == 0));
    for (size_t axis = 0; axis < info->rank && axis < capacity; axis++) {
        sizes[axis] = info->sizes[axis];
    }
    return NULL;
}

OrtStatus *GetSymbolicDimensions(const OrtTypeInfo *info, const char **names, size_t capacity) {
    REQUIRE(info != NULL && (names != NULL || capacity == 0));
    for (size_t axis = 0; axis < info->rank && axis < capacity; axis++) {
        names[axis] = info->names[axis] != NULL ? info->names[axis] : "";
    }
    return NULL;
}

OrtStatus *GetTensorShapeElementCount(const OrtTypeInfo *info, size_t *out) {
    REQUIRE(info != NULL && out != NULL);
    size_t count = 1;
    for (size_t axis = 0; axis < info->rank; axis++) {
        int64_t size = info->sizes[axis];
        if (size < 0) {
            *out = SIZE_MAX; /* It stands for -1. */
            return NULL;
        }
        REQUIRE(size == 0 || count <= SIZE_MAX / (uint64_t)size);
        count *= (size_t)size;
    }
    *out = count;
    return NULL;
}
