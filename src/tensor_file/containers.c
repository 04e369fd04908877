#include "tensor_file/containers.h"

#include "base/value.h"
#include "onnx/model.h"

#include <string.h>

/* A sequence and an optional have the same fields. */
enum { NAME = 1, TENSOR_ITEM = 3, SEQUENCE_ITEM = 5, MAP_ITEM = 6, OPTIONAL_ITEM = 7 };
enum { MAP_KEY_TYPE = 2, MAP_INTEGER_KEYS, MAP_STRING_KEYS, MAP_VALUES };

typedef struct Reading {
    Attempt *attempt;
    const FileContent *content;
    lichen_kind kind;
    const char *name;
    const lichen_value *result;
    LIST(lichen_value *) made; /* Its last place is free. */
} Reading;

static const char *const message_names[] = {[LICHEN_SEQUENCE] = "SequenceProto",
                                            [LICHEN_MAP] = "MapProto",
                                            [LICHEN_OPTIONAL] = "OptionalProto"};

static const lichen_value *read_message(Reading *reading, ProtoReader reader, lichen_kind kind);

static lichen_value *adopt(Reading *reading, lichen_value *value) {
    if (value == NULL) {
        lc_abandon_as_is(reading->attempt);
    }
    reading->made.items[reading->made.count - 1] = value;
    LIST_APPEND(reading->attempt, reading->made, NULL);
    return value;
}

static lichen_value *copy(Reading *reading, lichen_type type, Shape shape, const void *data) {
    return adopt(reading, lc_value_copy(type, &shape, data, reading->attempt->error));
}

static const lichen_value *read_nested(Reading *reading, const ProtoReader *field,
                                       lichen_kind kind) {
    return read_message(reading, lc_proto_message(field, message_names[kind]), kind);
}

static const lichen_value *read_item(Reading *reading, const ProtoReader *field) {
    switch (field->field) {
    case TENSOR_ITEM: {
        const OnnxTensor *tensor =
            lc_onnx_read_tensor(NULL, lc_proto_message(field, "TensorProto"));
        return copy(reading, tensor->stored.type, tensor->stored.shape, tensor->stored.data);
    }
    case SEQUENCE_ITEM:
        return read_nested(reading, field, LICHEN_SEQUENCE);
    case MAP_ITEM:
        return read_nested(reading, field, LICHEN_MAP);
    case OPTIONAL_ITEM:
        return read_nested(reading, field, LICHEN_OPTIONAL);
    default:
        lc_abandon(reading->attempt, LICHEN_ERROR_FORMAT,
                   "the %s has field %d, which is not a dense tensor or a container",
                   field->type_name, (int)field->field);
    }
}

static const lichen_value *read_list(Reading *reading, ProtoReader reader, lichen_kind kind) {
    LIST(const lichen_value *) items = {0};
    while (lc_proto_next(&reader)) {
        if (reader.field >= TENSOR_ITEM) {
            const lichen_value *item = read_item(reading, &reader);
            LIST_APPEND(reading->attempt, items, item);
        }
    }
    if (kind == LICHEN_OPTIONAL && items.count > 1) {
        lc_abandon(reading->attempt, LICHEN_ERROR_FORMAT, "an optional has %zu items", items.count);
    }
    return adopt(reading,
                 lc_value_contain(kind, items.items, items.count, reading->attempt->error));
}

/* The file has a tensor for each of a map's values, and lichen one for all. */
static const lichen_value *join_values(Reading *reading, const lichen_value *values, size_t count) {
    if ((values != NULL ? values->count : 0) != count) {
        lc_abandon(reading->attempt, LICHEN_ERROR_FORMAT,
                   "a map has %zu keys, but not as many values", count);
    }
    lichen_type type = count > 0 ? value_item(values, 0)->type : LICHEN_F32;
    size_t size = (size_t)type_size(type);
    char *elements = lc_allocate_in(reading->attempt, reading->attempt->arena, count, size);
    for (size_t i = 0; i < count; i++) {
        const lichen_value *item = value_item(values, i);
        if (item->kind != LICHEN_TENSOR || item->type != type || item->count != 1) {
            lc_abandon(reading->attempt, LICHEN_ERROR_UNSUPPORTED,
                       "a map's values must be single elements of one type");
        }
        memcpy(elements + i * size, item->data, size);
    }
    return copy(reading, type, SHAPE((int64_t)count), elements);
}

static const lichen_value *read_map(Reading *reading, ProtoReader reader) {
    bool has_strings = false;
    IntegerList integers = {0};
    StringList strings = {0};
    const lichen_value *values = NULL;
    while (lc_proto_next(&reader)) {
        if (reader.field == MAP_KEY_TYPE) {
            has_strings = lc_proto_integer(&reader) == LICHEN_STRING;
        } else if (reader.field == MAP_INTEGER_KEYS) {
            lc_onnx_read_integers(&reader, &integers);
        } else if (reader.field == MAP_STRING_KEYS) {
            LIST_APPEND(reading->attempt, strings, lc_proto_bytes(&reader));
        } else if (reader.field == MAP_VALUES) {
            values = read_nested(reading, &reader, LICHEN_SEQUENCE);
        }
    }
    const lichen_value *items[2];
    items[0] = has_strings
                   ? copy(reading, LICHEN_STRING, SHAPE((int64_t)strings.count), strings.items)
                   : copy(reading, LICHEN_I64, SHAPE((int64_t)integers.count), integers.items);
    items[1] = join_values(reading, values, items[0]->count);
    return adopt(reading, lc_value_contain(LICHEN_MAP, items, 2, reading->attempt->error));
}

static const lichen_value *read_message(Reading *reading, ProtoReader reader, lichen_kind kind) {
    return kind == LICHEN_MAP ? read_map(reading, reader) : read_list(reading, reader, kind);
}

static void read_file(void *context) {
    Reading *reading = context;
    ProtoReader reader = lc_proto_open(reading->attempt, reading->content->bytes,
                                       reading->content->size, message_names[reading->kind]);
    LIST_APPEND(reading->attempt, reading->made, NULL);
    reading->result = read_message(reading, reader, reading->kind);
    while (lc_proto_next(&reader)) {
        if (reader.field == NAME) {
            reading->name = lc_proto_text(&reader);
        }
    }
}

lichen_value *lc_container_read(Attempt *attempt, const FileContent *content, lichen_kind kind,
                                const char **name) {
    Reading reading = {.attempt = attempt, .content = content, .kind = kind, .name = ""};
    bool succeeded = lc_attempt(attempt, read_file, &reading);
    lichen_value *result = succeeded ? lc_value_retain(reading.result) : NULL;
    for (size_t i = 0; i < reading.made.count; i++) {
        lc_value_release(reading.made.items[i]);
    }
    if (!succeeded) {
        lc_error_locate(attempt->error, "expected an ONNX %s", message_names[kind]);
        lc_abandon_as_is(attempt);
    }
    *name = reading.name;
    return result;
}
