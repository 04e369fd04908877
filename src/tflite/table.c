#include "tflite/table.h"

#define LIST_FAMILY(name) &lc_lite_##name,
const LiteFamily *const lc_lite_families[] = {EACH_FAMILY(LIST_FAMILY) NULL};

int lc_lite_state_count(const LiteOperator *row) {
    int count = 0;
    for (uint64_t states = row->states; states != 0; states >>= 1) {
        count += (int)(states & 1);
    }
    return count;
}

static LiteOp op_of(Graph *graph, const LiteNode *node) {
    return (LiteOp){.graph = graph,
                    .node = node,
                    .variant = node->code->row->variant,
                    .output_count = node->outputs.count};
}

static Tensor *const *as_reals(const LiteOp *op) {
    Tensor **reals = ALLOCATE(op->graph->attempt, Tensor *, (size_t)op->input_count);
    for (int i = 0; i < op->input_count; i++) {
        if (op->inputs[i] != NULL) {
            reals[i] = lc_lite_to_reals(op->graph, op->inputs[i], op->node->inputs.items[i]);
        }
    }
    return reals;
}

static void settle(const LiteOp *op, Tensor **result, const LiteTensor *declared) {
    if (*result == NULL || declared == NULL) {
        return;
    }
    if (op->node->code->row->takes_reals) {
        *result = lc_lite_from_reals(op->graph, *result, declared);
    }
    if ((*result)->type != declared->type) {
        lc_reject(op->graph, "it gives %s for '%.200s', which the model declares as %s",
                  type_name((*result)->type), declared->name, type_name(declared->type));
    }
}

void lc_lite_lower(const Lowering *lowering) {
    const LiteNode *node = lowering->source;
    const LiteOperator *row = node->code->row;
    if (row == NULL) {
        lc_abandon(lowering->graph->attempt, LICHEN_ERROR_UNSUPPORTED,
                   "unsupported operator: %.200s", node->code->name);
    }
    LiteOp op = op_of(lowering->graph, node);
    op.inputs = lowering->inputs;
    op.input_count = lowering->input_count;
    op.outputs = lowering->outputs;
    if (row->takes_reals) {
        op.inputs = as_reals(&op);
    }
    lite_set_output(&op, 0, row->lower(&op));

    Tensor **result = op.outputs;
    for (int i = 0; i < node->outputs.count; i++) {
        settle(&op, result++, node->outputs.items[i]);
    }
    for (int i = 0; i < node->inputs.count && row->states != 0; i++) {
        if (row->states >> i & 1) {
            settle(&op, result++, node->inputs.items[i]);
        }
    }
}

void lc_lite_run(HostCall *call) {
    const LiteNode *node = call->source;
    for (int i = 0; i < node->code->row->inputs.least; i++) {
        if (call->inputs[i] == NULL) {
            lc_abandon(call->attempt, LICHEN_ERROR_FORMAT,
                       "input %d is left out, but is not optional", i);
        }
    }
    Graph graph = {.attempt = call->attempt};
    LiteOp op = op_of(&graph, node);
    node->code->row->run(&op, call);
}
