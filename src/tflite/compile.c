#include "tflite/compile.h"

#include "runtime/files.h"

#include <string.h>

enum { DEEPEST_CALL = 64, MOST_GROWTH = 32 };

/* ---- Tensors -------------------------------------------------------------------------------- */

static LiteBinding *binding_of(const LiteScope *scope, const LiteTensor *tensor) {
    return &scope->bindings[tensor - scope->subgraph->tensors];
}

/* The file has no way to store a constant without elements. */
static const StoredTensor *constant_of(LiteScope *scope, const LiteTensor *tensor) {
    if (tensor->stored != NULL || tensor->type == LICHEN_TYPE_UNKNOWN ||
        shape_count(&tensor->shape) > 0) {
        return tensor->stored;
    }
    StoredTensor *empty = ALLOCATE(scope->attempt, StoredTensor, 1);
    *empty = (StoredTensor){tensor->type, tensor->shape, .data = empty};
    return empty;
}

LiteBinding lc_lite_find(LiteScope *scope, const LiteNode *node, const LiteTensor *tensor) {
    if (tensor == NULL) {
        return (LiteBinding){.slot = NO_SLOT};
    }
    LiteBinding *binding = binding_of(scope, tensor);
    if (binding->slot != NO_SLOT || binding->resource != NULL) {
        return *binding;
    }
    if (tensor->is_variable) {
        LiteResource *variable = lc_lite_tensor_variable(scope, tensor);
        return (LiteBinding){.slot = lc_lite_read_variable(scope, variable)};
    }
    const StoredTensor *stored = constant_of(scope, tensor);
    if (stored == NULL) {
        lc_abandon(scope->attempt, LICHEN_ERROR_FORMAT,
                   "the tensor \"%.200s\", which %s reads, has no value; expected an input, a "
                   "constant or the output of an earlier operator",
                   tensor->name, node != NULL ? node->code->name : "an output");
    }
    binding->slot = lc_program_add_slot(scope->attempt, scope->program, tensor->name, stored);
    return *binding;
}

SlotId lc_lite_find_slot(LiteScope *scope, const LiteNode *node, const LiteTensor *tensor) {
    LiteBinding binding = lc_lite_find(scope, node, tensor);
    if (binding.resource != NULL) {
        lc_abandon(scope->attempt, LICHEN_ERROR_UNSUPPORTED,
                   "\"%.200s\" is a resource, where only a tensor is supported", tensor->name);
    }
    return binding.slot;
}

LiteResource *lc_lite_find_resource(LiteScope *scope, const LiteNode *node,
                                    const LiteTensor *tensor) {
    LiteResource *resource = tensor != NULL ? binding_of(scope, tensor)->resource : NULL;
    if (resource == NULL) {
        lc_lite_reject_node(scope->attempt, node, "its first input is not a resource's handle");
    }
    return resource;
}

void lc_lite_bind(LiteScope *scope, const LiteTensor *tensor, LiteBinding binding) {
    if (tensor == NULL) {
        return;
    }
    if (tensor->is_variable && binding.resource == NULL) {
        lc_lite_assign_variable(lc_lite_tensor_variable(scope, tensor), binding.slot);
    } else {
        *binding_of(scope, tensor) = binding;
    }
    if (scope->compiler->depth == 0 && binding.resource == NULL) {
        lc_lite_count_text(scope->compiler, strlen(tensor->name));
        lc_program_publish_as(scope->attempt, scope->program, binding.slot, tensor->name);
    }
}

SlotId lc_lite_define(LiteScope *scope, const LiteTensor *tensor) {
    if (tensor == NULL) {
        return NO_SLOT;
    }
    SlotId slot = lc_program_add_slot(scope->attempt, scope->program, tensor->name, NULL);
    lc_lite_bind(scope, tensor, (LiteBinding){.slot = slot});
    return slot;
}

/* ---- Nodes ---------------------------------------------------------------------------------- */

Instruction lc_lite_operands(LiteScope *scope, const LiteNode *node) {
    const LiteOperator *row = node->code->row;
    int state_count = row != NULL ? lc_lite_state_count(row) : 0;
    int output_count = node->outputs.count + state_count;
    SlotId *inputs = ALLOCATE(scope->attempt, SlotId, (size_t)node->inputs.count);
    SlotId *outputs = ALLOCATE(scope->attempt, SlotId, (size_t)output_count);
    for (int i = 0; i < node->inputs.count; i++) {
        const LiteTensor *input = node->inputs.items[i];
        /* An unsupported operator is never lowered, so it may take handles. */
        inputs[i] = row != NULL ? lc_lite_find_slot(scope, node, input)
                                : lc_lite_find(scope, node, input).slot;
    }
    int place = 0;
    for (; place < node->outputs.count; place++) {
        outputs[place] = lc_lite_define(scope, node->outputs.items[place]);
    }
    for (int i = 0; place < output_count; i++) {
        if (row->states >> i & 1) {
            bool is_given = i < node->inputs.count;
            outputs[place++] = is_given ? lc_lite_define(scope, node->inputs.items[i]) : NO_SLOT;
        }
    }
    return (Instruction){.inputs = inputs,
                         .outputs = outputs,
                         .input_count = node->inputs.count,
                         .output_count = output_count};
}

