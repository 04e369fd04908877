/* ValueInfoProto: the declared type and shape of an input or output. */
#include "base/types.h"
#include "onnx/model.h"

enum { VALUE_NAME = 1, VALUE_TYPE = 2 };
enum { TYPE_TENSOR = 1, TYPE_SEQUENCE = 4, TYPE_MAP = 5, TYPE_OPTIONAL = 9 };
enum { TENSOR_ELEMENT_TYPE = 1, TENSOR_SHAPE = 2 };
enum { MAP_KEY_TYPE = 1, MAP_VALUE_TYPE = 2 };
enum { CONTAINER_ITEM_TYPE = 1 };
enum { SHAPE_DIMENSION = 1 };
enum { DIMENSION_VALUE = 1, DIMENSION_NAME = 2 };

static const lichen_value_info unknown_value = {.name = "", .rank = LICHEN_UNKNOWN};

static void read_type(const ProtoReader *field, lichen_value_info *info);

static lichen_type read_element_type(const ProtoReader *field) {
    int64_t number = lc_proto_integer(field);
    bool is_known = number > 0 && number <= INT32_MAX && type_size((lichen_type)number) > 0;
    return is_known ? (lichen_type)number : LICHEN_TYPE_UNKNOWN;
}

static lichen_dimension read_dimension(const ProtoReader *field) {
    lichen_dimension dimension = {LICHEN_UNKNOWN, NULL};
    ProtoReader reader = lc_proto_message(field, "Dimension");
    while (lc_proto_next(&reader)) {
        if (reader.field == DIMENSION_VALUE) {
            /* Several exporters write -1 for a size that is not fixed. */
            int64_t size = lc_proto_integer(&reader);
            dimension = (lichen_dimension){size < 0 ? LICHEN_UNKNOWN : size, NULL};
        } else if (reader.field == DIMENSION_NAME) {
            const char *name = lc_proto_text(&reader);
            dimension = (lichen_dimension){LICHEN_UNKNOWN, name[0] == '\0' ? NULL : name};
        }
    }
    return dimension;
}

static void read_shape(const ProtoReader *field, lichen_value_info *info) {
    LIST(lichen_dimension) dimensions = {0};
    ProtoReader reader = lc_proto_message(field, "TensorShapeProto");
    while (lc_proto_next(&reader)) {
        if (reader.field == SHAPE_DIMENSION) {
            LIST_APPEND(reader.attempt, dimensions, read_dimension(&reader));
        }
    }
    if (dimensions.count > MAX_RANK) {
        lc_abandon(reader.attempt, LICHEN_ERROR_LIMIT,
                   "the value \"%s\" has rank %zu, which is past the limit of %d", info->name,
                   dimensions.count, MAX_RANK);
    }
    info->rank = (int32_t)dimensions.count;
    info->dimensions = dimensions.items;
}

static void read_tensor_type(const ProtoReader *field, lichen_value_info *info) {
    info->kind = LICHEN_TENSOR;
    ProtoReader reader = lc_proto_message(field, "TypeProto.Tensor");
    while (lc_proto_next(&reader)) {
        if (reader.field == TENSOR_ELEMENT_TYPE) {
            info->type = read_element_type(&reader);
        } else if (reader.field == TENSOR_SHAPE) {
            read_shape(&reader, info);
        }
    }
}

static void read_container_type(const ProtoReader *field, lichen_kind kind,
                                lichen_value_info *info) {
    lichen_value_info *item = ALLOCATE(field->attempt, lichen_value_info, 1);
    *item = unknown_value;
    info->kind = kind;
    info->item = item;
    uint32_t item_field = kind == LICHEN_MAP ? MAP_VALUE_TYPE : CONTAINER_ITEM_TYPE;
    ProtoReader reader = lc_proto_message(field, "container's TypeProto");
    while (lc_proto_next(&reader)) {
        if (reader.field == item_field) {
            read_type(&reader, item);
        } else if (reader.field == MAP_KEY_TYPE) {
            info->type = read_element_type(&reader);
        }
    }
}

static void read_type(const ProtoReader *field, lichen_value_info *info) {
    ProtoReader reader = lc_proto_message(field, "TypeProto");
    while (lc_proto_next(&reader)) {
        switch (reader.field) {
        case TYPE_TENSOR:
            read_tensor_type(&reader, info);
            break;
        case TYPE_SEQUENCE:
            read_container_type(&reader, LICHEN_SEQUENCE, info);
            break;
        case TYPE_MAP:
            read_container_type(&reader, LICHEN_MAP, info);
            break;
        case TYPE_OPTIONAL:
            read_container_type(&reader, LICHEN_OPTIONAL, info);
            break;
        default:
            break;
        }
    }
}

OnnxValue lc_onnx_read_value(const ProtoReader *field) {
    OnnxValue value = {.info = unknown_value};
    ProtoReader reader = lc_proto_message(field, "ValueInfoProto");
    while (lc_proto_next(&reader)) {
        if (reader.field == VALUE_NAME) {
            value.name = lc_proto_bytes(&reader);
            value.info.name = lc_proto_text(&reader);
        } else if (reader.field == VALUE_TYPE) {
            read_type(&reader, &value.info);
        }
    }
    return value;
}
