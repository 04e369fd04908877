#ifndef LICHEN_CPU_SPECTRUM_KERNELS_H
#define LICHEN_CPU_SPECTRUM_KERNELS_H

typedef struct SpectrumKernels {
    int unused;
} SpectrumKernels;

#endif
