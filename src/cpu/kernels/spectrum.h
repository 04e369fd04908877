/* The kernels of deconvolution.c, which spectrum.c lists with its own. */
#ifndef LICHEN_CPU_KERNELS_SPECTRUM_H
#define LICHEN_CPU_KERNELS_SPECTRUM_H

#include "cpu/kernels/set.h"
#include "cpu/spectrum_kernels.h"

SumsKernel KERNEL(lc_store_weights);
SumsKernel KERNEL(lc_store_ratios);
SumsKernel KERNEL(lc_correct_estimate);
void KERNEL(lc_damp_estimate)(const Estimation *estimation, int64_t position,
                              const Neighbours *neighbours, int64_t count);

#endif
