/* ModelProto, and the functions, graphs, nodes and attributes in it. */
#include "onnx/model.h"

#include <string.h>

enum {
    MODEL_IR_VERSION = 1,
    MODEL_PRODUCER_NAME = 2,
    MODEL_PRODUCER_VERSION = 3,
    MODEL_DOMAIN = 4,
    MODEL_VERSION = 5,
    MODEL_DOC_STRING = 6,
    MODEL_GRAPH = 7,
    MODEL_OPSET_IMPORT = 8,
    MODEL_METADATA = 14,
    MODEL_FUNCTION = 25
};

enum {
    FUNCTION_NAME = 1,
    FUNCTION_INPUT = 4,
    FUNCTION_OUTPUT = 5,
    FUNCTION_ATTRIBUTE = 6,
    FUNCTION_NODE = 7,
    FUNCTION_OPSET_IMPORT = 9,
    FUNCTION_DOMAIN = 10,
    FUNCTION_DEFAULT = 11,
    FUNCTION_OVERLOAD = 13
};

enum {
    GRAPH_NODE = 1,
    GRAPH_NAME = 2,
    GRAPH_INITIALIZER = 5,
    GRAPH_DOC_STRING = 10,
    GRAPH_INPUT = 11,
    GRAPH_OUTPUT = 12,
    GRAPH_SPARSE_INITIALIZER = 15
};

enum {
    NODE_INPUT = 1,
    NODE_OUTPUT = 2,
    NODE_NAME = 3,
    NODE_OP_TYPE = 4,
    NODE_ATTRIBUTE = 5,
    NODE_DOMAIN = 7,
    NODE_OVERLOAD = 8
};

enum {
    FIELD_NAME = 1,
    FIELD_FLOAT = 2,
    FIELD_INT = 3,
    FIELD_STRING = 4,
    FIELD_TENSOR = 5,
    FIELD_GRAPH = 6,
    FIELD_FLOATS = 7,
    FIELD_INTS = 8,
    FIELD_STRINGS = 9,
    FIELD_TYPE = 20,
    FIELD_REFERENCE = 21,
    FIELD_SPARSE_TENSOR = 22
};

enum { DECLARED_SPARSE_TENSOR = 11 };

enum { OPSET_DOMAIN = 1, OPSET_VERSION = 2 };
enum { ENTRY_KEY = 1, ENTRY_VALUE = 2 };

static OnnxGraph *read_graph(Import *import, const ProtoReader *field);

void lc_onnx_read_integers(const ProtoReader *field, IntegerList *integers) {
    ProtoReader numbers = lc_proto_numbers(field, WIRE_VARINT);
    while (lc_proto_next_number(&numbers)) {
        LIST_APPEND(field->attempt, *integers, lc_proto_integer(&numbers));
    }
}

lichen_metadata lc_onnx_read_entry(const ProtoReader *field) {
    lichen_metadata entry = {.key = "", .value = "", .custom = 1};
    ProtoReader reader = lc_proto_message(field, "StringStringEntryProto");
    while (lc_proto_next(&reader)) {
        if (reader.field == ENTRY_KEY) {
            entry.key = lc_proto_text(&reader);
        } else if (reader.field == ENTRY_VALUE) {
            entry.value = lc_proto_text(&reader);
        }
    }
    return entry;
}

static const char *read_domain(const ProtoReader *field) {
    const char *domain = lc_proto_text(field);
    return strcmp(domain, "ai.onnx") == 0 ? "" : domain;
}

/* Returns the type that the field implies, or ATTRIBUTE_UNDEFINED if it holds no value. */
static AttributeType read_attribute_value(Import *import, const ProtoReader *field,
                                          OnnxAttribute *attribute) {
    switch (field->field) {
    case FIELD_FLOAT:
        attribute->real = lc_proto_float(field);
        return ATTRIBUTE_REAL;
    case FIELD_INT:
        attribute->integer = lc_proto_integer(field);
        return ATTRIBUTE_INTEGER;
    case FIELD_STRING:
        attribute->string = lc_proto_bytes(field);
        return ATTRIBUTE_STRING;
    case FIELD_TENSOR:
        attribute->tensor = lc_onnx_read_tensor(import, lc_proto_message(field, "TensorProto"));
        return ATTRIBUTE_TENSOR;
    case FIELD_GRAPH:
        attribute->graph = read_graph(import, field);
        return ATTRIBUTE_GRAPH;
    case FIELD_FLOATS: {
        ProtoReader numbers = lc_proto_numbers(field, WIRE_FIXED32);
        while (lc_proto_next_number(&numbers)) {
            LIST_APPEND(import->attempt, attribute->reals, lc_proto_float(&numbers));
        }
        return ATTRIBUTE_REALS;
    }
    case FIELD_INTS:
        lc_onnx_read_integers(field, &attribute->integers);
        return ATTRIBUTE_INTEGERS;
    case FIELD_STRINGS:
        LIST_APPEND(import->attempt, attribute->strings, lc_proto_bytes(field));
        return ATTRIBUTE_STRINGS;
    case FIELD_SPARSE_TENSOR:
        attribute->tensor = lc_onnx_read_sparse_tensor(import, field);
        return ATTRIBUTE_TENSOR;
    default:
        return ATTRIBUTE_UNDEFINED;
    }
}