Instruction *lc_lite_emit(LiteScope *scope, const LiteNode *node, Instruction instruction) {
    instruction.name = node->name;
    instruction.operator_name = node->code->name;
    instruction.source = instruction.source != NULL ? instruction.source : node;
    return lc_program_add_instruction(scope->attempt, scope->program, &instruction);
}

Instruction lc_lite_instruction(LiteScope *scope, const LiteNode *node) {
    const LiteOperator *row = node->code->row;
    Instruction instruction = lc_lite_operands(scope, node);
    instruction.kind = row != NULL && row->run != NULL ? INSTRUCTION_HOST : INSTRUCTION_LOWER;
    instruction.lower = lc_lite_lower;
    instruction.run = lc_lite_run;
    instruction.is_random = row != NULL && row->is_random;
    return instruction;
}

static void compile_node(LiteScope *scope, const LiteNode *node) {
    const LiteOperator *row = node->code->row;
    if (row != NULL && row->compile != NULL) {
        row->compile(scope, node);
    } else {
        lc_lite_emit(scope, node, lc_lite_instruction(scope, node));
    }
}

/* ---- Subgraphs ------------------------------------------------------------------------------ */

void lc_lite_count_work(LiteCompiler *compiler, int64_t items) {
    compiler->allowance -= items;
    if (compiler->allowance < 0) {
        lc_abandon(compiler->import->attempt, LICHEN_ERROR_LIMIT,
                   "inlining the model's subgraphs is past the limit of %d times their size, plus "
                   "%" PRId64 " tensors and operators, which the option expansion_limit sets",
                   MOST_GROWTH, import_expansion_limit(compiler->import));
    }
}

void lc_lite_count_text(LiteCompiler *compiler, size_t bytes) {
    enum { BYTES_PER_ITEM = 64 };
    lc_lite_count_work(compiler, (int64_t)(bytes / BYTES_PER_ITEM));
}

void lc_lite_count_entries(LiteCompiler *compiler, int64_t entries) {
    enum { FREE_ENTRIES = 1 << 22 };
    compiler->entry_count += (uint64_t)entries;
    if (compiler->entry_count > FREE_ENTRIES + lc_files_bytes(compiler->import->files, false)) {
        lc_abandon(compiler->import->attempt, LICHEN_ERROR_LIMIT,
                   "the keys of the model's hash tables and the boundaries of its buckets are past "
                   "the limit of one for each of its bytes, plus 2^22");
    }
}

static LiteScope open_scope(LiteCompiler *compiler, const LiteSubgraph *subgraph) {
    Import *import = compiler->import;
    LiteBinding *bindings = ALLOCATE(import->attempt, LiteBinding, (size_t)subgraph->tensor_count);
    for (int64_t i = 0; i < subgraph->tensor_count; i++) {
        bindings[i].slot = NO_SLOT;
    }
    return (LiteScope){compiler, import->attempt, import->program, subgraph, bindings};
}

static void compile_nodes(LiteScope *scope) {
    for (int64_t i = 0; i < scope->subgraph->node_count; i++) {
        compile_node(scope, &scope->subgraph->nodes[i]);
    }
}

const LiteSubgraph *lc_lite_callee(LiteScope *scope, const LiteNode *node, int field) {
    const LiteModel *model = scope->compiler->model;
    int64_t index = lc_flat_integer(scope->attempt, node->options, field, LICHEN_I32, 0);
    if (index < 0 || index >= model->subgraph_count) {
        lc_lite_reject_node(scope->attempt, node,
                            "it calls subgraph %" PRId64 ", but the model has only %" PRId64, index,
                            model->subgraph_count);
    }
    return &model->subgraphs[index];
}

const LiteSubgraph *lc_lite_enter(LiteScope *scope, const LiteNode *node, int field) {
    LiteCompiler *compiler = scope->compiler;
    const LiteSubgraph *subgraph = lc_lite_callee(scope, node, field);
    if (++compiler->depth > DEEPEST_CALL) {
        lc_abandon(scope->attempt, LICHEN_ERROR_LIMIT,
                   "subgraph %" PRId64 " calls itself, or is nested past the limit of %d",
                   (int64_t)(subgraph - compiler->model->subgraphs), DEEPEST_CALL);
    }
    lc_lite_count_work(compiler, 1 + subgraph->item_count);
    return subgraph;
}

void lc_lite_leave(LiteScope *scope) {
    scope->compiler->depth--;
}

