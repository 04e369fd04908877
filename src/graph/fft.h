/* The fast Fourier transform of one sequence, in O(n log n) steps for every length. */
#ifndef LICHEN_GRAPH_FFT_H
#define LICHEN_GRAPH_FFT_H

#include "base/compiler.h"

#define FULL_TURN 6.283185307179586476925

typedef struct Complex {
    double re;
    double im;
} Complex;

/* How many elements each working buffer has; at least `length`, which is positive. */
int64_t lc_fft_buffer_length(int64_t length);

/* The table that transforms of one length share. Filling it takes one working buffer. */
int64_t lc_fft_table_length(int64_t length);
void lc_fft_fill_table(int64_t length, Complex *table, Complex *spare);

/* The forward transform of the first `length` elements of `data`. It overwrites both working
 * buffers, and returns the one that holds the result. */
Complex *lc_fft(int64_t length, const Complex *table, Complex *data, Complex *spare);

#endif
