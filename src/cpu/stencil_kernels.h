#ifndef LICHEN_CPU_STENCIL_KERNELS_H
#define LICHEN_CPU_STENCIL_KERNELS_H

typedef struct StencilKernels {
    int unused;
} StencilKernels;

#endif
