/* An OpenCL device, as the planner sees it. */
#ifndef LICHEN_OPENCL_OPENCL_H
#define LICHEN_OPENCL_OPENCL_H

#include "device/device.h"
#include "opencl/context.h"

/* Takes over the context, even if it fails. `host` runs what the device cannot, and must outlive
 * it. End it with its own `release`. */
Device *lc_opencl_device_create(ClContext *context, const Device *host, Heap *heap,
                                lichen_error *error);

#endif
