/* Primitives over pairs, for support vector machines. They take and give float32 matrices. */
#ifndef LICHEN_GRAPH_PAIRWISE_H
#define LICHEN_GRAPH_PAIRWISE_H

#include "graph/graph.h"

/* From [rows, features] and [points, features] to [rows, points]. A matrix product would lose the
 * digits of the short distances, which are those that matter. */
Tensor *lc_squared_distances(Graph *graph, Tensor *rows, Tensor *points);

/* These go from [rows, pairs] to [rows, classes]. The pairs of classes are in the order (0, 1),
 * (0, 2), ..., (1, 2), ... */

/* The first of a pair wins if its decision is above zero. */
Tensor *lc_count_wins(Graph *graph, Tensor *decisions, int64_t classes);

/* Each class's probability, from the probabilities that the first of each pair wins. This is the
 * second method of Wu, Lin and Weng (2004), stopped where LIBSVM stops it. */
Tensor *lc_couple_probabilities(Graph *graph, Tensor *probabilities, int64_t classes);

#endif
