/* It is written against Khronos' header, which thus checks lichen's own declarations. */
#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS

#pragma GCC visibility push(default)
#include "fake_driver.h"

#include <CL/cl.h>
#pragma GCC visibility pop

#include <dlfcn.h>
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PLATFORM_NOT_FOUND = -1001, MAX_PLATFORMS = 16 };

static FakeDriver fake;

FakeDriver *fake_driver_state(void) {
    return &fake;
}

/* ---- The real driver ------------------------------------------------------------------------ */

static cl_platform_id real_platform;
static cl_device_id real_device;

static void *find_real(const char *name) {
    static void *loader;
    if (loader == NULL) {
        loader = dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_LOCAL);
    }
    return loader != NULL ? dlsym(loader, name) : NULL;
}

#define REAL(name) ((__typeof__(&(name)))find_real(#name))

static void find_pocl(void) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    if (REAL(clGetPlatformIDs) != NULL) {
        REAL(clGetPlatformIDs)(MAX_PLATFORMS, platforms, &count);
    }
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
        char name[256] = "";
        REAL(clGetPlatformInfo)(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        if (strcmp(name, "Portable Computing Language") == 0) {
            real_platform = platforms[i];
            REAL(clGetDeviceIDs)(real_platform, CL_DEVICE_TYPE_CPU, 1, &real_device, NULL);
        }
    }
    if (real_device == NULL) {
        puts("These tests need PoCL, which `scripts/setup.sh test` installs.");
        exit(EXIT_FAILURE);
    }
}

/* ---- Counting and failing ------------------------------------------------------------------- */

static bool fails(FakeCall call) {
    if (fake.changes_rounding) {
        fesetround(FE_TOWARDZERO);
    }
    fake.calls[call]++;
    if (call == fake.failing_call && fake.calls[call] == fake.failing_count) {
        fake.has_failed = true;
        return true;
    }
    return fake.has_failed && fake.loses_device;
}

#define FORWARD(name, ...) (fails(CALL_##name) ? CL_OUT_OF_RESOURCES : REAL(name)(__VA_ARGS__))

static void *refuse(cl_int *status) {
    if (status != NULL) {
        *status = CL_OUT_OF_RESOURCES;
    }
    return NULL;
}

static void *count_created(void *object) {
    fake.live_objects += object != NULL;
    return object;
}

