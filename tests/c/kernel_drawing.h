/* The random numbers, shapes and operands that the kernels' trials are built from. */
#ifndef LICHEN_TESTS_KERNEL_DRAWING_H
#define LICHEN_TESTS_KERNEL_DRAWING_H

#include "graph/window.h"
#include "kernel_trial.h"

enum { LONG_SUM = 100 };

double draw_unit(void);

/* Sums and products of a few of these are exact, so comparisons of them cannot flip. */
double draw_half(void);

double draw_small_integer(void);

/* A few hundred products with these add up to about 1. */
double draw_small(void);

double draw_wide(void);
double draw_with_specials(void);
double draw_with_ties(void);
double draw_any_float(void);

/* Now and then empty. */
int64_t draw_size(int64_t most);

Shape draw_shape(int least_rank, int most_rank, int64_t longest);
Shape with_some_broadcast(Shape shape);
Tensor *floats(Trial *trial, Shape shape);

/* A long sum's rounding error would outlast a clamp that makes its result small. Exact terms leave
 * none. */
Tensor *factors(Trial *trial, Shape shape, int64_t depth);

/* What follows a layer in real models, in any combination. */
Tensor *with_epilogue(Trial *trial, Graph *graph, Tensor *x, int channel_axis);

Window draw_window(Shape *input, int64_t channels);
Tensor *image(Trial *trial, Graph *graph, Shape shape, double (*draw)(void));

#endif
