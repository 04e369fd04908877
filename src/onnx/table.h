/* The operator table, as the import uses it. operator.h says how to add to it. */
#ifndef LICHEN_ONNX_TABLE_H
#define LICHEN_ONNX_TABLE_H

#include "onnx/operator.h"

/* Every family, up to a NULL. */
extern const OperatorFamily *const lc_onnx_families[];

/* The row of every operator that the caller supplies. It lists no attributes, and takes any. */
extern const Operator lc_onnx_custom_row;

/* A standard operator that lichen leaves out on purpose. */
typedef struct Refusal {
    const char *domain;
    const char *name;
    const char *reason;
} Refusal;

/* Up to one without a name. */
extern const Refusal lc_onnx_refusals[];

/* Sets the node's row and family from its domain, operator name and opset, or leaves them NULL. */
void lc_onnx_find_row(OnnxNode *node);

/* Checks what the node's row says of its counts and attributes, and calls its `prepare`. */
void lc_onnx_check_node(Attempt *attempt, OnnxNode *node);

/* The functions of the instructions whose source is a node. */
void lc_onnx_lower(const Lowering *lowering);
void lc_onnx_run(HostCall *call);

#endif
