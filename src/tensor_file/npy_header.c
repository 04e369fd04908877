/* After a magic string, a version and a length, the header is a Python dictionary:
 *
 *     {'descr': '<f4', 'fortran_order': False, 'shape': (1, 3), } */
#include "tensor_file/npy_header.h"

#include "base/types.h"

#include <string.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_SIZE = sizeof magic - 1 };

typedef struct Parser {
    Attempt *attempt;
    const char *next; /* In a terminated text. */
} Parser;

static NORETURN void reject(const Parser *parser, const char *expected) {
    lc_abandon(parser->attempt, LICHEN_ERROR_FORMAT,
               "the NumPy header is damaged: expected %s at \"%.20s\"", expected, parser->next);
}

static bool accept(Parser *parser, const char *word) {
    parser->next += strspn(parser->next, " \t\r\n");
    bool is_there = strncmp(parser->next, word, strlen(word)) == 0;
    parser->next += is_there ? strlen(word) : 0;
    return is_there;
}

static void expect(Parser *parser, const char *word) {
    if (!accept(parser, word)) {
        reject(parser, word);
    }
}

static const char *take_text(Parser *parser) {
    if (!accept(parser, "'") && !accept(parser, "\"")) {
        reject(parser, "a quotation mark");
    }
    const char *start = parser->next;
    const char *end = strchr(start, start[-1]);
    if (end == NULL) {
        reject(parser, "a closing quotation mark");
    }
    parser->next = end + 1;
    return lc_duplicate_text(parser->attempt, start, (size_t)(end - start));
}

static int64_t take_size(Parser *parser) {
    size_t digits = strspn(parser->next, "0123456789");
    if (digits == 0 || digits > 18) {
        reject(parser, "a size");
    }
    int64_t size = 0;
    for (size_t i = 0; i < digits; i++) {
        size = size * 10 + (*parser->next++ - '0');
    }
    return size;
}

static Shape take_shape(Parser *parser) {
    int64_t dims[MAX_RANK] = {0};
    int64_t rank = 0;
    expect(parser, "(");
    for (; !accept(parser, ")"); rank++) {
        int64_t size = take_size(parser);
        if (rank < MAX_RANK) {
            dims[rank] = size;
        }
        accept(parser, "L"); /* Python 2's long integers. */
        accept(parser, ",");
    }
    Shape shape;
    if (!lc_shape_make(&shape, dims, rank, LICHEN_ERROR_FORMAT, parser->attempt->error)) {
        lc_abandon_as_is(parser->attempt);
    }
    return shape;
}

static lichen_type number_type(const char *code) {
    static const char *const codes[] = {
        [LICHEN_BOOL] = "b1",      [LICHEN_I8] = "i1",         [LICHEN_I16] = "i2",
        [LICHEN_I32] = "i4",       [LICHEN_I64] = "i8",        [LICHEN_U8] = "u1",
        [LICHEN_U16] = "u2",       [LICHEN_U32] = "u4",        [LICHEN_U64] = "u8",
        [LICHEN_F16] = "f2",       [LICHEN_F32] = "f4",        [LICHEN_F64] = "f8",
        [LICHEN_COMPLEX64] = "c8", [LICHEN_COMPLEX128] = "c16"};
    for (size_t type = 0; type < COUNT_OF(codes); type++) {
        if (codes[type] != NULL && strcmp(codes[type], code) == 0) {
            return (lichen_type)type;
        }
    }
    return LICHEN_TYPE_UNKNOWN;
}

static void take_type(Parser *parser, NpyHeader *header) {
    if (accept(parser, "[")) {
        lc_abandon(parser->attempt, LICHEN_ERROR_UNSUPPORTED,
                   "the array is structured; save each field as an array of its own");
    }
    const char *description = take_text(parser);
    const char *code = description + strspn(description, "<>|=");
    header->is_big_endian = description[0] == '>';
    if (code[0] == 'O') {
        lc_abandon(parser->attempt, LICHEN_ERROR_UNSUPPORTED,
                   "the array holds pickled Python objects; convert it with astype(numpy.float32) "
                   "or astype(str) before saving it");
    }
    if (code[0] == 'S' || code[0] == 'U') {
        int64_t characters = take_size(&(Parser){parser->attempt, code + 1});
        header->type = characters > 0 ? LICHEN_STRING : LICHEN_TYPE_UNKNOWN;
        header->word_size = code[0] == 'U' ? 4 : 1;
        header->element_size = characters * header->word_size;
    } else {
        header->type = number_type(code);
        header->element_size = type_size(header->type);
        header->word_size = code[0] == 'c' ? header->element_size / 2 : header->element_size;
    }
    if (header->type == LICHEN_TYPE_UNKNOWN) {
        lc_abandon(parser->attempt, LICHEN_ERROR_UNSUPPORTED,
                   "the array has the NumPy type '%.20s'; expected bools, strings, or numbers of "
                   "up to 64 bits",
                   description);
    }
}

static void take_dictionary(Parser *parser, NpyHeader *header) {
    bool has_shape = false;
    bool has_order = false;
    expect(parser, "{");
    while (!accept(parser, "}")) {
        const char *key = take_text(parser);
        expect(parser, ":");
        if (strcmp(key, "descr") == 0) {
            take_type(parser, header);
        } else if (strcmp(key, "shape") == 0) {
            header->shape = take_shape(parser);
            has_shape = true;
        } else if (strcmp(key, "fortran_order") == 0) {
            header->is_fortran_order = accept(parser, "True");
            has_order = header->is_fortran_order || accept(parser, "False");
        } else {
            reject(parser, "a known key before the value");
        }
        accept(parser, ",");
    }
    if (header->type == LICHEN_TYPE_UNKNOWN || !has_shape || !has_order) {
        lc_abandon(parser->attempt, LICHEN_ERROR_FORMAT,
                   "the NumPy header is damaged: it lacks descr, fortran_order or shape");
    }
}

bool lc_npy_recognize(const FileContent *content) {
    return content->size >= MAGIC_SIZE && memcmp(content->bytes, magic, MAGIC_SIZE) == 0;
}

static void require_bytes(Attempt *attempt, const FileContent *content, uint64_t size) {
    if (content->size < size) {
        lc_abandon(attempt, LICHEN_ERROR_FORMAT, "the NumPy file is cut short within its header");
    }
}

NpyHeader lc_npy_read_header(Attempt *attempt, const FileContent *content) {
    const size_t length_offset = MAGIC_SIZE + 2;
    if (!lc_npy_recognize(content)) {
        lc_abandon(attempt, LICHEN_ERROR_FORMAT, "it does not begin as a NumPy array does");
    }
    require_bytes(attempt, content, length_offset);
    int version = content->bytes[MAGIC_SIZE];
    if (version < 1 || version > 3) {
        lc_abandon(attempt, LICHEN_ERROR_UNSUPPORTED,
                   "the NumPy file has format version %d; expected 1, 2 or 3", version);
    }
    lichen_type length_type = version == 1 ? LICHEN_U16 : LICHEN_U32;
    size_t start = length_offset + (size_t)type_size(length_type);
    require_bytes(attempt, content, start);
    size_t length = (size_t)lc_load_integer(length_type, content->bytes + length_offset, 0);
    require_bytes(attempt, content, (uint64_t)start + length);

    NpyHeader header = {.size = start + length};
    const char *text = lc_duplicate_text(attempt, (const char *)content->bytes + start, length);
    take_dictionary(&(Parser){attempt, text}, &header);
    return header;
}
