#include "tensor_file/npy.h"

#include "base/integers.h"
#include "base/types.h"

#include <string.h>

static const uint8_t *to_row_major(Attempt *attempt, const NpyHeader *header,
                                   const uint8_t *elements) {
    const Shape *shape = &header->shape;
    size_t element_size = (size_t)header->element_size;
    int64_t count = shape_count(shape);
    int64_t strides[MAX_RANK];
    for (int axis = 0; axis < shape->rank; axis++) {
        strides[axis] = shape_span(shape, 0, axis) * header->element_size;
    }
    uint8_t *result = lc_allocate_in(attempt, attempt->arena, (size_t)count, element_size);
    int64_t index[MAX_RANK] = {0};
    for (int64_t i = 0; i < count; i++) {
        int64_t offset = 0;
        for (int axis = 0; axis < shape->rank; axis++) {
            offset += index[axis] * strides[axis];
        }
        memcpy(result + i * header->element_size, elements + offset, element_size);
        lc_shape_advance(shape, index);
    }
    return result;
}

static const uint8_t *swap_bytes(Attempt *attempt, const uint8_t *bytes, size_t size,
                                 size_t word_size) {
    uint8_t *result = ALLOCATE(attempt, uint8_t, size);
    for (size_t i = 0; i < size; i++) {
        result[i] = bytes[i ^ (word_size - 1)];
    }
    return result;
}

/* NumPy takes any byte but 0 as true, and kernels rely on 1. */
static const uint8_t *normalize_bools(Attempt *attempt, const uint8_t *bytes, size_t count) {
    uint8_t *result = ALLOCATE(attempt, uint8_t, count);
    for (size_t i = 0; i < count; i++) {
        result[i] = bytes[i] != 0;
    }
    return result;
}

static lichen_string encode_utf8(Attempt *attempt, const uint8_t *characters, int64_t count) {
    static const uint8_t lead_marks[] = {0x00, 0xC0, 0xE0, 0xF0};
    uint8_t *text = ALLOCATE(attempt, uint8_t, (size_t)count * 4);
    size_t size = 0;
    for (int64_t i = 0; i < count; i++) {
        int64_t code = lc_load_integer(LICHEN_U32, characters, i);
        if (code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) {
            lc_abandon(attempt, LICHEN_ERROR_FORMAT,
                       "a string holds U+%04" PRIX64 ", which is not a character", (uint64_t)code);
        }
        int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        text[size++] = (uint8_t)(lead_marks[trailing] | code >> 6 * trailing);
        for (int rest = trailing - 1; rest >= 0; rest--) {
            text[size++] = (uint8_t)(0x80 | (code >> 6 * rest & 0x3F));
        }
    }
    return (lichen_string){(const char *)text, size};
}

/* Strings are stored at one width, padded with zeros. */
static const lichen_string *read_strings(Attempt *attempt, const NpyHeader *header,
                                         const uint8_t *elements) {
    int64_t count = shape_count(&header->shape);
    lichen_string *strings = ALLOCATE(attempt, lichen_string, (size_t)count);
    for (int64_t i = 0; i < count; i++) {
        const uint8_t *element = elements + i * header->element_size;
        int64_t size = header->element_size;
        while (size > 0 && element[size - 1] == 0) {
            size--;
        }
        if (header->word_size == 1) {
            strings[i] = (lichen_string){(const char *)element, (size_t)size};
        } else {
            strings[i] = encode_utf8(attempt, element, divide_up(size, header->word_size));
        }
    }
    return strings;
}

StoredTensor lc_npy_read(Attempt *attempt, const FileContent *content) {
    NpyHeader header = lc_npy_read_header(attempt, content);
    int64_t size = multiply_saturating(shape_count(&header.shape), header.element_size);
    uint64_t available = content->size - header.size;
    if ((uint64_t)size > available) {
        lc_abandon(attempt, LICHEN_ERROR_FORMAT,
                   "the NumPy file is cut short: %s %s needs %" PRId64
                   " bytes, and it has %" PRIu64,
                   type_name(header.type), lc_shape_text(&header.shape).text, size, available);
    }
    const uint8_t *elements = content->bytes + header.size;
    if (header.is_fortran_order && size > 0) {
        elements = to_row_major(attempt, &header, elements);
    }
    if (header.is_big_endian) {
        elements = swap_bytes(attempt, elements, (size_t)size, (size_t)header.word_size);
    }
    StoredTensor tensor = {.type = header.type, .shape = header.shape, .data = elements};
    if (header.type == LICHEN_BOOL) {
        tensor.data = normalize_bools(attempt, elements, (size_t)size);
    } else if (header.type == LICHEN_STRING) {
        tensor.data = read_strings(attempt, &header, elements);
    }
    return tensor;
}
