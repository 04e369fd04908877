/* The part of OpenCL 1.1 that lichen calls. It is declared here, so that building needs no SDK, and
 * found at run time, so that loading needs no driver. */
#ifndef LICHEN_OPENCL_API_H
#define LICHEN_OPENCL_API_H

#include "base/error.h"

#ifdef _WIN32
#define CL_CALL __stdcall
#else
#define CL_CALL
#endif

typedef struct ClPlatform ClPlatform;
typedef struct ClDeviceId ClDeviceId;
typedef struct ClContextId ClContextId;
typedef struct ClQueue ClQueue;
typedef struct ClMemory ClMemory;
typedef struct ClProgram ClProgram;
typedef struct ClKernel ClKernel;

typedef int32_t ClStatus;

enum { CL_SUCCESS = 0 };
enum { CL_MEM_READ_WRITE = 1 << 0, CL_MEM_READ_ONLY = 1 << 2, CL_MEM_COPY_HOST_PTR = 1 << 5 };

/* lichen uses no events or callbacks, so those arguments are always 0 and NULL. */
typedef struct ClApi {
    ClStatus(CL_CALL *GetPlatformIDs)(uint32_t capacity, ClPlatform **platforms, uint32_t *count);
    ClStatus(CL_CALL *GetPlatformInfo)(ClPlatform *platform, uint32_t name, size_t capacity,
                                       void *value, size_t *size);
    ClStatus(CL_CALL *GetDeviceIDs)(ClPlatform *platform, uint64_t types, uint32_t capacity,
                                    ClDeviceId **devices, uint32_t *count);
    ClStatus(CL_CALL *GetDeviceInfo)(ClDeviceId *device, uint32_t name, size_t capacity,
                                     void *value, size_t *size);
    ClContextId *(CL_CALL *CreateContext)(const intptr_t *properties, uint32_t device_count,
                                          ClDeviceId *const *devices, void *callback,
                                          void *callback_data, ClStatus *status);
    ClStatus(CL_CALL *ReleaseContext)(ClContextId *context);
    ClProgram *(CL_CALL *CreateProgramWithSource)(ClContextId *context, uint32_t count,
                                                  const char **sources, const size_t *lengths,
                                                  ClStatus *status);
    ClProgram *(CL_CALL *CreateProgramWithBinary)(ClContextId *context, uint32_t device_count,
                                                  ClDeviceId *const *devices, const size_t *sizes,
                                                  const uint8_t **binaries, ClStatus *statuses,
                                                  ClStatus *status);
    ClStatus(CL_CALL *BuildProgram)(ClProgram *program, uint32_t device_count,
                                    ClDeviceId *const *devices, const char *options, void *callback,
                                    void *callback_data);
    ClStatus(CL_CALL *GetProgramInfo)(ClProgram *program, uint32_t name, size_t capacity,
                                      void *value, size_t *size);
    ClStatus(CL_CALL *GetProgramBuildInfo)(ClProgram *program, ClDeviceId *device, uint32_t name,
                                           size_t capacity, void *value, size_t *size);
    ClQueue *(CL_CALL *CreateCommandQueue)(ClContextId *context, ClDeviceId *device,
                                           uint64_t properties, ClStatus *status);
    ClStatus(CL_CALL *ReleaseCommandQueue)(ClQueue *queue);
    ClMemory *(CL_CALL *CreateBuffer)(ClContextId *context, uint64_t flags, size_t size, void *host,
                                      ClStatus *status);
    ClStatus(CL_CALL *ReleaseMemObject)(ClMemory *memory);
    ClStatus(CL_CALL *ReleaseProgram)(ClProgram *program);
    ClKernel *(CL_CALL *CreateKernel)(ClProgram *program, const char *name, ClStatus *status);
    ClStatus(CL_CALL *ReleaseKernel)(ClKernel *kernel);
    ClStatus(CL_CALL *SetKernelArg)(ClKernel *kernel, uint32_t index, size_t size,
                                    const void *value);
    ClStatus(CL_CALL *EnqueueNDRangeKernel)(ClQueue *queue, ClKernel *kernel, uint32_t rank,
                                            const size_t *offsets, const size_t *sizes,
                                            const size_t *group_sizes, uint32_t event_count,
                                            const void *events, void *event);
    ClStatus(CL_CALL *EnqueueWriteBuffer)(ClQueue *queue, ClMemory *memory, uint32_t blocks,
                                          size_t offset, size_t size, const void *source,
                                          uint32_t event_count, const void *events, void *event);
    ClStatus(CL_CALL *EnqueueReadBuffer)(ClQueue *queue, ClMemory *memory, uint32_t blocks,
                                         size_t offset, size_t size, void *target,
                                         uint32_t event_count, const void *events, void *event);
    ClStatus(CL_CALL *Finish)(ClQueue *queue);
} ClApi;

/* Opens the loader, unless it is open already. NULL on failure. Otherwise no other thread gets past
 * this call until lc_cl_loader_leave, since some drivers cannot be started by two at once. */
const ClApi *lc_cl_loader_enter(lichen_error *error);
void lc_cl_loader_leave(void);

/* False in a child that was forked after the loader was opened. The driver's threads are gone
 * there, so any call of it may hang, even a release. */
bool lc_cl_is_usable(lichen_error *error);

/* True for CL_SUCCESS. Any other status is a LICHEN_ERROR_DEVICE that names it and the call. */
bool lc_cl_check(ClStatus status, const char *call, lichen_error *error);

#endif
