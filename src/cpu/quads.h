/* Integer products on bytes, for processors with a dot product.
 *
 * Between nodes, codes stay centred int16s. Each block of rows is moved into the range of a byte,
 * and its sums begin from what that took: the same amount times each column's sum of weights. */
#ifndef LICHEN_CPU_QUADS_H
#define LICHEN_CPU_QUADS_H

#include "cpu/product.h"

/* Whether the step's operands allow it, and it pays. */
bool lc_quads_suit(const Choice *choice, const ProductStep *step);

/* Packs the node's packed pairs again, as bytes, and sets the step's sizes for those. */
void lc_quads_plan(const Choice *choice, ProductStep *step);

int64_t lc_quads_scratch_bytes(const ProductStep *step);

/* Turns a product of pairs, whose panels are still those of its whole matrix, into one of bytes for
 * those columns. Its bias is then that of the first of them. */
void lc_quads_narrow(const ProductStep *step, Product *product, Span columns, char *scratch);

#endif
