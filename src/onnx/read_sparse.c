/* SparseTensorProto. No operator takes a sparse tensor, so it is made dense at once. */
#include "onnx/model.h"

#include <string.h>

enum { SPARSE_VALUES = 1, SPARSE_INDICES = 2, SPARSE_DIMS = 3 };

typedef struct SparseSource {
    Import *import;
    OnnxTensor *tensor; /* Its values, until it is dense. */
    const OnnxTensor *indices;
    IntegerList dims;
} SparseSource;

/* Indices are row-major positions, or rows of coordinates. */
static void check_indices(const SparseSource *source, int rank) {
    const Shape *values = &source->tensor->stored.shape;
    if (values->rank == 1 && values->dims[0] == 0) {
        return;
    }
    const StoredTensor *indices = source->indices != NULL ? &source->indices->stored : NULL;
    bool fits = values->rank == 1 && indices != NULL && type_is_integer(indices->type) &&
                (lc_shape_equal(&indices->shape, values) ||
                 lc_shape_equal(&indices->shape, &SHAPE(values->dims[0], rank)));
    if (!fits) {
        lc_abandon(source->import->attempt, LICHEN_ERROR_FORMAT,
                   "its indices do not fit its values of shape %s; expected a list of values, and "
                   "for each an integer position or %d coordinates",
                   lc_shape_text(values).text, rank);
    }
}

static int64_t dense_position(const SparseSource *source, const Shape *dense, int64_t value) {
    const StoredTensor *indices = &source->indices->stored;
    Shape shape = indices->shape.rank == 1 ? SHAPE(shape_count(dense)) : *dense;
    int64_t position = 0;
    for (int axis = 0; axis < shape.rank; axis++) {
        int64_t index = lc_load_integer(indices->type, indices->data, value * shape.rank + axis);
        if (index < 0 || index >= shape.dims[axis]) {
            lc_abandon(source->import->attempt, LICHEN_ERROR_FORMAT,
                       "the index %" PRId64 " is out of range for the shape %s", index,
                       lc_shape_text(dense).text);
        }
        position = position * shape.dims[axis] + index;
    }
    return position;
}

static void make_dense(void *context) {
    const SparseSource *source = context;
    Import *import = source->import;
    StoredTensor *stored = &source->tensor->stored;
    Shape shape;
    if (!lc_shape_make(&shape, source->dims.items, (int64_t)source->dims.count, LICHEN_ERROR_FORMAT,
                       import->attempt->error)) {
        lc_abandon_as_is(import->attempt);
    }
    check_indices(source, shape.rank);
    int64_t size = type_size(stored->type);
    char *dense = lc_import_densely(import, stored->type, &shape);
    for (int64_t i = 0; stored->type == LICHEN_STRING && i < shape_count(&shape); i++) {
        memcpy(dense + i * size, &(lichen_string){"", 0}, sizeof(lichen_string));
    }
    for (int64_t i = 0; i < stored->shape.dims[0]; i++) {
        memcpy(dense + dense_position(source, &shape, i) * size,
               (const char *)stored->data + i * size, (size_t)size);
    }
    *stored = (StoredTensor){stored->type, shape, .data = dense};
}

OnnxTensor *lc_onnx_read_sparse_tensor(Import *import, const ProtoReader *field) {
    Attempt *attempt = import->attempt;
    SparseSource source = {.import = import};
    ProtoReader reader = lc_proto_message(field, "SparseTensorProto");
    while (lc_proto_next(&reader)) {
        if (reader.field == SPARSE_VALUES) {
            source.tensor = lc_onnx_read_tensor(import, lc_proto_message(&reader, "TensorProto"));
        } else if (reader.field == SPARSE_INDICES) {
            source.indices = lc_onnx_read_tensor(import, lc_proto_message(&reader, "TensorProto"));
        } else if (reader.field == SPARSE_DIMS) {
            lc_onnx_read_integers(&reader, &source.dims);
        }
    }
    if (source.tensor == NULL) {
        lc_abandon(attempt, LICHEN_ERROR_FORMAT, "a sparse tensor has no values");
    }
    if (!lc_attempt(attempt, make_dense, &source)) {
        lc_error_locate(attempt->error, "the sparse tensor \"%s\"",
                        lc_spell(attempt, source.tensor->name));
        lc_abandon_as_is(attempt);
    }
    return source.tensor;
}
