#include "base/value.h"

#include "api/arguments.h"
#include "os/os.h"

lichen_value *lichen_value_create(lichen_type type, const int64_t *shape, int32_t rank,
                                  const void *data, lichen_error *error) {
    Shape checked;
    if (!check_tensor_arguments(type, shape, rank, type == LICHEN_STRING ? data : NULL, &checked,
                                error)) {
        return NULL;
    }
    return lc_value_copy(type, &checked, data, error);
}

lichen_value *lichen_value_wrap(lichen_type type, const int64_t *shape, int32_t rank,
                                const void *data, lichen_error *error) {
    Shape checked;
    if (!check_tensor_arguments(type, shape, rank, data, &checked, error) ||
        (shape_count(&checked) > 0 && !check_given(data, "the data", error))) {
        return NULL;
    }
    return lc_value_wrap(type, &checked, data, error);
}

lichen_value *lichen_value_convert(const lichen_value *value, lichen_type type,
                                   lichen_error *error) {
    if (!check_given(value, "the value", error)) {
        return NULL;
    }
    if (value->kind != LICHEN_TENSOR || !type_is_number(value->type) || !type_is_number(type)) {
        lc_fail(error, LICHEN_ERROR_ARGUMENT,
                "cannot convert %s to %s; expected bools, integers or floats",
                value->kind == LICHEN_TENSOR ? type_name(value->type) : "a container",
                type_name(type));
        return NULL;
    }
    uint64_t callers_mode = lc_os_float_mode_enter();
    lichen_value *converted = lc_value_convert(value, type, error);
    lc_os_float_mode_restore(callers_mode);
    return converted;
}

static bool is_list(const lichen_value *value) {
    return value->kind == LICHEN_TENSOR && value->shape.rank == 1;
}

static bool check_items(lichen_kind kind, const lichen_value *const *items, size_t count,
                        lichen_error *error) {
    for (size_t i = 0; i < count; i++) {
        if (!check_given(items, "the list of items", error) ||
            !check_given(items[i], "an item", error)) {
            return false;
        }
    }
    switch (kind) {
    case LICHEN_SEQUENCE:
        return true;
    case LICHEN_OPTIONAL:
        return count <= 1 ||
               lc_fail(error, LICHEN_ERROR_ARGUMENT, "an optional has at most one item");
    case LICHEN_MAP:
        return (count == 2 && is_list(items[0]) && is_list(items[1]) &&
                items[0]->count == items[1]->count) ||
               lc_fail(error, LICHEN_ERROR_ARGUMENT, "a map is two 1-D tensors of one length");
    default:
        return lc_fail(error, LICHEN_ERROR_ARGUMENT, "%d is not a kind of container", (int)kind);
    }
}

lichen_value *lichen_value_create_container(lichen_kind kind, const lichen_value *const *items,
                                            size_t count, lichen_error *error) {
    return check_items(kind, items, count, error) ? lc_value_contain(kind, items, count, error)
                                                  : NULL;
}

lichen_value *lichen_value_retain(const lichen_value *value) {
    return lc_value_retain(value);
}

void lichen_value_release(lichen_value *value) {
    lc_value_release(value);
}

lichen_kind lichen_value_kind(const lichen_value *value) {
    return value != NULL ? value->kind : LICHEN_KIND_UNKNOWN;
}

lichen_type lichen_value_type(const lichen_value *value) {
    return value != NULL ? value->type : LICHEN_TYPE_UNKNOWN;
}

int32_t lichen_value_rank(const lichen_value *value) {
    return value != NULL ? value->shape.rank : 0;
}

const int64_t *lichen_value_shape(const lichen_value *value) {
    return lichen_value_kind(value) == LICHEN_TENSOR ? value->shape.dims : NULL;
}

const void *lichen_value_data(const lichen_value *value) {
    return lichen_value_kind(value) == LICHEN_TENSOR ? value->data : NULL;
}

void *lichen_value_writable_data(lichen_value *value) {
    bool is_writable = lichen_value_kind(value) == LICHEN_TENSOR && !value->is_borrowed &&
                       value->type != LICHEN_STRING && !value_is_shared(value);
    return is_writable ? value->data : NULL;
}

size_t lichen_value_count(const lichen_value *value) {
    return value != NULL ? value->count : 0;
}

const lichen_value *lichen_value_item(const lichen_value *value, size_t index) {
    bool exists = value != NULL && value->kind != LICHEN_TENSOR && index < value->count;
    return exists ? value_item(value, index) : NULL;
}
