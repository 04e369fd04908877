#include "cpu/kernels/set.h"
#include "cpu/spectrum_kernels.h"

const SpectrumKernels KERNEL(lc_spectrum_kernels) = {0};
