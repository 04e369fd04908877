/* The operator table, as the import uses it. operator.h says how to add to it. */
#ifndef LICHEN_ONNX_TABLE_H
#define LICHEN_ONNX_TABLE_H

#include "onnx/operator.h"

/* Sets the node's row and family from its domain, operator name and opset, or leaves them NULL. */
void lc_onnx_find_row(OnnxNode *node);

/* Checks what the node's row says of its counts and attributes, and calls its `prepare`. */
void lc_onnx_check_node(Attempt *attempt, OnnxNode *node);

/* The functions of the instructions whose source is a node. */
void lc_onnx_lower(const Lowering *lowering);
void lc_onnx_run(HostCall *call);

#endif
