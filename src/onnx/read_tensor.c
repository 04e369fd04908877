/* TensorProto, whose elements are raw bytes, an external file's, or a repeated field of numbers. */
#include "base/integers.h"
#include "onnx/model.h"

#include <string.h>

enum {
    TENSOR_DIMS = 1,
    TENSOR_DATA_TYPE = 2,
    TENSOR_SEGMENT = 3,
    TENSOR_FLOAT_DATA = 4,
    TENSOR_INT32_DATA = 5,
    TENSOR_STRING_DATA = 6,
    TENSOR_INT64_DATA = 7,
    TENSOR_NAME = 8,
    TENSOR_RAW_DATA = 9,
    TENSOR_DOUBLE_DATA = 10,
    TENSOR_UINT64_DATA = 11,
    TENSOR_EXTERNAL_DATA = 13,
    TENSOR_DATA_LOCATION = 14
};

enum { LOCATION_EXTERNAL = 1 };

/* All that the message says, apart from the repeated fields of elements. */
typedef struct TensorSource {
    Import *import;
    ProtoReader message;
    OnnxTensor *tensor;
    IntegerList dims;
    int64_t type;
    lichen_string raw;
    bool is_segment;
    bool is_external;
    const char *location; /* These three are NULL if absent. */
    const char *offset;
    const char *length;
} TensorSource;

/* The repeated field that holds a type's elements, and how many bytes each number there gives. */
typedef struct NumberField {
    uint32_t field;
    WireType wire;
    size_t width;
} NumberField;

static void read_external_entry(const ProtoReader *field, TensorSource *source) {
    lichen_metadata entry = lc_onnx_read_entry(field);
    if (strcmp(entry.key, "location") == 0) {
        source->location = entry.value;
    } else if (strcmp(entry.key, "offset") == 0) {
        source->offset = entry.value;
    } else if (strcmp(entry.key, "length") == 0) {
        source->length = entry.value;
    }
}

static void read_fields(TensorSource *source) {
    ProtoReader reader = source->message;
    while (lc_proto_next(&reader)) {
        switch (reader.field) {
        case TENSOR_DIMS:
            lc_onnx_read_integers(&reader, &source->dims);
            break;
        case TENSOR_DATA_TYPE:
            source->type = lc_proto_integer(&reader);
            break;
        case TENSOR_SEGMENT:
            source->is_segment = true;
            break;
        case TENSOR_NAME:
            source->tensor->name = lc_proto_bytes(&reader);
            break;
        case TENSOR_RAW_DATA:
            source->raw = lc_proto_bytes(&reader);
            break;
        case TENSOR_EXTERNAL_DATA:
            read_external_entry(&reader, source);
            break;
        case TENSOR_DATA_LOCATION:
            source->is_external = lc_proto_integer(&reader) == LOCATION_EXTERNAL;
            break;
        default:
            break;
        }
    }
}

/* Six-bit floats are packed only as raw bytes; in a field of numbers, each has its own. */
static bool is_packed(const TensorSource *source) {
    lichen_type type = source->tensor->stored.type;
    int bits = lc_type_info(type)->bits;
    bool is_raw = source->is_external || source->raw.size > 0;
    return bits < 8 && type != LICHEN_BOOL && (is_raw || 8 % bits == 0);
}

static uint64_t bytes_in_file(const TensorSource *source) {
    const StoredTensor *stored = &source->tensor->stored;
    int64_t count = shape_count(&stored->shape);
    if (is_packed(source)) {
        return (uint64_t)divide_up(count * lc_type_info(stored->type)->bits, 8);
    }
    return (uint64_t)(count * type_size(stored->type));
}

static void require_amount(const TensorSource *source, uint64_t found, uint64_t expected,
                           const char *unit) {
    const StoredTensor *stored = &source->tensor->stored;
    if (found != expected) {
        lc_abandon(source->message.attempt, LICHEN_ERROR_FORMAT,
                   "found %" PRIu64 " %s; expected %" PRIu64 " for %s %s", found, unit, expected,
                   type_name(stored->type), lc_shape_text(&stored->shape).text);
    }
}

