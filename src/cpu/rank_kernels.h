#ifndef LICHEN_CPU_RANK_KERNELS_H
#define LICHEN_CPU_RANK_KERNELS_H

typedef struct RankKernels {
    int unused;
} RankKernels;

#endif
