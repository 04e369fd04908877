/* Finding OpenCL at run time. It is never unloaded, since drivers leave threads running. */
#include "opencl/api.h"
#include "os/atomic.h"
#include "os/os.h"

#include <string.h>

#define ENTRY_POINT(name) {"cl" #name, offsetof(ClApi, name)}

static const struct {
    const char *name;
    size_t offset;
} entry_points[] = {
    ENTRY_POINT(GetPlatformIDs),
    ENTRY_POINT(GetPlatformInfo),
    ENTRY_POINT(GetDeviceIDs),
    ENTRY_POINT(GetDeviceInfo),
    ENTRY_POINT(CreateContext),
    ENTRY_POINT(ReleaseContext),
    ENTRY_POINT(CreateProgramWithSource),
    ENTRY_POINT(CreateProgramWithBinary),
    ENTRY_POINT(BuildProgram),
    ENTRY_POINT(GetProgramInfo),
    ENTRY_POINT(GetProgramBuildInfo),
    ENTRY_POINT(CreateCommandQueue),
    ENTRY_POINT(ReleaseCommandQueue),
    ENTRY_POINT(CreateBuffer),
    ENTRY_POINT(ReleaseMemObject),
    ENTRY_POINT(ReleaseProgram),
    ENTRY_POINT(CreateKernel),
    ENTRY_POINT(ReleaseKernel),
    ENTRY_POINT(SetKernelArg),
    ENTRY_POINT(EnqueueNDRangeKernel),
    ENTRY_POINT(EnqueueWriteBuffer),
    ENTRY_POINT(EnqueueReadBuffer),
    ENTRY_POINT(Finish),
};

_Static_assert(COUNT_OF(entry_points) == sizeof(ClApi) / sizeof(AnyFunction *),
               "every field of ClApi needs an entry point");

static struct {
    ClApi api;
    bool is_open;   /* Under the process's lock. */
    Atomic callers; /* Those who have opened the loader, or are trying to. */
    Atomic is_watching_forks;
    Atomic is_forked;
} loader;

/* ---- Forks ---------------------------------------------------------------------------------- */

static void notice_fork(void) {
    atomic_set(&loader.is_forked, atomic_get(&loader.callers) > 0);
}

/* Two threads may race to add the handler. That does no harm, where a lock could be left held. */
static bool watch_forks(lichen_error *error) {
    if (atomic_get(&loader.is_watching_forks) == 0 && !lc_os_call_in_forked_children(notice_fork)) {
        return lc_fail(error, LICHEN_ERROR_MEMORY, "out of memory while opening OpenCL");
    }
    atomic_set(&loader.is_watching_forks, 1);
    return true;
}

bool lc_cl_is_usable(lichen_error *error) {
    return atomic_get(&loader.is_forked) == 0 ||
           lc_fail(error, LICHEN_ERROR_DEVICE,
                   "OpenCL does not work in a process that was forked after it had been opened; "
                   "open it only after the fork, or spawn a fresh process");
}

/* ---- Opening -------------------------------------------------------------------------------- */

typedef AnyFunction *FindFunction(const char *name);

static bool open_library(const char *path, lichen_error *error) {
    Reason reason;
    SharedLibrary *library = lc_os_library_open(path, &reason);
    if (library == NULL) {
        return lc_fail(error, LICHEN_ERROR_DEVICE, "cannot load '%s': %s", path, reason.text);
    }
    /* Pixel phones hide the entry points behind these two. */
    AnyFunction *enable = lc_os_library_find(library, "enableOpenCL");
    FindFunction *find_hidden = (FindFunction *)lc_os_library_find(library, "loadOpenCLPointer");
    if (enable != NULL) {
        enable();
    }
    for (size_t i = 0; i < COUNT_OF(entry_points); i++) {
        const char *name = entry_points[i].name;
        AnyFunction *function =
            find_hidden != NULL ? find_hidden(name) : lc_os_library_find(library, name);
        if (function == NULL) {
            return lc_fail(error, LICHEN_ERROR_DEVICE, "'%s' has no function %s", path, name);
        }
        memcpy((char *)&loader.api + entry_points[i].offset, (void *)&function, sizeof function);
    }
    return true;
}

static bool open_loader(lichen_error *error) {
    char path[PATH_CAPACITY];
    if (lc_os_environment("LICHEN_OPENCL_LIBRARY", path, sizeof path)) {
        if (open_library(path, error)) {
            return true;
        }
        lc_error_locate(error, "LICHEN_OPENCL_LIBRARY names no OpenCL loader");
        return false;
    }
    /* The usual name's failure is the one that tells most. */
    lichen_error cause;
    for (size_t i = 0; lc_os_opencl_libraries[i] != NULL; i++) {
        if (open_library(lc_os_opencl_libraries[i], i == 0 ? &cause : NULL)) {
            return true;
        }
    }
    return lc_fail(error, LICHEN_ERROR_DEVICE, "there is no OpenCL loader (%s); %s", cause.message,
                   lc_os_opencl_advice);
}

const ClApi *lc_cl_loader_enter(lichen_error *error) {
    if (!lc_cl_is_usable(error) || !watch_forks(error)) {
        return NULL;
    }
    /* Counted first, so that a child that is forked meanwhile never waits for the lock. */
    atomic_add(&loader.callers, 1);
    lc_os_process_lock();
    loader.is_open = loader.is_open || open_loader(error);
    if (loader.is_open) {
        return &loader.api;
    }
    lc_os_process_unlock();
    atomic_add(&loader.callers, -1);
    return NULL;
}

void lc_cl_loader_leave(void) {
    lc_os_process_unlock();
}
