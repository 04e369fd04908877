/* From subgraphs to the runtime's slots and flat instructions. A subgraph is inlined wherever it is
 * called, so the compiler always knows which resource a handle means. */
#ifndef LICHEN_TFLITE_COMPILE_H
#define LICHEN_TFLITE_COMPILE_H

#include "tflite/table.h"

/* A resource variable, a variable tensor or a hash table. */
typedef struct LiteResource {
    const char *name;
    SlotId variable;             /* What the session keeps; NO_SLOT until something reads it. */
    const LiteTensor *declared;  /* Of a variable tensor, which starts as zeros. */
    SlotId current;              /* Its value at this point of the signature, or NO_SLOT. */
    bool is_changed;             /* By this signature. */
    const struct KeyIndex *keys; /* Of a hash table that has been filled; or NULL. */
    const StoredTensor *values;
} LiteResource;

typedef LIST(LiteResource *) LiteResources;

typedef struct LiteCompiler {
    Import *import;
    const LiteModel *model;
    Table resources_by_key;
    LiteResources resources;
    int depth;
    int64_t allowance; /* Of tensors, nodes and operands that may still be inlined. */
    uint64_t entry_count;
} LiteCompiler;

/* A small file can call its subgraphs a vast number of times. These count items, and bytes of text,
 * and abandon once there are far more than the model itself holds. */
void lc_lite_count_work(LiteCompiler *compiler, int64_t items);
void lc_lite_count_text(LiteCompiler *compiler, size_t bytes);

/* Likewise, many nodes can share one long list of keys or boundaries, which each goes through. */
void lc_lite_count_entries(LiteCompiler *compiler, int64_t entries);

/* What a tensor stands for: a slot or, if it is a handle, a resource. */
typedef struct LiteBinding {
    SlotId slot;
    LiteResource *resource;
} LiteBinding;

/* One inlining of a subgraph. */
typedef struct LiteScope {
    LiteCompiler *compiler;
    Attempt *attempt;
    Program *program;
    const LiteSubgraph *subgraph;
    LiteBinding *bindings; /* For each tensor. */
} LiteScope;

/* What a tensor stands for now. NULL, a tensor that is left out, gives NO_SLOT. */
LiteBinding lc_lite_find(LiteScope *scope, const LiteNode *node, const LiteTensor *tensor);

/* The same for one that must not be a handle, and for one that must. */
SlotId lc_lite_find_slot(LiteScope *scope, const LiteNode *node, const LiteTensor *tensor);
LiteResource *lc_lite_find_resource(LiteScope *scope, const LiteNode *node,
                                    const LiteTensor *tensor);

/* These do nothing for NULL. lc_lite_define binds a new slot, and returns it. */
void lc_lite_bind(LiteScope *scope, const LiteTensor *tensor, LiteBinding binding);
SlotId lc_lite_define(LiteScope *scope, const LiteTensor *tensor);

/* An instruction with nothing but the slots of the node's inputs, and new ones for its outputs. */
Instruction lc_lite_operands(LiteScope *scope, const LiteNode *node);

/* The one that calls the `lower` or `run` of the node's row on those operands. */
Instruction lc_lite_instruction(LiteScope *scope, const LiteNode *node);

/* Appends an instruction with the node's names, and the node as its source unless it has one. */
Instruction *lc_lite_emit(LiteScope *scope, const LiteNode *node, Instruction instruction);

/* The subgraph that an option of the node names. */
const LiteSubgraph *lc_lite_callee(LiteScope *scope, const LiteNode *node, int field);

/* The same, to go into it. Each call counts towards the limits on nesting and
 * inlining; lc_lite_leave ends it. */
const LiteSubgraph *lc_lite_enter(LiteScope *scope, const LiteNode *node, int field);
void lc_lite_leave(LiteScope *scope);

/* Inlines such a subgraph, and returns its results, of which there must be `result_count`. */
const LiteBinding *lc_lite_call(LiteScope *scope, const LiteNode *node, int field,
                                const LiteBinding *arguments, int argument_count, int result_count);

/* ---- Resources ------------------------------------------------------------------------------ */

/* The one with that key, which lasts as long as the model. The first call makes it. */
LiteResource *lc_lite_resource(LiteScope *scope, const char *key, const char *name);

/* The resource of a tensor that `is_variable`, and that of a VAR_HANDLE node. */
LiteResource *lc_lite_tensor_variable(LiteScope *scope, const LiteTensor *tensor);
LiteResource *lc_lite_named_variable(LiteScope *scope, const LiteNode *node);

SlotId lc_lite_read_variable(LiteScope *scope, LiteResource *resource);
void lc_lite_assign_variable(LiteResource *resource, SlotId value);

/* The value just assigned serves only where the session has kept nothing. */
void lc_lite_make_initial(LiteScope *scope, LiteResource *resource, bool must_keep);

/* Makes the variables that a signature changed last until the next run, and starts afresh. */
void lc_lite_commit_variables(LiteScope *scope);

#endif
