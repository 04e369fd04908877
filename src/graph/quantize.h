/* Quantised tensors, for any file format: converting to and from reals, and exact products. */
#ifndef LICHEN_GRAPH_QUANTIZE_H
#define LICHEN_GRAPH_QUANTIZE_H

#include "graph/movement.h"
#include "graph/window.h"

/* Stands for the reals (codes - zero) * scale. The other two broadcast to the codes' shape. */
typedef struct Quantized {
    Tensor *codes;
    Tensor *scale;
    Tensor *zero; /* May be NULL. */
} Quantized;

/* These give float32. lc_center leaves out the scale. */
Tensor *lc_center(Graph *graph, Quantized quantized);
Tensor *lc_dequantize(Graph *graph, Quantized quantized);

/* Codes from float32 `steps`, which are reals divided by their scale: rounded with ties to even,
 * moved by `zero` if that is not NULL, and saturated. An integer type has at most 16 bits, and NaN
 * gives its lowest. */
Tensor *lc_quantize(Graph *graph, Tensor *steps, Tensor *zero, lichen_type type);

/* The same for an integer type, with codes from `low` to `high`. */
Tensor *lc_quantize_within(Graph *graph, Tensor *steps, Tensor *zero, lichen_type type, double low,
                           double high);

/* What lc_dequantize made these reals from, if it did; they may since have been transposed or
 * reshaped. The scale and the zero point have the codes' rank, and size 1 where they do not vary.
 */
bool lc_find_codes(Graph *graph, Tensor *reals, Quantized *quantized);

/* uint8 codes whose range just covers the elements and zero. */
Quantized lc_quantize_dynamically(Graph *graph, Tensor *reals);

/* The largest finite number of a float8 type, which overflows unless it is held to that; else 0. */
double lc_saturation_bound(lichen_type type);

/* Exact sums of products of centred integers of up to 8 bits; the scales are ignored. `bias` is
 * NULL, or int32 that broadcasts to the result. That is int32, and casting it to float32 is free.
 */
Tensor *lc_integer_matmul(Graph *graph, Quantized a, Quantized b, Tensor *bias);
Tensor *lc_integer_convolve(Graph *graph, Quantized input, Quantized weights, const Window *window,
                            int64_t groups, Tensor *bias);

/* The product of two dequantised tensors, as their codes' exact product times their scales. NULL
 * for any other operands, or if a scale changes within a sum. */
Tensor *lc_try_dequantized_matmul(Graph *graph, Tensor *a, Tensor *b);
Tensor *lc_try_dequantized_convolve(Graph *graph, Tensor *input, Tensor *weights,
                                    const Window *window, int64_t groups);

/* Whether each covers its buffer, with the same strides. */
bool lc_are_twins(const Tensor *a, const Tensor *b);

/* Records that `reals` holds what casting the new tensor `integers` to float32 would give. Float
 * work then runs on through a quantised tensor, which is stored only if something else reads it. */
Tensor *lc_with_reals(Tensor *integers, const Tensor *reals);

#endif
