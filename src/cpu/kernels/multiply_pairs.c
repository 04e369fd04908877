/* The product of pairs of int16s. */
#define ADD_PRODUCTS ints_add_pairs
#include "cpu/kernels/integer_tiles.h"

void KERNEL(lc_multiply_pairs)(const Product *product) {
    multiply_panels(product);
}