#define CREATE(name, status, ...)                                                                  \
    (fails(CALL_##name) ? refuse(status) : count_created(REAL(name)(__VA_ARGS__, status)))

#define RELEASE(name, object) (fake.live_objects--, REAL(name)(object))

/* ---- Platforms and devices ------------------------------------------------------------------ */

/* A device's handle is its FakeDevice, and a platform's is its first. */

static cl_int answer(const void *bytes, size_t size, size_t capacity, void *value, size_t *told) {
    if (value != NULL && capacity < size) {
        return CL_INVALID_VALUE;
    }
    if (value != NULL) {
        memcpy(value, bytes, size);
    }
    if (told != NULL) {
        *told = size;
    }
    return CL_SUCCESS;
}

static cl_int answer_text(const char *text, size_t capacity, void *value, size_t *size) {
    return answer(text, strlen(text) + 1, capacity, value, size);
}

static cl_int answer_flag(cl_bool flag, size_t capacity, void *value, size_t *size) {
    return answer(&flag, sizeof flag, capacity, value, size);
}

static bool is_on_platform(const FakeDevice *device, const FakeDevice *first) {
    return device->platform != NULL && strcmp(device->platform, first->platform) == 0;
}

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id *platforms, cl_uint *count) {
    if (fails(CALL_clGetPlatformIDs)) {
        return CL_OUT_OF_RESOURCES;
    }
    if (real_device == NULL) {
        find_pocl();
    }
    *count = 0;
    for (FakeDevice *device = fake.devices; device->platform != NULL; device++) {
        if (*count < capacity && (device == fake.devices || !is_on_platform(device, device - 1))) {
            platforms[(*count)++] = (cl_platform_id)device;
        }
    }
    return *count > 0 ? CL_SUCCESS : PLATFORM_NOT_FOUND;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity,
                         void *value, size_t *size) {
    if (fails(CALL_clGetPlatformInfo)) {
        return CL_OUT_OF_RESOURCES;
    }
    if (name == CL_PLATFORM_NAME) {
        return answer_text(((FakeDevice *)platform)->platform, capacity, value, size);
    }
    return REAL(clGetPlatformInfo)(real_platform, name, capacity, value, size);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type types, cl_uint capacity,
                      cl_device_id *devices, cl_uint *count) {
    if (fails(CALL_clGetDeviceIDs)) {
        return CL_OUT_OF_RESOURCES;
    }
    FakeDevice *first = (FakeDevice *)platform;
    *count = 0;
    for (FakeDevice *device = first; is_on_platform(device, first); device++) {
        if (*count < capacity && (device->type & types) != 0) {
            devices[(*count)++] = (cl_device_id)device;
        }
    }
    return *count > 0 ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_int describe_embedded(cl_device_info name, size_t capacity, void *value, size_t *size) {
    const cl_device_fp_config floats = CL_FP_ROUND_TO_NEAREST;
    switch (name) {
    case CL_DEVICE_PROFILE:
        return answer_text("EMBEDDED_PROFILE", capacity, value, size);
    case CL_DEVICE_EXTENSIONS:
        return answer_text("", capacity, value, size);
    case CL_DEVICE_SINGLE_FP_CONFIG:
        return answer(&floats, sizeof floats, capacity, value, size);
    default:
        return REAL(clGetDeviceInfo)(real_device, name, capacity, value, size);
    }
}

cl_int clGetDeviceInfo(cl_device_id id, cl_device_info name, size_t capacity, void *value,
                       size_t *size) {
    const FakeDevice *device = (FakeDevice *)id;
    const bool is_little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
    if (fails(CALL_clGetDeviceInfo)) {
        return CL_OUT_OF_RESOURCES;
    }
    switch (name) {
    case CL_DEVICE_NAME:
        return answer_text(device->product, capacity, value, size);
    case CL_DRIVER_VERSION:
        return answer_text(fake.driver_version, capacity, value, size);
    case CL_DEVICE_TYPE:
        return answer(&device->type, sizeof device->type, capacity, value, size);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return answer_flag(device->shares_memory, capacity, value, size);
    case CL_DEVICE_AVAILABLE:
        return answer_flag(!device->is_unavailable, capacity, value, size);
    case CL_DEVICE_COMPILER_AVAILABLE:
        return answer_flag(!device->lacks_compiler, capacity, value, size);
    case CL_DEVICE_ENDIAN_LITTLE:
        return answer_flag(is_little_endian != device->has_other_byte_order, capacity, value, size);
    default:
        return device->is_embedded
                   ? describe_embedded(name, capacity, value, size)
                   : REAL(clGetDeviceInfo)(real_device, name, capacity, value, size);
    }
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices,
                           void (*callback)(const char *, const void *, size_t, void *), void *data,
                           cl_int *status) {
    if (properties[0] != CL_CONTEXT_PLATFORM ||
        !is_on_platform((FakeDevice *)devices[0], (FakeDevice *)properties[1])) {
        *status = CL_INVALID_PLATFORM;
        return NULL;
    }
    return CREATE(clCreateContext, status, NULL, count, &real_device, callback, data);
}

cl_int clReleaseContext(cl_context context) {
    return RELEASE(clReleaseContext, context);
}

/* ---- Programs and kernels ------------------------------------------------------------------- */

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **sources,
                                     const size_t *lengths, cl_int *status) {
    const char *spoiled = "#error spoiled by the fake driver\n";
    if (fake.spoils_sources) {
        return CREATE(clCreateProgramWithSource, status, context, 1, &spoiled, NULL);
    }
    return CREATE(clCreateProgramWithSource, status, context, count, sources, lengths);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *sizes, const unsigned char **binaries,
                                     cl_int *statuses, cl_int *status) {
    (void)devices;
    return CREATE(clCreateProgramWithBinary, status, context, count, &real_device, sizes, binaries,
                  statuses);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void (*callback)(cl_program, void *), void *data) {
    (void)devices;
    snprintf(fake.build_options, sizeof fake.build_options, "%s", options);
    return FORWARD(clBuildProgram, program, count, &real_device, options, callback, data);
}

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t capacity, void *value,
                        size_t *size) {
    return FORWARD(clGetProgramInfo, program, name, capacity, value, size);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name,
                             size_t capacity, void *value, size_t *size) {
    (void)device;
    return FORWARD(clGetProgramBuildInfo, program, real_device, name, capacity, value, size);
}

cl_int clReleaseProgram(cl_program program) {
    return RELEASE(clReleaseProgram, program);
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *status) {
    return CREATE(clCreateKernel, status, program, name);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    return FORWARD(clSetKernelArg, kernel, index, size, value);
}

cl_int clReleaseKernel(cl_kernel kernel) {
    return RELEASE(clReleaseKernel, kernel);
}

/* ---- Buffers and queues --------------------------------------------------------------------- */

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *status) {
    fake.uploaded_bytes += host != NULL ? (int64_t)size : 0;
    return CREATE(clCreateBuffer, status, context, flags, size, host);
}

cl_int clReleaseMemObject(cl_mem memory) {
    return RELEASE(clReleaseMemObject, memory);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *status) {
    (void)device;
    return CREATE(clCreateCommandQueue, status, context, real_device, properties);
}

cl_int clReleaseCommandQueue(cl_command_queue queue) {
    return RELEASE(clReleaseCommandQueue, queue);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                              const size_t *offsets, const size_t *sizes, const size_t *group_sizes,
                              cl_uint event_count, const cl_event *events, cl_event *event) {
    return FORWARD(clEnqueueNDRangeKernel, queue, kernel, rank, offsets, sizes, group_sizes,
                   event_count, events, event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset,
                            size_t size, const void *source, cl_uint event_count,
                            const cl_event *events, cl_event *event) {
    fake.uploaded_bytes += (int64_t)size;
    fake.waits += blocks;
    fake.is_transferring = !blocks;
    return FORWARD(clEnqueueWriteBuffer, queue, memory, blocks, offset, size, source, event_count,
                   events, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset,
                           size_t size, void *target, cl_uint event_count, const cl_event *events,
                           cl_event *event) {
    fake.waits += blocks;
    fake.is_transferring = !blocks;
    return FORWARD(clEnqueueReadBuffer, queue, memory, blocks, offset, size, target, event_count,
                   events, event);
}

cl_int clFinish(cl_command_queue queue) {
    fake.waits++;
    fake.is_transferring = false;
    /* Even a device that fails has stopped by then. */
    cl_int status = REAL(clFinish)(queue);
    return fails(CALL_clFinish) ? CL_OUT_OF_RESOURCES : status;
}
