/* The ONNX format, as the rest of the library sees it. */
#ifndef LICHEN_ONNX_ONNX_H
#define LICHEN_ONNX_ONNX_H

#include "runtime/import.h"

/* Whether the content begins as a ModelProto does. True also for one that is cut short or damaged
 * further on, so that the import can say what is wrong with it. */
bool lc_onnx_recognize(const FileContent *content);

void lc_onnx_import(Import *import);

/* Reads a file that is one TensorProto. The results point into the content or the arena. */
StoredTensor lc_onnx_read_tensor_file(Attempt *attempt, const FileContent *content,
                                      const char **name);

#endif
