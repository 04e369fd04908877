#include "cpu/kernels/set.h"
#include "cpu/stencil_kernels.h"

const StencilKernels KERNEL(lc_stencil_kernels) = {0};
