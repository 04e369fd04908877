/* The block formats in which GGUF files hold quantised weights. */
#ifndef LICHEN_GRAPH_GGUF_BLOCKS_H
#define LICHEN_GRAPH_GGUF_BLOCKS_H

#include "graph/graph.h"

typedef struct BlockFormat BlockFormat;

/* The format of that name, such as "q4_k", or NULL. Those that index a grid of vectors, from iq1_s
 * to iq3_xxs, are not among them. */
const BlockFormat *lc_gguf_format(lichen_string name);

/* float32 of that shape, from the 1-D uint8 tensor of its blocks. */
Tensor *lc_gguf_decode(Graph *graph, Tensor *bytes, const BlockFormat *format, Shape shape);

#endif
