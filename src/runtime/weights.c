#include "runtime/weights.h"

#include <string.h>

/* Giving back less is not worth a system call. */
enum { SMALLEST_EVICTED_BYTES = 64 << 10 };

typedef struct Key {
    uint64_t recipe;
    int64_t bytes; /* With this in the key, even a collision cannot lead out of bounds. */
} Key;

typedef struct Entry {
    Key key;
    void *data;
    bool is_filled;
} Entry;

typedef struct Request {
    WeightCache *cache;
    Graph *graph;
    Buffer *buffer;
    Team *team;
    Arena temporary;
} Request;

void lc_weights_init(WeightCache *cache, Heap *heap) {
    *cache = (WeightCache){.arena = {.heap = heap}};
    lc_os_mutex_init(&cache->mutex);
}

void lc_weights_release(WeightCache *cache) {
    lc_arena_release(&cache->arena);
    lc_os_mutex_destroy(&cache->mutex);
}

static void *allocate_aligned(Attempt *attempt, Arena *arena, int64_t bytes) {
    void *data = lc_arena_allocate(arena, (size_t)bytes, CACHE_LINE);
    if (data == NULL) {
        lc_fail_memory(attempt->error, (size_t)bytes);
        lc_abandon_as_is(attempt);
    }
    return data;
}

static Entry *find_or_add(Request *request) {
    WeightCache *cache = request->cache;
    Key key = {request->buffer->recipe, request->buffer->bytes};
    Entry *entry = lc_table_find(&cache->by_recipe, &key, sizeof key);
    if (entry == NULL) {
        Attempt in_cache = *request->graph->attempt;
        in_cache.arena = &cache->arena;
        entry = ALLOCATE(&in_cache, Entry, 1);
        entry->key = key;
        entry->data = allocate_aligned(&in_cache, &cache->arena, key.bytes);
        lc_table_put(&in_cache, &cache->by_recipe, &entry->key, sizeof key, entry);
    }
    return entry;
}

static void evict(const Buffer *buffer) {
    if (buffer->is_mapped && buffer->bytes >= SMALLEST_EVICTED_BYTES) {
        lc_os_file_evict(buffer->data, (size_t)buffer->bytes);
    }
}

static void compute(Request *request, void *data) {
    Graph *graph = request->graph;
    NodeList pending = lc_graph_pending(graph, request->buffer);
    for (size_t i = 0; i < pending.count; i++) {
        const Node *node = pending.items[i];
        for (int output = 0; output < node->output_count; output++) {
            Buffer *buffer = node_output(node, output)->buffer;
            if (buffer == request->buffer) {
                buffer->data = data;
            } else if (buffer->data == NULL) {
                buffer->data = allocate_aligned(graph->attempt, &request->temporary, buffer->bytes);
            }
        }
        lc_graph_run_now(graph, node, request->team);
        for (int input = 0; input < node->input_count; input++) {
            evict(node->operands[input]->buffer);
        }
    }
    for (size_t i = 0; i < pending.count; i++) {
        for (int output = 0; output < pending.items[i]->output_count; output++) {
            Buffer *buffer = node_output(pending.items[i], output)->buffer;
            buffer->data = buffer->is_lasting ? buffer->data : NULL;
        }
    }
}

static void serve(void *context) {
    Request *request = context;
    Buffer *buffer = request->buffer;
    Entry *entry = find_or_add(request);
    if (!entry->is_filled && buffer->data == NULL) {
        compute(request, entry->data);
    } else if (!entry->is_filled) {
        memcpy(entry->data, buffer->data, (size_t)buffer->bytes);
        evict(buffer);
    }
    entry->is_filled = true;
    buffer->data = entry->data;
    buffer->is_lasting = true;
    buffer->is_mapped = false;
}

void lc_weights_keep(WeightCache *cache, Graph *graph, Buffer *buffer, Team *team) {
    Request request = {cache, graph, buffer, team, {.heap = cache->arena.heap}};
    lc_os_mutex_lock(&cache->mutex);
    bool served = lc_attempt(graph->attempt, serve, &request);
    lc_os_mutex_unlock(&cache->mutex);
    lc_arena_release(&request.temporary);
    if (!served) {
        lc_abandon_as_is(graph->attempt);
    }
}
