#include "opencl/queue.h"

#include "base/integers.h"
#include "graph/indexing.h"

#include <string.h>

enum {
    /* Old cards take no more in one launch. */
    MOST_GROUPS = 65535,
    /* A cancelled run must wait for what is queued, so that is kept to this many full launches. */
    MOST_QUEUED_LAUNCHES = 5,
    /* However light they are, the driver keeps each launch in memory until it has run. */
    MOST_QUEUED_REPEATS = 16
};

typedef struct Allocation {
    ClMemory *memory;
    int64_t bytes;
} Allocation;

/* An array that grows, with zeros. */
typedef struct Shelf {
    void *items;
    size_t bytes;
} Shelf;

struct Queue {
    const ClDevice *device;
    const ClApi *api;
    Heap *heap;
    ClQueue *id;
    Shelf allocations; /* By slot. */
    Shelf kernels;     /* By program and variant. Each holds its arguments, so none is shared. */
    bool is_busy;
    double queued_work;
};

static void *shelf_item(Queue *queue, Shelf *shelf, int index, size_t size, lichen_error *error) {
    size_t end = ((size_t)index + 1) * size;
    if (end > shelf->bytes) {
        char *items = lc_heap_allocate_zeroed(queue->heap, 2 * end);
        if (items == NULL) {
            lc_fail_memory(error, 2 * end);
            return NULL;
        }
        if (shelf->items != NULL) {
            memcpy(items, shelf->items, shelf->bytes);
        }
        lc_heap_free(shelf->items);
        *shelf = (Shelf){items, 2 * end};
    }
    return (char *)shelf->items + end - size;
}

static ClMemory *find_memory(Queue *queue, const Slot *slot, lichen_error *error) {
    Allocation *allocation =
        shelf_item(queue, &queue->allocations, slot->number, sizeof *allocation, error);
    if (allocation == NULL || allocation->bytes >= slot->bytes) {
        return allocation != NULL ? allocation->memory : NULL;
    }
    if (allocation->memory != NULL) {
        queue->api->ReleaseMemObject(allocation->memory);
    }
    ClStatus status = CL_SUCCESS;
    allocation->memory = queue->api->CreateBuffer(queue->device->context.id, CL_MEM_READ_WRITE,
                                                  (size_t)slot->bytes, NULL, &status);
    allocation->bytes = lc_cl_check(status, "clCreateBuffer", error) ? slot->bytes : 0;
    return allocation->memory;
}

static ClKernel *find_kernel(Queue *queue, const Launch *launch, lichen_error *error) {
    static const char *const names[MOST_VARIANTS] = {"run_0", "run_1", "run_2", "run_3"};
    int index = launch->compiled->number * MOST_VARIANTS + launch->variant;
    ClKernel **kernel = shelf_item(queue, &queue->kernels, index, sizeof(ClKernel *), error);
    if (kernel != NULL && *kernel == NULL) {
        ClStatus status = CL_SUCCESS;
        const char *name = launch->name != NULL ? launch->name : names[launch->variant];
        *kernel = queue->api->CreateKernel(launch->compiled->program, name, &status);
        lc_cl_check(status, "clCreateKernel", error);
    }
    return kernel != NULL ? *kernel : NULL;
}

/* ---- Launches ------------------------------------------------------------------------------- */

static bool set_argument(Queue *queue, ClKernel *kernel, int index, const Argument *argument,
                         lichen_error *error) {
    ClMemory *memory = argument->weight;
    if (argument->slot != NULL) {
        memory = find_memory(queue, argument->slot, error);
        if (memory == NULL) {
            return false;
        }
    }
    size_t size = memory != NULL ? sizeof(ClMemory *) : argument->size;
    const void *value = memory != NULL ? (const void *)&memory : argument->value;
    return lc_cl_check(queue->api->SetKernelArg(kernel, (uint32_t)index, size, value),
                       "clSetKernelArg", error);
}

static bool enqueue_groups(Queue *queue, ClKernel *kernel, const Launch *launch, int32_t first,
                           int64_t count, lichen_error *error) {
    size_t group_size = (size_t)launch->group_size;
    size_t items = (size_t)count * group_size;
    queue->is_busy = true;
    queue->queued_work += launch->work * (double)count / (double)launch->groups;
    return set_argument(queue, kernel, 0, &(Argument){.value = &first, .size = sizeof first},
                        error) &&
           lc_cl_check(queue->api->EnqueueNDRangeKernel(queue->id, kernel, 1, NULL, &items,
                                                        &group_size, 0, NULL, NULL),
                       "clEnqueueNDRangeKernel", error);
}

static bool enqueue_range(Queue *queue, ClKernel *kernel, const Launch *launch,
                          lichen_error *error) {
    queue->is_busy = true;
    return lc_cl_check(queue->api->EnqueueNDRangeKernel(queue->id, kernel, COUNT_OF(launch->range),
                                                        NULL, launch->range, NULL, 0, NULL, NULL),
                       "clEnqueueNDRangeKernel", error);
}

/* A GPU that drives a display kills a long launch, so a long job is several. */
static bool run_launch(Queue *queue, const Launch *launch, const Call *call) {
    ClKernel *kernel = find_kernel(queue, launch, call->error);
    bool is_well = kernel != NULL;
    bool is_users = launch->name != NULL;
    for (int i = 0; i < launch->argument_count && is_well; i++) {
        is_well = set_argument(queue, kernel, !is_users + i, &launch->arguments[i], call->error);
    }
    if (is_users) {
        return is_well && enqueue_range(queue, kernel, launch, call->error);
    }
    double most_work = queue->device->work_per_launch;
    double share = launch->work > most_work ? most_work / launch->work : 1;
    int64_t at_once = clamp_i64((int64_t)(share * (double)launch->groups), 1, MOST_GROUPS);
    for (int64_t first = 0; first < launch->groups && is_well && !call_is_cancelled(call);
         first += at_once) {
        is_well = enqueue_groups(queue, kernel, launch, (int32_t)first,
                                 min_i64(at_once, launch->groups - first), call->error);
        if (is_well && (share < 1 || queue->queued_work > MOST_QUEUED_LAUNCHES * most_work)) {
            is_well = lc_cl_finish(queue, call->error);
        }
    }
    return is_well;
}

