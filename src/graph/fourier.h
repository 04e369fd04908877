/* The discrete Fourier transform along an axis. It computes in float64, whatever the floats. */
#ifndef LICHEN_GRAPH_FOURIER_H
#define LICHEN_GRAPH_FOURIER_H

#include "graph/graph.h"

enum { LONGEST_FOURIER = 1 << 26 };

typedef struct Fourier {
    int64_t length;     /* Of the signal. The axis is cut, or padded with zeros, to fit. */
    int32_t is_inverse; /* It then divides by the length. */
    /* The spectrum has only its first length / 2 + 1 bins, and an inverse gives a real signal. */
    int32_t is_one_sided;
} Fourier;

/* The last axis of the input, and of the result, holds a real part and perhaps an imaginary one. */
Tensor *lc_fourier(Graph *graph, Tensor *input, int axis, Fourier fourier);

#endif
