/* Nodes whose operator the caller supplies. */
#include "runtime/custom.h"
#include "onnx/compile.h"
#include "onnx/table.h"

/* The file's float32 numbers were widened when they were read. */
static StoredTensor narrowed(Attempt *attempt, Shape shape, const double *reals) {
    int64_t count = shape_count(&shape);
    float *floats = ALLOCATE(attempt, float, (size_t)count);
    for (int64_t i = 0; i < count; i++) {
        floats[i] = (float)reals[i];
    }
    return (StoredTensor){.type = LICHEN_F32, .shape = shape, .data = floats};
}

static StoredTensor tensor_of(lichen_type type, Shape shape, const void *data) {
    return (StoredTensor){.type = type, .shape = shape, .data = data};
}

static StoredTensor as_tensor(Attempt *attempt, const OnnxNode *node,
                              const OnnxAttribute *attribute) {
    switch (attribute->type) {
    case ATTRIBUTE_REAL:
        return narrowed(attempt, SCALAR_SHAPE, &attribute->real);
    case ATTRIBUTE_REALS:
        return narrowed(attempt, SHAPE((int64_t)attribute->reals.count), attribute->reals.items);
    case ATTRIBUTE_INTEGER:
        return tensor_of(LICHEN_I64, SCALAR_SHAPE, &attribute->integer);
    case ATTRIBUTE_INTEGERS:
        return tensor_of(LICHEN_I64, SHAPE((int64_t)attribute->integers.count),
                         attribute->integers.items);
    case ATTRIBUTE_STRING:
        return tensor_of(LICHEN_STRING, SCALAR_SHAPE, &attribute->string);
    case ATTRIBUTE_STRINGS:
        return tensor_of(LICHEN_STRING, SHAPE((int64_t)attribute->strings.count),
                         attribute->strings.items);
    case ATTRIBUTE_TENSOR:
        return attribute->tensor->stored;
    default:
        lc_abandon(attempt, LICHEN_ERROR_UNSUPPORTED,
                   "node \"%s\" (%s): a custom operator cannot be given the attribute \"%s\"; "
                   "expected numbers, strings or one tensor",
                   node->name, node->operator_name, attribute->name);
    }
}

static void compile_custom(Scope *scope, const OnnxNode *node) {
    Import *import = scope->import;
    Attempt *attempt = import->attempt;
    CustomNode *custom = ALLOCATE(attempt, CustomNode, 1);
    custom->definition = lc_custom_find(import->operators, node->domain, node->operator_name);
    custom->name = node->name;
    custom->version = node->opset;
    for (size_t i = 0; i < node->attributes.count; i++) {
        const OnnxAttribute *attribute = node->attributes.items[i];
        StoredTensor tensor = as_tensor(attempt, node, attribute);
        lc_custom_add_attribute(attempt, custom, attribute->name, &tensor);
    }
    Instruction instruction = {.inputs = lc_scope_find_inputs(scope, node),
                               .input_count = (int)node->inputs.count,
                               .output_count = (int)node->outputs.count};
    instruction.outputs = lc_scope_define_outputs(scope, node);
    instruction = lc_custom_instruction(custom, instruction);
    lc_program_add_instruction(attempt, import->program, &instruction);
}

const Operator lc_onnx_custom_row = {"", 0, {0, MANY}, {0, MANY}, NULL, .compile = compile_custom};
