/* What the files that read a model share. */
#ifndef LICHEN_TFLITE_READER_H
#define LICHEN_TFLITE_READER_H

#include "tflite/model.h"

typedef struct LiteReader {
    Import *import;
    Attempt *attempt;
    FlatTable root;
    FlatVector buffers;
    Table external_buffers; /* Their tables, by id. */
    Table decoded;          /* Stored tensors, by their bytes, type and count. */
    int64_t allowance;
} LiteReader;

/* Many offsets may lead to one table, so a small file can spell out a vast model. This counts the
 * items and the bytes of text that are read, and abandons once they are far more than the file. */
void lc_lite_spend(LiteReader *reader, int64_t amount);

/* Checks an index among `count` of something. */
int64_t lc_lite_checked_index(LiteReader *reader, int64_t index, int64_t count, const char *what);

/* The content of one of the model's buffers. */
FileContent lc_lite_read_buffer(LiteReader *reader, int64_t index);

/* Part of a file, which a 64-bit offset and size describe. */
FileContent lc_lite_file_part(LiteReader *reader, const FileContent *file, int64_t offset,
                              int64_t size);

void lc_lite_read_tensors(LiteReader *reader, FlatVector tables, LiteSubgraph *subgraph);

/* The elements of a tensor of that shape, from a list of those that `sparsity` places. */
const void *lc_lite_densify(LiteReader *reader, FlatTable sparsity, const StoredTensor *values,
                            const Shape *shape);

#endif
