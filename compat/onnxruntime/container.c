#include "container.h"

#include "status.h"
#include "value.h"

#include <stdlib.h>
#include <string.h>

/* A map's key, which is a number or text, and where the map has it. */
typedef struct Key {
    int64_t number;
    lichen_string text;
    size_t position;
} Key;

static int compare_keys(const Key *a, const Key *b) {
    if (a->number != b->number) {
        return a->number < b->number ? -1 : 1;
    }
    size_t shared = a->text.size < b->text.size ? a->text.size : b->text.size;
    int order = shared > 0 ? memcmp(a->text.bytes, b->text.bytes, shared) : 0;
    return order != 0 ? order : (a->text.size > shared) - (b->text.size > shared);
}

static int compare_stably(const void *first, const void *second) {
    const Key *a = first;
    const Key *b = second;
    int order = compare_keys(a, b);
    return order != 0 ? order : (a->position > b->position) - (a->position < b->position);
}

static void sort_keys(const lichen_value *column, Key *keys) {
    size_t count = lichen_value_count(column);
    for (size_t i = 0; i < count; i++) {
        keys[i].position = i;
        if (lichen_value_type(column) == LICHEN_STRING) {
            keys[i].text = ((const lichen_string *)lichen_value_data(column))[i];
        } else {
            keys[i].number = ((const int64_t *)lichen_value_data(column))[i];
        }
    }
    qsort(keys, count, sizeof *keys, compare_stably);
}

static bool has_known_keys(const lichen_value *map) {
    lichen_type type = lichen_value_type(lichen_value_item(map, 0));
    return type == LICHEN_I64 || type == LICHEN_STRING;
}

/* A map's keys or values as ONNX Runtime gives them: by rising key, with the first of equal keys.
 */
static OrtStatus *read_column(const lichen_value *map, size_t index, OrtValue **out) {
    const lichen_value *column = lichen_value_item(map, index);
    size_t count = lichen_value_count(column);
    size_t width = lichen_type_size(lichen_value_type(column));
    Key *keys = calloc(count + 1, sizeof *keys);
    char *elements = calloc(count + 1, width);
    if (keys == NULL || elements == NULL) {
        free(keys);
        free(elements);
        return lc_ort_out_of_memory();
    }
    sort_keys(lichen_value_item(map, 0), keys);
    int64_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || compare_keys(&keys[i - 1], &keys[i]) != 0) {
            const char *source = (const char *)lichen_value_data(column) + keys[i].position * width;
            memcpy(elements + (size_t)kept++ * width, source, width);
        }
    }
    lichen_error error;
    lichen_value *sorted =
        lichen_value_create(lichen_value_type(column), &kept, 1, elements, &error);
    free(keys);
    free(elements);
    return sorted != NULL ? lc_ort_value_adopt(sorted, out) : lc_ort_status_of(&error);
}

static bool is_container(const OrtValue *value) {
    return value != NULL && (value->kind == LICHEN_SEQUENCE || value->kind == LICHEN_MAP);
}

OrtStatus *GetValueCount(const OrtValue *value, size_t *out) {
    REQUIRE(is_container(value) && out != NULL);
    *out = lichen_value_count(value->held);
    return NULL;
}

OrtStatus *GetValue(const OrtValue *value, int index, OrtAllocator *allocator, OrtValue **out) {
    (void)allocator;
    REQUIRE(is_container(value) && out != NULL);
    REQUIRE(index >= 0 && (size_t)index < lichen_value_count(value->held));
    if (value->kind == LICHEN_MAP && has_known_keys(value->held)) {
        return read_column(value->held, (size_t)index, out);
    }
    const lichen_value *item = lichen_value_item(value->held, (size_t)index);
    return lc_ort_value_adopt(lichen_value_retain(item), out);
}

/* A map takes tensors of any shape, in the order of their elements. */
static lichen_value *make_item(const OrtValue *value, lichen_kind container, lichen_error *error) {
    lichen_value *item = lc_ort_value_snapshot(value, error);
    if (item == NULL || container != LICHEN_MAP || value->rank == 1) {
        return item;
    }
    int64_t count = (int64_t)value->count;
    lichen_value *flat =
        lichen_value_create(value->type, &count, 1, lichen_value_data(item), error);
    lichen_value_release(item);
    return flat;
}

static OrtStatus *contain(const OrtValue *const *values, size_t count, lichen_kind kind,
                          OrtValue **out) {
    lichen_value **items = calloc(count, sizeof(lichen_value *));
    if (items == NULL) {
        return lc_ort_out_of_memory();
    }
    lichen_error error;
    bool is_whole = true;
    for (size_t i = 0; i < count && is_whole; i++) {
        items[i] = make_item(values[i], kind, &error);
        is_whole = items[i] != NULL;
    }
    lichen_value *container = NULL;
    if (is_whole) {
        container =
            lichen_value_create_container(kind, (const lichen_value *const *)items, count, &error);
    }
    for (size_t i = 0; i < count; i++) {
        lichen_value_release(items[i]);
    }
    free(items);
    return container != NULL ? lc_ort_value_adopt(container, out) : lc_ort_status_of(&error);
}

OrtStatus *CreateValue(const OrtValue *const *values, size_t count, int kind, OrtValue **out) {
    REQUIRE(values != NULL && count > 0 && out != NULL);
    if (kind == ONNX_TYPE_MAP) {
        REQUIRE(count == 2 && is_tensor(values[0]) && is_tensor(values[1]));
        REQUIRE(values[0]->type == LICHEN_I64 || values[0]->type == LICHEN_STRING);
        return contain(values, count, LICHEN_MAP, out);
    }
    REQUIRE(kind == ONNX_TYPE_SEQUENCE);
    for (size_t i = 0; i < count; i++) {
        REQUIRE(values[i] != NULL && (is_tensor(values[i]) || values[i]->kind == LICHEN_MAP));
        REQUIRE(values[i]->kind == values[0]->kind && values[i]->type == values[0]->type);
    }
    return contain(values, count, LICHEN_SEQUENCE, out);
}
