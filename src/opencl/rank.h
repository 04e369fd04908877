/* What rank filters need on an OpenCL device, for those who budget memory. */
#ifndef LICHEN_OPENCL_RANK_H
#define LICHEN_OPENCL_RANK_H

#include "device/device.h"
#include "graph/rank.h"

/* The most scratch memory that a crop of an image of that shape takes. */
int64_t lc_cl_rank_bytes(const Device *device, RankOp op, RankWindow window, const Shape *image);

#endif
