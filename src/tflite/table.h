/* The operator table, as the import uses it. operator.h says how to add to it. */
#ifndef LICHEN_TFLITE_TABLE_H
#define LICHEN_TFLITE_TABLE_H

#include "tflite/operator.h"

/* Every family, up to a NULL. */
extern const LiteFamily *const lc_lite_families[];

/* The row of every operator that the caller supplies. */
extern const LiteOperator lc_lite_custom_row;

/* Abandons the import because of a node. */
NORETURN void lc_lite_reject_node(Attempt *attempt, const LiteNode *node, const char *format, ...)
    PRINTF_LIKE(3);

/* How many states a row has, given or not. Its instructions have as many more outputs. */
int lc_lite_state_count(const LiteOperator *row);

/* The functions of the instructions whose source is a node. */
void lc_lite_lower(const Lowering *lowering);
void lc_lite_run(HostCall *call);

#endif
