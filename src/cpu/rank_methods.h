/* The ways to filter a block of keys that take several passes. */
#ifndef LICHEN_CPU_RANK_METHODS_H
#define LICHEN_CPU_RANK_METHODS_H

#include "cpu/rank_kernels.h"

/* It may overwrite the keys. `work` has the bytes that its companion gives. */
void lc_block_minimum(const RankKernels *kernels, const KeyBlock *block, char *work);
int64_t lc_block_minimum_bytes(int64_t pitch);

/* Sorts a block of one band. The count of its pixels includes the halo. */
Ranking lc_block_ranking(const KeyBlock *block, char *work);
int64_t lc_block_ranking_bytes(int64_t count);

#endif
