/* The domain ai.onnx.preview. FlexAttention is compiled as three steps, with its two subgraphs
 * inline between them, so that their maps fuse like any others. */
#include "graph/attention.h"
#include "onnx/compile.h"
#include "onnx/table.h"

static Tensor *lower_scores(const Op *op) {
    Attention attention = {.queries = op_input(op, 0), .keys = op_input(op, 1)};
    lc_require_rank(op->graph, attention.queries, "the query", 4, 4);
    attention.scale = lc_op_real(op, "scale", lc_attention_scale(attention.queries));
    Tensor *scores = lc_attention_scores(op->graph, &attention, ATTENTION_SCALED);
    return lc_narrow(op->graph, scores, lc_op_type(op, "softmax_precision", scores->type));
}

static Tensor *lower_weights(const Op *op) {
    return lc_softmax(op->graph, op_input(op, 0), -1);
}

static Tensor *lower_blend(const Op *op) {
    Tensor *weights = op_input(op, 0);
    Tensor *values = op_input(op, 1);
    weights = weights->type == LICHEN_F64 ? weights : lc_widen(op->graph, weights);
    return lc_narrow(op->graph, lc_attention_blend(op->graph, weights, values), values->type);
}

static const Operator SCORES = {.inputs = {2, 2}, .lower = lower_scores};
static const Operator WEIGHTS = {.inputs = {1, 1}, .lower = lower_weights};
static const Operator BLEND = {.inputs = {2, 2}, .lower = lower_blend};

/* The step keeps the node's name and attributes. */
static void emit_step(Scope *scope, const OnnxNode *node, const Operator *row, const SlotId *inputs,
                      SlotId output) {
    Attempt *attempt = scope->import->attempt;
    OnnxNode *step = lc_duplicate_in(attempt, attempt->arena, node, sizeof *node);
    step->row = row;
    int count = row->inputs.most;
    SlotId *slots = ALLOCATE(attempt, SlotId, (size_t)count + 1);
    for (int i = 0; i < count; i++) {
        slots[i] = inputs[i];
    }
    slots[count] = output;
    lc_scope_emit(scope, step,
                  (Instruction){.kind = INSTRUCTION_LOWER,
                                .inputs = slots,
                                .outputs = slots + count,
                                .input_count = count,
                                .output_count = 1,
                                .lower = lc_onnx_lower});
}

/* Emits a step, and passes its result through the subgraph of that name if there is one. */
static SlotId emit_modified(Scope *scope, const OnnxNode *node, const Operator *row,
                            const SlotId *inputs, const char *name) {
    Import *import = scope->import;
    const OnnxAttribute *modifier = lc_node_attribute(node, name);
    if (modifier == NULL) {
        SlotId result = lc_program_add_slot(import->attempt, import->program, node->name, NULL);
        emit_step(scope, node, row, inputs, result);
        return result;
    }
    const OnnxGraph *graph = modifier->graph;
    if (modifier->type != ATTRIBUTE_GRAPH || graph->inputs.count != 1 ||
        graph->outputs.count != 1 || graph->inputs.items[0].name.size == 0) {
        lc_reject_node(import->attempt, node,
                       "the attribute \"%s\" is no graph with one input and one output", name);
    }
    Scope inner = {.import = import, .outer = scope};
    emit_step(scope, node, row, inputs, lc_scope_define(&inner, graph->inputs.items[0].name, NULL));
    return lc_scope_compile(&inner, graph)[0];
}

static void compile_flex_attention(Scope *scope, const OnnxNode *node) {
    const SlotId *inputs = lc_scope_find_inputs(scope, node);
    SlotId scores = emit_modified(scope, node, &SCORES, inputs, "score_mod");
    SlotId weights = emit_modified(scope, node, &WEIGHTS, &scores, "prob_mod");
    emit_step(scope, node, &BLEND, (SlotId[]){weights, inputs[2]},
              lc_scope_define_outputs(scope, node)[0]);
}

#define FLEX "prob_mod scale score_mod softmax_precision"

static const Operator rows[] = {
    {"FlexAttention", 1, {3, 3}, {1, 1}, FLEX, .compile = compile_flex_attention},
};

const OperatorFamily lc_onnx_preview = {rows, COUNT_OF(rows), .domain = "ai.onnx.preview",
                                        .types = "floats"};
