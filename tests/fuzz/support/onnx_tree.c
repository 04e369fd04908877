#include "onnx_tree.h"

#include <string.h>

enum { MOST_FIELD_NUMBERS = MODEL_FUNCTION + 1 };

static const Role schema[][MOST_FIELD_NUMBERS] = {
    [MODEL] = {[MODEL_GRAPH] = GRAPH, [MODEL_OPSET] = OPSET, [MODEL_FUNCTION] = FUNCTION},
    [OPSET] = {[OPSET_VERSION] = VERSION},
    [FUNCTION] = {[FUNCTION_INPUT] = NAME,
                  [FUNCTION_OUTPUT] = NAME,
                  [FUNCTION_NODE] = NODE,
                  [FUNCTION_OPSET] = OPSET,
                  [FUNCTION_DEFAULT] = ATTRIBUTE},
    [GRAPH] = {[GRAPH_NODE] = NODE,
               [GRAPH_INITIALIZER] = TENSOR,
               [GRAPH_INPUT] = VALUE,
               [GRAPH_OUTPUT] = VALUE,
               [GRAPH_SPARSE_INITIALIZER] = SPARSE_TENSOR},
    [NODE] = {[NODE_INPUT] = NAME, [NODE_OUTPUT] = NAME, [NODE_ATTRIBUTE] = ATTRIBUTE},
    [ATTRIBUTE] = {[FIELD_FLOAT] = REAL,
                   [FIELD_INT] = INTEGER,
                   [FIELD_STRING] = TEXT,
                   [FIELD_TENSOR] = TENSOR,
                   [FIELD_GRAPH] = GRAPH,
                   [FIELD_FLOATS] = REAL,
                   [FIELD_INTS] = INTEGER,
                   [FIELD_STRINGS] = TEXT,
                   [FIELD_SPARSE] = SPARSE_TENSOR},
    [TENSOR] = {[TENSOR_SIZE] = SIZE,
                [TENSOR_ELEMENT_TYPE] = ELEMENT_TYPE,
                [TENSOR_FLOATS] = PACKED_REALS,
                [TENSOR_INT32S] = PACKED_INTEGERS,
                [TENSOR_STRINGS] = TEXT,
                [TENSOR_INT64S] = PACKED_INTEGERS,
                [TENSOR_NAME] = NAME},
    [SPARSE_TENSOR] = {[SPARSE_VALUES] = TENSOR, [SPARSE_INDICES] = TENSOR, [SPARSE_SIZE] = SIZE},
    [VALUE] = {[VALUE_NAME] = NAME, [VALUE_TYPE] = TYPE},
    [TYPE] = {[TYPE_TENSOR] = TENSOR_TYPE,
              [TYPE_SEQUENCE] = ITEM_TYPE,
              [TYPE_MAP] = MAP_TYPE,
              [TYPE_OPTIONAL] = ITEM_TYPE},
    [TENSOR_TYPE] = {[TYPE_ELEMENT] = ELEMENT_TYPE, [TYPE_SHAPE] = DIMENSIONS},
    [ITEM_TYPE] = {[TYPE_ELEMENT] = TYPE},
    [MAP_TYPE] = {[TYPE_ELEMENT] = ELEMENT_TYPE, [MAP_VALUE_TYPE] = TYPE},
    [DIMENSIONS] = {[SHAPE_DIMENSION] = DIMENSION},
    [DIMENSION] = {[DIMENSION_SIZE] = SIZE},
};

static bool has_children(const Field *field) {
    return field->role >= PACKED_INTEGERS;
}

static bool is_packed(const Field *field) {
    return field->role == PACKED_INTEGERS || field->role == PACKED_REALS;
}

static Role role_of(const Field *parent, uint32_t number) {
    if (is_packed(parent)) {
        return parent->role == PACKED_REALS ? REAL : INTEGER;
    }
    Role role = number < MOST_FIELD_NUMBERS ? schema[parent->role][number] : ANY_ROLE;
    return role == ANY_ROLE ? UNKNOWN : role;
}

static WireType wire_of(Role role) {
    if (role == INTEGER || role == SIZE || role == ELEMENT_TYPE || role == VERSION) {
        return WIRE_VARINT;
    }
    return role == REAL ? WIRE_FIXED32 : WIRE_BYTES;
}

Field *add_field(Tree *tree, Field *parent, uint32_t number) {
    Field *field = ALLOCATE(tree->attempt, Field, 1);
    Role role = role_of(parent, number);
    *field = (Field){role, number, wire_of(role), .bytes = text_of(""), .parent = parent};
    LIST_APPEND(tree->attempt, parent->children, field);
    return field;
}

Field *add_copy(Tree *tree, Field *parent, uint32_t number, const Field *original) {
    Field *copy = ALLOCATE(tree->attempt, Field, 1);
    *copy = (Field){original->role, number,          original->wire,
                    original->bits, original->bytes, .parent = parent};
    for (size_t i = 0; i < original->children.count; i++) {
        const Field *child = original->children.items[i];
        add_copy(tree, copy, child->number, child);
    }
    LIST_APPEND(tree->attempt, parent->children, copy);
    return copy;
}

