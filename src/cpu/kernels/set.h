/* The kernels of the instruction set that is being compiled. See CpuKernels for what they do. */
#ifndef LICHEN_CPU_KERNELS_SET_H
#define LICHEN_CPU_KERNELS_SET_H

#include "cpu/kernels.h"
#include "cpu/kernels/vector.h"

enum { PANEL_WIDTH = TILE_VECTORS * LANES };

void KERNEL(lc_multiply)(const Product *product);
void KERNEL(lc_depthwise)(const WindowRun *run);
void KERNEL(lc_max_pool)(const WindowRun *run);
void KERNEL(lc_sum_pool)(const WindowRun *run);
void KERNEL(lc_rescale_rows)(const RowAttributes *attributes, const Matrix *input, float *output,
                             int64_t output_pitch);
void KERNEL(lc_reduce_rows)(ReduceOp op, const Matrix *input, float *output, int64_t output_stride);
void KERNEL(lc_reduce_columns)(ReduceOp op, const Matrix *input, float *output);
extern StripKernel *const KERNEL(lc_strip_kernels)[STRIP_OP_COUNT];

/* Finishes and stores up to `count` sums of a row, which already have their bias. */
ALWAYS_INLINE void finish_vector(const Finish *finish, Vec sums, int64_t row, int64_t column,
                                 int64_t count) {
    if (finish->addend != NULL) {
        const float *addend = finish->addend + row * finish->addend_pitch + column;
        sums = vec_add(sums, vec_load_up_to(addend, count));
    }
    if (finish->clamps) {
        sums = vec_clamp(sums, vec_splat(finish->low), vec_splat(finish->high));
    }
    vec_store_up_to(finish->output + row * finish->output_pitch + column, sums, count);
}

#endif
