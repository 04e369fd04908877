#include "base/value.h"

#include "base/heap.h"
#include "base/integers.h"
#include "base/types.h"

#include <string.h>

/* A value and its data are one block. */
static lichen_value *allocate(lichen_kind kind, uint64_t capacity, lichen_error *error) {
    size_t header = (size_t)round_up(sizeof(lichen_value), CACHE_LINE);
    size_t size = capacity < SIZE_MAX / 2 ? header + (size_t)capacity : SIZE_MAX;
    lichen_value *value = lc_heap_allocate(NULL, size);
    if (value == NULL) {
        lc_fail_memory(error, size);
        return NULL;
    }
    *value = (lichen_value){.references = {1},
                            .kind = kind,
                            .data = (char *)value + header,
                            .capacity = (size_t)capacity};
    return value;
}

void lc_value_relabel(lichen_value *value, lichen_type type, const Shape *shape) {
    value->type = type;
    value->shape = *shape;
    value->count = (size_t)shape_count(shape);
}

static lichen_value *allocate_tensor(lichen_type type, const Shape *shape, uint64_t capacity,
                                     lichen_error *error) {
    lichen_value *value = allocate(LICHEN_TENSOR, capacity, error);
    if (value != NULL) {
        lc_value_relabel(value, type, shape);
    }
    return value;
}

lichen_value *lc_value_allocate(lichen_type type, const Shape *shape, lichen_error *error) {
    return allocate_tensor(type, shape, (uint64_t)(shape_count(shape) * type_size(type)), error);
}

static lichen_value *copy_strings(const Shape *shape, const lichen_string *strings,
                                  lichen_error *error) {
    int64_t count = shape_count(shape);
    uint64_t capacity = (uint64_t)count * sizeof *strings;
    for (int64_t i = 0; i < count; i++) {
        capacity =
            strings[i].size > UINT64_MAX - capacity ? UINT64_MAX : capacity + strings[i].size;
    }
    lichen_value *value = allocate_tensor(LICHEN_STRING, shape, capacity, error);
    if (value == NULL) {
        return NULL;
    }
    lichen_string *copies = value->data;
    char *bytes = (char *)(copies + count);
    for (int64_t i = 0; i < count; i++) {
        copies[i] = (lichen_string){bytes, strings[i].size};
        if (strings[i].size > 0) {
            memcpy(bytes, strings[i].bytes, strings[i].size);
        }
        bytes += strings[i].size;
    }
    return value;
}

lichen_value *lc_value_copy(lichen_type type, const Shape *shape, const void *data,
                            lichen_error *error) {
    if (type == LICHEN_STRING && data != NULL) {
        return copy_strings(shape, data, error);
    }
    lichen_value *value = lc_value_allocate(type, shape, error);
    if (value == NULL) {
        return NULL;
    }
    if (data == NULL) {
        memset(value->data, 0, value->capacity);
    } else {
        memcpy(value->data, data, value->capacity);
    }
    return value;
}

lichen_value *lc_value_convert(const lichen_value *value, lichen_type type, lichen_error *error) {
    enum { STRIP = 256 };
    lichen_value *converted = lc_value_allocate(type, &value->shape, error);
    int64_t total = converted != NULL ? (int64_t)value->count : 0;
    for (int64_t start = 0; start < total; start += STRIP) {
        Number numbers[STRIP];
        int64_t count = min_i64(total - start, STRIP);
        const char *source = (const char *)value->data + start * type_size(value->type);
        lc_load_numbers(value->type, source, 1, count, numbers);
        lc_convert_numbers(value->type, type, count, numbers);
        lc_store_numbers(type, (char *)converted->data + start * type_size(type), 1, count,
                         numbers);
    }
    return converted;
}

lichen_value *lc_value_wrap(lichen_type type, const Shape *shape, const void *data,
                            lichen_error *error) {
    lichen_value *value = allocate_tensor(type, shape, 0, error);
    if (value != NULL) {
        value->data = (void *)data;
        value->is_borrowed = true;
    }
    return value;
}

