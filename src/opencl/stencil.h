/* What a stencil takes on an OpenCL device, beside its operands. */
#ifndef LICHEN_OPENCL_STENCIL_H
#define LICHEN_OPENCL_STENCIL_H

#include "graph/stencil.h"

/* Planes hold what one launch leaves for the next, for each sample of the crop's rows. */
typedef struct StencilPlanes {
    int count;
    int floats_per_sample;
} StencilPlanes;

StencilPlanes lc_cl_stencil_planes(const Stencil *stencil);

#endif
