/* The OpenCL devices that can be used, and what each says of itself. */
#ifndef LICHEN_OPENCL_LISTING_H
#define LICHEN_OPENCL_LISTING_H

#include "opencl/context.h"

/* From the best down. */
typedef enum ClDeviceKind {
    CL_KIND_DISCRETE_GPU,
    CL_KIND_INTEGRATED_GPU,
    CL_KIND_CPU,
    CL_KIND_ACCELERATOR,
    CL_KIND_SOFTWARE /* A simulator, or a renderer that poses as a GPU. */
} ClDeviceKind;

enum { CL_TEXT_CAPACITY = 160, CL_MAX_DEVICES = 64 };

typedef struct ClDescription {
    ClPlatform *platform;
    ClDeviceId *id;
    char name[24]; /* Such as "opencl:0". */
    ClDeviceKind kind;
    char product[CL_TEXT_CAPACITY];
    char vendor[CL_TEXT_CAPACITY];
    char version[CL_TEXT_CAPACITY];
    char driver_version[CL_TEXT_CAPACITY];
    char platform_name[CL_TEXT_CAPACITY];
    char platform_version[CL_TEXT_CAPACITY];
    ClLimits limits;
    bool has_half;
    bool divides_correctly;
} ClDescription;

/* Sorted by kind, then by the platform's name, and then as the platform has them: the loader's own
 * order changes with that of the files in a folder. */
typedef struct ClListing {
    const ClApi *api;
    int count; /* At least 1. */
    ClDescription devices[CL_MAX_DEVICES];
} ClListing;

/* For lc_heap_free to release. NULL if there is no device: the error says what to install. */
ClListing *lc_cl_list(lichen_error *error);

/* Fills in all but the name, given the platform and the id. False if lichen cannot use it. */
bool lc_cl_describe(const ClApi *api, ClDescription *device, lichen_error *error);

/* Applies LICHEN_OPENCL_LIMITS. */
bool lc_cl_override_limits(ClLimits *limits, lichen_error *error);

#endif
