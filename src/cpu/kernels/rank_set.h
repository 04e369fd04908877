/* The RankKernels that have files of their own, for the instruction set that is being compiled. */
#ifndef LICHEN_CPU_KERNELS_RANK_SET_H
#define LICHEN_CPU_KERNELS_RANK_SET_H

#include "cpu/kernels/set.h"
#include "cpu/rank_kernels.h"

void KERNEL(lc_median_by_network)(const KeyBlock *block);
void KERNEL(lc_median_by_histograms)(const KeyBlock *block, KeyHistogram *histograms);
void KERNEL(lc_median_by_sliding)(const KeyBlock *block, const Ranking *ranking);
void KERNEL(lc_lbp_run)(const LbpCircle *circle, const float *centres, int64_t count,
                        float *results);

#endif