static OnnxAttribute *read_attribute(Import *import, const ProtoReader *field) {
    OnnxAttribute *attribute = ALLOCATE(import->attempt, OnnxAttribute, 1);
    attribute->name = "";
    attribute->string.bytes = "";
    uint64_t declared = ATTRIBUTE_UNDEFINED;
    ProtoReader reader = lc_proto_message(field, "AttributeProto");
    while (lc_proto_next(&reader)) {
        if (reader.field == FIELD_NAME) {
            attribute->name = lc_proto_text(&reader);
        } else if (reader.field == FIELD_TYPE) {
            declared = (uint64_t)lc_proto_integer(&reader);
            declared = declared == DECLARED_SPARSE_TENSOR ? ATTRIBUTE_TENSOR : declared;
        } else if (reader.field == FIELD_REFERENCE) {
            const char *name = lc_proto_text(&reader);
            attribute->reference = name[0] != '\0' ? name : NULL;
        } else {
            AttributeType implied = read_attribute_value(import, &reader, attribute);
            attribute->type = implied == ATTRIBUTE_UNDEFINED ? attribute->type : implied;
        }
    }
    /* IR 1 declares no type, and later writers may leave out a value that is zero or empty. */
    if (attribute->type == ATTRIBUTE_UNDEFINED || declared != ATTRIBUTE_UNDEFINED) {
        attribute->type = declared < ATTRIBUTE_OTHER ? (AttributeType)declared : ATTRIBUTE_OTHER;
    }
    if ((attribute->type == ATTRIBUTE_TENSOR && attribute->tensor == NULL) ||
        (attribute->type == ATTRIBUTE_GRAPH && attribute->graph == NULL)) {
        attribute->type = ATTRIBUTE_UNDEFINED;
    }
    return attribute;
}

static OnnxNode *read_node(Import *import, const ProtoReader *field) {
    Attempt *attempt = import->attempt;
    OnnxNode *node = ALLOCATE(attempt, OnnxNode, 1);
    *node = (OnnxNode){.name = "", .domain = "", .operator_name = "", .overload = ""};
    ProtoReader reader = lc_proto_message(field, "NodeProto");
    while (lc_proto_next(&reader)) {
        switch (reader.field) {
        case NODE_INPUT:
            LIST_APPEND(attempt, node->inputs, lc_proto_bytes(&reader));
            break;
        case NODE_OUTPUT:
            LIST_APPEND(attempt, node->outputs, lc_proto_bytes(&reader));
            break;
        case NODE_NAME:
            node->name = lc_proto_text(&reader);
            break;
        case NODE_OP_TYPE:
            node->operator_name = lc_proto_text(&reader);
            break;
        case NODE_ATTRIBUTE:
            LIST_APPEND(attempt, node->attributes, read_attribute(import, &reader));
            break;
        case NODE_DOMAIN:
            node->domain = read_domain(&reader);
            break;
        case NODE_OVERLOAD:
            node->overload = lc_proto_text(&reader);
            break;
        default:
            break;
        }
    }
    for (size_t i = 0; i < node->outputs.count && node->name[0] == '\0'; i++) {
        node->name = lc_spell(attempt, node->outputs.items[i]);
    }
    return node;
}

static OnnxGraph *read_graph(Import *import, const ProtoReader *field) {
    Attempt *attempt = import->attempt;
    OnnxGraph *graph = ALLOCATE(attempt, OnnxGraph, 1);
    *graph = (OnnxGraph){.name = "", .description = ""};
    ProtoReader reader = lc_proto_message(field, "GraphProto");
    while (lc_proto_next(&reader)) {
        switch (reader.field) {
        case GRAPH_NODE:
            LIST_APPEND(attempt, graph->nodes, read_node(import, &reader));
            break;
        case GRAPH_NAME:
            graph->name = lc_proto_text(&reader);
            break;
        case GRAPH_INITIALIZER:
            LIST_APPEND(attempt, graph->initializers,
                        lc_onnx_read_tensor(import, lc_proto_message(&reader, "TensorProto")));
            break;
        case GRAPH_DOC_STRING:
            graph->description = lc_proto_text(&reader);
            break;
        case GRAPH_INPUT:
            LIST_APPEND(attempt, graph->inputs, lc_onnx_read_value(&reader));
            break;
        case GRAPH_OUTPUT:
            LIST_APPEND(attempt, graph->outputs, lc_onnx_read_value(&reader));
            break;
        case GRAPH_SPARSE_INITIALIZER:
            LIST_APPEND(attempt, graph->initializers, lc_onnx_read_sparse_tensor(import, &reader));
            break;
        default:
            break;
        }
    }
    return graph;
}

