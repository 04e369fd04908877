#include "base/protobuf.h"

#include <string.h>

enum { MAX_FIELD_NUMBER = (1 << 29) - 1 };

/* Only the outermost message ends where the file does. */
static const char *fault_of_overrun(const ProtoReader *reader) {
    return reader->depth == 0 ? "truncated" : "damaged";
}

static size_t position(const ProtoReader *reader) {
    return (size_t)(reader->next - reader->file);
}

static const uint8_t *take(ProtoReader *reader, uint64_t size) {
    size_t left = (size_t)(reader->end - reader->next);
    if (size > left) {
        lc_abandon(reader->attempt, LICHEN_ERROR_FORMAT,
                   "the file is %s: at byte %zu, field %" PRIu32 " of a %s needs %" PRIu64
                   " bytes, but there are %zu",
                   fault_of_overrun(reader), position(reader), reader->field, reader->type_name,
                   size, left);
    }
    const uint8_t *start = reader->next;
    reader->next += size;
    return start;
}

static uint64_t take_varint(ProtoReader *reader) {
    uint64_t bits = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        if (reader->next == reader->end) {
            lc_abandon(reader->attempt, LICHEN_ERROR_FORMAT,
                       "the file is %s: at byte %zu, a %s ends before a number does",
                       fault_of_overrun(reader), position(reader), reader->type_name);
        }
        uint8_t byte = *reader->next++;
        bits |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            return bits;
        }
    }
    lc_abandon(reader->attempt, LICHEN_ERROR_FORMAT,
               "the file is damaged: at byte %zu, a number in a %s runs on past 10 bytes",
               position(reader), reader->type_name);
}

static uint64_t take_fixed(ProtoReader *reader, int size) {
    const uint8_t *bytes = take(reader, (uint64_t)size);
    uint64_t bits = 0;
    for (int i = 0; i < size; i++) {
        bits |= (uint64_t)bytes[i] << 8 * i;
    }
    return bits;
}

static void take_value(ProtoReader *reader) {
    reader->value = reader->next;
    switch (reader->wire) {
    case WIRE_VARINT:
        reader->bits = take_varint(reader);
        break;
    case WIRE_FIXED64:
        reader->bits = take_fixed(reader, 8);
        break;
    case WIRE_FIXED32:
        reader->bits = take_fixed(reader, 4);
        break;
    case WIRE_BYTES:
        reader->value = take(reader, take_varint(reader));
        break;
    }
}

ProtoReader lc_proto_open(Attempt *attempt, const void *bytes, size_t size, const char *type_name) {
    const uint8_t *start = size == 0 ? (const uint8_t *)"" : bytes;
    return (ProtoReader){.attempt = attempt,
                         .type_name = type_name,
                         .file = start,
                         .next = start,
                         .end = start + size};
}

bool lc_proto_next(ProtoReader *reader) {
    if (reader->next == reader->end) {
        return false;
    }
    size_t start = position(reader);
    uint64_t tag = take_varint(reader);
    uint64_t field = tag >> 3;
    uint64_t wire = tag & 7;
    if (field == 0 || field > MAX_FIELD_NUMBER || (wire > WIRE_BYTES && wire != WIRE_FIXED32)) {
        lc_abandon(reader->attempt, LICHEN_ERROR_FORMAT,
                   "the file is damaged: at byte %zu, found the invalid tag %" PRIu64
                   "; expected a field of a %s",
                   start, tag, reader->type_name);
    }
    reader->field = (uint32_t)field;
    reader->wire = (WireType)wire;
    take_value(reader);
    return true;
}

static void require_wire(const ProtoReader *reader, WireType wire) {
    static const char *const names[] = {[WIRE_VARINT] = "an integer",
                                        [WIRE_FIXED64] = "a 64-bit number",
                                        [WIRE_BYTES] = "a run of bytes",
                                        [WIRE_FIXED32] = "a 32-bit number"};
    if (reader->wire != wire) {
        lc_abandon(reader->attempt, LICHEN_ERROR_FORMAT,
                   "the file is damaged: at byte %zu, field %" PRIu32 " of a %s is %s; expected %s",
                   (size_t)(reader->value - reader->file), reader->field, reader->type_name,
                   names[reader->wire], names[wire]);
    }
}

int64_t lc_proto_integer(const ProtoReader *reader) {
    require_wire(reader, WIRE_VARINT);
    return (int64_t)reader->bits;
}

float lc_proto_float(const ProtoReader *reader) {
    require_wire(reader, WIRE_FIXED32);
    uint32_t bits = (uint32_t)reader->bits;
    float real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

lichen_string lc_proto_bytes(const ProtoReader *reader) {
    require_wire(reader, WIRE_BYTES);
    return (lichen_string){(const char *)reader->value, (size_t)(reader->next - reader->value)};
}

static ProtoReader enter_value(const ProtoReader *reader) {
    ProtoReader inner = *reader;
    inner.next = reader->value;
    inner.end = reader->next;
    inner.depth++;
    return inner;
}

ProtoReader lc_proto_message(const ProtoReader *reader, const char *type_name) {
    require_wire(reader, WIRE_BYTES);
    if (reader->depth >= MAX_MESSAGE_DEPTH) {
        lc_abandon(reader->attempt, LICHEN_ERROR_LIMIT,
                   "a %s is nested past the limit of %d messages", type_name, MAX_MESSAGE_DEPTH);
    }
    ProtoReader inner = enter_value(reader);
    inner.type_name = type_name;
    return inner;
}

const char *lc_spell(Attempt *attempt, lichen_string bytes) {
    static const char symbol[] = {'\xE2', '\x90', '\x80'};
    size_t size = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        size += bytes.bytes[i] == '\0' ? sizeof symbol : 1;
    }
    char *text = ALLOCATE(attempt, char, size + 1);
    char *next = text;
    for (size_t i = 0; i < bytes.size; i++) {
        if (bytes.bytes[i] == '\0') {
            memcpy(next, symbol, sizeof symbol);
            next += sizeof symbol;
        } else {
            *next++ = bytes.bytes[i];
        }
    }
    return text;
}

const char *lc_proto_text(const ProtoReader *reader) {
    return lc_spell(reader->attempt, lc_proto_bytes(reader));
}

ProtoReader lc_proto_numbers(const ProtoReader *reader, WireType wire) {
    if (reader->wire != WIRE_BYTES) {
        require_wire(reader, wire);
    }
    ProtoReader numbers = enter_value(reader);
    numbers.wire = wire;
    return numbers;
}

bool lc_proto_next_number(ProtoReader *numbers) {
    if (numbers->next == numbers->end) {
        return false;
    }
    take_value(numbers);
    return true;
}
