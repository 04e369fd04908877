/* Stands in for src/opencl/ in a build without it. */
#include "opencl/opencl.h"

#include "opencl/listing.h"
#include "opencl/rank.h"
#include "opencl/stencil.h"

static bool refuse(lichen_error *error) {
    return lc_fail(error, LICHEN_ERROR_DEVICE,
                   "lichen was built without OpenCL (LICHEN_WITH_OPENCL)");
}

ClListing *lc_cl_list(lichen_error *error) {
    refuse(error);
    return NULL;
}

bool lc_cl_context_open(ClContext *context, int index, lichen_error *error) {
    (void)context;
    (void)index;
    return refuse(error);
}

/* No context opens, so the rest is linked but never called. */

Device *lc_opencl_device_create(ClContext *context, const Device *host, Heap *heap,
                                lichen_error *error) {
    (void)context;
    (void)host;
    (void)heap;
    refuse(error);
    return NULL;
}

int64_t lc_cl_rank_bytes(const Device *device, RankOp op, RankWindow window, const Shape *image) {
    (void)device;
    (void)op;
    (void)window;
    (void)image;
    return 0;
}

StencilPlanes lc_cl_stencil_planes(const Stencil *stencil) {
    (void)stencil;
    return (StencilPlanes){0};
}
