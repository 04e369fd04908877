#include "npy.h"

#include "allocate.h"
#include "files.h"
#include "text.h"

#include <string.h>

/* NumPy's letter for each kind of element. */
static char kind_letter(lichen_type type) {
    static const char letters[] = {
        [LICHEN_BOOL] = 'b',      [LICHEN_I8] = 'i',        [LICHEN_I16] = 'i', [LICHEN_I32] = 'i',
        [LICHEN_I64] = 'i',       [LICHEN_U8] = 'u',        [LICHEN_U16] = 'u', [LICHEN_U32] = 'u',
        [LICHEN_U64] = 'u',       [LICHEN_F16] = 'f',       [LICHEN_F32] = 'f', [LICHEN_F64] = 'f',
        [LICHEN_COMPLEX64] = 'c', [LICHEN_COMPLEX128] = 'c'};
    if ((size_t)type >= COUNT_OF(letters) || letters[type] == 0) {
        return 'V';
    }
    return letters[type];
}

bool is_numpy_number(lichen_type type) {
    return kind_letter(type) != 'V';
}

static void write_header(NewFile *file, const lichen_value *tensor, char letter, size_t width) {
    enum { PREFIX_SIZE = 10, ALIGNMENT = 64 };
    const char *shape = "";
    for (int32_t axis = 0; axis < lichen_value_rank(tensor); axis++) {
        shape =
            join_text(shape, " ", format_text("%" PRId64 ",", lichen_value_shape(tensor)[axis]));
    }
    const char *dictionary =
        format_text("{'descr': '<%c%" PRIu64 "', 'fortran_order': False, 'shape': (%s)}", letter,
                    (uint64_t)width, shape);
    size_t size = ((PREFIX_SIZE + strlen(dictionary)) / ALIGNMENT + 1) * ALIGNMENT - PREFIX_SIZE;
    const uint8_t prefix[PREFIX_SIZE] = {0x93, 'N', 'U', 'M',           'P',
                                         'Y',  1,   0,   (uint8_t)size, (uint8_t)(size >> 8)};
    write_to_file(file, prefix, sizeof prefix);
    write_to_file(file, format_text("%-*s\n", (int)size - 1, dictionary), size);
}

/* Returns the number of characters, and stores them unless `characters` is NULL. */
static size_t decode_string(const lichen_string *string, int32_t *characters) {
    size_t count = 0;
    for (size_t done = 0; done < string->size; count++) {
        const char *next = string->bytes + done;
        int32_t character = take_character(&next, string->bytes + string->size);
        if (characters != NULL) {
            characters[count] = character;
        }
        done = (size_t)(next - string->bytes);
    }
    return count;
}

static void write_strings(NewFile *file, const lichen_value *tensor) {
    const lichen_string *strings = lichen_value_data(tensor);
    size_t count = lichen_value_count(tensor);
    bool is_unicode = true;
    for (size_t i = 0; i < count; i++) {
        is_unicode = is_unicode && is_utf8(strings[i].bytes, strings[i].size);
    }
    size_t width = 1;
    for (size_t i = 0; i < count; i++) {
        size_t length = is_unicode ? decode_string(&strings[i], NULL) : strings[i].size;
        width = length > width ? length : width;
    }
    write_header(file, tensor, is_unicode ? 'U' : 'S', width);

    int32_t *element = ALLOCATE(int32_t, width);
    size_t element_size = is_unicode ? width * sizeof *element : width;
    for (size_t i = 0; i < count; i++) {
        memset(element, 0, element_size);
        if (is_unicode) {
            decode_string(&strings[i], element);
        } else if (strings[i].size > 0) {
            memcpy(element, strings[i].bytes, strings[i].size);
        }
        write_to_file(file, element, element_size);
    }
}

void write_npy(const char *path, const lichen_value *tensor) {
    lichen_type type = lichen_value_type(tensor);
    NewFile file = begin_file(path);
    if (type == LICHEN_STRING) {
        write_strings(&file, tensor);
    } else {
        size_t size = lichen_type_size(type);
        write_header(&file, tensor, kind_letter(type), size);
        write_to_file(&file, lichen_value_data(tensor), lichen_value_count(tensor) * size);
    }
    finish_file(&file);
}