bool lc_value_rewrap(lichen_value **place, lichen_type type, const Shape *shape, const void *data,
                     lichen_error *error) {
    if (*place != NULL && (*place)->is_borrowed && !value_is_shared(*place)) {
        lc_value_relabel(*place, type, shape);
        (*place)->data = (void *)data;
        return true;
    }
    lichen_value *wrapper = lc_value_wrap(type, shape, data, error);
    if (wrapper != NULL) {
        lc_value_release(*place);
        *place = wrapper;
    }
    return wrapper != NULL;
}

static bool may_be_contained(const lichen_value *item, lichen_error *error) {
    return item->depth < MAX_CONTAINER_DEPTH ||
           lc_fail(error, LICHEN_ERROR_LIMIT, "containers are nested past the limit of %d",
                   MAX_CONTAINER_DEPTH);
}

static void add_item(lichen_value *container, const lichen_value *item) {
    ((lichen_value **)container->data)[container->count++] = lc_value_retain(item);
    container->depth = (int)max_i64(container->depth, item->depth + 1);
}

static lichen_value *contain(lichen_kind kind, const lichen_value *const *items, size_t count,
                             uint64_t room, lichen_error *error) {
    lichen_value *value = allocate(kind, room * sizeof(lichen_value *), error);
    if (value == NULL) {
        return NULL;
    }
    value->depth = 1;
    for (size_t i = 0; i < count; i++) {
        add_item(value, items[i]);
    }
    return value;
}

lichen_value *lc_value_contain(lichen_kind kind, const lichen_value *const *items, size_t count,
                               lichen_error *error) {
    for (size_t i = 0; i < count; i++) {
        if (!may_be_contained(items[i], error)) {
            return NULL;
        }
    }
    return contain(kind, items, count, count, error);
}

/* A new reference to a store that holds just the sequence's items, and that only the caller may add
 * one to. Sessions on other threads may hold the same sequence. */
static lichen_value *claim_next_place(const lichen_value *sequence, lichen_error *error) {
    lichen_value *store = sequence->store;
    int64_t count = (int64_t)sequence->count;
    if (store != NULL && sequence->count < store->capacity / sizeof(lichen_value *) &&
        atomic_replace(&store->claimed, count, count + 1)) {
        return lc_value_retain(store);
    }
    store = contain(LICHEN_SEQUENCE, (const lichen_value *const *)sequence->data, sequence->count,
                    2 * ((uint64_t)count + 1), error);
    if (store != NULL) {
        atomic_set(&store->claimed, count + 1);
    }
    return store;
}

lichen_value *lc_value_append(const lichen_value *sequence, const lichen_value *item,
                              lichen_error *error) {
    if (!may_be_contained(item, error)) {
        return NULL;
    }
    lichen_value *store = claim_next_place(sequence, error);
    lichen_value *longer = store != NULL ? allocate(LICHEN_SEQUENCE, 0, error) : NULL;
    if (longer == NULL) {
        lc_value_release(store);
        return NULL;
    }
    add_item(store, item);
    longer->store = store;
    longer->data = store->data;
    longer->count = store->count;
    longer->depth = store->depth;
    return longer;
}

lichen_value *lc_value_retain(const lichen_value *value) {
    lichen_value *retained = (lichen_value *)value;
    if (retained != NULL) {
        atomic_add(&retained->references, 1);
    }
    return retained;
}

void lc_value_release(lichen_value *value) {
    if (value == NULL || atomic_add(&value->references, -1) > 1) {
        return;
    }
    if (value->store != NULL) {
        lc_value_release(value->store);
    } else if (value->kind != LICHEN_TENSOR) {
        for (size_t i = 0; i < value->count; i++) {
            lc_value_release(((lichen_value **)value->data)[i]);
        }
    }
    lc_heap_free(value);
}
