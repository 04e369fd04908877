#include "kernel_trial.h"

#include "base/integers.h"
#include "cpu/cpu.h"
#include "graph/views.h"
#include "harness.h"
#include "opencl/opencl.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BUFFERS = 256 };

struct Trial {
    const TrialCase *trial_case;
    const Device *device; /* NULL for the reference kernels. */
    Queue *queue;
    bool fuses;
    Graph graph;
    void *buffers[MOST_BUFFERS]; /* By a buffer's base. */
    int buffer_count;
    bool used_kernel;
    bool used_queue;
    bool left_device; /* The host computed on data. */
    double *result;
    int64_t result_count;
};

static void *allocate_buffer(Trial *trial, Buffer *buffer) {
    buffer->base = ++trial->buffer_count;
    trial->buffers[buffer->base] = guarded_allocate((size_t)buffer->bytes, random_below(4) > 0);
    return trial->buffers[buffer->base];
}

Tensor *dense_input(Trial *trial, lichen_type type, Shape shape, double (*draw)(void)) {
    Tensor *tensor = lc_new_tensor(&trial->graph, type, &shape, NULL);
    void *data = allocate_buffer(trial, tensor->buffer);
    for (int64_t i = 0; i < shape_count(&shape); i++) {
        double number = draw();
        bool is_flushed = trial->trial_case->avoids_denormals && fabs(number) < FLT_MIN;
        lc_store_real(type, data, i, is_flushed ? copysign(0, number) : number);
    }
    return tensor;
}

Tensor *strided_input(Trial *trial, lichen_type type, Shape shape, double (*draw)(void)) {
    AxisOrder order = lc_row_major_order();
    for (int place = random_below(3) == 0 ? shape.rank - 1 : 0; place > 0; place--) {
        int other = (int)random_below(place + 1);
        int axis = order.axes[place];
        order.axes[place] = order.axes[other];
        order.axes[other] = axis;
    }
    Shape stored = shape;
    int64_t steps[MAX_RANK] = {0};
    for (int place = 0; place < shape.rank; place++) {
        static const int64_t choices[] = {1, 1, 1, 1, 1, 1, 1, 1, 2, -1};
        steps[place] = choices[random_below(COUNT_OF(choices))];
        int64_t gap = random_below(5) == 0 ? random_between(1, 3) : 0;
        stored.dims[place] = shape.dims[order.axes[place]] * llabs(steps[place]) + gap;
    }
    Tensor *tensor = dense_input(trial, type, stored, draw);
    for (int place = 0; place < shape.rank; place++) {
        int64_t count = shape.dims[order.axes[place]];
        int64_t last = stored.dims[place] - 1;
        int64_t start = steps[place] < 0 ? last : last - (count - 1) * steps[place];
        tensor = lc_slice(&trial->graph, tensor, place, start, count, steps[place]);
    }
    return lc_unpermute(&trial->graph, tensor, &order);
}

static void *first_element(const Trial *trial, const Tensor *tensor) {
    const Buffer *buffer = tensor->buffer;
    char *data = buffer->data != NULL ? (void *)buffer->data : trial->buffers[buffer->base];
    return data + (buffer->bytes > 0 ? tensor->offset * type_size(tensor->type) : 0);
}

static void wait_for_device(const Trial *trial) {
    lichen_error error = {0};
    CHECKF(trial->queue == NULL || trial->device->finish(trial->queue, &error), "%s",
           error.message);
}

static void run_node(Trial *trial, const Node *node, Team *team) {
    static const Atomic not_cancelled = {0};
    void *data[MOST_BUFFERS];
    for (int i = 0; i < node->input_count + node->output_count; i++) {
        if (i >= node->input_count && node->operands[i]->buffer->base == 0) {
            allocate_buffer(trial, node->operands[i]->buffer);
        }
        data[i] = first_element(trial, node->operands[i]);
    }
    Kernel kernel = node->kernel.run != NULL ? node->kernel : lc_reference_kernel(node);
    trial->used_queue |= kernel.is_queued;
    trial->left_device |= node->kernel.reason != NULL && node->output_count > 0 &&
                          node_output(node, 0)->dependence == DEPENDS_ON_DATA;
    trial->used_kernel |=
        node->kernel.run != NULL && strcmp(kernel.name, trial->trial_case->kernel) == 0;
    size_t pitch = (size_t)round_up((int64_t)kernel.scratch_bytes, CACHE_LINE);
    lichen_error error = {0};
    Call call = {.data = data,
                 .error = &error,
                 .queue = trial->queue,
                 .scratch = guarded_allocate(pitch * (size_t)team->threads, true),
                 .scratch_pitch = pitch,
                 .team = team,
                 .cancelled = &not_cancelled};
    if (!kernel.is_queued) {
        wait_for_device(trial);
    }
    CHECKF(kernel.run(kernel.parameters, &call), "%s", error.message);
    guarded_free(call.scratch);
}

