/* From named values in nested graphs to the runtime's slots and flat instructions. */
#include "onnx/compile.h"

#include "onnx/table.h"

/* From this IR version on, an initializer that is also an input is only its default. */
enum { FIRST_IR_WITH_DEFAULTS = 4 };

void lc_reject_node(Attempt *attempt, const OnnxNode *node, const char *format, ...) {
    va_list list;
    va_start(list, format);
    lc_fail_with_list(attempt->error, LICHEN_ERROR_FORMAT, format, list);
    va_end(list);
    lc_error_locate(attempt->error, "node \"%s\" (%s)", node->name, node->operator_name);
    lc_abandon_as_is(attempt);
}

void lc_scope_bind(Scope *scope, lichen_string name, SlotId slot) {
    Attempt *attempt = scope->import->attempt;
    if (name.size > 0) {
        lc_table_put(attempt, &scope->slots, name.bytes, name.size,
                     lc_duplicate_in(attempt, attempt->arena, &slot, sizeof slot));
    }
}

SlotId lc_scope_define(Scope *scope, lichen_string name, const StoredTensor *stored) {
    if (name.size == 0) {
        return NO_SLOT;
    }
    Import *import = scope->import;
    Attempt *attempt = import->attempt;
    SlotId slot = lc_program_add_slot(attempt, import->program, lc_spell(attempt, name), stored);
    lc_scope_bind(scope, name, slot);
    if (scope->outer == NULL) {
        lc_program_publish_slot(attempt, import->program, slot);
    }
    if (stored != NULL) {
        import->description->parameters += (uint64_t)shape_count(&stored->shape);
    }
    return slot;
}

static SlotId find_slot(const Scope *scope, lichen_string name) {
    for (; scope != NULL; scope = scope->outer) {
        const SlotId *slot = lc_table_find(&scope->slots, name.bytes, name.size);
        if (slot != NULL) {
            return *slot;
        }
    }
    return NO_SLOT;
}

const SlotId *lc_scope_find_inputs(const Scope *scope, const OnnxNode *node) {
    Attempt *attempt = scope->import->attempt;
    SlotId *slots = ALLOCATE(attempt, SlotId, node->inputs.count);
    for (size_t i = 0; i < node->inputs.count; i++) {
        lichen_string name = node->inputs.items[i];
        slots[i] = find_slot(scope, name);
        if (slots[i] == NO_SLOT && name.size > 0) {
            lc_reject_node(attempt, node,
                           "its input \"%s\" is undefined; expected the name of an input, an "
                           "initializer or a node's output",
                           lc_spell(attempt, name));
        }
    }
    return slots;
}

const SlotId *lc_scope_define_outputs(Scope *scope, const OnnxNode *node) {
    SlotId *slots = ALLOCATE(scope->import->attempt, SlotId, node->outputs.count);
    for (size_t i = 0; i < node->outputs.count; i++) {
        slots[i] = lc_scope_define(scope, node->outputs.items[i], NULL);
    }
    return slots;
}

Instruction *lc_scope_emit(Scope *scope, const OnnxNode *node, Instruction instruction) {
    instruction.name = node->name;
    instruction.operator_name = node->operator_name;
    instruction.source = node;
    return lc_program_add_instruction(scope->import->attempt, scope->import->program, &instruction);
}

static void compile_node(Scope *scope, OnnxNode *node) {
    lc_onnx_check_node(scope->import->attempt, node);
    if (node->row != NULL && node->row->compile != NULL) {
        node->row->compile(scope, node);
        return;
    }
    static const Operator unsupported = {.takes_any_kind = true};
    const Operator *row = node->row != NULL ? node->row : &unsupported;
    const SlotId *inputs = lc_scope_find_inputs(scope, node);
    const SlotId *outputs = lc_scope_define_outputs(scope, node);
    lc_scope_emit(scope, node,
                  (Instruction){.kind = row->run != NULL ? INSTRUCTION_HOST : INSTRUCTION_LOWER,
                                .inputs = inputs,
                                .outputs = outputs,
                                .input_count = (int)node->inputs.count,
                                .output_count = (int)node->outputs.count,
                                .lower = lc_onnx_lower,
                                .run = lc_onnx_run,
                                .is_random = row->is_random,
                                .takes_any_kind = row->takes_any_kind});
}

/* Of two with one name the last holds, as in ONNX Runtime: some converters repeat shared weights.
 */
static void define_initializers(Scope *scope, const OnnxGraph *graph) {
    for (size_t i = graph->initializers.count; i-- > 0;) {
        const OnnxTensor *tensor = graph->initializers.items[i];
        if (lc_table_find(&scope->slots, tensor->name.bytes, tensor->name.size) == NULL) {
            lc_scope_define(scope, tensor->name, &tensor->stored);
        }
    }
}

const SlotId *lc_scope_compile(Scope *scope, const OnnxGraph *graph) {
    Attempt *attempt = scope->import->attempt;
    define_initializers(scope, graph);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        compile_node(scope, graph->nodes.items[i]);
    }
    SlotId *results = ALLOCATE(attempt, SlotId, graph->outputs.count);
    for (size_t i = 0; i < graph->outputs.count; i++) {
        const OnnxValue *output = &graph->outputs.items[i];
        results[i] = find_slot(scope, output->name);
        if (results[i] == NO_SLOT) {
            lc_abandon(attempt, LICHEN_ERROR_FORMAT,
                       "the output \"%s\" of the graph \"%s\" is undefined; expected the name of "
                       "an input, an initializer or a node's output",
                       output->info.name, graph->name);
        }
    }
    return results;
}

static void declare_input(Scope *scope, const OnnxModel *model, const OnnxValue *input) {
    Attempt *attempt = scope->import->attempt;
    Program *program = scope->import->program;
    if (input->name.size == 0) {
        lc_abandon(attempt, LICHEN_ERROR_FORMAT, "an input of the graph has no name");
    }
    SlotId slot = find_slot(scope, input->name);
    if (slot == NO_SLOT) {
        slot = lc_scope_define(scope, input->name, NULL);
    } else if (program->slots.items[slot].is_input) {
        lc_abandon(attempt, LICHEN_ERROR_FORMAT, "the input \"%s\" is defined twice",
                   input->info.name);
    } else if (model->ir_version < FIRST_IR_WITH_DEFAULTS) {
        return;
    }
    lc_program_add_input(attempt, program, &(Port){input->info, slot});
}

void lc_onnx_compile(Import *import, const OnnxModel *model) {
    const OnnxGraph *graph = model->graph;
    Scope scope = {.import = import};
    /* Whether an input has a default must be known when its slot is made. */
    define_initializers(&scope, graph);
    for (size_t i = 0; i < graph->inputs.count; i++) {
        declare_input(&scope, model, &graph->inputs.items[i]);
    }
    const SlotId *results = lc_scope_compile(&scope, graph);
    for (size_t i = 0; i < graph->outputs.count; i++) {
        Port output = {graph->outputs.items[i].info, results[i]};
        lc_program_add_output(import->attempt, import->program, &output);
    }
}
