#include "onnx_writer.h"

#include "base/types.h"

#include <stdlib.h>
#include <string.h>

/* Field numbers, from onnx.proto. */
enum { MODEL_IR_VERSION = 1, MODEL_GRAPH = 7, MODEL_OPSET = 8, OPSET_VERSION = 2 };
enum { GRAPH_NODE = 1, GRAPH_INITIALIZER = 5, GRAPH_INPUT = 11, GRAPH_OUTPUT = 12 };
enum { NODE_INPUT = 1, NODE_OUTPUT = 2, NODE_NAME = 3, NODE_OP = 4, NODE_ATTRIBUTE = 5 };
enum { ATTRIBUTE_NAME = 1, ATTRIBUTE_GRAPH = 6, ATTRIBUTE_TYPE = 20, TYPE_IS_GRAPH = 5 };
enum { TENSOR_DIMS = 1, TENSOR_TYPE = 2, TENSOR_NAME = 8, TENSOR_RAW = 9 };
enum { TENSOR_EXTERNAL = 13, TENSOR_LOCATION = 14, ENTRY_KEY = 1, ENTRY_VALUE = 2 };
enum { VALUE_NAME = 1, VALUE_TYPE = 2, TYPE_TENSOR = 1, TYPE_ELEMENT = 1, TYPE_SHAPE = 2 };
enum { SHAPE_DIM = 1, DIM_SIZE = 1, DIM_NAME = 2 };

static void put_raw(Message *message, const void *bytes, size_t size) {
    if (size > sizeof message->bytes - message->size) {
        abort();
    }
    memcpy(message->bytes + message->size, bytes, size);
    message->size += size;
}

static void put_varint(Message *message, uint64_t value) {
    for (; value >= 0x80; value >>= 7) {
        put_raw(message, &(uint8_t){(uint8_t)(value | 0x80)}, 1);
    }
    put_raw(message, &(uint8_t){(uint8_t)value}, 1);
}

static void put_integer(Message *message, unsigned field, int64_t value) {
    put_varint(message, field << 3);
    put_varint(message, (uint64_t)value);
}

static void put_bytes(Message *message, unsigned field, const void *bytes, size_t size) {
    put_varint(message, field << 3 | 2);
    put_varint(message, size);
    put_raw(message, bytes, size);
}

static void put_text(Message *message, unsigned field, const char *text) {
    put_bytes(message, field, text, strlen(text));
}

static void put_message(Message *message, unsigned field, const Message *inner) {
    put_bytes(message, field, inner->bytes, inner->size);
}

/* Returns the length of the first word, and moves on past it. */
static size_t take_word(const char **words) {
    size_t length = strcspn(*words, " ");
    *words += length + ((*words)[length] == ' ');
    return length;
}

static void put_words(Message *message, unsigned field, const char *words) {
    for (const char *word = words; *word != '\0'; word = words) {
        put_bytes(message, field, word, take_word(&words));
    }
}

static Message node_of(const char *op, const char *inputs, const char *outputs) {
    Message node = {0};
    put_words(&node, NODE_INPUT, inputs);
    put_words(&node, NODE_OUTPUT, outputs);
    put_text(&node, NODE_NAME, outputs);
    put_text(&node, NODE_OP, op);
    return node;
}

void add_node(Message *graph, const char *op, const char *inputs, const char *outputs) {
    Message node = node_of(op, inputs, outputs);
    put_message(graph, GRAPH_NODE, &node);
}

static void put_subgraph(Message *node, const char *name, const Message *subgraph) {
    Message attribute = {0};
    put_text(&attribute, ATTRIBUTE_NAME, name);
    put_message(&attribute, ATTRIBUTE_GRAPH, subgraph);
    put_integer(&attribute, ATTRIBUTE_TYPE, TYPE_IS_GRAPH);
    put_message(node, NODE_ATTRIBUTE, &attribute);
}

void add_if(Message *graph, const char *condition, const char *outputs, const Message *then_graph,
            const Message *else_graph) {
    Message node = node_of("If", condition, outputs);
    put_subgraph(&node, "then_branch", then_graph);
    put_subgraph(&node, "else_branch", else_graph);
    put_message(graph, GRAPH_NODE, &node);
}

void add_input(Message *graph, const char *name, lichen_type type, Shape shape) {
    Message dims = {0};
    for (int axis = 0; axis < shape.rank; axis++) {
        Message dim = {0};
        if (shape.dims[axis] < 0) {
            put_text(&dim, DIM_NAME, "n");
        } else {
            put_integer(&dim, DIM_SIZE, shape.dims[axis]);
        }
        put_message(&dims, SHAPE_DIM, &dim);
    }
    Message tensor = {0};
    Message any_type = {0};
    Message value = {0};
    put_integer(&tensor, TYPE_ELEMENT, type);
    put_message(&tensor, TYPE_SHAPE, &dims);
    put_message(&any_type, TYPE_TENSOR, &tensor);
    put_text(&value, VALUE_NAME, name);
    put_message(&value, VALUE_TYPE, &any_type);
    put_message(graph, GRAPH_INPUT, &value);
}

void add_outputs(Message *graph, const char *names) {
    for (const char *name = names; *name != '\0'; name = names) {
        Message value = {0};
        put_bytes(&value, VALUE_NAME, name, take_word(&names));
        put_message(graph, GRAPH_OUTPUT, &value);
    }
}

static Message tensor_of(const char *name, lichen_type type, Shape shape) {
    Message tensor = {0};
    for (int axis = 0; axis < shape.rank; axis++) {
        put_integer(&tensor, TENSOR_DIMS, shape.dims[axis]);
    }
    put_integer(&tensor, TENSOR_TYPE, type);
    put_text(&tensor, TENSOR_NAME, name);
    return tensor;
}

void add_weights(Message *graph, const char *name, lichen_type type, Shape shape,
                 const void *data) {
    Message tensor = tensor_of(name, type, shape);
    put_bytes(&tensor, TENSOR_RAW, data, (size_t)(shape_count(&shape) * type_size(type)));
    put_message(graph, GRAPH_INITIALIZER, &tensor);
}

void add_external_weights(Message *graph, const char *name, Shape shape, const char *location) {
    Message tensor = tensor_of(name, LICHEN_F32, shape);
    Message entry = {0};
    put_text(&entry, ENTRY_KEY, "location");
    put_text(&entry, ENTRY_VALUE, location);
    put_message(&tensor, TENSOR_EXTERNAL, &entry);
    put_integer(&tensor, TENSOR_LOCATION, 1);
    put_message(graph, GRAPH_INITIALIZER, &tensor);
}

Message model_of(const Message *graph) {
    Message opset = {0};
    Message model = {0};
    put_integer(&opset, OPSET_VERSION, 17);
    put_integer(&model, MODEL_IR_VERSION, 8);
    put_message(&model, MODEL_GRAPH, graph);
    put_message(&model, MODEL_OPSET, &opset);
    return model;
}
