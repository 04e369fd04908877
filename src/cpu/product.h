/* Matrix products by blocks: what matmul and convolution share. They differ only in how they find
 * the rows of the left matrix. */
#ifndef LICHEN_CPU_PRODUCT_H
#define LICHEN_CPU_PRODUCT_H

#include "cpu/epilogue.h"

typedef struct ProductStep ProductStep;

struct ProductStep {
    Tasks tasks;

    /* The chooser sets these. */
    /* Fills `table` with [taps][rows] pointers. `scratch` has the bytes asked for below. Returns
     * what it points to for padding, or NULL. */
    const float *(*find_rows)(const ProductStep *step, const Call *call, int64_t matrix, Span rows,
                              const float **table, char *scratch);
    int64_t matrices;
    int64_t groups; /* Each has its own right matrix, part of each left row, and output columns. */
    int64_t rows;
    int64_t columns; /* Of one group. */
    int64_t taps;
    int64_t depth;
    int64_t fresh_depth; /* How much of a left row its neighbours have not read. */
    int64_t scratch_bytes;
    int64_t scratch_bytes_per_row;
    int64_t packed_strides[MAX_RANK]; /* Along the output's batch axes. */

    const CpuKernels *kernels;
    void (*multiply)(const Product *product);
    Epilogue epilogue;
    bool takes_quads;
    int64_t panel_rows;
    int64_t matrix_floats; /* Of one packed matrix. */
    int64_t quads_offset;  /* In the scratch. */
    int64_t table_offset;  /* Likewise. */
    int64_t columns_at_once;
    int64_t row_unit; /* Rows are shared out in these. */
    int64_t row_parts;
    int64_t block_rows; /* The most in one part. */
    int64_t column_parts;
    int64_t taps_at_once;
    int64_t depth_at_once;
};

/* Views an int16 input as one 32-bit element for each pair along an axis, which counts from the
 * end. All but the innermost loop can then treat it as floats. It leaves floats as they are. */
void lc_view_pairs(const Choice *choice, int input, int axis);

/* Cuts the work into blocks, and makes the step the node's kernel. Its second input must by then be
 * the packed right matrices. */
void lc_product_plan(const Choice *choice, ProductStep *step, const char *name);

#endif
