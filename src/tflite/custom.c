/* Nodes whose operator the caller supplies. */
#include "runtime/custom.h"
#include "base/flexbuffer.h"
#include "tflite/compile.h"

#include <string.h>

#define RAW_OPTIONS "custom_options"

/* The options are any bytes, but converters write an operator's attributes as a FlexBuffer map. */
static void add_options(Attempt *attempt, CustomNode *custom, lichen_string bytes) {
    StoredTensor raw = {LICHEN_U8, SHAPE((int64_t)bytes.size), .data = bytes.bytes};
    lc_custom_add_attribute(attempt, custom, RAW_OPTIONS, &raw);
    FlexMap map;
    if (!lc_flex_read_map(attempt, bytes, &map)) {
        return;
    }
    for (size_t i = 0; i < map.count; i++) {
        const FlexEntry *entry = &map.items[i];
        if (strcmp(entry->key, RAW_OPTIONS) != 0) {
            StoredTensor value = {entry->type, entry->shape, .data = entry->data};
            lc_custom_add_attribute(attempt, custom, entry->key, &value);
        }
    }
}

static void compile_custom(LiteScope *scope, const LiteNode *node) {
    CustomNode *custom = ALLOCATE(scope->attempt, CustomNode, 1);
    custom->definition = lc_custom_find(scope->compiler->import->operators, NULL, node->code->name);
    custom->name = node->name;
    custom->version = node->code->version;
    if (node->custom_options.size > 0) {
        lc_lite_count_text(scope->compiler, node->custom_options.size);
        add_options(scope->attempt, custom, node->custom_options);
    }
    Instruction instruction = lc_custom_instruction(custom, lc_lite_operands(scope, node));
    lc_program_add_instruction(scope->attempt, scope->program, &instruction);
}

const LiteOperator lc_lite_custom_row = {
    "", {0, ANY_NUMBER}, {0, ANY_NUMBER}, .compile = compile_custom};
