/* Making, converting and taking apart values. Numbers do not come this way: Java copies them. */
#include <stdlib.h>

#include "operations.h"

static lichen_status lack_memory(const Call *call) {
    return fail(call->error, LICHEN_ERROR_MEMORY, "there is no memory for a value's items");
}

/* The elements are a copy of those at an address. */
static lichen_status create_numbers(const Call *call) {
    lichen_type type = (lichen_type)next_integer(call->request);
    int32_t rank;
    const int64_t *shape = next_shape(call->request, &rank);
    const void *elements = next_pointer(call->request);
    lichen_value *tensor = lichen_value_create(type, shape, rank, elements, call->error);
    return put_handle(call->reply, tensor, call->error);
}

static lichen_status create_strings(const Call *call) {
    int32_t rank;
    const int64_t *shape = next_shape(call->request, &rank);
    size_t count = (size_t)next_integer(call->request);
    lichen_string *strings = calloc(count + 1, sizeof *strings);
    if (strings == NULL) {
        return lack_memory(call);
    }
    for (size_t i = 0; i < count; i++) {
        strings[i] = next_bytes(call->request);
    }
    lichen_value *tensor = lichen_value_create(LICHEN_STRING, shape, rank, strings, call->error);
    free(strings);
    return put_handle(call->reply, tensor, call->error);
}

static lichen_status create_container(const Call *call) {
    lichen_kind kind = (lichen_kind)next_integer(call->request);
    size_t count = (size_t)next_integer(call->request);
    const lichen_value **items = (const lichen_value **)calloc(count + 1, sizeof *items);
    if (items == NULL) {
        return lack_memory(call);
    }
    for (size_t i = 0; i < count; i++) {
        items[i] = next_pointer(call->request);
    }
    lichen_value *container = lichen_value_create_container(kind, items, count, call->error);
    free((void *)items);
    return put_handle(call->reply, container, call->error);
}

static lichen_status convert_value(const Call *call) {
    const lichen_value *tensor = next_pointer(call->request);
    lichen_type type = (lichen_type)next_integer(call->request);
    return put_handle(call->reply, lichen_value_convert(tensor, type, call->error), call->error);
}

static lichen_status release_value(const Call *call) {
    lichen_value_release(next_pointer(call->request));
    return LICHEN_OK;
}

static lichen_status list_strings(const Call *call) {
    const lichen_value *tensor = next_pointer(call->request);
    const lichen_string *strings = lichen_value_data(tensor);
    put_integer(call->reply, (int64_t)lichen_value_count(tensor));
    for (size_t i = 0; i < lichen_value_count(tensor); i++) {
        put_bytes(call->reply, strings[i].size == 0 ? "" : strings[i].bytes, strings[i].size);
    }
    return LICHEN_OK;
}

static lichen_status list_items(const Call *call) {
    const lichen_value *container = next_pointer(call->request);
    put_integer(call->reply, (int64_t)lichen_value_count(container));
    for (size_t i = 0; i < lichen_value_count(container); i++) {
        put_pointer(call->reply, lichen_value_item(container, i));
    }
    return LICHEN_OK;
}

/* The reply has the file's handle, and then its tensors, which last as long as that. */
static lichen_status open_tensor_file(const Call *call) {
    const void *bytes = next_pointer(call->request);
    size_t size = (size_t)next_integer(call->request);
    lichen_tensor_file *file = lichen_tensor_file_open_memory(bytes, size, call->error);
    if (file == NULL) {
        return call->error->code;
    }
    put_pointer(call->reply, file);
    put_integer(call->reply, (int64_t)lichen_tensor_file_count(file));
    for (size_t i = 0; i < lichen_tensor_file_count(file); i++) {
        put_text(call->reply, lichen_tensor_file_name(file, i));
        put_pointer(call->reply, lichen_tensor_file_value(file, i));
    }
    return LICHEN_OK;
}

static lichen_status release_tensor_file(const Call *call) {
    lichen_tensor_file_release(next_pointer(call->request));
    return LICHEN_OK;
}

const Operation value_operations[] = {
    {"create numbers", create_numbers},
    {"create strings", create_strings},
    {"create container", create_container},
    {"convert value", convert_value},
    {"release value", release_value},
    {"list strings", list_strings},
    {"list items", list_items},
    {"open tensor file", open_tensor_file},
    {"release tensor file", release_tensor_file},
    {NULL, NULL},
};
