/* A product with its bias and activation, under whichever quantisation its tensors declare. */
#ifndef LICHEN_TFLITE_OPS_PRODUCTS_H
#define LICHEN_TFLITE_OPS_PRODUCTS_H

#include "tflite/operator.h"

typedef enum ProductKind { PRODUCT_MATMUL, PRODUCT_CONVOLUTION, PRODUCT_TRANSPOSED } ProductKind;

typedef struct LiteProduct {
    ProductKind kind;
    /* Channels-last, like the result. */
    Tensor *input;
    const LiteTensor *declared_input;
    /* Floats have no scale. `weights_order` gives the axes that the kind's builder takes. */
    Quantized weights;
    AxisOrder weights_order;
    Tensor *bias; /* Or NULL. */
    FusedActivation activation;
    bool is_asymmetric; /* How a float input is quantised for quantised weights. */
    Window window;
    int64_t groups;
} LiteProduct;

/* A product with only its operands filled in, from those inputs of the node. */
LiteProduct lc_lite_product_of(const LiteOp *op, int input, int weights, int bias);

/* The result has the type of the node's first output. */
Tensor *lc_lite_multiply(const LiteOp *op, const LiteProduct *product);

#endif
