/* What a model keeps on an OpenCL device, for all of its sessions: programs and weights. */
#ifndef LICHEN_OPENCL_DEVICE_H
#define LICHEN_OPENCL_DEVICE_H

#include "base/hash.h"
#include "opencl/opencl.h"
#include "os/os.h"

typedef struct ClDevice {
    Device device;
    ClContext context;
    const Device *host;
    int group; /* GROUP and SPAN; see kernels/common.cl. */
    int span;
    double work_per_launch; /* In multiply-adds: about 100 ms of them, at the device's worst. */

    Mutex mutex; /* For what follows. */
    Arena arena;
    Table programs;
    Table weights;
    struct Holding *holdings;
    int program_count;
} ClDevice;

/* A program's kernels are called run_0, run_1 and so on. */
enum { MOST_VARIANTS = 4 };

typedef struct Compiled {
    ClProgram *program;
    int number;
} Compiled;

/* A program's source is the common part, then what is written for it, and then its parts. */
typedef struct Source {
    const char *written;
    const char *const
        *parts; /* Up to a NULL. Without a list, what is written is the whole source. */
} Source;

/* These make it if the device does not have it yet. Written sources differ if their parts do. */
const Compiled *lc_cl_find_program(ClDevice *device, Graph *graph, Source source);
ClMemory *lc_cl_find_weight(ClDevice *device, Graph *graph, Buffer *buffer, Team *team);

/* See Device. */
void lc_cl_compile_user_source(const Device *device, Attempt *attempt, const char *source);

void lc_cl_release_holdings(ClDevice *device);

#endif
