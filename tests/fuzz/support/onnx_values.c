/* Changes to a model's numbers, shapes and types. */
#include "onnx_changes.h"

#include <math.h>
#include <string.h>

enum { MOST_DRAWN_BYTES = 8192, TYPE_COUNT = LICHEN_F6_E3M2 + 1, LATEST_OPSET = 27 };

int64_t draw_integer(Tree *tree, int64_t old) {
    static const int edges[] = {8, 15, 16, 20, 24, 30, 31, 31, 32, 32, 40, 47, 48, 62, 63, 63, 63};
    Dice *dice = &tree->dice;
    uint64_t nudge = (uint64_t)roll(dice, 3) - 1;
    uint64_t edge = ((uint64_t)1 << edges[roll(dice, COUNT_OF(edges))]) + nudge;
    switch (roll(dice, 8)) {
    case 0:
        return (int64_t)((uint64_t)old + nudge);
    case 1:
        return roll(dice, 70);
    case 2:
    case 3:
        return (int64_t)edge;
    case 4:
        return (int64_t)(0 - edge);
    case 5:
        return 0;
    default:
        return (int64_t)roll(dice, 9) - 3;
    }
}

static float draw_real(Tree *tree) {
    static const float odd[] = {NAN, INFINITY, -INFINITY, 3e38f, -3e38f, 1e-45f, 1e-9f, 0.5f, 1.5f};
    bool is_odd = roll(&tree->dice, 2) == 0;
    return is_odd ? odd[roll(&tree->dice, COUNT_OF(odd))] : (float)draw_integer(tree, 1);
}

