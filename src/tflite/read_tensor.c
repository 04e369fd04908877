/* A subgraph's tensors: their declarations, scales and stored elements. */
#include "base/integers.h"
#include "tflite/reader.h"

#include <math.h>
#include <string.h>

enum { MODEL_EXTERNAL_FILES = 8, MODEL_EXTERNAL_BUFFERS };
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
enum { BUFFER_DATA, BUFFER_OFFSET, BUFFER_SIZE };
enum { EXTERNAL_ID, EXTERNAL_FILE, EXTERNAL_OFFSET, EXTERNAL_SIZE, EXTERNAL_PACKING };
enum { EXTERNAL_FILE_NAME };
enum { SCALES = 2, ZERO_POINTS, DETAILS_KIND, DETAILS, SCALES_AXIS };
enum { DETAILS_NONE, DETAILS_CUSTOM, DETAILS_BLOCKWISE };
enum { BLOCK_SCALES, BLOCK_ZERO_POINTS, BLOCK_SIZE };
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

/* ---- Finding the bytes ---------------------------------------------------------------------- */

FileContent lc_lite_file_part(LiteReader *reader, const FileContent *file, int64_t offset,
                              int64_t size) {
    if ((uint64_t)offset > file->size || (uint64_t)size > file->size - (uint64_t)offset) {
        lc_abandon(reader->attempt, LICHEN_ERROR_FORMAT,
                   "the file is cut short: a buffer takes %" PRIu64 " bytes at %" PRIu64
                   ", but there are only %" PRIu64,
                   (uint64_t)size, (uint64_t)offset, (uint64_t)file->size);
    }
    return (FileContent){file->bytes + offset, (size_t)size, file->source};
}

/* A FlatBuffer ends at 2 GiB, so a large model's buffers follow it. An offset of 1 is a writer's
 * placeholder. */
FileContent lc_lite_read_buffer(LiteReader *reader, int64_t index) {
    Attempt *attempt = reader->attempt;
    if (index == 0 && reader->buffers.count == 0) {
        return (FileContent){0};
    }
    lc_lite_checked_index(reader, index, reader->buffers.count, "buffer");
    FlatTable buffer = lc_flat_table_at(attempt, reader->buffers, index);
    int64_t offset = lc_flat_integer(attempt, buffer, BUFFER_OFFSET, LICHEN_U64, 0);
    if (offset != 0 && offset != 1) {
        int64_t size = lc_flat_integer(attempt, buffer, BUFFER_SIZE, LICHEN_U64, 0);
        return lc_lite_file_part(reader, buffer.file, offset, size);
    }
    FlatVector data = lc_flat_vector(attempt, buffer, BUFFER_DATA, LICHEN_U8);
    return (FileContent){data.data, (size_t)data.count, buffer.file->source};
}

static void index_external_buffers(LiteReader *reader) {
    Attempt *attempt = reader->attempt;
    FlatVector tables = lc_flat_tables(attempt, reader->root, MODEL_EXTERNAL_BUFFERS);
    FlatTable *buffers = ALLOCATE(attempt, FlatTable, (size_t)tables.count);
    int64_t *ids = ALLOCATE(attempt, int64_t, (size_t)tables.count);
    for (int64_t i = 0; i < tables.count; i++) {
        buffers[i] = lc_flat_table_at(attempt, tables, i);
        ids[i] = lc_flat_integer(attempt, buffers[i], EXTERNAL_ID, LICHEN_U32, 0);
        lc_table_put(attempt, &reader->external_buffers, &ids[i], sizeof *ids, &buffers[i]);
    }
}

