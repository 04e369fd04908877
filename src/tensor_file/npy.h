/* NumPy's .npy files. */
#ifndef LICHEN_TENSOR_FILE_NPY_H
#define LICHEN_TENSOR_FILE_NPY_H

#include "runtime/program.h"
#include "tensor_file/npy_header.h"

/* The array in row-major order and this machine's byte order, with Unicode strings as UTF-8. It
 * points into the content or the attempt's arena. */
StoredTensor lc_npy_read(Attempt *attempt, const FileContent *content);

#endif
