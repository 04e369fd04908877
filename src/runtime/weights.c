#include "runtime/weights.h"

#include "os/fork.h"
#include "runtime/memory_limit.h"

#include <string.h>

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

static Entry *find_or_add(Request *request, const Buffer *buffer) {
    WeightCache *cache = request->cache;
    Key key = {buffer->recipe, buffer->bytes};
    Entry *entry = lc_table_find(&cache->by_recipe, &key, sizeof key);
    if (entry == NULL) {
        Attempt in_cache = *request->graph->attempt;
        in_cache.arena = &cache->arena;
        entry = ALLOCATE(&in_cache, Entry, 1);
        entry->key = key;
        entry->data = lc_allocate_aligned(&in_cache, &cache->arena, key.bytes);
        lc_table_put(&in_cache, &cache->by_recipe, &entry->key, sizeof key, entry);
    }
    return entry;
}

static void fill(Request *request, Buffer *buffer, Entry *entry) {
    if (!entry->is_filled && buffer->data == NULL) {
        lc_graph_compute(request->graph, buffer, entry->data, &request->temporary, request->team);
    } else if (!entry->is_filled) {
        memcpy(entry->data, buffer->data, (size_t)buffer->bytes);
        lc_buffer_evict(buffer);
    }
    entry->is_filled = true;
    buffer->data = entry->data;
    buffer->is_lasting = true;
    buffer->is_mapped = false;
}

/* Where each of many weights derives from the one before, each would go back to the first. */
static void keep_halfway(Request *request) {
    enum { LONGEST_RECOMPUTED = 32 };
    NodeList pending = lc_graph_pending(request->graph, request->buffer);
    if (pending.count <= LONGEST_RECOMPUTED) {
        return;
    }
    Buffer *halfway = node_output(pending.items[pending.count / 2], 0)->buffer;
    if (halfway->data == NULL && !halfway->is_widened && !halfway->is_spread) {
        fill(request, halfway, find_or_add(request, halfway));
    }
}

static void serve(void *context) {
    Request *request = context;
    Entry *entry = find_or_add(request, request->buffer);
    if (!entry->is_filled) {
        keep_halfway(request);
    }
    fill(request, request->buffer, entry);
}

void lc_weights_keep(WeightCache *cache, Graph *graph, Buffer *buffer, Team *team) {
    Request request = {cache, graph, buffer, team, {.heap = cache->arena.heap}};
    lc_os_hold_forks();
    lc_os_mutex_lock(&cache->mutex);
    bool served = lc_attempt(graph->attempt, serve, &request);
    if (!served) {
        /* Under the lock, since another session may be refused next. */
        lc_explain_refusal(cache->arena.heap, graph->attempt->error);
    }
    lc_os_mutex_unlock(&cache->mutex);
    lc_os_allow_forks();
    lc_arena_release(&request.temporary);
    if (!served) {
        lc_abandon_as_is(graph->attempt);
    }
}