/* Part of a file beside the model. */
static FileContent read_external_buffer(LiteReader *reader, int64_t id) {
    Attempt *attempt = reader->attempt;
    if (reader->external_buffers.count == 0) {
        index_external_buffers(reader);
    }
    const FlatTable *buffer = lc_table_find(&reader->external_buffers, &id, sizeof id);
    if (buffer == NULL) {
        lc_abandon(attempt, LICHEN_ERROR_FORMAT, "the model has no external buffer %" PRId64, id);
    }
    const char *packing = lc_flat_text(attempt, *buffer, EXTERNAL_PACKING);
    if (packing[0] != '\0' && strcmp(packing, "unpacked") != 0) {
        lc_abandon(attempt, LICHEN_ERROR_UNSUPPORTED,
                   "external weights packed as \"%.80s\" are not supported", packing);
    }
    FlatVector files = lc_flat_tables(attempt, reader->root, MODEL_EXTERNAL_FILES);
    int64_t index = lc_flat_integer(attempt, *buffer, EXTERNAL_FILE, LICHEN_U32, 0);
    lc_lite_checked_index(reader, index, files.count, "external file");
    const char *name =
        lc_flat_text(attempt, lc_flat_table_at(attempt, files, index), EXTERNAL_FILE_NAME);
    const FileContent *file = lc_import_external_data(reader->import, name);
    return lc_lite_file_part(reader, file,
                             lc_flat_integer(attempt, *buffer, EXTERNAL_OFFSET, LICHEN_U64, 0),
                             lc_flat_integer(attempt, *buffer, EXTERNAL_SIZE, LICHEN_U64, 0));
}

/* ---- Decoding them -------------------------------------------------------------------------- */

/* A count, an offset for each string and for the end, and then the bytes. */
static const lichen_string *read_strings(LiteReader *reader, FileContent content, int64_t count) {
    int64_t start = (count + 2) * (int64_t)sizeof(int32_t);
    bool is_valid =
        (uint64_t)start <= content.size && lc_load_integer(LICHEN_I32, content.bytes, 0) == count;
    lc_lite_spend(reader, is_valid ? count : 0);
    lichen_string *strings = ALLOCATE(reader->attempt, lichen_string, is_valid ? (size_t)count : 0);
    for (int64_t i = 0; i < count && is_valid; i++) {
        int64_t first = lc_load_integer(LICHEN_I32, content.bytes, i + 1);
        int64_t end = lc_load_integer(LICHEN_I32, content.bytes, i + 2);
        is_valid = first >= start && end >= first && (uint64_t)end <= content.size;
        if (is_valid) {
            strings[i] =
                (lichen_string){(const char *)content.bytes + first, (size_t)(end - first)};
        }
    }
    if (!is_valid) {
        lc_abandon(reader->attempt, LICHEN_ERROR_FORMAT,
                   "its buffer does not hold %" PRId64 " strings", count);
    }
    return strings;
}

/* Types narrower than a byte are packed with the first element in the lowest bits. */
static const uint8_t *unpack(LiteReader *reader, const uint8_t *packed, int bits, int64_t count) {
    lc_lite_spend(reader, count * bits / 8);
    uint8_t *elements = ALLOCATE(reader->attempt, uint8_t, (size_t)count);
    for (int64_t i = 0; i < count; i++) {
        int64_t bit = i * bits;
        elements[i] = (uint8_t)(packed[bit / 8] >> bit % 8 & ((1 << bits) - 1));
    }
    return elements;
}

static int stored_bits(lichen_type type) {
    bool is_packed = type_is_integer(type) && lc_type_info(type)->bits < 8;
    return is_packed ? lc_type_info(type)->bits : 8 * (int)type_size(type);
}

static StoredTensor decode(LiteReader *reader, FileContent content, lichen_type type, Shape shape) {
    int64_t count = shape_count(&shape);
    int bits = stored_bits(type);
    if (type == LICHEN_STRING) {
        return (StoredTensor){type, shape, .data = read_strings(reader, content, count)};
    }
    int64_t bytes = divide_up(count * bits, 8);
    if ((uint64_t)bytes > content.size) {
        lc_abandon(reader->attempt, LICHEN_ERROR_FORMAT,
                   "its buffer has %" PRIu64 " bytes; expected %" PRId64 ", for %s %s",
                   (uint64_t)content.size, bytes, type_name(type), lc_shape_text(&shape).text);
    }
    if (bits < 8) {
        return (StoredTensor){type, shape, .data = unpack(reader, content.bytes, bits, count)};
    }
    return (StoredTensor){type, shape, content.bytes, content.source == CONTENT_MAPPED};
}