static uint64_t parse_byte_count(Attempt *attempt, const char *key, const char *text) {
    size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits > 18 || text[digits] != '\0') {
        lc_abandon(attempt, LICHEN_ERROR_FORMAT,
                   "the %s of its external data is \"%s\"; expected a number of bytes", key, text);
    }
    uint64_t count = 0;
    for (size_t i = 0; i < digits; i++) {
        count = 10 * count + (uint64_t)(text[i] - '0');
    }
    return count;
}

static void use_external_data(const TensorSource *source, StoredTensor *stored) {
    Attempt *attempt = source->message.attempt;
    if (source->import == NULL) {
        lc_abandon(attempt, LICHEN_ERROR_UNSUPPORTED,
                   "its data is in another file, which is supported only within a model");
    }
    if (source->location == NULL) {
        lc_abandon(attempt, LICHEN_ERROR_FORMAT, "its data is external, but has no location");
    }
    uint64_t size = bytes_in_file(source);
    uint64_t offset = source->offset ? parse_byte_count(attempt, "offset", source->offset) : 0;
    uint64_t length = source->length ? parse_byte_count(attempt, "length", source->length) : 0;
    if (length != 0) {
        require_amount(source, length, size, "bytes of external data");
    }
    const FileContent *file = lc_import_external_data(source->import, source->location);
    if (offset + size > file->size) {
        lc_abandon(attempt, LICHEN_ERROR_FORMAT,
                   "it needs %" PRIu64 " bytes from offset %" PRIu64
                   " of \"%s\", but that file has %zu",
                   size, offset, source->location, file->size);
    }
    if (size > 0) {
        stored->data = file->bytes + offset;
        stored->is_mapped = file->source == CONTENT_MAPPED;
    }
}

static void use_in_place(const TensorSource *source, StoredTensor *stored, const void *data) {
    stored->data = data;
    stored->is_mapped = source->import != NULL && source->import->content->source == CONTENT_MAPPED;
}

static void read_strings(const TensorSource *source, StoredTensor *stored) {
    StringList strings = {0};
    ProtoReader reader = source->message;
    while (lc_proto_next(&reader)) {
        if (reader.field == TENSOR_STRING_DATA) {
            LIST_APPEND(reader.attempt, strings, lc_proto_bytes(&reader));
        }
    }
    require_amount(source, strings.count, (uint64_t)shape_count(&stored->shape), "strings");
    if (strings.count > 0) {
        stored->data = strings.items;
    }
}

static NumberField number_field(lichen_type type) {
    size_t size = (size_t)type_size(type);
    switch (type) {
    case LICHEN_F32:
    case LICHEN_COMPLEX64:
        return (NumberField){TENSOR_FLOAT_DATA, WIRE_FIXED32, 4};
    case LICHEN_F64:
    case LICHEN_COMPLEX128:
        return (NumberField){TENSOR_DOUBLE_DATA, WIRE_FIXED64, 8};
    case LICHEN_I64:
        return (NumberField){TENSOR_INT64_DATA, WIRE_VARINT, size};
    case LICHEN_U32:
    case LICHEN_U64:
        return (NumberField){TENSOR_UINT64_DATA, WIRE_VARINT, size};
    default:
        return (NumberField){TENSOR_INT32_DATA, WIRE_VARINT, size};
    }
}

/* The field's bytes if they are one packed run of floats of the right size, or else NULL. */
static const void *find_packed_run(ProtoReader reader, NumberField format, uint64_t size) {
    while (format.wire != WIRE_VARINT && lc_proto_next(&reader)) {
        if (reader.field == format.field && reader.wire == WIRE_BYTES) {
            lichen_string run = lc_proto_bytes(&reader);
            return run.size == size ? run.bytes : NULL;
        }
    }
    return NULL;
}

