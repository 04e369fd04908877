#include "dl4j_archive.h"

#include <string.h>

#include "base/types.h"
#include "dl4j/stream.h"

enum { ROOM_FOR_HEADERS = 1024 };

typedef struct Output {
    char *bytes;
    size_t size;
} Output;

static void put_bytes(Output *output, const void *bytes, size_t size) {
    memcpy(output->bytes + output->size, bytes, size);
    output->size += size;
}

/* ---- The parameters ------------------------------------------------------------------------- */

static void put_big_endian(Output *output, uint64_t number, int64_t size) {
    for (int64_t i = size - 1; i >= 0; i--) {
        output->bytes[output->size++] = (char)(number >> 8 * i);
    }
}

static void put_word(Output *output, const char *word) {
    put_big_endian(output, strlen(word), 2);
    put_bytes(output, word, strlen(word));
}

static void put_buffer_header(Output *output, bool is_old, uint64_t count, const char *type) {
    put_word(output, is_old ? "JAVACPP" : "MIXED_DATA_TYPES");
    put_big_endian(output, count, is_old ? 4 : 8);
    put_word(output, type);
}

static lichen_string write_parameters(Attempt *attempt, const Dl4jModel *model) {
    lichen_type type = lc_nd4j_float_type(model->type_name);
    uint64_t count = (uint64_t)model->parameter_count;
    Output output = {ALLOCATE(attempt, char, ROOM_FOR_HEADERS + count * sizeof(double)), 0};
    const uint64_t layout[] = {2, 1, count, count, 1, 0, 1, 'c'};
    put_buffer_header(&output, model->is_old, COUNT_OF(layout), "INT");
    for (size_t i = 0; i < COUNT_OF(layout); i++) {
        put_big_endian(&output, layout[i], 4);
    }
    put_buffer_header(&output, model->is_old, count, model->type_name);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        lc_store_real(type, &bits, 0, (double)(i % 7) / 4 - 0.5);
        put_big_endian(&output, bits, type_size(type));
    }
    return (lichen_string){output.bytes, output.size};
}

/* ---- The archive ---------------------------------------------------------------------------- */

typedef struct Member {
    const char *name;
    lichen_string content;
    uint32_t checksum;
    size_t offset;
} Member;

static uint32_t checksum_of(lichen_string content) {
    static uint32_t remainders[256];
    for (uint32_t byte = 1; remainders[255] == 0; byte++) {
        uint32_t remainder = byte;
        for (int bit = 0; bit < 8; bit++) {
            remainder = remainder >> 1 ^ (remainder & 1) * 0xEDB88320U;
        }
        remainders[byte] = remainder;
    }
    uint32_t sum = UINT32_MAX;
    for (size_t i = 0; i < content.size; i++) {
        sum = sum >> 8 ^ remainders[(uint8_t)content.bytes[i] ^ (sum & 0xFF)];
    }
    return ~sum;
}

static void put_32(Output *output, size_t number) {
    lc_store_integer(LICHEN_U32, output->bytes + output->size, 0, (int64_t)number);
    output->size += sizeof(uint32_t);
}

/* The output starts as zeros, which serve for the versions, flags, method, times and attributes. */
static void put_header(Output *output, const Member *member, bool is_central) {
    put_bytes(output, is_central ? "PK\x01\x02" : "PK\x03\x04", 4);
    output->size += is_central ? 12 : 10;
    put_32(output, member->checksum);
    put_32(output, member->content.size);
    put_32(output, member->content.size);
    put_32(output, strlen(member->name));
    if (is_central) {
        output->size += 10;
        put_32(output, member->offset);
    }
    put_bytes(output, member->name, strlen(member->name));
}

static lichen_string write_zip(Attempt *attempt, Member *members, size_t count) {
    size_t capacity = ROOM_FOR_HEADERS;
    for (size_t i = 0; i < count; i++) {
        capacity += members[i].content.size;
    }
    Output output = {ALLOCATE(attempt, char, capacity), 0};
    for (size_t i = 0; i < count; i++) {
        members[i].checksum = checksum_of(members[i].content);
        members[i].offset = output.size;
        put_header(&output, &members[i], false);
        put_bytes(&output, members[i].content.bytes, members[i].content.size);
    }
    size_t directory = output.size;
    for (size_t i = 0; i < count; i++) {
        put_header(&output, &members[i], true);
    }
    size_t directory_size = output.size - directory;
    put_bytes(&output, "PK\x05\x06\0\0\0\0", 8);
    put_32(&output, count << 16 | count);
    put_32(&output, directory_size);
    put_32(&output, directory);
    return (lichen_string){output.bytes, output.size + sizeof(uint16_t)};
}

lichen_string write_dl4j_archive(Attempt *attempt, const Dl4jModel *model) {
    Member members[] = {{"configuration.json", .content = model->configuration},
                        {"coefficients.bin", .content = write_parameters(attempt, model)},
                        {"normalizer.bin", .content = model->normalizer}};
    return write_zip(attempt, members, COUNT_OF(members) - (model->normalizer.size == 0));
}
