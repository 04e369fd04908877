/* The kernels of the instruction set that is being compiled. See CpuKernels for what they do. */
#ifndef LICHEN_CPU_KERNELS_SET_H
#define LICHEN_CPU_KERNELS_SET_H

#include "cpu/kernels.h"
#include "cpu/kernels/vector.h"

enum { PANEL_WIDTH = TILE_VECTORS * LANES };

void KERNEL(lc_multiply)(const Product *product);
void KERNEL(lc_multiply_pairs)(const Product *product);
void KERNEL(lc_requantize)(const Requantizer *job);
void KERNEL(lc_read_floats)(lichen_type type, const void *source, int64_t stride, int64_t count,
                            float *target);
void KERNEL(lc_write_floats)(lichen_type type, void *target, int64_t stride, int64_t count,
                             const float *source);
void KERNEL(lc_write_codes)(int64_t size, void *target, int64_t count, const float *source);
void KERNEL(lc_centre_codes)(const Centring *shared, const void *source, void *target);
void KERNEL(lc_transpose_words)(const Transposition *shared);
void KERNEL(lc_winograd_spread)(int tile, const WinogradPatch *patch);
void KERNEL(lc_winograd_gather)(int tile, const WinogradTile *target);
void KERNEL(lc_winograd_weights)(int tile, const float *taps, int64_t count, float *planes,
                                 int64_t pitch);
void KERNEL(lc_advance_cell)(CellStage stage, const Gates *gates);
void KERNEL(lc_depthwise)(const WindowRun *run);
DepthwiseKernel *KERNEL(lc_find_depthwise)(int64_t width, int64_t stride);
void KERNEL(lc_max_pool)(const WindowRun *run);
void KERNEL(lc_sum_pool)(const WindowRun *run);
void KERNEL(lc_resample_rows)(const Resampling *shared);
void KERNEL(lc_rescale_rows)(const Rows *job);
void KERNEL(lc_reduce_rows)(ReduceOp op, const Matrix *input, float *output, int64_t output_stride);
void KERNEL(lc_reduce_columns)(ReduceOp op, const Matrix *input, float *output);
void KERNEL(lc_multiply_pairs_by_dot)(const Product *product);
void KERNEL(lc_multiply_quads)(const Product *product);
int32_t KERNEL(lc_narrow_rows)(const Product *shared, char *bytes, int64_t pitch);
extern StripKernel *const KERNEL(lc_strip_kernels)[STRIP_OP_COUNT];
extern const struct StencilKernels KERNEL(lc_stencil_kernels);
extern const struct RankKernels KERNEL(lc_rank_kernels);
extern const struct CooccurrenceKernels KERNEL(lc_cooccurrence_kernels);
extern const struct SpectrumKernels KERNEL(lc_spectrum_kernels);

#endif
