#include "tflite_tree.h"

#include <string.h>

#include "base/flatbuffer.h"
#include "base/integers.h"

enum { OFFSET_BYTES = 4, MOST_PARTS = 1 << 14 };

/* A layout has a letter for each field of a table:
 *
 *     1 4 8        a number of so many bytes
 *     ?            an option's number, whose width only its operator knows
 *     b h i l f    a vector of bytes, of 16, 32 or 64 bits, or of floats
 *     others       see `tables`; a capital is a vector of them */
static const char model_layout[] = "4CGbDiEN";

static const struct {
    char letter;
    int union_number; /* In the field before it; 0 stands for any other. */
    const char *layout;
} tables[] = {
    {'c', 0, "1b44"},          /* OperatorCode */
    {'d', 0, "b88"},           /* Buffer */
    {'e', 0, "b4"},            /* Metadata and TensorMap */
    {'g', 0, "TiiOb"},         /* SubGraph */
    {'k', 0, "444"},           /* BlockwiseQuantization */
    {'n', 0, "EEbb4"},         /* SignatureDef */
    {'o', 0, "4ii1pb1bi881r"}, /* Operator */
    {'p', 17, "i"},            /* ReshapeOptions */
    {'p', 30, "i"},            /* SqueezeOptions */
    {'p', 111, "bb"},          /* VarHandleOptions */
    {'p', 115, "f"},           /* BucketizeOptions */
    {'p', 0, "????????"},      /* The other BuiltinOptions */
    {'q', 0, "fffl1k4"},       /* QuantizationParameters */
    {'r', 7, "1lll814"},       /* StablehloScatterOptions */
    {'r', 10, "lll"},          /* StablehloPadOptions */
    {'r', 13, "lllll4"},       /* StablehloReduceWindowOptions */
    {'r', 16, "lll8l1"},       /* StablehloGatherOptions */
    {'r', 21, "b4b14"},        /* StableHLOCompositeOptions */
    {'r', 0, "????"},          /* The other BuiltinOptions2 */
    {'s', 0, "iiV"},           /* SparsityParameters */
    {'t', 0, "i14bq1si1"},     /* Tensor */
    {'v', 0, "141x1x"},        /* DimensionMetadata */
    {'x', 2, "h"},             /* SparseIndexVector */
    {'x', 3, "b"},
    {'x', 0, "i"},
};

/* ---- Reading -------------------------------------------------------------------------------- */

typedef struct Reader {
    Attempt *attempt;
    int64_t parts_left; /* Tables may be shared, so the file's size is no bound. */
} Reader;

static Part read_table(Reader *reader, FlatTable table, const char *layout);

static const char *layout_of(char letter, int64_t union_number) {
    size_t i = 0;
    while (tables[i].letter != letter ||
           (tables[i].union_number != 0 && tables[i].union_number != union_number)) {
        i++;
    }
    return tables[i].layout;
}

static lichen_type type_of(char letter) {
    static const char letters[] = "148?bhilf";
    static const lichen_type types[] = {LICHEN_U8,  LICHEN_I32, LICHEN_I64, LICHEN_I64, LICHEN_U8,
                                        LICHEN_U16, LICHEN_I32, LICHEN_I64, LICHEN_F32};
    const char *found = strchr(letters, letter);
    return found != NULL ? types[found - letters] : LICHEN_TYPE_UNKNOWN;
}

static Part *allocate_parts(Reader *reader, int64_t count) {
    reader->parts_left -= count;
    if (reader->parts_left < 0) {
        lc_abandon(reader->attempt, LICHEN_ERROR_LIMIT, "the model has too many parts");
    }
    return ALLOCATE(reader->attempt, Part, (size_t)count);
}

/* Where a number is read wider than it is, the surplus bytes mean nothing to any reader. */
static Part read_number(Attempt *attempt, FlatTable table, int field, lichen_type type) {
    Part number = {PART_NUMBER, .type = type, .count = 1};
    number.elements = ALLOCATE(attempt, uint8_t, sizeof(int64_t));
    number.is_given = lc_flat_integer(attempt, table, field, LICHEN_U8, -1) >= 0;
    if (number.is_given) {
        const FileContent *file = table.file;
        int64_t offset = lc_load_integer(LICHEN_U16, file->bytes + table.vtable, 2 + field);
        int64_t position = (int64_t)table.position + offset;
        int64_t size = min_i64(type_size(type), (int64_t)file->size - position);
        memcpy(number.elements, file->bytes + position, (size_t)size);
    }
    return number;
}

static Part read_vector(Attempt *attempt, FlatTable table, int field, lichen_type type) {
    FlatVector vector = lc_flat_vector(attempt, table, field, type);
    Part borrowed = {PART_VECTOR, vector.data != NULL, type, vector.count,
                     .elements = (uint8_t *)vector.data};
    return copy_part(attempt, &borrowed);
}

static Part read_tables(Reader *reader, FlatVector vector, const char *layout) {
    Part list = {PART_TABLES, .count = vector.count, .parts = allocate_parts(reader, vector.count)};
    for (int64_t i = 0; i < vector.count; i++) {
        list.parts[i] = read_table(reader, lc_flat_table_at(reader->attempt, vector, i), layout);
    }
    return list;
}

static Part read_field(Reader *reader, FlatTable table, int field, char letter) {
    Attempt *attempt = reader->attempt;
    lichen_type type = type_of(letter);
    if (type != LICHEN_TYPE_UNKNOWN) {
        return letter < 'a' ? read_number(attempt, table, field, type)
                            : read_vector(attempt, table, field, type);
    }
    if (letter < 'a') {
        return read_tables(reader, lc_flat_tables(attempt, table, field),
                           layout_of((char)(letter - 'A' + 'a'), 0));
    }
    int64_t union_number = lc_flat_integer(attempt, table, field - 1, LICHEN_U8, 0);
    return read_table(reader, lc_flat_table(attempt, table, field),
                      layout_of(letter, union_number));
}

