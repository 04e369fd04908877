/* The CPU as a device. */
#ifndef LICHEN_CPU_CPU_H
#define LICHEN_CPU_CPU_H

#include "cpu/kernels.h"
#include "device/device.h"

typedef struct CpuDevice {
    Device device;
    const CpuKernels *kernels;
    int64_t l2_bytes;
    bool uses_winograd;
} CpuDevice;

/* The instruction sets that this processor can run, from the best down; NULL after the last. */
const CpuKernels *lc_cpu_usable_kernels(size_t index);

/* The best of them that LICHEN_ISA allows. */
const CpuKernels *lc_cpu_chosen_kernels(void);

/* 0 threads takes the default. */
CpuDevice lc_cpu_device(const CpuKernels *kernels, int threads);

#endif
