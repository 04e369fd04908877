#include "base/flexbuffer.h"

#include <string.h>

typedef enum FlexType {
    FLEX_NULL = 0,
    FLEX_INT = 1,
    FLEX_UINT = 2,
    FLEX_FLOAT = 3,
    FLEX_KEY = 4,
    FLEX_STRING = 5,
    FLEX_INDIRECT_INT = 6,
    FLEX_INDIRECT_UINT = 7,
    FLEX_INDIRECT_FLOAT = 8,
    FLEX_MAP = 9,
    FLEX_VECTOR = 10,
    FLEX_VECTOR_INT = 11, /* Then of uints and of floats. */
    FLEX_VECTOR_KEY = 14,
    FLEX_VECTOR_STRING = 15,
    FLEX_VECTOR_INT2 = 16, /* Then of two uints and two floats, and likewise of three and four. */
    FLEX_VECTOR_FLOAT4 = 24,
    FLEX_BLOB = 25,
    FLEX_BOOL = 26,
    FLEX_VECTOR_BOOL = 36
} FlexType;

/* Once it has failed, it reads only zeros. */
typedef struct FlexReader {
    Attempt *attempt;
    const char *bytes;
    int64_t size;
    int64_t allowance; /* Values may be shared, so the size alone does not bound the work. */
    bool has_failed;
} FlexReader;

/* A scalar lies at `place` itself. For anything else, that holds how far back it lies. */
typedef struct FlexValue {
    int64_t place;
    int64_t place_width;
    int type;
    int64_t width; /* Of what it points to. */
} FlexValue;

static bool require(FlexReader *reader, bool condition) {
    reader->has_failed |= !condition;
    return !reader->has_failed;
}

static bool spend(FlexReader *reader, int64_t cost) {
    reader->allowance -= cost;
    return require(reader, reader->allowance >= 0);
}

/* ---- Scalars -------------------------------------------------------------------------------- */

/* `kind` is FLEX_INT, FLEX_UINT or FLEX_FLOAT. */
static Number read_number(FlexReader *reader, int64_t place, int64_t width, int kind) {
    static const lichen_type types[][9] = {
        [FLEX_INT] = {[1] = LICHEN_I8, [2] = LICHEN_I16, [4] = LICHEN_I32, [8] = LICHEN_I64},
        [FLEX_UINT] = {[1] = LICHEN_U8, [2] = LICHEN_U16, [4] = LICHEN_U32, [8] = LICHEN_U64},
        [FLEX_FLOAT] = {[4] = LICHEN_F32, [8] = LICHEN_F64}};
    lichen_type type = width <= 8 ? types[kind][width] : LICHEN_TYPE_UNKNOWN;
    if (!require(reader,
                 type != LICHEN_TYPE_UNKNOWN && place >= 0 && place <= reader->size - width)) {
        return (Number){0};
    }
    return lc_load_number(type, reader->bytes + place, 0);
}

/* A count, a width or an offset, none of which can exceed the size. */
static int64_t read_size(FlexReader *reader, int64_t place, int64_t width) {
    int64_t size = read_number(reader, place, width, FLEX_UINT).integer;
    return require(reader, size >= 0 && size <= reader->size) ? size : 0;
}

static int64_t target_of(FlexReader *reader, FlexValue value) {
    int64_t target = value.place - read_size(reader, value.place, value.place_width);
    return require(reader, target >= 0) ? target : 0;
}

/* The byte at `type_place` has the type, and in its lowest two bits the logarithm of the width. */
static FlexValue value_at(FlexReader *reader, int64_t place, int64_t width, int64_t type_place) {
    int packed = (int)read_number(reader, type_place, 1, FLEX_UINT).integer;
    return (FlexValue){place, width, packed >> 2, INT64_C(1) << (packed & 3)};
}

/* A key ends at a zero, and a string or a blob follows its length. */
static lichen_string read_bytes(FlexReader *reader, FlexValue value) {
    int64_t start = target_of(reader, value);
    const char *first = reader->bytes + start;
    if (value.type == FLEX_KEY) {
        const char *end =
            reader->has_failed ? NULL : memchr(first, 0, (size_t)(reader->size - start));
        bool is_valid = require(reader, end != NULL) && spend(reader, end - first);
        return is_valid ? (lichen_string){first, (size_t)(end - first)} : (lichen_string){"", 0};
    }
    int64_t length = read_size(reader, start - value.width, value.width);
    bool is_valid = require(reader, length <= reader->size - start);
    return is_valid ? (lichen_string){first, (size_t)length} : (lichen_string){"", 0};
}

/* What a scalar is read as; unknown for any other value. */
static lichen_type type_of(FlexValue value) {
    switch (value.type) {
    case FLEX_INT:
    case FLEX_UINT:
    case FLEX_BOOL:
    case FLEX_INDIRECT_INT:
    case FLEX_INDIRECT_UINT:
        return LICHEN_I64;
    case FLEX_FLOAT:
    case FLEX_INDIRECT_FLOAT:
        return LICHEN_F32;
    case FLEX_KEY:
    case FLEX_STRING:
        return LICHEN_STRING;
    default:
        return LICHEN_TYPE_UNKNOWN;
    }
}

static void store_scalar(FlexReader *reader, FlexValue value, lichen_type type, void *data,
                         int64_t index) {
    if (type == LICHEN_STRING) {
        ((lichen_string *)data)[index] = read_bytes(reader, value);
        return;
    }
    Number number;
    if (value.type >= FLEX_INDIRECT_INT && value.type <= FLEX_INDIRECT_FLOAT) {
        number = read_number(reader, target_of(reader, value), value.width,
                             value.type - FLEX_INDIRECT_INT + FLEX_INT);
    } else {
        number = read_number(reader, value.place, value.place_width,
                             value.type == FLEX_BOOL ? FLEX_UINT : value.type);
    }
    lc_convert_numbers(type_of(value), type, 1, &number);
    lc_store_number(type, data, index, number);
}