static void choose_kernels(Trial *trial, Team *team) {
    Graph *graph = &trial->graph;
    const Device *device = trial->device;
    NodeList nodes = graph->nodes;
    graph->nodes = (NodeList){0};
    for (size_t i = 0; i < nodes.count; i++) {
        device->choose_kernel(device, graph, graph->attempt->arena, nodes.items[i]);
        LIST_APPEND(graph->attempt, graph->nodes, nodes.items[i]);
    }
    if (trial->fuses && device->join_steps != NULL) {
        device->join_steps(device, graph, graph->attempt->arena);
    }
    if (device->place_steps != NULL) {
        device->place_steps(device, graph, graph->attempt->arena, team);
    }
}

static void build_and_run(void *context) {
    Trial *trial = context;
    Graph *graph = &trial->graph;
    /* Nothing counts as a weight, so every node is a step. */
    graph->operator_has_read = DEPENDS_ON_SHAPES;
    Tensor *result = trial->trial_case->build(trial, graph);
    lc_graph_prune(graph, &result, 1);
    if (trial->fuses) {
        lc_graph_fuse(graph);
        lc_graph_prune(graph, &result, 1);
        lc_graph_concatenate_in_place(graph);
    }
    if (result->buffer->base == 0 && result->buffer->data == NULL) {
        allocate_buffer(trial, result->buffer);
    }
    Team team = {.threads = trial->device != NULL ? trial->device->threads : 1};
    if (trial->device != NULL) {
        choose_kernels(trial, &team);
    }
    for (size_t i = 0; i < graph->nodes.count; i++) {
        run_node(trial, graph->nodes.items[i], &team);
    }
    wait_for_device(trial);
    lc_pool_dismiss(&team);

    trial->result_count = tensor_count(result);
    trial->result = calloc((size_t)trial->result_count + 1, sizeof(double));
    int64_t index[MAX_RANK] = {0};
    for (int64_t i = 0; i < trial->result_count && trial->result != NULL; i++) {
        trial->result[i] =
            lc_load_real(result->type, first_element(trial, result), tensor_locate(result, index));
        lc_shape_advance(&result->shape, index);
    }
}

static Trial run_trial(const TrialCase *trial_case, uint64_t seed, const Device *device,
                       bool fuses) {
    Arena arena = {0};
    lichen_error error;
    Attempt attempt = {.arena = &arena, .error = &error};
    Trial trial = {.trial_case = trial_case, .device = device, .fuses = fuses};
    if (device != NULL && device->open_queue != NULL) {
        trial.queue = device->open_queue(device, NULL, &error);
        CHECKF(trial.queue != NULL, "%s", error.message);
    }
    trial.graph.attempt = &attempt;
    random_seed(seed);
    CHECKF(lc_attempt(&attempt, build_and_run, &trial), "seed %" PRIu64 ": %s", seed,
           error.message);
    if (trial.queue != NULL) {
        device->close_queue(trial.queue);
    }
    for (int i = 1; i <= trial.buffer_count; i++) {
        guarded_free(trial.buffers[i]);
    }
    lc_arena_release(&arena);
    trial.graph = (Graph){0};
    return trial;
}

static void compare(const Trial *expected, const Trial *found, double slack, const char *what,
                    uint64_t seed) {
    const TrialCase *trial_case = expected->trial_case;
    if (!CHECK(found->result_count == expected->result_count)) {
        return;
    }
    double largest = 1;
    for (int64_t i = 0; i < expected->result_count; i++) {
        largest =
            isfinite(expected->result[i]) ? fmax(largest, fabs(expected->result[i])) : largest;
    }
    for (int64_t i = 0; i < expected->result_count; i++) {
        double want = expected->result[i];
        double got = found->result[i];
        double tolerance = trial_case->of_itself * fabs(want) + trial_case->of_largest * largest +
                           trial_case->absolute;
        bool agrees = want == got || (isnan(want) && isnan(got)) ||
                      (isfinite(want) && fabs(want - got) <= slack * tolerance);
        if (!CHECKF(agrees, "%s, seed %" PRIu64 ", element %" PRId64 ": %.9g, expected %.9g", what,
                    seed, i, got, want)) {
            return;
        }
    }
}

