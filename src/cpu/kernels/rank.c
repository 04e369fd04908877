#include "cpu/kernels/set.h"
#include "cpu/rank_kernels.h"

const RankKernels KERNEL(lc_rank_kernels) = {0};