/* ---- Vectors and the map -------------------------------------------------------------------- */

typedef struct FlexVector {
    int64_t start;
    int64_t count;
    int64_t width;
    int item_type; /* FLEX_NULL if a byte for each follows the items. */
} FlexVector;

static bool is_vector(FlexValue value) {
    return (value.type >= FLEX_VECTOR && value.type <= FLEX_VECTOR_FLOAT4) ||
           value.type == FLEX_VECTOR_BOOL;
}

/* A map's values are a vector too. */
static FlexVector vector_of(FlexReader *reader, FlexValue value) {
    enum { KINDS_OF_NUMBER = 3 };
    FlexVector vector = {.start = target_of(reader, value), .width = value.width};
    if (value.type >= FLEX_VECTOR_INT2 && value.type <= FLEX_VECTOR_FLOAT4) {
        vector.count = 2 + (value.type - FLEX_VECTOR_INT2) / KINDS_OF_NUMBER;
        vector.item_type = FLEX_INT + (value.type - FLEX_VECTOR_INT2) % KINDS_OF_NUMBER;
        return vector;
    }
    if (value.type == FLEX_VECTOR_STRING) {
        /* The width of their lengths is not stored, so they are read up to their zeros. */
        vector.item_type = FLEX_KEY;
    } else if (value.type >= FLEX_VECTOR_INT) {
        vector.item_type = value.type - FLEX_VECTOR_INT + FLEX_INT;
    }
    int64_t count = read_size(reader, vector.start - value.width, value.width);
    vector.count = spend(reader, count) ? count : 0;
    return vector;
}

static FlexValue item_of(FlexReader *reader, FlexVector vector, int64_t index) {
    int64_t place = vector.start + index * vector.width;
    if (vector.item_type != FLEX_NULL) {
        return (FlexValue){place, vector.width, vector.item_type, 1};
    }
    return value_at(reader, place, vector.width,
                    vector.start + vector.count * vector.width + index);
}

/* The one type that all the items can be read as, or unknown. */
static lichen_type common_type(FlexReader *reader, FlexVector vector) {
    lichen_type common =
        vector.item_type == FLEX_NULL ? LICHEN_I64 : type_of((FlexValue){.type = vector.item_type});
    for (int64_t i = 0; i < vector.count; i++) {
        lichen_type type = type_of(item_of(reader, vector, i));
        if (i == 0 || type == common) {
            common = type;
        } else {
            common =
                type_is_number(type) && type_is_number(common) ? LICHEN_F32 : LICHEN_TYPE_UNKNOWN;
        }
    }
    return common;
}

static FlexEntry read_entry(FlexReader *reader, FlexValue value) {
    if (value.type == FLEX_BLOB) {
        lichen_string blob = read_bytes(reader, value);
        return (FlexEntry){.type = LICHEN_U8, SHAPE((int64_t)blob.size), blob.bytes};
    }
    FlexEntry entry = {.type = type_of(value)};
    FlexVector vector = {.count = 1};
    if (is_vector(value)) {
        vector = vector_of(reader, value);
        entry = (FlexEntry){.type = common_type(reader, vector), SHAPE(vector.count)};
    }
    if (entry.type == LICHEN_TYPE_UNKNOWN) {
        return entry;
    }
    void *data = lc_allocate_in(reader->attempt, reader->attempt->arena, (size_t)vector.count,
                                (size_t)type_size(entry.type));
    for (int64_t i = 0; i < vector.count; i++) {
        store_scalar(reader, is_vector(value) ? item_of(reader, vector, i) : value, entry.type,
                     data, i);
    }
    entry.data = data;
    return entry;
}

bool lc_flex_read_map(Attempt *attempt, lichen_string bytes, FlexMap *map) {
    enum { MOST_SHARING = 8 };
    int64_t size = (int64_t)bytes.size;
    FlexReader reader = {attempt, bytes.bytes, size, MOST_SHARING * size, false};
    *map = (FlexMap){0};
    /* The bytes end with the root, its type and its width. */
    int64_t root_width = read_size(&reader, size - 1, 1);
    FlexValue root = value_at(&reader, size - 2 - root_width, root_width, size - 2);
    if (root.type != FLEX_MAP) {
        return false;
    }
    /* Before a map's count lie the offset of its keys and their width. */
    FlexVector values = vector_of(&reader, root);
    FlexVector keys = vector_of(
        &reader, (FlexValue){values.start - 3 * root.width, root.width, FLEX_VECTOR_KEY,
                             read_size(&reader, values.start - 2 * root.width, root.width)});
    require(&reader, keys.count == values.count);
    FlexMap entries = {0};
    for (int64_t i = 0; i < values.count && !reader.has_failed; i++) {
        FlexEntry entry = read_entry(&reader, item_of(&reader, values, i));
        entry.key = read_bytes(&reader, item_of(&reader, keys, i)).bytes;
        if (entry.type != LICHEN_TYPE_UNKNOWN) {
            LIST_APPEND(attempt, entries, entry);
        }
    }
    if (!reader.has_failed) {
        *map = entries;
    }
    return !reader.has_failed;
}

const FlexEntry *lc_flex_find(const FlexMap *map, const char *key) {
    for (size_t i = 0; i < map->count; i++) {
        if (strcmp(map->items[i].key, key) == 0) {
            return &map->items[i];
        }
    }
    return NULL;
}
