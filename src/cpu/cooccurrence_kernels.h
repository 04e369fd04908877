#ifndef LICHEN_CPU_COOCCURRENCE_KERNELS_H
#define LICHEN_CPU_COOCCURRENCE_KERNELS_H

typedef struct CooccurrenceKernels {
    int unused;
} CooccurrenceKernels;

#endif