static bool check_indices(const IndexCheck *check, const void *data, lichen_error *error) {
    const Tensor *indices = &check->indices;
    int64_t place[MAX_RANK] = {0};
    do {
        int64_t index = lc_load_integer(indices->type, data, tensor_locate(indices, place));
        if (index < -check->size || index >= check->size) {
            return lc_fail_for_index(error, index, check->size);
        }
    } while (lc_shape_advance(&indices->shape, place));
    return true;
}

static bool run_launches(const Launch *first, const Call *call) {
    for (const Launch *launch = first; launch != NULL; launch = launch->next) {
        if (!run_launch(call->queue, launch, call)) {
            return false;
        }
    }
    return true;
}

static bool run_task(const void *parameters, const Call *call) {
    const Task *task = parameters;
    if (task->waits && !lc_cl_finish(call->queue, call->error)) {
        return false;
    }
    for (int i = 0; i < task->check_count; i++) {
        if (!check_indices(&task->checks[i], call->data[i], call->error)) {
            return false;
        }
    }
    bool is_well = run_launches(task->launches, call);
    for (int64_t i = 1; i <= task->repeats && is_well && !call_is_cancelled(call); i++) {
        task->before_repeat(task->context, i);
        is_well = run_launches(task->before_loop->next, call) &&
                  (i % MOST_QUEUED_REPEATS != 0 || lc_cl_finish(call->queue, call->error));
    }
    return is_well;
}

Kernel lc_cl_task_kernel(const char *name, const Task *task) {
    return (Kernel){.name = name,
                    .run = run_task,
                    .parameters = task,
                    .takes_any_alignment = true,
                    .is_queued = true};
}

Task *lc_cl_task_of(const Node *node) {
    return node->kernel.run == run_task ? (Task *)node->kernel.parameters : NULL;
}

/* ---- Transfers ------------------------------------------------------------------------------ */

static bool upload(const void *parameters, const Call *call) {
    const Transfer *transfer = parameters;
    Queue *queue = call->queue;
    ClMemory *memory = find_memory(queue, transfer->slot, call->error);
    queue->is_busy = true;
    return memory != NULL && lc_cl_check(queue->api->EnqueueWriteBuffer(
                                             queue->id, memory, false, 0, (size_t)transfer->bytes,
                                             call->data[0], 0, NULL, NULL),
                                         "clEnqueueWriteBuffer", call->error);
}

static bool download(const void *parameters, const Call *call) {
    const Transfer *transfer = parameters;
    Queue *queue = call->queue;
    ClMemory *memory = find_memory(queue, transfer->slot, call->error);
    queue->is_busy = true;
    return memory != NULL && lc_cl_check(queue->api->EnqueueReadBuffer(
                                             queue->id, memory, false, 0, (size_t)transfer->bytes,
                                             call->data[0], 0, NULL, NULL),
                                         "clEnqueueReadBuffer", call->error);
}

Kernel lc_cl_upload_kernel(const Transfer *transfer) {
    return (Kernel){"upload", upload, .parameters = transfer, .takes_any_alignment = true,
                    .is_queued = true};
}

Kernel lc_cl_download_kernel(const Transfer *transfer) {
    return (Kernel){"download", download, .parameters = transfer, .is_queued = true};
}

/* ---- The queue's life ----------------------------------------------------------------------- */

Queue *lc_cl_open_queue(const Device *device, Heap *heap, lichen_error *error) {
    const ClContext *context = &((const ClDevice *)device)->context;
    Queue *queue = lc_heap_allocate_zeroed(heap, sizeof *queue);
    if (queue == NULL) {
        lc_fail_memory(error, sizeof *queue);
        return NULL;
    }
    ClStatus status = CL_SUCCESS;
    *queue = (Queue){.device = (const ClDevice *)device, .api = context->api, .heap = heap};
    queue->id = context->api->CreateCommandQueue(context->id, context->device, 0, &status);
    if (!lc_cl_check(status, "clCreateCommandQueue", error)) {
        lc_heap_free(queue);
        return NULL;
    }
    return queue;
}

bool lc_cl_finish(Queue *queue, lichen_error *error) {
    bool was_busy = queue->is_busy;
    queue->is_busy = false;
    queue->queued_work = 0;
    return !was_busy || lc_cl_check(queue->api->Finish(queue->id), "clFinish", error);
}

static void release_objects(const Queue *queue) {
    ClKernel *const *kernels = queue->kernels.items;
    for (size_t i = 0; i < queue->kernels.bytes / sizeof(ClKernel *); i++) {
        if (kernels[i] != NULL) {
            queue->api->ReleaseKernel(kernels[i]);
        }
    }
    const Allocation *allocations = queue->allocations.items;
    for (size_t i = 0; i < queue->allocations.bytes / sizeof *allocations; i++) {
        if (allocations[i].memory != NULL) {
            queue->api->ReleaseMemObject(allocations[i].memory);
        }
    }
    queue->api->ReleaseCommandQueue(queue->id);
}

void lc_cl_close_queue(Queue *queue) {
    if (lc_cl_is_usable(NULL)) {
        release_objects(queue);
    }
    lc_heap_free(queue->kernels.items);
    lc_heap_free(queue->allocations.items);
    lc_heap_free(queue);
}
