#ifndef LICHEN_API_OPTIONS_H
#define LICHEN_API_OPTIONS_H

#include "runtime/custom.h"
#include "runtime/files.h"
#include "runtime/import.h"

typedef enum DeviceChoice { DEVICE_CPU, DEVICE_OPENCL, DEVICE_AUTO } DeviceChoice;

/* All zeros are the defaults. */
struct lichen_options {
    DeviceChoice device;
    int device_index; /* For lc_cl_context_open, unless the device is the CPU. */
    bool falls_back;
    int threads;
    int64_t seed;
    int64_t memory_limit;
    bool reads_files;
    bool skips_rewrites;
    bool skips_winograd;
    ImportOptions import;
    SuppliedData *supplied;
    CustomOperator *operators;
};

#endif
