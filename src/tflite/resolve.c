/* Finds each operator's row, and checks its nodes against that. */
#include "runtime/census.h"
#include "runtime/custom.h"
#include "tflite/table.h"

#include <string.h>

static const char flex_advice[] =
    "Flex operators run only inside TensorFlow. Convert the model without them: set "
    "converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS], and replace what the "
    "converter then reports (recurrent layers need a fixed batch size)";

static bool is_flex(const LiteCode *code) {
    return code->is_custom && strncmp(code->name, "Flex", strlen("Flex")) == 0;
}

static const LiteOperator *find_row(const Import *import, const LiteCode *code) {
    if (lc_custom_find(import->operators, NULL, code->name) != NULL) {
        return &lc_lite_custom_row;
    }
    for (const LiteFamily *const *family = lc_lite_families; *family != NULL; family++) {
        for (size_t i = 0; i < (*family)->count; i++) {
            const LiteOperator *row = &(*family)->rows[i];
            if (row->is_custom == code->is_custom && strcmp(row->name, code->name) == 0) {
                return row;
            }
        }
    }
    return NULL;
}

static void take_census(Import *import, const LiteModel *model) {
    uint64_t *counts = ALLOCATE(import->attempt, uint64_t, (size_t)model->code_count);
    for (int64_t i = 0; i < model->subgraph_count; i++) {
        for (int64_t j = 0; j < model->subgraphs[i].node_count; j++) {
            counts[model->subgraphs[i].nodes[j].code - model->codes]++;
        }
    }
    Census census = {.import = import};
    const char *advice = NULL;
    for (int64_t i = 0; i < model->code_count; i++) {
        const LiteCode *code = &model->codes[i];
        if (counts[i] == 0) {
            continue;
        }
        const char *domain = is_flex(code) ? "flex" : code->is_custom ? "custom" : "";
        lc_census_add(&census,
                      (lichen_operator_use){domain, code->name, counts[i], code->row != NULL},
                      code->is_custom && !is_flex(code) ? "a custom operator" : NULL);
        advice = is_flex(code) && code->row == NULL ? flex_advice : advice;
    }
    lc_census_finish(&census, advice);
}

NORETURN static void abandon_at(Attempt *attempt, const LiteNode *node) {
    lc_error_locate(attempt->error, "node \"%.200s\" (%.80s)", node->name, node->code->name);
    lc_abandon_as_is(attempt);
}

void lc_lite_reject_node(Attempt *attempt, const LiteNode *node, const char *format, ...) {
    va_list list;
    va_start(list, format);
    lc_fail_with_list(attempt->error, LICHEN_ERROR_FORMAT, format, list);
    va_end(list);
    abandon_at(attempt, node);
}

static void check_count(Attempt *attempt, const LiteNode *node, const char *what, int count,
                        LiteCount limits) {
    if (count < limits.least || count > limits.most) {
        lc_lite_reject_node(attempt, node, "it has %d %s; expected at %s %d", count, what,
                            count < limits.least ? "least" : "most",
                            count < limits.least ? limits.least : limits.most);
    }
}

typedef struct Preparation {
    Graph graph;
    LiteNode *node;
} Preparation;

static void call_prepare(void *context) {
    Preparation *preparation = context;
    LiteNode *node = preparation->node;
    const LiteOperator *row = node->code->row;
    node->prepared = row->prepare(&(LiteOp){.graph = &preparation->graph,
                                            .node = node,
                                            .variant = row->variant,
                                            .output_count = node->outputs.count});
}

static void check_node(Attempt *attempt, LiteNode *node) {
    const LiteOperator *row = node->code->row;
    check_count(attempt, node, "inputs", node->inputs.count, row->inputs);
    check_count(attempt, node, "outputs", node->outputs.count, row->outputs);
    Preparation preparation = {{.attempt = attempt}, node};
    if (row->prepare == NULL || lc_attempt(attempt, call_prepare, &preparation)) {
        return;
    }
    if (attempt->error->code == LICHEN_ERROR_INPUT) {
        attempt->error->code = LICHEN_ERROR_FORMAT;
    }
    abandon_at(attempt, node);
}

void lc_lite_resolve_operators(Import *import, LiteModel *model) {
    for (int64_t i = 0; i < model->code_count; i++) {
        model->codes[i].row = find_row(import, &model->codes[i]);
    }
    take_census(import, model);
    for (int64_t i = 0; i < model->subgraph_count; i++) {
        for (int64_t j = 0; j < model->subgraphs[i].node_count; j++) {
            LiteNode *node = &model->subgraphs[i].nodes[j];
            if (node->code->row != NULL) {
                check_node(import->attempt, node);
            }
        }
    }
}
