/* A subgraph's tensors, as they are declared. */
#include "tflite/read_tensor.h"

#include <string.h>

enum { RESOURCE_NUMBER = 13, VARIANT_NUMBER };

lichen_type lc_lite_type(int64_t number) {
    static const lichen_type types[] = {
        LICHEN_F32,    LICHEN_F16,        LICHEN_I32,    LICHEN_U8,           LICHEN_I64,
        LICHEN_STRING, LICHEN_BOOL,       LICHEN_I16,    LICHEN_COMPLEX64,    LICHEN_I8,
        LICHEN_F64,    LICHEN_COMPLEX128, LICHEN_U64,    LICHEN_TYPE_UNKNOWN, LICHEN_TYPE_UNKNOWN,
        LICHEN_U32,    LICHEN_U16,        LICHEN_I4,     LICHEN_BF16,         LICHEN_I2,
        LICHEN_U4,     LICHEN_F8_E4M3FN,  LICHEN_F8_E5M2};
    return (uint64_t)number < COUNT_OF(types) ? types[number] : LICHEN_TYPE_UNKNOWN;
}

static Shape read_shape(LiteReader *reader, FlatTable table) {
    FlatVector sizes = lc_flat_vector(reader->attempt, table, TENSOR_SHAPE, LICHEN_I32);
    int64_t dims[MAX_RANK];
    for (int64_t i = 0; i < sizes.count && i < MAX_RANK; i++) {
        dims[i] = flat_integer_at(sizes, i);
    }
    Shape shape;
    if (!lc_shape_make(&shape, dims, sizes.count, LICHEN_ERROR_FORMAT, reader->attempt->error)) {
        lc_abandon_as_is(reader->attempt);
    }
    return shape;
}

static void read_tensor(LiteReader *reader, FlatTable table, LiteTensor *tensor) {
    Attempt *attempt = reader->attempt;
    int64_t type = lc_flat_integer(attempt, table, TENSOR_TYPE, LICHEN_I8, 0);
    tensor->type = lc_lite_type(type);
    if (tensor->type == LICHEN_TYPE_UNKNOWN && type != RESOURCE_NUMBER && type != VARIANT_NUMBER) {
        lc_abandon(attempt, LICHEN_ERROR_UNSUPPORTED, "its type, %" PRId64 ", is not supported",
                   type);
    }
    tensor->shape = read_shape(reader, table);
    tensor->shape_signature = lc_flat_vector(attempt, table, TENSOR_SHAPE_SIGNATURE, LICHEN_I32);
    tensor->has_rank = tensor->shape.rank > 0 ||
                       lc_flat_integer(attempt, table, TENSOR_HAS_RANK, LICHEN_U8, 0) != 0;
    tensor->is_variable = lc_flat_integer(attempt, table, TENSOR_IS_VARIABLE, LICHEN_U8, 0) != 0;
    tensor->stored = lc_lite_read_elements(reader, table, tensor);
}

typedef struct Reading {
    LiteReader *reader;
    FlatVector tables;
    LiteSubgraph *subgraph;
    const char *name; /* Of the tensor at hand. */
} Reading;

static void read_all(void *context) {
    Reading *reading = context;
    LiteReader *reader = reading->reader;
    LiteTensor *tensors = reading->subgraph->tensors;
    for (int64_t i = 0; i < reading->tables.count; i++) {
        reading->name = NULL;
        FlatTable table = lc_flat_table_at(reader->attempt, reading->tables, i);
        const char *name = lc_flat_text(reader->attempt, table, TENSOR_NAME);
        lc_lite_spend(reader, (int64_t)strlen(name));
        reading->name =
            name[0] != '\0' ? name : lc_import_text(reader->import, "tensor_%" PRId64, i);
        tensors[i].name = reading->name;
        read_tensor(reader, table, &tensors[i]);
    }
    /* Scales may be in a later tensor. */
    for (int64_t i = 0; i < reading->tables.count; i++) {
        FlatTable table = lc_flat_table_at(reader->attempt, reading->tables, i);
        reading->name = tensors[i].name;
        if (type_is_integer(tensors[i].type)) {
            FlatTable scales = lc_flat_table(reader->attempt, table, TENSOR_QUANTIZATION);
            lc_lite_read_scales(reader, reading->subgraph, scales, &tensors[i]);
        }
    }
}

void lc_lite_read_tensors(LiteReader *reader, FlatVector tables, LiteSubgraph *subgraph) {
    enum { COST_OF_TENSOR = 16 };
    lc_lite_spend(reader, tables.count * COST_OF_TENSOR);
    subgraph->tensor_count = tables.count;
    subgraph->tensors = ALLOCATE(reader->attempt, LiteTensor, (size_t)tables.count);
    Reading reading = {reader, tables, subgraph, NULL};
    if (lc_attempt(reader->attempt, read_all, &reading)) {
        return;
    }
    if (reading.name != NULL) {
        lc_error_locate(reader->attempt->error, "tensor \"%.200s\"", reading.name);
    }
    lc_abandon_as_is(reader->attempt);
}