static OnnxOpset read_opset(const ProtoReader *field) {
    OnnxOpset opset = {.domain = ""};
    ProtoReader reader = lc_proto_message(field, "OperatorSetIdProto");
    while (lc_proto_next(&reader)) {
        if (reader.field == OPSET_DOMAIN) {
            opset.domain = read_domain(&reader);
        } else if (reader.field == OPSET_VERSION) {
            opset.version = lc_proto_integer(&reader);
        }
    }
    return opset;
}

static OnnxFunction *read_function(Import *import, const ProtoReader *field) {
    Attempt *attempt = import->attempt;
    OnnxFunction *function = ALLOCATE(attempt, OnnxFunction, 1);
    *function = (OnnxFunction){.domain = "", .name = "", .overload = ""};
    ProtoReader reader = lc_proto_message(field, "FunctionProto");
    while (lc_proto_next(&reader)) {
        switch (reader.field) {
        case FUNCTION_NAME:
            function->name = lc_proto_text(&reader);
            break;
        case FUNCTION_INPUT:
            LIST_APPEND(attempt, function->inputs, lc_proto_bytes(&reader));
            break;
        case FUNCTION_OUTPUT:
            LIST_APPEND(attempt, function->outputs, lc_proto_bytes(&reader));
            break;
        case FUNCTION_ATTRIBUTE:
            LIST_APPEND(attempt, function->attribute_names, lc_proto_text(&reader));
            break;
        case FUNCTION_NODE:
            LIST_APPEND(attempt, function->nodes, read_node(import, &reader));
            break;
        case FUNCTION_OPSET_IMPORT:
            LIST_APPEND(attempt, function->opsets, read_opset(&reader));
            break;
        case FUNCTION_DOMAIN:
            function->domain = read_domain(&reader);
            break;
        case FUNCTION_DEFAULT:
            LIST_APPEND(attempt, function->defaults, read_attribute(import, &reader));
            break;
        case FUNCTION_OVERLOAD:
            function->overload = lc_proto_text(&reader);
            break;
        default:
            break;
        }
    }
    return function;
}

static void read_model_field(Import *import, const ProtoReader *field, OnnxModel *model) {
    switch (field->field) {
    case MODEL_IR_VERSION:
        model->ir_version = lc_proto_integer(field);
        break;
    case MODEL_PRODUCER_NAME:
        model->producer_name = lc_proto_text(field);
        break;
    case MODEL_PRODUCER_VERSION:
        model->producer_version = lc_proto_text(field);
        break;
    case MODEL_DOMAIN:
        model->domain = lc_proto_text(field);
        break;
    case MODEL_VERSION:
        model->model_version = lc_proto_integer(field);
        model->has_model_version = true;
        break;
    case MODEL_DOC_STRING:
        model->description = lc_proto_text(field);
        break;
    case MODEL_GRAPH:
        model->graph = read_graph(import, field);
        break;
    case MODEL_OPSET_IMPORT:
        LIST_APPEND(import->attempt, model->opsets, read_opset(field));
        break;
    case MODEL_FUNCTION:
        LIST_APPEND(import->attempt, model->functions, read_function(import, field));
        break;
    case MODEL_METADATA:
        LIST_APPEND(import->attempt, model->metadata, lc_onnx_read_entry(field));
        break;
    default:
        break;
    }
}

OnnxModel *lc_onnx_read_model(Import *import) {
    Attempt *attempt = import->attempt;
    const FileContent *content = import->content;
    OnnxModel *model = ALLOCATE(attempt, OnnxModel, 1);
    *model =
        (OnnxModel){.producer_name = "", .producer_version = "", .domain = "", .description = ""};
    ProtoReader reader = lc_proto_open(attempt, content->bytes, content->size, "ModelProto");
    while (lc_proto_next(&reader)) {
        read_model_field(import, &reader, model);
    }
    if (model->graph == NULL) {
        lc_abandon(attempt, LICHEN_ERROR_FORMAT,
                   "the file is truncated, or is no ONNX model: its %zu bytes hold no graph",
                   content->size);
    }
    if (model->opsets.count == 0) {
        if (model->ir_version >= 3) {
            lc_abandon(attempt, LICHEN_ERROR_FORMAT,
                       "the file is truncated or invalid: it has no opset_import, which IR "
                       "version %" PRId64 " requires",
                       model->ir_version);
        }
        LIST_APPEND(attempt, model->opsets, ((OnnxOpset){"", 1}));
    }
    return model;
}
