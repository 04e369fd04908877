/* The header of a NumPy .npy file, versions 1 to 3. */
#ifndef LICHEN_TENSOR_FILE_NPY_HEADER_H
#define LICHEN_TENSOR_FILE_NPY_HEADER_H

#include "base/attempt.h"
#include "base/file_content.h"
#include "base/shape.h"

typedef struct NpyHeader {
    size_t size; /* Where the elements begin. */
    lichen_type type;
    Shape shape;
    int64_t element_size; /* In the file. */
    int64_t word_size;    /* Of what the byte order applies to: a number, or a character. */
    bool is_big_endian;
    bool is_fortran_order;
} NpyHeader;

bool lc_npy_recognize(const FileContent *content);

NpyHeader lc_npy_read_header(Attempt *attempt, const FileContent *content);

#endif
