#include "base/flatbuffer.h"

#include <string.h>

enum { OFFSET_BYTES = 4, VTABLE_HEADER_BYTES = 4, VTABLE_ENTRY_BYTES = 2 };

static const uint8_t *reach(Attempt *attempt, const FileContent *file, uint64_t position,
                            uint64_t size) {
    if (position > file->size || size > file->size - position) {
        lc_abandon(attempt, LICHEN_ERROR_FORMAT,
                   "the FlatBuffer is cut short or damaged: it refers to %" PRIu64
                   " bytes at %" PRId64 ", but has only %" PRIu64,
                   size, (int64_t)position, (uint64_t)file->size);
    }
    return file->bytes + position;
}

static int64_t integer_at(Attempt *attempt, const FileContent *file, uint64_t position,
                          lichen_type type) {
    return lc_load_integer(type, reach(attempt, file, position, (uint64_t)type_size(type)), 0);
}

/* An offset counts forwards from its own place. */
static uint64_t follow(Attempt *attempt, const FileContent *file, uint64_t position) {
    return position + (uint64_t)integer_at(attempt, file, position, LICHEN_U32);
}

static FlatTable table_at(Attempt *attempt, const FileContent *file, uint64_t position) {
    uint64_t vtable = position - (uint64_t)integer_at(attempt, file, position, LICHEN_I32);
    int64_t vtable_bytes = integer_at(attempt, file, vtable, LICHEN_U16);
    if (vtable_bytes < VTABLE_HEADER_BYTES) {
        lc_abandon(attempt, LICHEN_ERROR_FORMAT,
                   "the FlatBuffer is damaged: there is no table at byte %" PRIu64, position);
    }
    reach(attempt, file, vtable, (uint64_t)vtable_bytes);
    return (FlatTable){file, (size_t)position, (size_t)vtable,
                       (int)(vtable_bytes - VTABLE_HEADER_BYTES) / VTABLE_ENTRY_BYTES};
}

/* 0 if the field is absent. */
static uint64_t locate(FlatTable table, int field) {
    if (field >= table.field_count) {
        return 0;
    }
    const uint8_t *entries = table.file->bytes + table.vtable + VTABLE_HEADER_BYTES;
    int64_t offset = lc_load_integer(LICHEN_U16, entries, field);
    return offset == 0 ? 0 : table.position + (uint64_t)offset;
}

bool lc_flat_has_identifier(const FileContent *content, const char *identifier) {
    size_t size = strlen(identifier);
    return content->size >= OFFSET_BYTES + size &&
           memcmp(content->bytes + OFFSET_BYTES, identifier, size) == 0;
}

FlatTable lc_flat_root(Attempt *attempt, const FileContent *content) {
    return table_at(attempt, content, follow(attempt, content, 0));
}

int64_t lc_flat_integer(Attempt *attempt, FlatTable table, int field, lichen_type type,
                        int64_t otherwise) {
    uint64_t position = locate(table, field);
    return position == 0 ? otherwise : integer_at(attempt, table.file, position, type);
}

double lc_flat_float(Attempt *attempt, FlatTable table, int field, double otherwise) {
    uint64_t position = locate(table, field);
    if (position == 0) {
        return otherwise;
    }
    return lc_load_real(LICHEN_F32, reach(attempt, table.file, position, sizeof(float)), 0);
}

FlatTable lc_flat_table(Attempt *attempt, FlatTable table, int field) {
    uint64_t position = locate(table, field);
    if (position == 0) {
        return (FlatTable){0};
    }
    return table_at(attempt, table.file, follow(attempt, table.file, position));
}

FlatVector lc_flat_vector(Attempt *attempt, FlatTable table, int field, lichen_type type) {
    uint64_t position = locate(table, field);
    if (position == 0) {
        return (FlatVector){.type = type};
    }
    position = follow(attempt, table.file, position);
    int64_t count = integer_at(attempt, table.file, position, LICHEN_U32);
    const uint8_t *data =
        reach(attempt, table.file, position + OFFSET_BYTES, (uint64_t)(count * type_size(type)));
    return (FlatVector){table.file, data, count, type};
}

const char *lc_flat_text(Attempt *attempt, FlatTable table, int field) {
    FlatVector text = lc_flat_vector(attempt, table, field, LICHEN_U8);
    if (text.data == NULL) {
        return "";
    }
    uint64_t end = (uint64_t)(text.data - text.file->bytes + text.count);
    if (*reach(attempt, text.file, end, 1) != '\0') {
        lc_abandon(attempt, LICHEN_ERROR_FORMAT,
                   "the FlatBuffer is damaged: a string does not end at byte %" PRIu64, end);
    }
    return (const char *)text.data;
}

FlatVector lc_flat_tables(Attempt *attempt, FlatTable table, int field) {
    return lc_flat_vector(attempt, table, field, LICHEN_U32);
}

FlatTable lc_flat_table_at(Attempt *attempt, FlatVector tables, int64_t index) {
    uint64_t position = (uint64_t)(tables.data - tables.file->bytes + index * OFFSET_BYTES);
    return table_at(attempt, tables.file, follow(attempt, tables.file, position));
}
