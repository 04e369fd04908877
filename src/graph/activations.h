/* Activation functions of floats. Each is a formula of maps, which fusion makes one pass. */
#ifndef LICHEN_GRAPH_ACTIVATIONS_H
#define LICHEN_GRAPH_ACTIVATIONS_H

#include "graph/graph.h"

/* x * factor, and x * slope + offset. */
Tensor *lc_times(Graph *graph, Tensor *x, double factor);
Tensor *lc_affine(Graph *graph, Tensor *x, double slope, double offset);

/* Multiplies the negative elements by `slope`, which broadcasts. */
Tensor *lc_leaky_relu(Graph *graph, Tensor *x, Tensor *slope);

/* Zeroes the elements that do not exceed the threshold. */
Tensor *lc_thresholded_relu(Graph *graph, Tensor *x, double threshold);

/* Replaces the negative elements by alpha * (exp(rate * x) - 1). */
Tensor *lc_elu(Graph *graph, Tensor *x, double alpha, double rate);

/* x * slope + offset, held within 0 and 1. */
Tensor *lc_hard_sigmoid(Graph *graph, Tensor *x, double slope, double offset);
Tensor *lc_hard_swish(Graph *graph, Tensor *x);

/* x * sigmoid(rate * x). */
Tensor *lc_swish(Graph *graph, Tensor *x, double rate);

/* By the error function, and by the usual approximation with tanh. */
Tensor *lc_gelu(Graph *graph, Tensor *x);
Tensor *lc_gelu_by_tanh(Graph *graph, Tensor *x);

Tensor *lc_softplus(Graph *graph, Tensor *x);
Tensor *lc_softsign(Graph *graph, Tensor *x);
Tensor *lc_mish(Graph *graph, Tensor *x);

#endif