/* Signatures share their weights' buffers, which are unpacked and counted once. */
static StoredTensor decode_shared(LiteReader *reader, FileContent content,
                                  const LiteTensor *tensor) {
    Attempt *attempt = reader->attempt;
    int64_t count = shape_count(&tensor->shape);
    uint64_t key[] = {(uintptr_t)content.bytes, content.size, (uint64_t)tensor->type,
                      (uint64_t)count};
    StoredTensor *decoded = lc_table_find(&reader->decoded, key, sizeof key);
    if (decoded == NULL) {
        decoded = ALLOCATE(attempt, StoredTensor, 1);
        *decoded = decode(reader, content, tensor->type, tensor->shape);
        lc_table_put(attempt, &reader->decoded,
                     lc_duplicate_in(attempt, attempt->arena, key, sizeof key), sizeof key,
                     decoded);
        reader->import->description->parameters += (uint64_t)count;
    }
    return (StoredTensor){tensor->type, tensor->shape, decoded->data, decoded->is_mapped};
}

static const StoredTensor *read_elements(LiteReader *reader, FlatTable table,
                                         const LiteTensor *tensor) {
    Attempt *attempt = reader->attempt;
    int64_t external = lc_flat_integer(attempt, table, TENSOR_EXTERNAL_BUFFER, LICHEN_U32, 0);
    int64_t buffer = lc_flat_integer(attempt, table, TENSOR_BUFFER, LICHEN_U32, 0);
    FileContent content = external != 0 ? read_external_buffer(reader, external)
                                        : lc_lite_read_buffer(reader, buffer);
    FlatTable sparsity = lc_flat_table(attempt, table, TENSOR_SPARSITY);
    if (tensor->type == LICHEN_TYPE_UNKNOWN || (content.size == 0 && sparsity.file == NULL)) {
        return NULL;
    }
    StoredTensor *stored = ALLOCATE(attempt, StoredTensor, 1);
    if (sparsity.file == NULL) {
        *stored = decode_shared(reader, content, tensor);
    } else {
        int64_t count = (int64_t)content.size * 8 / stored_bits(tensor->type);
        StoredTensor values = decode(reader, content, tensor->type, SHAPE(count));
        *stored =
            (StoredTensor){tensor->type, tensor->shape,
                           .data = lc_lite_densify(reader, sparsity, &values, &tensor->shape)};
        reader->import->description->parameters += (uint64_t)shape_count(&tensor->shape);
    }
    return stored;
}

/* ---- Scales --------------------------------------------------------------------------------- */

static bool is_all_zeros(FlatVector integers) {
    for (int64_t i = 0; i < integers.count; i++) {
        if (flat_integer_at(integers, i) != 0) {
            return false;
        }
    }
    return true;
}

static const LiteScales *read_axis_scales(LiteReader *reader, FlatTable table, const Shape *shape,
                                          FlatVector scales, FlatVector zero_points) {
    int64_t axis = lc_flat_integer(reader->attempt, table, SCALES_AXIS, LICHEN_I32, 0);
    /* Old converters gave a bias the axis of its weights. */
    axis = shape->rank == 1 ? 0 : axis;
    if (axis < 0 || axis >= shape->rank || shape->dims[axis] != scales.count) {
        lc_abandon(reader->attempt, LICHEN_ERROR_FORMAT,
                   "it has %" PRId64 " scales for axis %" PRId64 " of the shape %s", scales.count,
                   axis, lc_shape_text(shape).text);
    }
    Shape spread = *shape;
    for (int i = 0; i < spread.rank; i++) {
        spread.dims[i] = i == axis ? scales.count : 1;
    }
    LiteScales *read = ALLOCATE(reader->attempt, LiteScales, 1);
    read->scales = (StoredTensor){LICHEN_F32, spread, .data = scales.data};
    if (is_all_zeros(zero_points)) {
        return read;
    }
    if (zero_points.count != scales.count && zero_points.count != 1) {
        lc_abandon(reader->attempt, LICHEN_ERROR_FORMAT,
                   "it has %" PRId64 " scales but %" PRId64 " zero points", scales.count,
                   zero_points.count);
    }
    spread.dims[axis] = zero_points.count;
    read->zero_points = (StoredTensor){LICHEN_I64, spread, .data = zero_points.data};
    return read;
}