/* Counts the field's numbers, and writes them to `bytes` unless that is NULL. */
static uint64_t decode_numbers(ProtoReader reader, NumberField format, uint8_t *bytes) {
    uint64_t count = 0;
    while (lc_proto_next(&reader)) {
        if (reader.field != format.field) {
            continue;
        }
        ProtoReader numbers = lc_proto_numbers(&reader, format.wire);
        for (; lc_proto_next_number(&numbers); count++) {
            for (size_t i = 0; bytes != NULL && i < format.width; i++) {
                *bytes++ = (uint8_t)(numbers.bits >> 8 * i);
            }
        }
    }
    return count;
}

static void read_numbers(const TensorSource *source, StoredTensor *stored) {
    NumberField format = number_field(stored->type);
    uint64_t size = bytes_in_file(source);
    const void *run = find_packed_run(source->message, format, size);
    if (run != NULL) {
        use_in_place(source, stored, run);
        return;
    }
    /* Counting first keeps a false shape from claiming memory. */
    uint64_t count = decode_numbers(source->message, format, NULL);
    require_amount(source, count, size / format.width, "numbers");
    uint8_t *bytes = ALLOCATE(source->message.attempt, uint8_t, (size_t)size);
    decode_numbers(source->message, format, bytes);
    stored->data = bytes;
}

/* Gives each element a byte of its own. In the file, the first has the lowest bits. */
static void unpack(Attempt *attempt, StoredTensor *stored) {
    int bits = lc_type_info(stored->type)->bits;
    int64_t count = shape_count(&stored->shape);
    const uint8_t *packed = stored->data;
    uint8_t *elements = ALLOCATE(attempt, uint8_t, (size_t)count);
    for (int64_t i = 0; i < count; i++) {
        /* An element may begin in one byte and end in the next. */
        int pair = packed[i * bits / 8] | packed[((i + 1) * bits - 1) / 8] << 8;
        elements[i] = (uint8_t)(pair >> i * bits % 8 & ((1 << bits) - 1));
    }
    stored->data = elements;
    stored->is_mapped = false;
}

static void read_type_and_shape(const TensorSource *source, StoredTensor *stored) {
    Attempt *attempt = source->message.attempt;
    if (source->type <= 0 || source->type > INT32_MAX) {
        lc_abandon(attempt, LICHEN_ERROR_FORMAT,
                   "its element type is %" PRId64 "; expected one of ONNX's", source->type);
    }
    stored->type = (lichen_type)source->type;
    if (type_size(stored->type) == 0) {
        lc_abandon(attempt, LICHEN_ERROR_UNSUPPORTED,
                   "the element type %" PRId64 " is not supported", source->type);
    }
    if (!lc_shape_make(&stored->shape, source->dims.items, (int64_t)source->dims.count,
                       LICHEN_ERROR_FORMAT, attempt->error)) {
        lc_abandon_as_is(attempt);
    }
}

static void read_content(void *context) {
    static const int64_t no_elements[1] = {0};
    const TensorSource *source = context;
    StoredTensor *stored = &source->tensor->stored;
    if (source->is_segment) {
        lc_abandon(source->message.attempt, LICHEN_ERROR_UNSUPPORTED,
                   "it is one segment of a tensor; only whole ones are supported");
    }
    read_type_and_shape(source, stored);
    stored->data = no_elements;
    if (stored->type == LICHEN_STRING) {
        read_strings(source, stored);
    } else if (source->is_external) {
        use_external_data(source, stored);
    } else if (source->raw.size > 0) {
        require_amount(source, source->raw.size, bytes_in_file(source), "bytes of data");
        use_in_place(source, stored, source->raw.bytes);
    } else {
        read_numbers(source, stored);
    }
    if (is_packed(source)) {
        unpack(source->message.attempt, stored);
    }
}

OnnxTensor *lc_onnx_read_tensor(Import *import, ProtoReader reader) {
    Attempt *attempt = reader.attempt;
    OnnxTensor *tensor = ALLOCATE(attempt, OnnxTensor, 1);
    TensorSource source = {.import = import, .message = reader, .tensor = tensor};
    read_fields(&source);
    if (!lc_attempt(attempt, read_content, &source)) {
        lc_error_locate(attempt->error, "the tensor \"%s\"", lc_spell(attempt, tensor->name));
        lc_abandon_as_is(attempt);
    }
    return tensor;
}
