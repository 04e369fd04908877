/* Files of tensors: NumPy's .npy and .npz, and ONNX's TensorProto. */
#ifndef LICHEN_TENSOR_FILE_TENSOR_FILE_H
#define LICHEN_TENSOR_FILE_TENSOR_FILE_H

#include "base/attempt.h"
#include "base/file_content.h"

typedef struct NamedTensor {
    const char *name;
    lichen_value *value;
} NamedTensor;

struct lichen_tensor_file {
    Arena arena;
    LIST(NamedTensor) tensors;
};

/* The result needs nothing of the content. */
lichen_tensor_file *lc_tensor_file_read(const FileContent *content, lichen_kind kind,
                                        lichen_error *error);

void lc_tensor_file_release(lichen_tensor_file *file);

#endif
