/* For the few operators that shape the program itself, rather than lower to primitives. */
#ifndef LICHEN_ONNX_COMPILE_H
#define LICHEN_ONNX_COMPILE_H

#include "onnx/model.h"

/* The names that one graph defines. They hide those of the graphs around it. */
typedef struct Scope {
    Import *import;
    const struct Scope *outer;
    Table slots;
} Scope;

/* Abandons because the file is invalid, with a message that names the node. */
NORETURN void lc_reject_node(Attempt *attempt, const OnnxNode *node, const char *format, ...)
    PRINTF_LIKE(3);

/* Gives the name a new slot, or returns NO_SLOT if it is empty. `stored` may be NULL. */
SlotId lc_scope_define(Scope *scope, lichen_string name, const StoredTensor *stored);

/* Gives the name to a slot that exists. */
void lc_scope_bind(Scope *scope, lichen_string name, SlotId slot);

const SlotId *lc_scope_find_inputs(const Scope *scope, const OnnxNode *node);
const SlotId *lc_scope_define_outputs(Scope *scope, const OnnxNode *node);

/* Compiles the initializers and nodes of a graph whose inputs are already defined in `scope`, and
 * returns the slots of its outputs. */
const SlotId *lc_scope_compile(Scope *scope, const OnnxGraph *graph);

/* Appends an instruction under the node's name. */
Instruction *lc_scope_emit(Scope *scope, const OnnxNode *node, Instruction instruction);

#endif
