/* A tensor's stored elements, in the file or beside it. */
#include "base/integers.h"
#include "tflite/read_tensor.h"

#include <string.h>

enum { MODEL_EXTERNAL_FILES = 8, MODEL_EXTERNAL_BUFFERS };
enum { BUFFER_DATA, BUFFER_OFFSET, BUFFER_SIZE };
enum { EXTERNAL_ID, EXTERNAL_FILE, EXTERNAL_OFFSET, EXTERNAL_SIZE, EXTERNAL_PACKING };
enum { EXTERNAL_FILE_NAME };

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

const StoredTensor *lc_lite_read_elements(LiteReader *reader, FlatTable table,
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
