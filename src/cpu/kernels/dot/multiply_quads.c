/* The product of bytes in fours. */
#include "cpu/kernels/dot/dot.h"

#define ADD_PRODUCTS dot_add_quads
#include "cpu/kernels/integer_tiles.h"

void KERNEL(lc_multiply_quads)(const Product *product) {
    multiply_panels(product);
}
