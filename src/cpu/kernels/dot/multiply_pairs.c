/* The product of pairs of int16s, for weights that do not fit signed bytes. */
#include "cpu/kernels/dot/dot.h"

#define ADD_PRODUCTS dot_add_pairs
#include "cpu/kernels/integer_tiles.h"

void KERNEL(lc_multiply_pairs_by_dot)(const Product *product) {
    multiply_panels(product);
}
