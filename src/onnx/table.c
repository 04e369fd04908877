#include "onnx/table.h"

#include "onnx/compile.h"

#include <stdlib.h>
#include <string.h>

#define LIST_FAMILY(name) &lc_onnx_##name,
const OperatorFamily *const lc_onnx_families[] = {EACH_FAMILY(LIST_FAMILY) NULL};

static const char training_domain[] = "ai.onnx.preview.training";
static const char never_trains[] = "lichen runs models, but does not train them";

const Refusal lc_onnx_refusals[] = {
    {"", "ImageDecoder", "the library has no picture codecs, so feed it decoded pixels"},
    {training_domain, "Adagrad", never_trains},
    {training_domain, "Adam", never_trains},
    {training_domain, "Gradient", never_trains},
    {training_domain, "Momentum", never_trains},
    {0},
};

/* Before it, any operator could carry "consumed_inputs", a hint about reusing memory. */
enum { FIRST_OPSET_WITHOUT_HINTS = 6 };

void lc_onnx_find_row(OnnxNode *node) {
    for (size_t i = 0; lc_onnx_families[i] != NULL; i++) {
        const OperatorFamily *family = lc_onnx_families[i];
        if (strcmp(family->domain, node->domain) != 0) {
            continue;
        }
        for (size_t j = 0; j < family->count; j++) {
            const Operator *row = &family->rows[j];
            bool applies = strcmp(row->name, node->operator_name) == 0 && row->since <= node->opset;
            if (applies && (node->row == NULL || row->since > node->row->since)) {
                node->row = row;
                node->family = family;
            }
        }
    }
}

static void check_count(Attempt *attempt, const OnnxNode *node, const char *what, size_t count,
                        CountLimits limits) {
    if (count >= (size_t)limits.least && count <= (size_t)limits.most) {
        return;
    }
    if (limits.least == limits.most) {
        lc_reject_node(attempt, node, "it has %zu %s; expected %d", count, what, limits.least);
    }
    lc_reject_node(attempt, node, "it has %zu %s; expected %d to %d", count, what, limits.least,
                   limits.most);
}

/* The attribute's place in the row's list, or -1 if the node's opset does not have it. */
static int find_attribute(const OnnxNode *node, const char *name) {
    size_t size = strlen(name);
    const char *word = node->row->attributes;
    for (int place = 0; *word != '\0'; place++) {
        if (strcspn(word, "< ") == size && memcmp(word, name, size) == 0) {
            bool is_retired = word[size] == '<' && node->opset >= strtol(word + size + 1, NULL, 10);
            return is_retired ? -1 : place;
        }
        word += strcspn(word, " ");
        word += strspn(word, " ");
    }
    return -1;
}

/* The standard leaves names that begin with two underscores to tools. */
static bool is_ignored(const OnnxNode *node, const char *name) {
    return strncmp(name, "__", 2) == 0 ||
           (node->opset < FIRST_OPSET_WITHOUT_HINTS && strcmp(name, "consumed_inputs") == 0);
}

static void check_attributes(Attempt *attempt, const OnnxNode *node) {
    uint64_t seen = 0;
    for (size_t i = 0; i < node->attributes.count; i++) {
        const char *name = node->attributes.items[i]->name;
        if (is_ignored(node, name)) {
            continue;
        }
        int place = find_attribute(node, name);
        if (place < 0) {
            lc_reject_node(attempt, node, "the attribute \"%s\" is unknown in opset %" PRId64, name,
                           node->opset);
        }
        if (seen >> place & 1) {
            lc_reject_node(attempt, node, "the attribute \"%s\" is given twice", name);
        }
        seen |= (uint64_t)1 << place;
    }
}

/* For functions that read attributes, but no tensors. */
static Op op_of(Graph *graph, const OnnxNode *node) {
    return (Op){.graph = graph,
                .opset = node->opset,
                .variant = node->row->variant,
                .output_count = (int)node->outputs.count,
                .node = node,
                .prepared = node->prepared};
}

typedef struct Preparation {
    Graph graph;
    OnnxNode *node;
} Preparation;

static void call_prepare(void *context) {
    Preparation *preparation = context;
    Op op = op_of(&preparation->graph, preparation->node);
    preparation->node->prepared = preparation->node->row->prepare(&op);
}

static void prepare(Attempt *attempt, OnnxNode *node) {
    Preparation preparation = {{.attempt = attempt}, node};
    if (lc_attempt(attempt, call_prepare, &preparation)) {
        return;
    }
    if (attempt->error->code == LICHEN_ERROR_INPUT) {
        attempt->error->code = LICHEN_ERROR_FORMAT;
    }
    lc_error_locate(attempt->error, "node \"%s\" (%s)", node->name, node->operator_name);
    lc_abandon_as_is(attempt);
}

void lc_onnx_check_node(Attempt *attempt, OnnxNode *node) {
    static const Operator unsupported = {.inputs = {0, MANY}, .outputs = {0, MANY}};
    const Operator *row = node->row != NULL ? node->row : &unsupported;
    check_count(attempt, node, "inputs", node->inputs.count, row->inputs);
    check_count(attempt, node, "outputs", node->outputs.count, row->outputs);
    for (int i = 0; i < row->inputs.least; i++) {
        if (node->inputs.items[i].size == 0) {
            lc_reject_node(attempt, node, "input %d is left out, but is not optional", i);
        }
    }
    if (row->attributes != NULL) {
        check_attributes(attempt, node);
    }
    if (row->prepare != NULL) {
        prepare(attempt, node);
    }
}

static bool is_narrow_float(const Tensor *tensor) {
    return tensor != NULL && tensor->type != LICHEN_F32 && tensor->type != LICHEN_F64 &&
           type_is_float(tensor->type);
}

static Tensor *lower_widened(Op op) {
    lichen_type narrow = op.inputs[0]->type;
    Tensor **inputs = ALLOCATE(op.graph->attempt, Tensor *, (size_t)op.input_count);
    for (int i = 0; i < op.input_count; i++) {
        Tensor *input = op.inputs[i];
        inputs[i] = is_narrow_float(input) ? lc_widen(op.graph, input) : input;
    }
    op.inputs = inputs;
    Tensor *result = op.node->row->lower(&op);
    return result->type == LICHEN_F32 ? lc_narrow(op.graph, result, narrow) : result;
}

void lc_onnx_lower(const Lowering *lowering) {
    const OnnxNode *node = lowering->source;
    if (node->row == NULL) {
        lc_abandon(lowering->graph->attempt, LICHEN_ERROR_UNSUPPORTED,
                   "unsupported operator: %s (%s, opset %" PRId64 ")", node->operator_name,
                   onnx_domain_name(node->domain), node->opset);
    }
    Op op = op_of(lowering->graph, node);
    op.inputs = lowering->inputs;
    op.input_count = lowering->input_count;
    op.lowering = lowering;
    bool widens = node->family->widens && is_narrow_float(op_optional(&op, 0));
    op_set_output(&op, 0, widens ? lower_widened(op) : node->row->lower(&op));
}

void lc_onnx_run(HostCall *call) {
    const OnnxNode *node = call->source;
    Graph graph = {.attempt = call->attempt};
    Op op = op_of(&graph, node);
    node->row->run(&op, call);
}
