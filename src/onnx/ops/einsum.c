/* Reading Einsum's equation, which is written as NumPy's is. */
#include "graph/einsum.h"
#include "onnx/operator.h"

#include <string.h>

/* A letter's label is its place here. The labels after these are for the axes of an ellipsis. */
static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
enum { LETTER_COUNT = sizeof letters - 1 };
_Static_assert(LETTER_COUNT + MAX_RANK <= LABEL_COUNT, "each axis of an ellipsis needs a label");

typedef struct Subscripts {
    Labels letters;
    int ellipsis; /* How many letters come before it; -1 if there is none. */
} Subscripts;

typedef struct Equation {
    LIST(Subscripts) operands;
    Subscripts output;
} Equation;

static const char *without_spaces(const Op *op) {
    lc_op_require(op, "equation");
    lichen_string given = lc_op_attribute(op, "equation", ATTRIBUTE_STRING)->string;
    char *text = ALLOCATE(op->graph->attempt, char, given.size + 1);
    for (size_t i = 0, length = 0; i < given.size; i++) {
        if (given.bytes[i] != ' ') {
            text[length++] = given.bytes[i];
        }
    }
    return text;
}

static bool skip(const char **text, const char *token) {
    bool is_there = strncmp(*text, token, strlen(token)) == 0;
    *text += is_there ? strlen(token) : 0;
    return is_there;
}

static void append_letter(Graph *graph, Labels *labels, int letter) {
    if (labels->count == MAX_RANK) {
        lc_reject(graph, "the equation gives a tensor more than %d axes", MAX_RANK);
    }
    labels->items[labels->count++] = letter;
}

static Subscripts read_subscripts(Graph *graph, const char **text) {
    Subscripts subscripts = {.ellipsis = -1};
    for (;;) {
        const char *letter = memchr(letters, **text, LETTER_COUNT);
        if (letter != NULL) {
            append_letter(graph, &subscripts.letters, (int)(letter - letters));
            ++*text;
        } else if (subscripts.ellipsis < 0 && skip(text, "...")) {
            subscripts.ellipsis = subscripts.letters.count;
        } else {
            return subscripts;
        }
    }
}

static const void *read_equation(const Op *op) {
    Graph *graph = op->graph;
    const char *text = without_spaces(op);
    Equation *equation = ALLOCATE(graph->attempt, Equation, 1);
    int64_t uses[LETTER_COUNT] = {0};
    do {
        Subscripts operand = read_subscripts(graph, &text);
        for (int i = 0; i < operand.letters.count; i++) {
            uses[operand.letters.items[i]]++;
        }
        LIST_APPEND(graph->attempt, equation->operands, operand);
    } while (skip(&text, ","));

    Labels *output = &equation->output.letters;
    if (skip(&text, "->")) {
        equation->output = read_subscripts(graph, &text);
    } else {
        for (int letter = 0; letter < LETTER_COUNT; letter++) {
            if (uses[letter] == 1) {
                append_letter(graph, output, letter);
            }
        }
    }
    if (*text != '\0') {
        lc_reject(graph, "the equation cannot be read from \"%.20s\" on", text);
    }
    for (int i = 0; i < output->count; i++) {
        if (uses[output->items[i]] == 0) {
            lc_reject(graph, "the output's label %c is repeated, or is no operand's",
                      letters[output->items[i]]);
        }
        uses[output->items[i]] = 0;
    }
    if (equation->operands.count != op->node->inputs.count) {
        lc_reject(graph, "the equation has %zu operands, but the node has %zu inputs",
                  equation->operands.count, op->node->inputs.count);
    }
    return equation;
}

/* Ellipses are aligned at their ends, as in broadcasting. */
static Labels spell_out(Graph *graph, const Subscripts *subscripts, int ellipsis_rank) {
    Labels labels = {0};
    for (int i = 0; i <= subscripts->letters.count; i++) {
        for (int left = i == subscripts->ellipsis ? ellipsis_rank : 0; left > 0; left--) {
            append_letter(graph, &labels, LETTER_COUNT + left - 1);
        }
        if (i < subscripts->letters.count) {
            append_letter(graph, &labels, subscripts->letters.items[i]);
        }
    }
    return labels;
}

static Tensor *lower_einsum(const Op *op) {
    Graph *graph = op->graph;
    const Equation *equation = op->prepared;
    Labels *labels = ALLOCATE(graph->attempt, Labels, (size_t)op->input_count);
    int widest_ellipsis = 0;
    for (int i = 0; i < op->input_count; i++) {
        const Subscripts *subscripts = &equation->operands.items[i];
        const Shape *shape = &op_input(op, i)->shape;
        int ellipsis_rank = shape->rank - subscripts->letters.count;
        labels[i] = spell_out(graph, subscripts, ellipsis_rank);
        if (labels[i].count != shape->rank) {
            lc_reject(graph, "input %d has shape %s, but the equation gives it %d axes", i,
                      lc_shape_text(shape).text, labels[i].count);
        }
        widest_ellipsis = (int)max_i64(widest_ellipsis, ellipsis_rank);
    }
    Labels output = spell_out(graph, &equation->output, widest_ellipsis);
    return lc_einsum(graph, op->inputs, labels, op->input_count, &output);
}

static const Operator rows[] = {
    {"Einsum", 12, {1, MANY}, {1, 1}, "equation", .lower = lower_einsum, .prepare = read_equation},
};

const OperatorFamily lc_onnx_einsum = {rows, COUNT_OF(rows), .domain = "",
                                       .types = "floats and integers", .widens = true};
