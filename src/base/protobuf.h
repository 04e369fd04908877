/* The protobuf wire format. Every read is checked against the end of its message, and what does not
 * fit abandons the attempt with the place in the file.
 *
 *     while (lc_proto_next(&reader)) {
 *         if (reader.field == NAME_FIELD) {
 *             name = lc_proto_text(&reader);
 *         }
 *     } */
#ifndef LICHEN_BASE_PROTOBUF_H
#define LICHEN_BASE_PROTOBUF_H

#include "base/attempt.h"

enum { MAX_MESSAGE_DEPTH = 100 };

typedef enum WireType {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_BYTES = 2,
    WIRE_FIXED32 = 5
} WireType;

/* A place in a message. A copy reads on by itself. */
typedef struct ProtoReader {
    Attempt *attempt;
    const char *type_name; /* Of the message. */
    const uint8_t *file;
    const uint8_t *next;
    const uint8_t *end;
    int depth;

    /* The field that was read last. Its value runs from `value` up to `next`. */
    uint32_t field;
    WireType wire;
    const uint8_t *value;
    uint64_t bits; /* Of a number. */
} ProtoReader;

ProtoReader lc_proto_open(Attempt *attempt, const void *bytes, size_t size, const char *type_name);

/* Moves to the next field, or returns false at the end of the message. */
bool lc_proto_next(ProtoReader *reader);

/* The current field's value. Each checks the wire type. */
int64_t lc_proto_integer(const ProtoReader *reader);
float lc_proto_float(const ProtoReader *reader);
lichen_string lc_proto_bytes(const ProtoReader *reader);
ProtoReader lc_proto_message(const ProtoReader *reader, const char *type_name);

/* lc_spell of the current field's bytes. */
const char *lc_proto_text(const ProtoReader *reader);

/* A terminated copy of any bytes, in which each NUL has become the symbol U+2400. */
const char *lc_spell(Attempt *attempt, lichen_string bytes);

/* The numbers in the current occurrence of a repeated field, whether it is packed or not. Step
 * through them with lc_proto_next_number, which makes each the current value. */
ProtoReader lc_proto_numbers(const ProtoReader *reader, WireType wire);
bool lc_proto_next_number(ProtoReader *numbers);

#endif
