/* Programs and weights, each made once for a model. */
#include "opencl/device.h"
#include "opencl/sources.h"

#include <stdio.h>
#include <string.h>

/* It is listed before the driver is asked, so that nothing can fail between the two. */
typedef struct Holding {
    struct Holding *next;
    Compiled compiled;
    ClMemory *memory;
} Holding;

typedef struct Request {
    ClDevice *device;
    Graph *graph;
    Source source;
    Buffer *buffer;
    Team *team;
    Arena temporary;
    Holding *found;
} Request;

static Holding *find_or_add(Request *request, Table *table, const void *key, size_t key_size) {
    ClDevice *device = request->device;
    Holding *holding = lc_table_find(table, key, key_size);
    if (holding == NULL) {
        Attempt in_device = *request->graph->attempt;
        in_device.arena = &device->arena;
        holding = ALLOCATE(&in_device, Holding, 1);
        holding->next = device->holdings;
        device->holdings = holding;
        key = lc_duplicate_in(&in_device, &device->arena, key, key_size);
        lc_table_put(&in_device, table, key, key_size, holding);
    }
    return holding;
}

static void serve_locked(Request *request, void (*serve)(void *)) {
    Attempt *attempt = request->graph->attempt;
    lc_os_mutex_lock(&request->device->mutex);
    bool served = lc_attempt(attempt, serve, request);
    lc_os_mutex_unlock(&request->device->mutex);
    lc_arena_release(&request->temporary);
    if (!served) {
        lc_abandon_as_is(attempt);
    }
}

/* ---- Programs ------------------------------------------------------------------------------- */

static char *join_source(const ClDevice *device, Attempt *attempt, Source source) {
    enum { DEFINITIONS_SIZE = 160 };
    size_t size = DEFINITIONS_SIZE + strlen(lc_cl_common_source) + strlen(source.written);
    for (const char *const *part = source.parts; *part != NULL; part++) {
        size += strlen(*part);
    }
    char *text = ALLOCATE(attempt, char, size);
    const char *integer = device->context.limits.has_int64 ? "long" : "int";
    int length = snprintf(
        text, size, "#define GROUP %d\n#define SPAN %d\n#define Integer %s\n#define Bits u%s\n%s%s",
        device->group, device->span, integer, integer, lc_cl_common_source, source.written);
    for (const char *const *part = source.parts; *part != NULL; part++) {
        length += snprintf(text + length, size - (size_t)length, "%s", *part);
    }
    return text;
}

static void serve_program(void *context) {
    Request *request = context;
    ClDevice *device = request->device;
    Attempt *attempt = request->graph->attempt;
    const char *key = request->source.written;
    request->found = find_or_add(request, &device->programs, key, strlen(key));
    Compiled *compiled = &request->found->compiled;
    if (compiled->program != NULL) {
        return;
    }
    const char *text =
        request->source.parts != NULL ? join_source(device, attempt, request->source) : key;
    compiled->program = lc_cl_build(&device->context, text, strlen(text), attempt->error);
    if (compiled->program == NULL) {
        lc_abandon_as_is(attempt);
    }
    compiled->number = device->program_count++;
}

const Compiled *lc_cl_find_program(ClDevice *device, Graph *graph, Source source) {
    Request request = {.device = device, .graph = graph, .source = source};
    serve_locked(&request, serve_program);
    return &request.found->compiled;
}

/* ---- Weights -------------------------------------------------------------------------------- */

static void serve_weight(void *context) {
    Request *request = context;
    ClDevice *device = request->device;
    Attempt *attempt = request->graph->attempt;
    Buffer *buffer = request->buffer;
    uint64_t key[] = {buffer->recipe, (uint64_t)buffer->bytes};
    Holding *holding = request->found = find_or_add(request, &device->weights, key, sizeof key);
    if (holding->memory != NULL) {
        return;
    }
    void *data = (void *)buffer->data;
    if (data == NULL) {
        data = lc_allocate_aligned(attempt, &request->temporary, buffer->bytes);
        lc_graph_compute(request->graph, buffer, data, &request->temporary, request->team);
    }
    ClStatus status = CL_SUCCESS;
    holding->memory = device->context.api->CreateBuffer(device->context.id,
                                                        CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                                        (size_t)buffer->bytes, data, &status);
    if (!lc_cl_check(status, "clCreateBuffer", attempt->error)) {
        lc_abandon_as_is(attempt);
    }
    lc_buffer_evict(buffer);
}

ClMemory *lc_cl_find_weight(ClDevice *device, Graph *graph, Buffer *buffer, Team *team) {
    Request request = {device, graph, .buffer = buffer, .team = team,
                       .temporary = {.heap = device->arena.heap}};
    serve_locked(&request, serve_weight);
    return request.found->memory;
}

void lc_cl_release_holdings(ClDevice *device) {
    const ClApi *api = device->context.api;
    for (const Holding *held = device->holdings; held != NULL && lc_cl_is_usable(NULL);
         held = held->next) {
        if (held->compiled.program != NULL) {
            api->ReleaseProgram(held->compiled.program);
        }
        if (held->memory != NULL) {
            api->ReleaseMemObject(held->memory);
        }
    }
    lc_arena_release(&device->arena);
}
