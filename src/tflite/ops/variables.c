/* State. The compiler follows each variable's value from slot to slot, so reading and assigning
 * cost nothing; a signature's last assignments become its updates. */
#include "tflite/compile.h"

#include <string.h>

enum { HANDLE_CONTAINER, HANDLE_NAME };
enum { ONCE_SUBGRAPH };

LiteResource *lc_lite_resource(LiteScope *scope, const char *key, const char *name) {
    LiteCompiler *compiler = scope->compiler;
    LiteResource *resource = lc_table_find(&compiler->resources_by_key, key, strlen(key));
    if (resource == NULL) {
        resource = ALLOCATE(scope->attempt, LiteResource, 1);
        *resource = (LiteResource){name, .variable = NO_SLOT, .current = NO_SLOT, .keys = NO_SLOT,
                                   .values = NO_SLOT};
        lc_table_put(scope->attempt, &compiler->resources_by_key, key, strlen(key), resource);
        LIST_APPEND(scope->attempt, compiler->resources, resource);
    }
    return resource;
}

LiteResource *lc_lite_tensor_variable(LiteScope *scope, const LiteTensor *tensor) {
    const char *key = lc_import_text(scope->compiler->import, "tensor %p", (const void *)tensor);
    LiteResource *resource = lc_lite_resource(scope, key, tensor->name);
    resource->declared = tensor;
    return resource;
}

LiteResource *lc_lite_named_variable(LiteScope *scope, const LiteNode *node) {
    const char *container = lc_flat_text(scope->attempt, node->options, HANDLE_CONTAINER);
    const char *name = lc_flat_text(scope->attempt, node->options, HANDLE_NAME);
    const char *key = lc_import_text(scope->compiler->import, "variable %zu %s%s",
                                     strlen(container), container, name);
    return lc_lite_resource(scope, key, name);
}

/* The inputs are what the session has kept, and what CALL_ONCE assigns; either may be missing. */
static void lower_first_value(const Lowering *lowering) {
    const LiteResource *resource = lowering->source;
    const LiteTensor *declared = resource->declared;
    Graph *graph = lowering->graph;
    Tensor *value = lowering->inputs[0] != NULL ? lowering->inputs[0] : lowering->inputs[1];
    if (value == NULL && declared == NULL) {
        lc_reject(graph, "the variable is read before anything is assigned to it");
    }
    if (value == NULL) {
        Tensor *zero = lc_scalar(graph, declared->type, (double)declared->zero_point);
        value = lc_broadcast(graph, zero, declared->shape);
    }
    lowering->outputs[0] = value;
}

static SlotId variable_of(LiteScope *scope, LiteResource *resource) {
    if (resource->variable == NO_SLOT) {
        resource->variable =
            lc_program_add_variable(scope->attempt, scope->program, resource->name);
    }
    return resource->variable;
}

static void open_variable(LiteScope *scope, LiteResource *resource, SlotId initial) {
    SlotId *slots = ALLOCATE(scope->attempt, SlotId, 3);
    slots[0] = variable_of(scope, resource);
    slots[1] = initial;
    slots[2] = lc_program_add_slot(scope->attempt, scope->program, resource->name, NULL);
    lc_program_add_instruction(scope->attempt, scope->program,
                               &(Instruction){.name = resource->name,
                                              .operator_name = "variable",
                                              .inputs = slots,
                                              .outputs = slots + 2,
                                              .input_count = 2,
                                              .output_count = 1,
                                              .lower = lower_first_value,
                                              .source = resource});
    resource->current = slots[2];
}

SlotId lc_lite_read_variable(LiteScope *scope, LiteResource *resource) {
    if (resource->current == NO_SLOT) {
        open_variable(scope, resource, NO_SLOT);
    }
    return resource->current;
}

void lc_lite_assign_variable(LiteScope *scope, LiteResource *resource, SlotId value) {
    if (!scope->compiler->is_initializing) {
        resource->current = value;
        resource->is_changed = true;
        return;
    }
    /* A constant need not be kept: it stays a weight for as long as nothing replaces it. */
    const Slot *slot = &scope->program->slots.items[value];
    resource->is_changed |= slot->stored == NULL && slot->recipe == NULL;
    open_variable(scope, resource, value);
}

void lc_lite_commit_variables(LiteScope *scope) {
    const LiteResources *resources = &scope->compiler->resources;
    for (size_t i = 0; i < resources->count; i++) {
        LiteResource *resource = resources->items[i];
        if (resource->is_changed) {
            lc_program_add_update(scope->attempt, scope->program, variable_of(scope, resource),
                                  resource->current);
        }
        resource->current = NO_SLOT;
        resource->is_changed = false;
    }
}

static void compile_handle(LiteScope *scope, const LiteNode *node) {
    LiteBinding handle = {NO_SLOT, lc_lite_named_variable(scope, node)};
    lc_lite_bind(scope, node->outputs.items[0], handle);
}

static void compile_read(LiteScope *scope, const LiteNode *node) {
    LiteResource *resource = lc_lite_find_resource(scope, node, node->inputs.items[0]);
    LiteBinding value = {.slot = lc_lite_read_variable(scope, resource)};
    lc_lite_bind(scope, node->outputs.items[0], value);
}

static void compile_assign(LiteScope *scope, const LiteNode *node) {
    LiteResource *resource = lc_lite_find_resource(scope, node, node->inputs.items[0]);
    SlotId value = lc_lite_find_slot(scope, node, node->inputs.items[1]);
    if (value == NO_SLOT) {
        lc_lite_reject_node(scope->attempt, node, "it has no value to assign");
    }
    lc_lite_assign_variable(scope, resource, value);
}

/* What the subgraph assigns serves only where the session has kept nothing, which is the same as
 * running it once. */
static void compile_call_once(LiteScope *scope, const LiteNode *node) {
    if (scope->compiler->depth > 0) {
        lc_lite_reject_node(scope->attempt, node, "it is inside another operator's subgraph");
    }
    scope->compiler->is_initializing = true;
    lc_lite_call(scope, node, ONCE_SUBGRAPH, NULL, 0, 0);
    scope->compiler->is_initializing = false;
}

static const LiteOperator rows[] = {
    {"ASSIGN_VARIABLE", {2, 2}, {0, 0}, .compile = compile_assign},
    {"CALL_ONCE", {0, 0}, {0, 0}, .compile = compile_call_once},
    {"READ_VARIABLE", {1, 1}, {1, 1}, .compile = compile_read},
    {"VAR_HANDLE", {0, 0}, {1, 1}, .compile = compile_handle},
};

const LiteFamily lc_lite_variables = {rows, COUNT_OF(rows), "all"};