static void read_children(Tree *tree, Field *parent, ProtoReader reader) {
    while (is_packed(parent) ? lc_proto_next_number(&reader) : lc_proto_next(&reader)) {
        Field *field = add_field(tree, parent, reader.field);
        if (field->wire != reader.wire) {
            field->role = UNKNOWN;
            field->wire = reader.wire;
        }
        if (is_packed(field)) {
            read_children(tree, field, lc_proto_numbers(&reader, wire_of(role_of(field, 0))));
        } else if (has_children(field)) {
            read_children(tree, field, lc_proto_message(&reader, "message"));
        } else if (field->wire == WIRE_BYTES) {
            field->bytes = lc_proto_bytes(&reader);
        } else {
            field->bits = reader.bits;
        }
    }
}

Field *read_model(Tree *tree, const uint8_t *bytes, size_t size) {
    Field *model = ALLOCATE(tree->attempt, Field, 1);
    model->role = MODEL;
    /* The fields point into a copy, since the result is written over the original. */
    const char *copy = lc_duplicate_text(tree->attempt, (const char *)bytes, size);
    read_children(tree, model, lc_proto_open(tree->attempt, copy, size, "model"));
    return model;
}

/* It fills its buffer from the end, so that a message's size is known before it is written. */
typedef struct Writer {
    uint8_t *start;
    size_t room;
    bool is_full;
} Writer;

static void prepend(Writer *writer, const void *bytes, size_t size) {
    writer->is_full |= size > writer->room;
    if (!writer->is_full) {
        writer->room -= size;
        memcpy(writer->start + writer->room, bytes, size);
    }
}

static void prepend_varint(Writer *writer, uint64_t bits) {
    uint8_t bytes[10];
    size_t size = 0;
    for (; bits >= 0x80; bits >>= 7) {
        bytes[size++] = (uint8_t)(bits | 0x80);
    }
    bytes[size++] = (uint8_t)bits;
    prepend(writer, bytes, size);
}

static void prepend_children(Writer *writer, const Field *parent) {
    for (size_t i = parent->children.count; i-- > 0;) {
        const Field *field = parent->children.items[i];
        size_t end = writer->room;
        if (field->number == 0) {
            continue;
        }
        if (field->wire == WIRE_VARINT) {
            prepend_varint(writer, field->bits);
        } else if (field->wire == WIRE_BYTES) {
            prepend(writer, field->bytes.bytes, field->bytes.size);
            prepend_children(writer, field);
            prepend_varint(writer, end - writer->room);
        } else {
            prepend(writer, &field->bits, field->wire == WIRE_FIXED32 ? 4 : 8);
        }
        if (!is_packed(parent)) {
            prepend_varint(writer, (uint64_t)field->number << 3 | field->wire);
        }
    }
}

size_t write_model(const Field *model, uint8_t *bytes, size_t capacity) {
    Writer writer = {bytes, capacity, false};
    prepend_children(&writer, model);
    if (writer.is_full) {
        return 0;
    }
    memmove(bytes, bytes + writer.room, capacity - writer.room);
    return capacity - writer.room;
}

static void collect(Tree *tree, const Field *parent, Role role, Fields *found) {
    for (size_t i = 0; i < parent->children.count; i++) {
        Field *field = parent->children.items[i];
        if (field->number == 0) {
            continue;
        }
        if (role == ANY_ROLE || field->role == role) {
            LIST_APPEND(tree->attempt, *found, field);
        }
        collect(tree, field, role, found);
    }
}

Fields find_all(Tree *tree, const Field *root, Role role) {
    Fields found = {0};
    collect(tree, root, role, &found);
    return found;
}

Field *pick_from(Tree *tree, Fields fields) {
    if (fields.count == 0) {
        lc_abandon_as_is(tree->attempt);
    }
    return fields.items[roll(&tree->dice, (uint32_t)fields.count)];
}

Field *pick(Tree *tree, const Field *root, Role role) {
    return pick_from(tree, find_all(tree, root, role));
}

Fields children_at(Tree *tree, const Field *parent, uint32_t number) {
    Fields found = {0};
    for (size_t i = 0; i < parent->children.count; i++) {
        Field *field = parent->children.items[i];
        if (field->number == number && field->role == role_of(parent, number)) {
            LIST_APPEND(tree->attempt, found, field);
        }
    }
    return found;
}

Field *child_at(Tree *tree, Field *parent, uint32_t number) {
    Fields found = children_at(tree, parent, number);
    return found.count > 0 ? found.items[0] : add_field(tree, parent, number);
}

lichen_string text_of(const char *text) {
    return (lichen_string){text, strlen(text)};
}

bool is_same_text(lichen_string a, lichen_string b) {
    return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}