uint64_t draw_real_bits(Tree *tree) {
    float real = draw_real(tree);
    uint32_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

/* Large sizes are rare, since they reach far only beside a 0. */
static uint64_t draw_size(Tree *tree, uint64_t old) {
    static const uint64_t usual[] = {0, 0, 0, 1, 1, 1, 2, 3, 4, 7, 8, 16, 17, 33, 64, 130};
    if (roll(&tree->dice, 5) == 0) {
        return (uint64_t)draw_integer(tree, (int64_t)old);
    }
    return usual[roll(&tree->dice, COUNT_OF(usual))];
}

void change_integer(Tree *tree) {
    Field *field = pick(tree, tree->model, INTEGER);
    field->bits = (uint64_t)draw_integer(tree, (int64_t)field->bits);
    if (roll(&tree->dice, 4) == 0) {
        Fields siblings = children_at(tree, field->parent, field->number);
        for (size_t i = 0; i < siblings.count; i++) {
            siblings.items[i]->bits = field->bits;
        }
    }
}

void change_real(Tree *tree) {
    pick(tree, tree->model, REAL)->bits = draw_real_bits(tree);
}

void change_text(Tree *tree) {
    lichen_string *text = &pick(tree, tree->model, TEXT)->bytes;
    size_t capacity = text->size + 16;
    uint8_t *bytes = ALLOCATE(tree->attempt, uint8_t, capacity);
    memcpy(bytes, text->bytes, text->size);
    *text = (lichen_string){(char *)bytes, LLVMFuzzerMutate(bytes, text->size, capacity)};
}

void change_version(Tree *tree) {
    pick(tree, tree->model, VERSION)->bits = 1 + roll(&tree->dice, LATEST_OPSET);
}

static lichen_type type_of(Tree *tree, Field *tensor) {
    return (lichen_type)(child_at(tree, tensor, TENSOR_ELEMENT_TYPE)->bits % TYPE_COUNT);
}

/* The element has `size` bytes. */
static void store(char *element, lichen_type type, size_t size, int64_t integer, float real) {
    double wide = real;
    if (type == LICHEN_F32) {
        memcpy(element, &real, sizeof real);
    } else if (type == LICHEN_F64) {
        memcpy(element, &wide, sizeof wide);
    } else {
        memcpy(element, &integer, size < sizeof integer ? size : sizeof integer);
    }
}

void change_element(Tree *tree) {
    Field *tensor = pick(tree, tree->model, TENSOR);
    lichen_string *raw = &pick_from(tree, children_at(tree, tensor, TENSOR_RAW))->bytes;
    lichen_type type = type_of(tree, tensor);
    size_t size = lichen_type_size(type);
    if (size == 0 || raw->size < size) {
        lc_abandon_as_is(tree->attempt);
    }
    char *bytes = lc_duplicate_text(tree->attempt, raw->bytes, raw->size);
    char *element = bytes + size * roll(&tree->dice, (uint32_t)(raw->size / size));
    store(element, type, size, draw_integer(tree, (uint8_t)element[0]), draw_real(tree));
    raw->bytes = bytes;
}

/* Gives a tensor as many elements as its sizes now say. Raw ones repeat, and others are drawn. */
static void refill(Tree *tree, Field *tensor) {
    lichen_type type = type_of(tree, tensor);
    size_t size = lichen_type_size(type);
    double bytes = (double)size;
    Fields sizes = children_at(tree, tensor, TENSOR_SIZE);
    for (size_t i = 0; i < sizes.count; i++) {
        bytes *= (double)sizes.items[i]->bits;
    }
    if (!(bytes <= MOST_DRAWN_BYTES)) {
        lc_abandon_as_is(tree->attempt);
    }
    lichen_string old = child_at(tree, tensor, TENSOR_RAW)->bytes;
    for (size_t i = 0; i < tensor->children.count; i++) {
        Field *field = tensor->children.items[i];
        if (field->role != SIZE && field->role != ELEMENT_TYPE && field->role != NAME) {
            drop(field);
        }
    }
    char *raw = ALLOCATE(tree->attempt, char, (size_t)bytes + 1);
    for (size_t at = 0; at < (size_t)bytes; at += size) {
        uint32_t small = roll(&tree->dice, type == LICHEN_BOOL ? 2 : 4);
        if (type == LICHEN_STRING) {
            add_field(tree, tensor, TENSOR_STRINGS)->bytes = text_of(&"a b"[small]);
        } else if (old.size > 0 && old.size % size == 0) {
            memcpy(raw + at, old.bytes + at % old.size, size);
        } else {
            store(raw + at, type, size, small, (float)small);
        }
    }
    if (type != LICHEN_STRING) {
        add_field(tree, tensor, TENSOR_RAW)->bytes = (lichen_string){raw, (size_t)bytes};
    }
}

static void replace_all(Tree *tree, Role role, uint64_t old, uint64_t bits) {
    Fields fields = find_all(tree, tree->model, role);
    for (size_t i = 0; i < fields.count; i++) {
        Field *field = fields.items[i];
        if (field->bits != old) {
            continue;
        }
        field->bits = bits;
        if (field->parent->role == TENSOR) {
            refill(tree, field->parent);
        }
    }
}

void change_size(Tree *tree) {
    Field *size = pick(tree, tree->model, SIZE);
    size->bits = draw_size(tree, size->bits);
    if (size->parent->role == TENSOR) {
        refill(tree, size->parent);
    }
}

/* Sizes that were equal mostly had to be. */
void change_equal_sizes(Tree *tree) {
    uint64_t old = pick(tree, tree->model, SIZE)->bits;
    uint64_t size = draw_size(tree, old);
    replace_all(tree, SIZE, old, size);
    if (roll(&tree->dice, 3) == 0) {
        replace_all(tree, INTEGER, old, size);
    }
    /* An empty tensor's other sizes cost no memory. */
    if (size == 0 && roll(&tree->dice, 2) == 0) {
        old = pick(tree, tree->model, SIZE)->bits;
        replace_all(tree, SIZE, old, (uint64_t)1 << (20 + roll(&tree->dice, 25)));
    }
}

void change_equal_types(Tree *tree) {
    uint64_t old = pick(tree, tree->model, ELEMENT_TYPE)->bits;
    uint32_t count = roll(&tree->dice, 4) == 0 ? TYPE_COUNT : LICHEN_COMPLEX64;
    replace_all(tree, ELEMENT_TYPE, old, 1 + roll(&tree->dice, count - 1));
}

void change_rank(Tree *tree) {
    bool is_tensor = roll(&tree->dice, 3) == 0;
    Field *shape = pick(tree, tree->model, is_tensor ? TENSOR : DIMENSIONS);
    uint32_t number = is_tensor ? TENSOR_SIZE : SHAPE_DIMENSION;
    Fields axes = children_at(tree, shape, number);
    size_t rank = roll(&tree->dice, roll(&tree->dice, 3) == 0 ? 14 : (uint32_t)axes.count + 2);
    for (size_t axis = rank; axis < axes.count; axis++) {
        drop(axes.items[axis]);
    }
    for (size_t axis = axes.count; axis < rank; axis++) {
        Field *added = add_field(tree, shape, number);
        (is_tensor ? added : add_field(tree, added, DIMENSION_SIZE))->bits = 1;
    }
    if (is_tensor) {
        refill(tree, shape);
    }
}

void make_input_constant(Tree *tree) {
    Field *graph = child_at(tree, tree->model, MODEL_GRAPH);
    Field *input = pick_from(tree, children_at(tree, graph, GRAPH_INPUT));
    Field *tensor = add_field(tree, graph, GRAPH_INITIALIZER);
    add_copy(tree, tensor, TENSOR_NAME, child_at(tree, input, VALUE_NAME));
    add_copy(tree, tensor, TENSOR_ELEMENT_TYPE, pick(tree, input, ELEMENT_TYPE));
    Fields sizes = find_all(tree, input, SIZE);
    for (size_t i = 0; i < sizes.count; i++) {
        add_copy(tree, tensor, TENSOR_SIZE, sizes.items[i]);
    }
    refill(tree, tensor);
    drop(input);
}

void make_constant_input(Tree *tree) {
    Field *graph = child_at(tree, tree->model, MODEL_GRAPH);
    Field *tensor = pick_from(tree, children_at(tree, graph, GRAPH_INITIALIZER));
    Field *input = add_field(tree, graph, GRAPH_INPUT);
    add_copy(tree, input, VALUE_NAME, child_at(tree, tensor, TENSOR_NAME));
    Field *type = add_field(tree, add_field(tree, input, VALUE_TYPE), TYPE_TENSOR);
    add_copy(tree, type, TYPE_ELEMENT, child_at(tree, tensor, TENSOR_ELEMENT_TYPE));
    Field *shape = add_field(tree, type, TYPE_SHAPE);
    Fields sizes = children_at(tree, tensor, TENSOR_SIZE);
    for (size_t i = 0; i < sizes.count; i++) {
        add_copy(tree, add_field(tree, shape, SHAPE_DIMENSION), DIMENSION_SIZE, sizes.items[i]);
    }
    drop(tensor);
}

void add_integers(Tree *tree, Field *graph, lichen_string name, const int64_t *integers,
                  int count) {
    Field *tensor = add_field(tree, graph, GRAPH_INITIALIZER);
    add_field(tree, tensor, TENSOR_NAME)->bytes = name;
    add_field(tree, tensor, TENSOR_ELEMENT_TYPE)->bits = LICHEN_I64;
    if (count >= 0) {
        add_field(tree, tensor, TENSOR_SIZE)->bits = (uint64_t)count;
    }
    Field *elements = add_field(tree, tensor, TENSOR_INT64S);
    for (int i = 0; i < (count < 0 ? 1 : count); i++) {
        add_field(tree, elements, TENSOR_INT64S)->bits = (uint64_t)integers[i];
    }
}