/* Returns whether the case's kernel was used. */
static bool try_instruction_set(const Trial *expected, uint64_t seed, const CpuKernels *kernels) {
    bool fuses = seed % 4 != 0;
    CpuDevice alone = lc_cpu_device(kernels, 1);
    CpuDevice shared = lc_cpu_device(kernels, 3);
    int64_t cache_bytes = expected->trial_case->cache_bytes;
    alone.l2_bytes = cache_bytes != 0 ? cache_bytes : alone.l2_bytes;
    /* A tiny cache cuts small cases into many blocks. */
    shared.l2_bytes = seed % 2 == 0 ? 4096 : alone.l2_bytes;
    Trial first = run_trial(expected->trial_case, seed, &alone.device, fuses);
    Trial second = run_trial(expected->trial_case, seed, &shared.device, fuses);
    compare(expected, &first, 1, kernels->name, seed);
    compare(&first, &second, 0, "three threads against one", seed);
    free(first.result);
    free(second.result);
    return first.used_kernel;
}

/* It stays open, so that its programs are compiled once. */
static const Device *opencl_device(void) {
    static CpuDevice host;
    static Device *device;
    if (device == NULL) {
        ClContext context;
        lichen_error error = {0};
        host = lc_cpu_device(lc_cpu_chosen_kernels(), 1);
        if (CHECKF(lc_cl_context_open(&context, CL_BEST_DEVICE, &error), "%s", error.message)) {
            device = lc_opencl_device_create(&context, &host.device, NULL, &error);
        }
    }
    return device;
}

static void try_on_opencl(TrialCase trial_case, uint64_t first_seed, int most_repeats) {
    const Device *device = opencl_device();
    int repeats = (int)min_i64(trial_case.repeats, most_repeats);
    int uses = 0;
    /* The standard lets a device take denormals for zero, going in and coming out. */
    trial_case.avoids_denormals = true;
    trial_case.of_itself = fmax(trial_case.of_itself, trial_case.opencl_ulps * (double)FLT_EPSILON);
    trial_case.absolute = fmax(trial_case.absolute, FLT_MIN);
    /* An empty operand or float64 leaves a node to the host, so it goes on until enough have none.
     */
    for (uint64_t seed = first_seed;
         uses < repeats && seed < first_seed + 8 * (uint64_t)repeats + 8 && device != NULL;
         seed++) {
        Trial expected = run_trial(&trial_case, seed, NULL, false);
        Trial found = run_trial(&trial_case, seed, device, seed % 4 != 0);
        compare(&expected, &found, 1, device->name, seed);
        uses += found.used_queue && (!found.left_device || trial_case.needs_host);
        free(expected.result);
        free(found.result);
    }
    CHECKF(uses == repeats, "only %d of %d trials used the device", uses, repeats);
}

void try_case(const TrialCase *trial_case) {
    uint64_t first_seed = (uint64_t)random_below(1000000);
    const char *opencl_repeats = getenv("LICHEN_TEST_OPENCL_REPEATS");
    if (opencl_repeats != NULL) {
        try_on_opencl(*trial_case, first_seed, (int)strtol(opencl_repeats, NULL, 10));
        return;
    }
    int trials = 0;
    int uses = 0;
    lc_pool_retain();
    for (uint64_t seed = first_seed; seed < first_seed + (uint64_t)trial_case->repeats; seed++) {
        Trial expected = run_trial(trial_case, seed, NULL, false);
        Trial fused = run_trial(trial_case, seed, NULL, true);
        compare(&expected, &fused, 0, "the fused reference", seed);
        for (size_t i = 0; lc_cpu_usable_kernels(i) != NULL; i++) {
            uses += try_instruction_set(&expected, seed, lc_cpu_usable_kernels(i));
            trials++;
        }
        free(expected.result);
        free(fused.result);
    }
    lc_pool_release();
    CHECKF(2 * uses >= trials, "only %d of %d trials used %s", uses, trials, trial_case->kernel);
}
