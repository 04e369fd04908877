/* Operators that become slots and jumps, rather than primitives. */
#include "onnx/compile.h"
#include "onnx/operator.h"

#include <string.h>

static const float *narrow_reals(Attempt *attempt, const double *reals, size_t count) {
    float *floats = ALLOCATE(attempt, float, count);
    for (size_t i = 0; i < count; i++) {
        floats[i] = (float)reals[i];
    }
    return floats;
}

static StoredTensor stored_scalar(lichen_type type, const void *data) {
    return (StoredTensor){.type = type, .data = data};
}

static StoredTensor stored_list(lichen_type type, size_t count, const void *data) {
    static const int64_t no_elements[1] = {0};
    return (StoredTensor){type, SHAPE((int64_t)count), .data = count > 0 ? data : no_elements};
}

static StoredTensor attribute_as_tensor(Attempt *attempt, const OnnxAttribute *value) {
    switch (value->type) {
    case ATTRIBUTE_TENSOR:
        return value->tensor->stored;
    case ATTRIBUTE_REAL:
        return stored_scalar(LICHEN_F32, narrow_reals(attempt, &value->real, 1));
    case ATTRIBUTE_INTEGER:
        return stored_scalar(LICHEN_I64, &value->integer);
    case ATTRIBUTE_STRING:
        return stored_scalar(LICHEN_STRING, &value->string);
    case ATTRIBUTE_REALS:
        return stored_list(LICHEN_F32, value->reals.count,
                           narrow_reals(attempt, value->reals.items, value->reals.count));
    case ATTRIBUTE_INTEGERS:
        return stored_list(LICHEN_I64, value->integers.count, value->integers.items);
    case ATTRIBUTE_STRINGS:
        return stored_list(LICHEN_STRING, value->strings.count, value->strings.items);
    default:
        return (StoredTensor){0};
    }
}

static void compile_constant(Scope *scope, const OnnxNode *node) {
    Attempt *attempt = scope->import->attempt;
    StoredTensor *stored = ALLOCATE(attempt, StoredTensor, 1);
    size_t count = 0;
    for (size_t i = 0; i < node->attributes.count; i++) {
        const char *name = node->attributes.items[i]->name;
        if (strncmp(name, "value", strlen("value")) == 0 || strcmp(name, "sparse_value") == 0) {
            *stored = attribute_as_tensor(attempt, node->attributes.items[i]);
            count += stored->type != LICHEN_TYPE_UNKNOWN;
        }
    }
    if (count != 1 || stored->type == LICHEN_TYPE_UNKNOWN) {
        lc_reject_node(attempt, node, "it has %zu attributes that hold a value; expected 1", count);
    }
    lc_scope_define(scope, node->outputs.items[0], stored);
}

static void compile_arm(Scope *scope, const OnnxNode *node, const char *name,
                        const SlotId *results) {
    Attempt *attempt = scope->import->attempt;
    const OnnxAttribute *arm = lc_node_attribute(node, name);
    if (arm == NULL || arm->type != ATTRIBUTE_GRAPH) {
        lc_reject_node(attempt, node, "the attribute \"%s\" is missing, or is no graph", name);
    }
    if (arm->graph->outputs.count != node->outputs.count) {
        lc_reject_node(attempt, node, "\"%s\" has %zu outputs; expected %zu", name,
                       arm->graph->outputs.count, node->outputs.count);
    }
    Scope inner = {.import = scope->import, .outer = scope};
    int count = (int)node->outputs.count;
    lc_scope_emit(scope, node,
                  (Instruction){.kind = INSTRUCTION_MOVE,
                                .inputs = lc_scope_compile(&inner, arm->graph),
                                .outputs = results,
                                .input_count = count,
                                .output_count = count});
}

static void compile_if(Scope *scope, const OnnxNode *node) {
    const Program *program = scope->import->program;
    const SlotId *condition = lc_scope_find_inputs(scope, node);
    /* Sorting has made sure that neither arm reads these. */
    const SlotId *results = lc_scope_define_outputs(scope, node);

    Instruction *branch = lc_scope_emit(
        scope, node,
        (Instruction){.kind = INSTRUCTION_BRANCH, .inputs = condition, .input_count = 1});
    compile_arm(scope, node, "then_branch", results);
    Instruction *jump = lc_scope_emit(scope, node, (Instruction){.kind = INSTRUCTION_JUMP});
    branch->target = program->instructions.count;
    compile_arm(scope, node, "else_branch", results);
    jump->target = program->instructions.count;
    branch->end = program->instructions.count;
}

#define CONSTANT_VALUES                                                                            \
    "sparse_value value value_float value_floats value_int value_ints value_string value_strings"

static const Operator rows[] = {
    {"Constant", 1, {0, 0}, {1, 1}, CONSTANT_VALUES, .compile = compile_constant},
    {"If", 1, {1, 1}, {1, MANY}, "else_branch then_branch", .compile = compile_if},
};

const OperatorFamily lc_onnx_control = {rows, COUNT_OF(rows), .domain = "", .types = "all"};
