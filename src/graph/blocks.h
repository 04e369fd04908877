/* Moving blocks of a picture, [batch, height, width, depth], between its axes. A block's sides are
 * from 1 to 2^31 - 1, and its places count in row-major order, outside the batch or the depth. */
#ifndef LICHEN_GRAPH_BLOCKS_H
#define LICHEN_GRAPH_BLOCKS_H

#include "graph/graph.h"

typedef struct BlockSize {
    int64_t height;
    int64_t width;
} BlockSize;

Tensor *lc_space_to_depth(Graph *graph, Tensor *picture, BlockSize block);
Tensor *lc_depth_to_space(Graph *graph, Tensor *picture, BlockSize block);
Tensor *lc_space_to_batch(Graph *graph, Tensor *picture, BlockSize block);
Tensor *lc_batch_to_space(Graph *graph, Tensor *picture, BlockSize block);

#endif
