/* Checked access to a node's attributes and inputs. */
#include "onnx/operator.h"

#include <string.h>

Tensor *lc_op_scalar(const Op *op, int index) {
    Tensor *input = op_input(op, index);
    if (tensor_count(input) != 1) {
        lc_reject(op->graph, "input %d has the shape %s; expected one element", index,
                  lc_shape_text(&input->shape).text);
    }
    return lc_reshape(op->graph, input, SCALAR_SHAPE);
}

void lc_op_refuse(const Op *op, const char *what) {
    lc_abandon(op->graph->attempt, LICHEN_ERROR_UNSUPPORTED, "%s is not supported", what);
}

const OnnxAttribute *lc_node_attribute(const OnnxNode *node, const char *name) {
    for (size_t i = 0; i < node->attributes.count; i++) {
        const OnnxAttribute *attribute = node->attributes.items[i];
        if (attribute->name[0] == name[0] && strcmp(attribute->name, name) == 0) {
            return attribute;
        }
    }
    return NULL;
}

const OnnxAttribute *lc_op_attribute(const Op *op, const char *name, AttributeType type) {
    static const char *const type_names[] = {
        [ATTRIBUTE_UNDEFINED] = "empty",           [ATTRIBUTE_REAL] = "a float",
        [ATTRIBUTE_INTEGER] = "an integer",        [ATTRIBUTE_STRING] = "a string",
        [ATTRIBUTE_TENSOR] = "a tensor",           [ATTRIBUTE_GRAPH] = "a graph",
        [ATTRIBUTE_REALS] = "a list of floats",    [ATTRIBUTE_INTEGERS] = "a list of integers",
        [ATTRIBUTE_STRINGS] = "a list of strings", [ATTRIBUTE_OTHER] = "of another kind"};
    const OnnxAttribute *attribute = lc_node_attribute(op->node, name);
    if (attribute == NULL || attribute->type == type) {
        return attribute;
    }
    /* In IR 1, an empty list has nothing to tell its type by. */
    if (attribute->type != ATTRIBUTE_UNDEFINED || type < ATTRIBUTE_REALS) {
        lc_reject(op->graph, "the attribute \"%s\" is %s; expected %s", name,
                  type_names[attribute->type], type_names[type]);
    }
    return attribute;
}

int64_t lc_op_integer(const Op *op, const char *name, int64_t otherwise) {
    const OnnxAttribute *attribute = lc_op_attribute(op, name, ATTRIBUTE_INTEGER);
    return attribute != NULL ? attribute->integer : otherwise;
}

double lc_op_real(const Op *op, const char *name, double otherwise) {
    const OnnxAttribute *attribute = lc_op_attribute(op, name, ATTRIBUTE_REAL);
    return attribute != NULL ? attribute->real : otherwise;
}

bool lc_op_flag(const Op *op, const char *name, bool otherwise) {
    return lc_op_integer(op, name, otherwise) != 0;
}

Integers lc_op_integers(const Op *op, const char *name) {
    const OnnxAttribute *attribute = lc_op_attribute(op, name, ATTRIBUTE_INTEGERS);
    if (attribute == NULL) {
        return (Integers){0};
    }
    return (Integers){attribute->integers.items, (int64_t)attribute->integers.count, true};
}

Reals lc_op_reals(const Op *op, const char *name) {
    const OnnxAttribute *attribute = lc_op_attribute(op, name, ATTRIBUTE_REALS);
    if (attribute == NULL) {
        return (Reals){0};
    }
    return (Reals){attribute->reals.items, (int64_t)attribute->reals.count};
}

void lc_op_require(const Op *op, const char *name) {
    if (lc_node_attribute(op->node, name) == NULL) {
        lc_reject(op->graph, "the attribute \"%s\" is missing", name);
    }
}

int64_t lc_op_size(const Op *op, const char *name) {
    lc_op_require(op, name);
    int64_t size = lc_op_integer(op, name, 0);
    if (size < 1 || size > INT32_MAX) {
        lc_reject(op->graph, "the attribute \"%s\" is %" PRId64 "; expected 1 to %d", name, size,
                  INT32_MAX);
    }
    return size;
}

lichen_type lc_op_type(const Op *op, const char *name, lichen_type otherwise) {
    int64_t number = lc_op_integer(op, name, otherwise);
    if (number <= 0 || number > INT32_MAX || type_size((lichen_type)number) == 0) {
        lc_abandon(op->graph->attempt, LICHEN_ERROR_UNSUPPORTED,
                   "the attribute \"%s\" is %" PRId64 ", which is no supported element type", name,
                   number);
    }
    return (lichen_type)number;
}

int lc_find_word(const char *words, lichen_string word) {
    for (int place = 0; *words != '\0'; place++) {
        size_t size = strcspn(words, " ");
        if (size == word.size && memcmp(words, word.bytes, size) == 0) {
            return place;
        }
        words += size + (words[size] == ' ');
    }
    return -1;
}

int lc_op_choice(const Op *op, const char *name, const char *choices) {
    const OnnxAttribute *attribute = lc_op_attribute(op, name, ATTRIBUTE_STRING);
    if (attribute == NULL || attribute->string.size == 0) {
        return 0;
    }
    int place = lc_find_word(choices, attribute->string);
    if (place < 0) {
        lc_reject(op->graph, "the attribute \"%s\" is \"%.80s\"; expected one of: %s", name,
                  lc_spell(op->graph->attempt, attribute->string), choices);
    }
    return place;
}

/* No list has more than two items for each axis, or one for each output. */
static Tensor *list_input(const Op *op, int index) {
    Tensor *input = op_optional(op, index);
    int most = op->output_count > 2 * MAX_RANK ? op->output_count : 2 * MAX_RANK;
    if (input != NULL && tensor_count(input) > most) {
        lc_reject(op->graph, "input %d has the shape %s; expected at most %d elements", index,
                  lc_shape_text(&input->shape).text, most);
    }
    return input;
}

Integers lc_op_input_integers(const Op *op, int index) {
    Tensor *input = list_input(op, index);
    if (input == NULL || tensor_count(input) == 0) {
        return (Integers){.is_given = input != NULL};
    }
    return (Integers){lc_read_integers(op->graph, input), tensor_count(input), true};
}

Reals lc_op_input_reals(const Op *op, int index) {
    Tensor *input = list_input(op, index);
    if (input == NULL || tensor_count(input) == 0) {
        return (Reals){0};
    }
    return (Reals){lc_read_reals(op->graph, input), tensor_count(input)};
}

Integers lc_op_list(const Op *op, const char *name, int index) {
    Integers attribute = lc_op_integers(op, name);
    if (attribute.is_given && op_optional(op, index) != NULL) {
        lc_reject(op->graph, "\"%s\" is given both as an attribute and as an input", name);
    }
    return attribute.is_given ? attribute : lc_op_input_integers(op, index);
}

void lc_op_require_count(const Op *op, const char *name, int64_t count, int64_t expected) {
    if (count != expected) {
        lc_reject(op->graph, "\"%s\" has %" PRId64 " items; expected %" PRId64, name, count,
                  expected);
    }
}

int lc_op_axis(const Op *op, int64_t otherwise, int rank) {
    return lc_checked_axis(op->graph, lc_op_integer(op, "axis", otherwise), rank);
}
