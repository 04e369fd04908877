/* What has been computed from a model's weights, shared by all its plans and sessions. Only
 * planning takes the lock: a plan holds plain pointers, which stay valid for the model's life. */
#ifndef LICHEN_RUNTIME_WEIGHTS_H
#define LICHEN_RUNTIME_WEIGHTS_H

#include "base/hash.h"
#include "graph/graph.h"
#include "os/os.h"

typedef struct WeightCache {
    Mutex mutex;
    Arena arena;
    Table by_recipe;
} WeightCache;

void lc_weights_init(WeightCache *cache, Heap *heap);
void lc_weights_release(WeightCache *cache);

/* Points a buffer that depends only on weights at its aligned content in the cache, which is first
 * computed, or copied from the buffer's own data, if it is not there. Nothing else on the way from
 * the stored weights to it is kept. */
void lc_weights_keep(WeightCache *cache, Graph *graph, Buffer *buffer, Team *team);

#endif
