/* One OpenCL device, opened. */
#ifndef LICHEN_OPENCL_CONTEXT_H
#define LICHEN_OPENCL_CONTEXT_H

#include "opencl/api.h"

typedef struct ClLimits {
    bool is_gpu;
    bool has_local_memory; /* Of its own, and not a part of the global memory. */
    bool has_int64;
    bool has_double;
    int64_t compute_units;
    int64_t megahertz;
    int64_t memory_bytes;
    int64_t largest_allocation;
    int64_t local_bytes;
    int64_t largest_group; /* In all, and along each of the first two dimensions. */
} ClLimits;

typedef struct ClContext {
    const ClApi *api;
    ClDeviceId *device;
    ClContextId *id;
    char name[24]; /* Such as "opencl:0". */
    ClLimits limits;
    bool divides_correctly; /* If the compiler is asked to. */
    char identity[1024];    /* The device and its driver, which a compiled program must match. */
} ClContext;

/* Beside a device's number. */
enum { CL_BEST_DEVICE = -1, CL_BEST_GPU = -2 };

/* Loads the driver if need be. The error says why there is no such device, and what to install. */
bool lc_cl_context_open(ClContext *context, int index, lichen_error *error);

/* Safe in a forked child, and for a context that is zeros or failed to open. */
void lc_cl_context_close(ClContext *context);

/* Compiles a program, or takes it from the disk's cache. Division is rounded correctly where the
 * device can. The caller releases it. NULL on failure, with the build log in the error. */
ClProgram *lc_cl_build(const ClContext *context, const char *source, size_t length,
                       lichen_error *error);

#endif