const LiteBinding *lc_lite_call(LiteScope *scope, const LiteNode *node, int field,
                                const LiteBinding *arguments, int argument_count,
                                int result_count) {
    const LiteSubgraph *subgraph = lc_lite_enter(scope, node, field);
    if (subgraph->inputs.count != argument_count || subgraph->outputs.count != result_count) {
        lc_lite_reject_node(
            scope->attempt, node, "its subgraph has %d inputs and %d outputs; expected %d and %d",
            subgraph->inputs.count, subgraph->outputs.count, argument_count, result_count);
    }
    LiteScope inner = open_scope(scope->compiler, subgraph);
    for (int i = 0; i < argument_count; i++) {
        *binding_of(&inner, subgraph->inputs.items[i]) = arguments[i];
    }
    compile_nodes(&inner);
    LiteBinding *results = ALLOCATE(scope->attempt, LiteBinding, (size_t)result_count);
    for (int i = 0; i < result_count; i++) {
        results[i] = lc_lite_find(&inner, node, subgraph->outputs.items[i]);
    }
    lc_lite_leave(scope);
    return results;
}

/* ---- Signatures ----------------------------------------------------------------------------- */

static const lichen_dimension *describe_dimensions(Attempt *attempt, const LiteTensor *tensor) {
    int rank = tensor->shape.rank;
    lichen_dimension *dimensions = ALLOCATE(attempt, lichen_dimension, (size_t)rank);
    for (int axis = 0; axis < rank; axis++) {
        bool is_open = tensor->shape_signature.count == rank &&
                       flat_integer_at(tensor->shape_signature, axis) < 0;
        dimensions[axis].size = is_open ? LICHEN_UNKNOWN : tensor->shape.dims[axis];
    }
    return dimensions;
}

/* Tensors need not have different names, but a caller needs them to. */
static const char *distinct_name(LiteScope *scope, Table *taken, const char *wanted, int index) {
    const char *name = wanted;
    lc_lite_count_text(scope->compiler, strlen(name));
    while (lc_table_find(taken, name, strlen(name)) != NULL) {
        lc_lite_count_work(scope->compiler, 1);
        name = lc_import_text(scope->compiler->import, "%.200s_%d", wanted, index++);
    }
    lc_table_put(scope->attempt, taken, name, strlen(name), (void *)name);
    return name;
}

static Port describe_port(LiteScope *scope, LitePort port, Table *taken) {
    const LiteTensor *tensor = port.tensor;
    bool is_renamed =
        port.name != NULL && port.name[0] != '\0' && strcmp(port.name, tensor->name) != 0;
    const char *name = is_renamed ? port.name : tensor->name;
    lichen_value_info info = {.name = distinct_name(scope, taken, name, (int)taken->count),
                              .kind = LICHEN_TENSOR,
                              .type = tensor->type,
                              .rank = tensor->shape.rank,
                              .dimensions = describe_dimensions(scope->attempt, tensor),
                              .scale = tensor->scale,
                              .zero_point = tensor->scale != 0 ? tensor->zero_point : 0,
                              .alias = is_renamed ? tensor->name : NULL,
                              .saved_shape = tensor->shape.dims};
    return (Port){info, NO_SLOT};
}

static void add_inputs(LiteScope *scope, const LitePorts *inputs) {
    Table taken = {0};
    for (size_t i = 0; i < inputs->count; i++) {
        Port port = describe_port(scope, inputs->items[i], &taken);
        port.slot = lc_lite_define(scope, inputs->items[i].tensor);
        lc_program_add_input(scope->attempt, scope->program, &port);
    }
}

/* Where names clash, an output's own comes first, then its alias, and then any other tensor's. */
static void add_outputs(LiteScope *scope, const LitePorts *outputs) {
    Table taken = {0};
    for (size_t i = 0; i < outputs->count; i++) {
        const LiteTensor *tensor = outputs->items[i].tensor;
        Port port = describe_port(scope, outputs->items[i], &taken);
        port.slot = lc_lite_find_slot(scope, NULL, tensor);
        port.info.rank = tensor->has_rank ? port.info.rank : LICHEN_UNKNOWN;
        const char *alias = port.info.alias;
        lc_lite_count_text(scope->compiler, strlen(tensor->name));
        if (alias != NULL && lc_table_find(&taken, alias, strlen(alias)) == NULL) {
            lc_program_publish_as(scope->attempt, scope->program, port.slot, alias);
        }
        lc_program_publish_as(scope->attempt, scope->program, port.slot, port.info.name);
        lc_program_add_output(scope->attempt, scope->program, &port);
    }
}

static void compile_signature(LiteCompiler *compiler, const LiteSignature *signature) {
    lc_lite_count_work(compiler, 1 + signature->subgraph->item_count);
    LiteScope scope = open_scope(compiler, signature->subgraph);
    add_inputs(&scope, &signature->inputs);
    compile_nodes(&scope);
    add_outputs(&scope, &signature->outputs);
    lc_lite_commit_variables(&scope);
}

void lc_lite_compile(Import *import, const LiteModel *model) {
    LiteCompiler compiler = {
        .import = import, .model = model, .allowance = import_expansion_limit(import)};
    for (int64_t i = 0; i < model->subgraph_count; i++) {
        compiler.allowance += MOST_GROWTH * model->subgraphs[i].item_count;
    }
    for (size_t i = 0; i < model->signatures.count; i++) {
        if (i > 0) {
            lc_program_add_signature(import->attempt, import->program, NULL);
        }
        import->program->signatures.items[i]->name = model->signatures.items[i].name;
        compile_signature(&compiler, &model->signatures.items[i]);
    }
}
