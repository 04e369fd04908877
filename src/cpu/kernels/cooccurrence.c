#include "cpu/cooccurrence_kernels.h"
#include "cpu/kernels/set.h"

const CooccurrenceKernels KERNEL(lc_cooccurrence_kernels) = {0};
