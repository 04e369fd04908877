/* The device's life, and which side runs each node. */
#include "graph/cooccurrence.h"
#include "graph/deconvolution.h"
#include "graph/indexing.h"
#include "graph/lbp.h"
#include "graph/movement.h"
#include "graph/rank.h"
#include "graph/reduce.h"
#include "graph/resample.h"
#include "graph/stencil.h"
#include "graph/user_kernel.h"
#include "opencl/pack.h"

typedef struct Chooser {
    const Primitive *primitive;
    const char *(*choose)(const ClChoice *choice);
} Chooser;

static const Chooser choosers[] = {
    {&lc_map_primitive, lc_cl_choose_map},
    {&lc_convolve_primitive, lc_cl_choose_convolution},
    {&lc_matmul_primitive, lc_cl_choose_matmul},
    {&lc_cl_pack_primitive, lc_cl_choose_pack},
    {&lc_pool_primitive, lc_cl_choose_window},
    {&lc_row_primitive, lc_cl_choose_rows},
    {&lc_reduce_primitive, lc_cl_choose_reduce},
    {&lc_resample_primitive, lc_cl_choose_resample},
    {&lc_concat_primitive, lc_cl_choose_concat},
    {&lc_gather_primitive, lc_cl_choose_gather},
    {&lc_gather_at_primitive, lc_cl_choose_gather_at},
    {&lc_stencil_primitive, lc_cl_choose_stencil},
    {&lc_rank_primitive, lc_cl_choose_rank},
    {&lc_lbp_primitive, lc_cl_choose_lbp},
    {&lc_cooccurrence_primitive, lc_cl_choose_cooccurrence},
    {&lc_deconvolution_primitive, lc_cl_choose_deconvolution},
    {&lc_user_kernel_primitive, lc_cl_choose_user_kernel},
};

static const char *check_operands(const ClDevice *device, const Node *node) {
    for (int i = 0; i < node->input_count + node->output_count; i++) {
        const Tensor *tensor = node->operands[i];
        int64_t size = type_size(tensor->type);
        if (tensor_count(tensor) == 0) {
            return "an operand is empty";
        }
        if (tensor_count(tensor) > MOST_DEVICE_ELEMENTS ||
            !device_holds(device, tensor->buffer->bytes / size, size)) {
            return TOO_LARGE;
        }
    }
    return node->epilogue != NULL ? lc_cl_check_program(device, node->epilogue) : NULL;
}

static const char *choose_launches(const ClChoice *choice) {
    const Node *node = choice->node;
    if (node_output(node, 0)->dependence != DEPENDS_ON_DATA) {
        return "shape arithmetic";
    }
    for (size_t i = 0; i < COUNT_OF(choosers); i++) {
        if (choosers[i].primitive == node->primitive) {
            const char *reason = check_operands(choice->device, node);
            return reason != NULL ? reason : choosers[i].choose(choice);
        }
    }
    return "there is no kernel for this operation";
}

static void choose_side(ClDevice *device, Graph *graph, Arena *plan, Node *node) {
    Draft draft;
    Task *task = lc_allocate_in(graph->attempt, plan, 1, sizeof *task);
    const char *reason = choose_launches(&(ClChoice){device, graph, plan, node, task, &draft});
    if (reason == NULL) {
        return;
    }
    node->kernel = (Kernel){0};
    device->host->choose_kernel(device->host, graph, plan, node);
    node->kernel.reason = reason;
}

static void choose_kernel(const Device *shared, Graph *graph, Arena *plan, Node *node) {
    ClDevice *device = (ClDevice *)shared;
    size_t first_added = graph->nodes.count;
    choose_side(device, graph, plan, node);
    for (size_t i = first_added; i < graph->nodes.count; i++) {
        Node *added = graph->nodes.items[i];
        if (node->kernel.is_queued && node_output(added, 0)->dependence == DEPENDS_ON_DATA) {
            choose_side(device, graph, plan, added);
        } else {
            added->kernel.reason =
                node->kernel.is_queued ? "shape arithmetic" : node->kernel.reason;
        }
    }
}

static bool check_usable(const Device *device, lichen_error *error) {
    (void)device;
    return lc_cl_is_usable(error);
}

static void release(Device *shared) {
    ClDevice *device = (ClDevice *)shared;
    lc_cl_release_holdings(device);
    lc_cl_context_close(&device->context);
    lc_os_mutex_destroy(&device->mutex);
    lc_heap_free(device);
}

static void fit_to_limits(ClDevice *device) {
    enum { USUAL_GROUP = 128, SPAN_ON_A_CPU = 128, FEWEST_LANES = 8, GUESSED_MEGAHERTZ = 200 };
    const ClLimits *limits = &device->context.limits;
    bool has_light_items = limits->is_gpu || limits->has_local_memory;
    device->span = has_light_items ? 1 : SPAN_ON_A_CPU;
    device->group = has_light_items ? USUAL_GROUP : 1;
    while (device->group > max_i64(limits->largest_group, 1)) {
        device->group /= 2;
    }
    double cycles =
        0.1 * 1e6 * (double)(limits->megahertz > 0 ? limits->megahertz : GUESSED_MEGAHERTZ);
    device->work_per_launch = cycles * FEWEST_LANES / 2 * (double)limits->compute_units;
}

Device *lc_opencl_device_create(ClContext *context, const Device *host, Heap *heap,
                                lichen_error *error) {
    ClDevice *device = lc_heap_allocate_zeroed(heap, sizeof *device);
    if (device == NULL) {
        lc_cl_context_close(context);
        lc_fail_memory(error, sizeof *device);
        return NULL;
    }
    device->context = *context;
    device->context.limits.compute_units = max_i64(context->limits.compute_units, 1);
    device->host = host;
    device->arena.heap = heap;
    lc_os_mutex_init(&device->mutex);
    fit_to_limits(device);
    device->device = (Device){.name = device->context.name,
                              .threads = host->threads,
                              .choose_kernel = choose_kernel,
                              .memory_bytes = context->limits.memory_bytes,
                              .largest_buffer =
                                  min_i64(context->limits.largest_allocation, MOST_DEVICE_ELEMENTS),
                              .place_steps = lc_cl_place_steps,
                              .check_usable = check_usable,
                              .open_queue = lc_cl_open_queue,
                              .finish = lc_cl_finish,
                              .close_queue = lc_cl_close_queue,
                              .release = release,
                              .compile_user_source = lc_cl_compile_user_source,
                              .has_double = context->limits.has_double};
    return &device->device;
}