/* One number for each block, from another tensor of the subgraph. */
static StoredTensor read_for_blocks(LiteReader *reader, const LiteSubgraph *subgraph, int64_t index,
                                    Shape blocks) {
    lc_lite_checked_index(reader, index, subgraph->tensor_count, "tensor");
    const StoredTensor *stored = subgraph->tensors[index].stored;
    if (stored == NULL || !type_is_number(stored->type) || shape_count(&blocks) == 0 ||
        shape_count(&stored->shape) != shape_count(&blocks)) {
        lc_abandon(reader->attempt, LICHEN_ERROR_FORMAT,
                   "tensor %" PRId64 " does not hold a number for each of its blocks, %s", index,
                   lc_shape_text(&blocks).text);
    }
    return (StoredTensor){stored->type, blocks, stored->data, stored->is_mapped};
}

static const LiteScales *read_block_scales(LiteReader *reader, const LiteSubgraph *subgraph,
                                           FlatTable details, Shape shape) {
    Attempt *attempt = reader->attempt;
    LiteScales *read = ALLOCATE(attempt, LiteScales, 1);
    read->block = lc_flat_integer(attempt, details, BLOCK_SIZE, LICHEN_I32, 0);
    if (read->block < 1 || shape.rank == 0) {
        lc_abandon(attempt, LICHEN_ERROR_FORMAT, "the shape %s has no blocks of %" PRId64,
                   lc_shape_text(&shape).text, read->block);
    }
    shape.dims[shape.rank - 1] = divide_up(shape.dims[shape.rank - 1], read->block);
    int64_t scales = lc_flat_integer(attempt, details, BLOCK_SCALES, LICHEN_I32, 0);
    int64_t zero_points = lc_flat_integer(attempt, details, BLOCK_ZERO_POINTS, LICHEN_I32, 0);
    read->scales = read_for_blocks(reader, subgraph, scales, shape);
    if (zero_points >= 0) {
        read->zero_points = read_for_blocks(reader, subgraph, zero_points, shape);
    }
    return read;
}

static void read_scales(LiteReader *reader, const LiteSubgraph *subgraph, FlatTable table,
                        LiteTensor *tensor) {
    Attempt *attempt = reader->attempt;
    int64_t kind = lc_flat_integer(attempt, table, DETAILS_KIND, LICHEN_U8, DETAILS_NONE);
    if (kind == DETAILS_BLOCKWISE) {
        FlatTable details = lc_flat_table(attempt, table, DETAILS);
        tensor->scales = read_block_scales(reader, subgraph, details, tensor->shape);
        return;
    }
    if (kind != DETAILS_NONE) {
        lc_abandon(attempt, LICHEN_ERROR_UNSUPPORTED, "its %s quantisation is not supported",
                   kind == DETAILS_CUSTOM ? "custom" : "multi-axis");
    }
    FlatVector scales = lc_flat_vector(attempt, table, SCALES, LICHEN_F32);
    FlatVector zero_points = lc_flat_vector(attempt, table, ZERO_POINTS, LICHEN_I64);
    lc_lite_spend(reader, zero_points.count);
    if (scales.count > 1) {
        tensor->scales = read_axis_scales(reader, table, &tensor->shape, scales, zero_points);
    } else if (scales.count == 1) {
        tensor->scale = lc_load_real(LICHEN_F32, scales.data, 0);
        tensor->zero_point = zero_points.count > 0 ? flat_integer_at(zero_points, 0) : 0;
    }
    if (!isfinite(tensor->scale) || tensor->zero_point != (int32_t)tensor->zero_point) {
        lc_abandon(attempt, LICHEN_ERROR_FORMAT,
                   "its scale is not finite, or its zero point is past 32 bits");
    }
}

/* ---- Tensors -------------------------------------------------------------------------------- */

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
    tensor->stored = read_elements(reader, table, tensor);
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
            read_scales(reader, reading->subgraph, scales, &tensors[i]);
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
