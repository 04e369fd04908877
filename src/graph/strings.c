/* The operands of these nodes are row-major, and have one shape. */
#include "graph/strings.h"

#include "base/integers.h"
#include "base/numerals.h"
#include "graph/views.h"

#include <string.h>

static void require_strings(Graph *graph, const Tensor *tensor) {
    if (tensor->type != LICHEN_STRING) {
        lc_reject(graph, "an operand is %s; expected string", type_name(tensor->type));
    }
}

/* Completes a node that has its primitive, with an input or two and a new output. */
static Tensor *add_elementwise(Graph *graph, Node node, Tensor *a, Tensor *b, lichen_type type) {
    Shape shape = b != NULL ? lc_broadcast_shapes(graph, &a->shape, &b->shape) : a->shape;
    Tensor *operands[3] = {a, b};
    node.operands = operands;
    node.input_count = b != NULL ? 2 : 1;
    node.output_count = 1;
    for (int i = 0; i < node.input_count; i++) {
        operands[i] = lc_row_major(graph, lc_broadcast(graph, operands[i], shape));
    }
    operands[node.input_count] = lc_new_tensor(graph, type, &shape, NULL);
    /* New strings last only for a run. */
    node.dependence = type == LICHEN_STRING ? DEPENDS_ON_DATA : DEPENDS_ON_WEIGHTS;
    lc_add_node(graph, &node);
    return operands[node.input_count];
}

static bool store_joined(const Call *call, lichen_string a, lichen_string b, lichen_string *out) {
    char *bytes = lc_arena_allocate(call->text, a.size + b.size + 1, 1);
    if (bytes == NULL) {
        return lc_fail_memory(call->error, a.size + b.size);
    }
    if (a.size > 0) {
        memcpy(bytes, a.bytes, a.size);
    }
    if (b.size > 0) {
        memcpy(bytes + a.size, b.bytes, b.size);
    }
    *out = (lichen_string){bytes, a.size + b.size};
    return true;
}

static bool run_equal(const Node *node, const Call *call) {
    const lichen_string *a = call->data[0];
    const lichen_string *b = call->data[1];
    uint8_t *results = call_output(node, call, 0);
    for (int64_t i = 0, count = tensor_count(node->operands[0]); i < count; i++) {
        results[i] = a[i].size == b[i].size &&
                     (a[i].size == 0 || memcmp(a[i].bytes, b[i].bytes, a[i].size) == 0);
    }
    return true;
}

Tensor *lc_strings_equal(Graph *graph, Tensor *a, Tensor *b) {
    static const Primitive primitive = {.name = "equal strings", .reference = run_equal};
    require_strings(graph, a);
    require_strings(graph, b);
    return add_elementwise(graph, (Node){.primitive = &primitive}, a, b, LICHEN_BOOL);
}

static bool run_join(const Node *node, const Call *call) {
    const lichen_string *a = call->data[0];
    const lichen_string *b = call->data[1];
    lichen_string *results = call_output(node, call, 0);
    for (int64_t i = 0, count = tensor_count(node->operands[0]); i < count; i++) {
        if (!store_joined(call, a[i], b[i], &results[i])) {
            return false;
        }
    }
    return true;
}

Tensor *lc_strings_join(Graph *graph, Tensor *a, Tensor *b) {
    static const Primitive primitive = {.name = "join strings", .reference = run_join};
    require_strings(graph, a);
    require_strings(graph, b);
    return add_elementwise(graph, (Node){.primitive = &primitive}, a, b, LICHEN_STRING);
}

static bool run_match(const Node *node, const Call *call) {
    const lichen_string *strings = call->data[0];
    uint8_t *results = call_output(node, call, 0);
    for (int64_t i = 0, count = tensor_count(node->operands[0]); i < count; i++) {
        results[i] = lc_regex_matches(node->attributes, strings[i], call->scratch, call->cancelled);
    }
    return true;
}

Tensor *lc_strings_match(Graph *graph, Tensor *strings, const Regex *regex) {
    static const Primitive primitive = {
        .name = "match strings", .attributes_size = sizeof(Regex), .reference = run_match};
    require_strings(graph, strings);
    Node node = {.primitive = &primitive,
                 .attributes = regex,
                 .scratch_bytes = lc_regex_scratch_bytes(regex)};
    return add_elementwise(graph, node, strings, NULL, LICHEN_BOOL);
}

static bool run_write_numbers(const Node *node, const Call *call) {
    lichen_type type = node->operands[0]->type;
    lichen_string *results = call_output(node, call, 0);
    for (int64_t i = 0, count = tensor_count(node->operands[0]); i < count; i++) {
        char text[NUMERAL_CAPACITY];
        size_t size = lc_write_numeral(type, lc_load_number(type, call->data[0], i), text);
        if (!store_joined(call, (lichen_string){text, size}, (lichen_string){0}, &results[i])) {
            return false;
        }
    }
    return true;
}

Tensor *lc_strings_from_numbers(Graph *graph, Tensor *numbers) {
    static const Primitive primitive = {.name = "write numbers", .reference = run_write_numbers};
    lc_require_number(graph, numbers);
    return add_elementwise(graph, (Node){.primitive = &primitive}, numbers, NULL, LICHEN_STRING);
}

static bool run_read_numbers(const Node *node, const Call *call) {
    enum { MOST_BYTES_SHOWN = 60 };
    const lichen_string *strings = call->data[0];
    lichen_type type = node_output(node, 0)->type;
    for (int64_t i = 0, count = tensor_count(node->operands[0]); i < count; i++) {
        Number number;
        if (!lc_read_numeral(type, strings[i], &number)) {
            int shown = (int)min_i64((int64_t)strings[i].size, MOST_BYTES_SHOWN);
            return lc_fail(call->error, LICHEN_ERROR_INPUT,
                           "element %" PRId64 " is \"%.*s\"; expected a number that %s can hold", i,
                           shown, shown > 0 ? strings[i].bytes : "", type_name(type));
        }
        lc_store_number(type, call_output(node, call, 0), i, number);
    }
    return true;
}

Tensor *lc_strings_to_numbers(Graph *graph, Tensor *strings, lichen_type type) {
    static const Primitive primitive = {.name = "read numbers", .reference = run_read_numbers};
    require_strings(graph, strings);
    return add_elementwise(graph, (Node){.primitive = &primitive}, strings, NULL, type);
}
