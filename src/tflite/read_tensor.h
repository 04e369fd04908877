/* The parts of reading a tensor's table. */
#ifndef LICHEN_TFLITE_READ_TENSOR_H
#define LICHEN_TFLITE_READ_TENSOR_H

#include "tflite/reader.h"

enum {
    TENSOR_SHAPE = 0,
    TENSOR_TYPE = 1,
    TENSOR_BUFFER = 2,
    TENSOR_NAME = 3,
    TENSOR_QUANTIZATION = 4,
    TENSOR_IS_VARIABLE = 5,
    TENSOR_SPARSITY = 6,
    TENSOR_SHAPE_SIGNATURE = 7,
    TENSOR_HAS_RANK = 8,
    TENSOR_EXTERNAL_BUFFER = 10
};

/* For a tensor that has its type and shape. NULL if the file stores no elements for it. */
const StoredTensor *lc_lite_read_elements(LiteReader *reader, FlatTable table,
                                          const LiteTensor *tensor);

/* `table` is the tensor's TENSOR_QUANTIZATION. All tensors of the subgraph must have their
 * elements. */
void lc_lite_read_scales(LiteReader *reader, const LiteSubgraph *subgraph, FlatTable table,
                         LiteTensor *tensor);

#endif
