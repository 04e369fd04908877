/* A library for LICHEN_OPENCL_LIBRARY. It shows the devices that a test describes, has PoCL do
 * their work, counts what is asked of them, and fails on request. */
#ifndef LICHEN_TESTS_FAKE_DRIVER_H
#define LICHEN_TESTS_FAKE_DRIVER_H

#include <stdbool.h>
#include <stdint.h>

/* The calls that can be made to fail. */
#define FAKE_CALLS(CALL)                                                                           \
    CALL(clGetPlatformIDs)                                                                         \
    CALL(clGetPlatformInfo)                                                                        \
    CALL(clGetDeviceIDs)                                                                           \
    CALL(clGetDeviceInfo)                                                                          \
    CALL(clCreateContext)                                                                          \
    CALL(clCreateProgramWithSource)                                                                \
    CALL(clCreateProgramWithBinary)                                                                \
    CALL(clBuildProgram)                                                                           \
    CALL(clGetProgramInfo)                                                                         \
    CALL(clGetProgramBuildInfo)                                                                    \
    CALL(clCreateCommandQueue)                                                                     \
    CALL(clCreateBuffer)                                                                           \
    CALL(clCreateKernel)                                                                           \
    CALL(clSetKernelArg)                                                                           \
    CALL(clEnqueueNDRangeKernel)                                                                   \
    CALL(clEnqueueWriteBuffer)                                                                     \
    CALL(clEnqueueReadBuffer)                                                                      \
    CALL(clFinish)

#define FAKE_ENUMERATOR(name) CALL_##name,
typedef enum FakeCall { FAKE_CALLS(FAKE_ENUMERATOR) FAKE_CALL_COUNT } FakeCall;

enum { FAKE_CPU = 1 << 1, FAKE_GPU = 1 << 2, FAKE_ACCELERATOR = 1 << 3 };

typedef struct FakeDevice {
    const char *platform; /* Devices of one platform are neighbours. */
    const char *product;
    uint64_t type; /* 0 leaves the platform without a device. */
    bool shares_memory;
    bool is_unavailable;
    bool lacks_compiler;
    bool has_other_byte_order;
    bool is_embedded; /* With no extensions, and no correctly rounded division. */
} FakeDevice;

typedef struct FakeDriver {
    FakeDevice devices[12]; /* Until one without a platform. */
    const char *driver_version;

    /* The call that fails, when its count reaches `failing_count`. 0 fails none. */
    FakeCall failing_call;
    int64_t failing_count;
    bool loses_device; /* After that failure, every call fails. */
    bool spoils_sources;
    bool changes_rounding;

    bool has_failed;
    int64_t calls[FAKE_CALL_COUNT];
    int64_t live_objects;
    int64_t uploaded_bytes;
    int64_t waits;        /* Calls that block until the device is done. */
    bool is_transferring; /* The device may still touch the host's memory. */
    char build_options[200];
} FakeDriver;

/* What the library exports beside OpenCL's functions. */
FakeDriver *fake_driver_state(void);

#endif
