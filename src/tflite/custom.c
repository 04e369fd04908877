/* Nodes whose operator the caller supplies. */
#include "runtime/custom.h"
#include "tflite/compile.h"

static void compile_custom(LiteScope *scope, const LiteNode *node) {
    CustomNode *custom = ALLOCATE(scope->attempt, CustomNode, 1);
    custom->definition = lc_custom_find(scope->compiler->import->operators, NULL, node->code->name);
    custom->name = node->name;
    custom->version = node->code->version;
    if (node->custom_options.size > 0) {
        StoredTensor options = {LICHEN_U8, SHAPE((int64_t)node->custom_options.size),
                                .data = node->custom_options.bytes};
        lc_custom_add_attribute(scope->attempt, custom, "custom_options", &options);
    }
    Instruction instruction = lc_custom_instruction(custom, lc_lite_operands(scope, node));
    lc_program_add_instruction(scope->attempt, scope->program, &instruction);
}

const LiteOperator lc_lite_custom_row = {
    "", {0, ANY_NUMBER}, {0, ANY_NUMBER}, .compile = compile_custom};