static Part read_table(Reader *reader, FlatTable table, const char *layout) {
    Part read = {PART_TABLE, table.file != NULL, .count = (int64_t)strlen(layout)};
    read.parts = allocate_parts(reader, read.count);
    for (int field = 0; field < read.count; field++) {
        read.parts[field] = read_field(reader, table, field, layout[field]);
    }
    return read;
}

Part read_tflite_tree(Attempt *attempt, const FileContent *content) {
    Reader reader = {attempt, MOST_PARTS};
    return read_table(&reader, lc_flat_root(attempt, content), model_layout);
}

Part copy_part(Attempt *attempt, const Part *part) {
    Part copy = *part;
    if (part->elements != NULL) {
        copy.elements = lc_duplicate_in(attempt, attempt->arena, part->elements,
                                        (size_t)(part->count * type_size(part->type)));
    } else if (part->parts != NULL) {
        copy.parts = ALLOCATE(attempt, Part, (size_t)part->count);
        for (int64_t i = 0; i < part->count; i++) {
            copy.parts[i] = copy_part(attempt, &part->parts[i]);
        }
    }
    return copy;
}

/* ---- Writing: each part comes before those in it, since offsets lead forwards ---------------- */

typedef struct Writer {
    Attempt *attempt;
    uint8_t *bytes;
    int64_t size;
    int64_t capacity;
} Writer;

static void write_part(Writer *writer, const Part *part, int64_t cell);

/* Returns the place of that many zeros. */
static int64_t reserve(Writer *writer, int64_t size) {
    int64_t place = writer->size;
    writer->size += round_up(size, OFFSET_BYTES);
    if (writer->size > writer->capacity) {
        lc_abandon(writer->attempt, LICHEN_ERROR_LIMIT, "the model has grown too large");
    }
    memset(writer->bytes + place, 0, (size_t)(writer->size - place));
    return place;
}

static void put_word(const Writer *writer, int64_t place, int64_t word) {
    lc_store_integer(LICHEN_I32, writer->bytes + place, 0, word);
}

static bool is_written(const Part *part) {
    bool has_content = part->is_given;
    for (int64_t i = 0; part->parts != NULL && i < part->count && !has_content; i++) {
        has_content = is_written(&part->parts[i]);
    }
    return has_content;
}

/* Bytes may be a text, and so get a terminator. */
static int64_t write_vector(Writer *writer, const Part *vector) {
    int64_t size = vector->count * type_size(vector->type);
    int64_t place = reserve(writer, OFFSET_BYTES + size + (vector->type == LICHEN_U8));
    put_word(writer, place, vector->count);
    if (size > 0) {
        memcpy(writer->bytes + place + OFFSET_BYTES, vector->elements, (size_t)size);
    }
    return place;
}

static int64_t write_tables(Writer *writer, const Part *list) {
    int64_t place = reserve(writer, OFFSET_BYTES * (1 + list->count));
    put_word(writer, place, list->count);
    for (int64_t i = 0; i < list->count; i++) {
        write_part(writer, &list->parts[i], place + OFFSET_BYTES * (1 + i));
    }
    return place;
}

static int64_t write_table(Writer *writer, const Part *table) {
    int64_t vtable_size = (int64_t)sizeof(uint16_t) * (2 + table->count);
    uint8_t *vtable = writer->bytes + reserve(writer, vtable_size);
    int64_t place = reserve(writer, OFFSET_BYTES);
    put_word(writer, place, writer->bytes + place - vtable);
    for (int64_t i = 0; i < table->count; i++) {
        const Part *field = &table->parts[i];
        bool is_number = field->kind == PART_NUMBER;
        if (is_written(field)) {
            int64_t cell = reserve(writer, is_number ? type_size(field->type) : OFFSET_BYTES);
            lc_store_integer(LICHEN_U16, vtable, 2 + i, cell - place);
        }
    }
    lc_store_integer(LICHEN_U16, vtable, 0, vtable_size);
    lc_store_integer(LICHEN_U16, vtable, 1, writer->size - place);
    for (int64_t i = 0; i < table->count; i++) {
        int64_t offset = lc_load_integer(LICHEN_U16, vtable, 2 + i);
        if (offset != 0) {
            write_part(writer, &table->parts[i], place + offset);
        }
    }
    return place;
}

/* The cell takes a number, or the offset of anything else. */
static void write_part(Writer *writer, const Part *part, int64_t cell) {
    if (part->kind == PART_NUMBER) {
        memcpy(writer->bytes + cell, part->elements, (size_t)type_size(part->type));
        return;
    }
    int64_t place = part->kind == PART_VECTOR  ? write_vector(writer, part)
                    : part->kind == PART_TABLE ? write_table(writer, part)
                                               : write_tables(writer, part);
    put_word(writer, cell, place - cell);
}

size_t write_tflite_tree(Attempt *attempt, const Part *model, uint8_t *bytes, size_t capacity) {
    static const char identifier[] = {'T', 'F', 'L', '3'};
    Writer writer = {attempt, ALLOCATE(attempt, uint8_t, capacity), 0, (int64_t)capacity};
    int64_t root = reserve(&writer, OFFSET_BYTES);
    memcpy(writer.bytes + reserve(&writer, sizeof identifier), identifier, sizeof identifier);
    write_part(&writer, model, root);
    memcpy(bytes, writer.bytes, (size_t)writer.size);
    return (size_t)writer.size;
}
