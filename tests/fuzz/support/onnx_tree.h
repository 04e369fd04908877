/* An ONNX file as a tree of protobuf fields, which can be changed and written out again. */
#ifndef LICHEN_TESTS_ONNX_TREE_H
#define LICHEN_TESTS_ONNX_TREE_H

#include "base/protobuf.h"
#include "fuzz.h"

/* What a field means. */
typedef enum Role {
    ANY_ROLE,
    UNKNOWN,
    INTEGER,
    REAL,
    TEXT,
    NAME, /* Of a value. */
    SIZE,
    ELEMENT_TYPE,
    VERSION,
    /* From here on a field has children. Those of the first two have no tags. */
    PACKED_INTEGERS,
    PACKED_REALS,
    MODEL,
    OPSET,
    FUNCTION,
    GRAPH,
    NODE,
    ATTRIBUTE,
    TENSOR,
    SPARSE_TENSOR,
    VALUE,
    TYPE,
    TENSOR_TYPE,
    ITEM_TYPE,
    MAP_TYPE,
    DIMENSIONS,
    DIMENSION
} Role;

enum { MODEL_GRAPH = 7, MODEL_OPSET = 8, MODEL_FUNCTION = 25 };
enum { OPSET_DOMAIN = 1, OPSET_VERSION = 2 };
enum { FUNCTION_NAME = 1, FUNCTION_INPUT = 4, FUNCTION_OUTPUT = 5, FUNCTION_NODE = 7 };
enum { FUNCTION_OPSET = 9, FUNCTION_DOMAIN = 10, FUNCTION_DEFAULT = 11 };
enum { GRAPH_NODE = 1, GRAPH_INITIALIZER = 5, GRAPH_INPUT = 11, GRAPH_OUTPUT = 12 };
enum { GRAPH_SPARSE_INITIALIZER = 15 };
enum { NODE_INPUT = 1, NODE_OUTPUT = 2, NODE_OPERATOR = 4, NODE_ATTRIBUTE = 5, NODE_DOMAIN = 7 };
enum { FIELD_NAME = 1, FIELD_FLOAT = 2, FIELD_INT = 3, FIELD_STRING = 4, FIELD_TENSOR = 5 };
enum { FIELD_GRAPH = 6, FIELD_FLOATS = 7, FIELD_INTS = 8, FIELD_STRINGS = 9, FIELD_SPARSE = 22 };
enum { TENSOR_SIZE = 1, TENSOR_ELEMENT_TYPE = 2, TENSOR_FLOATS = 4, TENSOR_INT32S = 5 };
enum { TENSOR_STRINGS = 6, TENSOR_INT64S = 7, TENSOR_NAME = 8, TENSOR_RAW = 9 };
enum { SPARSE_VALUES = 1, SPARSE_INDICES = 2, SPARSE_SIZE = 3 };
enum { VALUE_NAME = 1, VALUE_TYPE = 2 };
enum { TYPE_TENSOR = 1, TYPE_SEQUENCE = 4, TYPE_MAP = 5, TYPE_OPTIONAL = 9 };
enum { TYPE_ELEMENT = 1, TYPE_SHAPE = 2, MAP_VALUE_TYPE = 2 };
enum { SHAPE_DIMENSION = 1, DIMENSION_SIZE = 1 };

typedef struct Field Field;
typedef LIST(Field *) Fields;

struct Field {
    Role role;
    uint32_t number; /* 0 once it has been dropped. */
    WireType wire;
    uint64_t bits;
    lichen_string bytes;
    Field *parent;
    Fields children;
};

/* A change that cannot be made abandons the attempt, in which all fields lie. */
typedef struct Tree {
    Attempt *attempt;
    Dice dice;
    Field *model;
} Tree;

Field *read_model(Tree *tree, const uint8_t *bytes, size_t size);

/* Returns the size, or 0 if there is no room. */
size_t write_model(const Field *model, uint8_t *bytes, size_t capacity);

/* The fields of a role at any depth, and one of them. */
Fields find_all(Tree *tree, const Field *root, Role role);
Field *pick(Tree *tree, const Field *root, Role role);
Field *pick_from(Tree *tree, Fields fields);

/* The children with a number; and the first, which is added if there is none. */
Fields children_at(Tree *tree, const Field *parent, uint32_t number);
Field *child_at(Tree *tree, Field *parent, uint32_t number);

Field *add_field(Tree *tree, Field *parent, uint32_t number);
Field *add_copy(Tree *tree, Field *parent, uint32_t number, const Field *original);

static inline void drop(Field *field) {
    field->number = 0;
}

lichen_string text_of(const char *text);
bool is_same_text(lichen_string a, lichen_string b);

#endif
