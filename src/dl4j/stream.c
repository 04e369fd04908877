#include "dl4j/stream.h"

#include "base/types.h"

#include <string.h>

static void require_bytes(const Stream *stream, int64_t size) {
    if ((uint64_t)size > stream->size - stream->position) {
        lc_abandon(stream->attempt, LICHEN_ERROR_FORMAT, "it is cut short");
    }
}

static const uint8_t *take_bytes(Stream *stream, int64_t size) {
    require_bytes(stream, size);
    stream->position += (size_t)size;
    return stream->bytes + stream->position - size;
}

ALWAYS_INLINE uint64_t big_endian(const uint8_t *bytes, int size) {
    uint64_t number = 0;
    UNROLL_8
    for (int i = 0; i < size; i++) {
        number = number << 8 | bytes[i];
    }
    return number;
}

int64_t lc_stream_integer(Stream *stream, int size) {
    uint64_t sign = (uint64_t)1 << (8 * size - 1);
    return (int64_t)((big_endian(take_bytes(stream, size), size) ^ sign) - sign);
}

double lc_stream_real(Stream *stream) {
    int64_t bits = lc_stream_integer(stream, sizeof bits);
    return lc_load_real(LICHEN_F64, &bits, 0);
}

Word lc_stream_word(Stream *stream) {
    Word word = {""};
    size_t size = (size_t)big_endian(take_bytes(stream, 2), 2);
    memcpy(word.text, take_bytes(stream, (int64_t)size),
           size < sizeof word.text ? size : sizeof word.text - 1);
    return word;
}

/* ---- Arrays: a buffer that describes the shape, and then one of elements --------------------- */

typedef struct BufferHeader {
    BufferMode mode;
    int64_t count;
    Word type;
} BufferHeader;

static BufferMode read_mode(Stream *stream) {
    static const struct {
        const char *name;
        BufferMode mode;
    } modes[] = {{"HEAP", MODE_INT_SHAPE},
                 {"DIRECT", MODE_INT_SHAPE},
                 {"JAVACPP", MODE_INT_SHAPE},
                 {"LONG_SHAPE", MODE_LONG_SHAPE},
                 {"MIXED_DATA_TYPES", MODE_MIXED_TYPES}};
    Word word = lc_stream_word(stream);
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if (strcmp(word.text, modes[i].name) == 0) {
            return modes[i].mode;
        }
    }
    lc_abandon(stream->attempt, LICHEN_ERROR_FORMAT, "expected an ND4J array, but found \"%s\"",
               word.text);
}

static BufferHeader read_buffer_header(Stream *stream) {
    BufferHeader header = {.mode = read_mode(stream)};
    header.count = lc_stream_integer(stream, header.mode == MODE_INT_SHAPE ? 4 : 8);
    header.type = lc_stream_word(stream);
    return header;
}

/* The rank and the sizes are followed by the strides and three more numbers. Only vectors are
 * read, so none of those matters. */
static Shape read_shape(Stream *stream, const BufferHeader *header) {
    int size = strcmp(header->type.text, "LONG") == 0 ? 8 : 4;
    int64_t rank = lc_stream_integer(stream, size);
    if (rank < 0 || rank > MAX_RANK || header->count != 2 * rank + 4) {
        lc_abandon(stream->attempt, LICHEN_ERROR_FORMAT, "an array's shape is damaged");
    }
    int64_t dims[MAX_RANK];
    for (int axis = 0; axis < rank; axis++) {
        dims[axis] = lc_stream_integer(stream, size);
    }
    take_bytes(stream, (rank + 3) * size);
    Shape shape;
    if (!lc_shape_make(&shape, dims, rank, LICHEN_ERROR_FORMAT, stream->attempt->error)) {
        lc_abandon_as_is(stream->attempt);
    }
    return shape;
}

lichen_type lc_nd4j_float_type(const char *name) {
    static const struct {
        const char *name;
        lichen_type type;
    } types[] = {{"FLOAT", LICHEN_F32},
                 {"DOUBLE", LICHEN_F64},
                 {"HALF", LICHEN_F16},
                 {"BFLOAT16", LICHEN_BF16}};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (strcmp(name, types[i].name) == 0) {
            return types[i].type;
        }
    }
    return LICHEN_TYPE_UNKNOWN;
}

ArrayHeader lc_stream_array_header(Stream *stream) {
    BufferHeader of_shape = read_buffer_header(stream);
    Shape shape = read_shape(stream, &of_shape);
    BufferHeader of_data = read_buffer_header(stream);
    lichen_type type = lc_nd4j_float_type(of_data.type.text);
    if (type == LICHEN_TYPE_UNKNOWN) {
        lc_abandon(stream->attempt, LICHEN_ERROR_UNSUPPORTED,
                   "an array's type is %s; expected FLOAT, DOUBLE, HALF or BFLOAT16",
                   of_data.type.text);
    }
    if (of_data.count != shape_count(&shape)) {
        lc_abandon(stream->attempt, LICHEN_ERROR_FORMAT,
                   "an array of shape %s has %" PRId64 " elements", lc_shape_text(&shape).text,
                   of_data.count);
    }
    return (ArrayHeader){of_data.mode, type, shape.rank, of_data.count};
}

/* With a constant size, compilers make this a load, a swap and a store. */
ALWAYS_INLINE void swap_elements(const uint8_t *source, int64_t count, int size, uint8_t *target) {
    for (int64_t i = 0; i < count; i++, source += size, target += size) {
        uint64_t bits = big_endian(source, size);
        memcpy(target, &bits, (size_t)size);
    }
}

void lc_stream_array_elements(Stream *stream, const ArrayHeader *header, void *target) {
    int64_t size = type_size(header->type);
    const uint8_t *source = take_bytes(stream, header->count * size);
    if (size == 2) {
        swap_elements(source, header->count, 2, target);
    } else if (size == 4) {
        swap_elements(source, header->count, 4, target);
    } else {
        swap_elements(source, header->count, 8, target);
    }
}

double *lc_stream_reals(Stream *stream, Arena *arena, int64_t *count) {
    ArrayHeader header = lc_stream_array_header(stream);
    require_bytes(stream, header.count * type_size(header.type));
    double *reals = lc_allocate_in(stream->attempt, arena, (size_t)header.count, sizeof *reals);
    lc_stream_array_elements(stream, &header, reals);
    /* Backwards, since each element widens over those after it. */
    for (int64_t i = header.count - 1; i >= 0; i--) {
        reals[i] = lc_load_real(header.type, reals, i);
    }
    *count = header.count;
    return reals;
}
