#include "base/zip.h"

#include "base/byte_count.h"
#include "base/inflate.h"

#include <string.h>

/* The records' signatures, and the sizes of their fixed parts. */
#define LOCAL_SIGN "PK\x03\x04"
#define CENTRAL_SIGN "PK\x01\x02"
#define END_SIGN "PK\x05\x06"
#define END64_SIGN "PK\x06\x06"
#define LOCATOR_SIGN "PK\x06\x07"
enum { SIGN_SIZE = 4, LOCAL_SIZE = 30, CENTRAL_SIZE = 46, END_SIZE = 22, END64_SIZE = 56 };
enum { LOCATOR_SIZE = 20, LONGEST_COMMENT = 65535 };

enum { METHOD_STORED = 0, METHOD_DEFLATED = 8 };

static uint64_t little_endian(const uint8_t *bytes, int size) {
    uint64_t number = 0;
    for (int i = 0; i < size; i++) {
        number |= (uint64_t)bytes[i] << 8 * i;
    }
    return number;
}

/* ---- CRC-32, eight bytes a step ------------------------------------------------------------- */

typedef struct ChecksumTables {
    uint32_t remainders[8][256]; /* Of a byte that is followed by 0 to 7 zero bytes. */
} ChecksumTables;

static const ChecksumTables *make_tables(Attempt *attempt) {
    ChecksumTables *tables = ALLOCATE(attempt, ChecksumTables, 1);
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t remainder = byte;
        for (int bit = 0; bit < 64; bit++) {
            remainder = remainder >> 1 ^ (remainder & 1) * 0xEDB88320U;
            tables->remainders[bit / 8][byte] = remainder;
        }
    }
    return tables;
}

static uint32_t checksum(const ChecksumTables *tables, const uint8_t *bytes, size_t size) {
    const uint32_t (*table)[256] = tables->remainders;
    uint32_t sum = UINT32_MAX;
    for (; size >= 8; bytes += 8, size -= 8) {
        sum = table[7][bytes[0] ^ (sum & 0xFF)] ^ table[6][bytes[1] ^ (sum >> 8 & 0xFF)] ^
              table[5][bytes[2] ^ (sum >> 16 & 0xFF)] ^ table[4][bytes[3] ^ sum >> 24] ^
              table[3][bytes[4]] ^ table[2][bytes[5]] ^ table[1][bytes[6]] ^ table[0][bytes[7]];
    }
    for (size_t i = 0; i < size; i++) {
        sum = sum >> 8 ^ table[0][bytes[i] ^ (sum & 0xFF)];
    }
    return ~sum;
}

/* ---- The directory -------------------------------------------------------------------------- */

static NORETURN void reject(Attempt *attempt, const char *fault) {
    lc_abandon(attempt, LICHEN_ERROR_FORMAT, "the zip archive is damaged: %s", fault);
}

static bool has_sign(const FileContent *content, size_t offset, const char *sign) {
    return offset <= content->size && content->size - offset >= SIGN_SIZE &&
           memcmp(content->bytes + offset, sign, SIGN_SIZE) == 0;
}

static const uint8_t *bytes_at(Attempt *attempt, const FileContent *content, uint64_t offset,
                               uint64_t size) {
    if (offset > content->size || size > content->size - offset) {
        reject(attempt, "it refers to bytes past its end");
    }
    return content->bytes + offset;
}

static const uint8_t *record_at(Attempt *attempt, const FileContent *content, uint64_t offset,
                                const char *sign, size_t size) {
    const uint8_t *record = bytes_at(attempt, content, offset, size);
    if (memcmp(record, sign, SIGN_SIZE) != 0) {
        reject(attempt, "a header is not where it should be");
    }
    return record;
}

/* The end record comes last, but for a comment. */
static size_t find_end(Attempt *attempt, const FileContent *content) {
    for (size_t rest = 0; rest <= LONGEST_COMMENT && END_SIZE + rest <= content->size; rest++) {
        size_t offset = content->size - rest - END_SIZE;
        if (has_sign(content, offset, END_SIGN) &&
            little_endian(content->bytes + offset + 20, 2) <= rest) {
            return offset;
        }
    }
    lc_abandon(attempt, LICHEN_ERROR_FORMAT,
               "the zip archive is cut short: the list of members at its end is missing");
}

typedef struct Directory {
    uint64_t offset;
    uint64_t count;
} Directory;

static Directory find_directory(Attempt *attempt, const FileContent *content) {
    size_t end_offset = find_end(attempt, content);
    const uint8_t *end = content->bytes + end_offset;
    if (end_offset < LOCATOR_SIZE || !has_sign(content, end_offset - LOCATOR_SIZE, LOCATOR_SIGN)) {
        return (Directory){little_endian(end + 16, 4), little_endian(end + 10, 2)};
    }
    uint64_t end64_offset = little_endian(end - LOCATOR_SIZE + 8, 8);
    const uint8_t *end64 = record_at(attempt, content, end64_offset, END64_SIGN, END64_SIZE);
    return (Directory){little_endian(end64 + 48, 8), little_endian(end64 + 32, 8)};
}

/* A number that is too large for its 32 bits is found in the extra field with the tag 1. */
static void read_wide_numbers(ZipMember *member, const uint8_t *extra, size_t size) {
    uint64_t *const numbers[] = {&member->size, &member->packed_size, &member->offset};
    for (size_t at = 0; at + 4 <= size;) {
        bool is_zip64 = little_endian(extra + at, 2) == 1;
        size_t end = at + 4 + (size_t)little_endian(extra + at + 2, 2);
        at += 4;
        for (size_t i = 0; i < COUNT_OF(numbers) && is_zip64 && end <= size; i++) {
            if (*numbers[i] == UINT32_MAX && at + 8 <= end) {
                *numbers[i] = little_endian(extra + at, 8);
                at += 8;
            }
        }
        at = end;
    }
}

/* Reads the directory's entry at `offset`, and moves that past it. */
static ZipMember read_member(Attempt *attempt, const FileContent *content, uint64_t *offset) {
    const uint8_t *header = record_at(attempt, content, *offset, CENTRAL_SIGN, CENTRAL_SIZE);
    size_t name_size = (size_t)little_endian(header + 28, 2);
    size_t extra_size = (size_t)little_endian(header + 30, 2);
    uint64_t rest = name_size + extra_size + little_endian(header + 32, 2);
    const uint8_t *name = bytes_at(attempt, content, *offset + CENTRAL_SIZE, rest);
    *offset += CENTRAL_SIZE + rest;

    ZipMember member = {.name = lc_duplicate_text(attempt, (const char *)name, name_size),
                        .is_encrypted = (header[8] & 1) != 0,
                        .method = (uint16_t)little_endian(header + 10, 2),
                        .checksum = (uint32_t)little_endian(header + 16, 4),
                        .packed_size = little_endian(header + 20, 4),
                        .size = little_endian(header + 24, 4),
                        .offset = little_endian(header + 42, 4)};
    read_wide_numbers(&member, name + name_size, extra_size);
    return member;
}

/* Bounds the work of reading every member, before any of it is done. */
static void check_sizes(Attempt *attempt, const Zip *zip, uint64_t inflation_limit) {
    uint64_t packed_room = zip->content->size;
    uint64_t inflated_room = inflation_limit;
    for (size_t i = 0; i < zip->members.count; i++) {
        const ZipMember *member = &zip->members.items[i];
        if (member->packed_size > packed_room) {
            reject(attempt, "its members take more room than it has");
        }
        packed_room -= member->packed_size;
        uint64_t inflated = member->method == METHOD_DEFLATED ? member->size : 0;
        if (inflated > inflated_room || inflated > SIZE_MAX / 2) {
            lc_abandon(attempt, LICHEN_ERROR_LIMIT,
                       "the zip archive inflates past the limit of %s; store it uncompressed or, "
                       "for a model, "
                       "raise the option inflation_limit",
                       byte_count_text(inflation_limit).text);
        }
        inflated_room -= inflated;
    }
}

bool lc_zip_recognize(const FileContent *content) {
    return has_sign(content, 0, LOCAL_SIGN) || has_sign(content, 0, END_SIGN);
}

Zip lc_zip_open(Attempt *attempt, const FileContent *content, int64_t inflation_limit) {
    Zip zip = {.content = content, .tables = make_tables(attempt)};
    Directory directory = find_directory(attempt, content);
    for (uint64_t i = 0; i < directory.count; i++) {
        ZipMember member = read_member(attempt, content, &directory.offset);
        LIST_APPEND(attempt, zip.members, member);
    }
    if (has_sign(content, (size_t)directory.offset, CENTRAL_SIGN)) {
        reject(attempt, "it has more members than it counts");
    }
    check_sizes(attempt, &zip,
                inflation_limit != 0 ? (uint64_t)inflation_limit : (uint64_t)16 << 30);
    return zip;
}

/* ---- Members -------------------------------------------------------------------------------- */

/* Not zeroed, so that a false size costs only the pages that the stream really fills. */
static uint8_t *allocate(Attempt *attempt, Arena *arena, size_t size) {
    uint8_t *bytes = lc_arena_allocate(arena, size, CACHE_LINE);
    if (bytes == NULL) {
        lc_fail_memory(attempt->error, size);
        lc_abandon_as_is(attempt);
    }
    return bytes;
}

static const uint8_t *inflate_member(Attempt *attempt, const ZipMember *member,
                                     const uint8_t *packed, Arena *arena) {
    if (member->size / MAX_DEFLATE_RATIO > member->packed_size) {
        reject(attempt, "a member's sizes disagree");
    }
    uint8_t *bytes = allocate(attempt, arena, (size_t)member->size);
    lc_inflate(attempt, packed, (size_t)member->packed_size, bytes, (size_t)member->size);
    return bytes;
}

static const uint8_t *packed_bytes(Attempt *attempt, const Zip *zip, const ZipMember *member) {
    if (member->is_encrypted) {
        lc_abandon(attempt, LICHEN_ERROR_UNSUPPORTED, "the zip archive is encrypted");
    }
    const uint8_t *header =
        record_at(attempt, zip->content, member->offset, LOCAL_SIGN, LOCAL_SIZE);
    uint64_t header_size =
        LOCAL_SIZE + little_endian(header + 26, 2) + little_endian(header + 28, 2);
    if (member->method != METHOD_DEFLATED && member->method != METHOD_STORED) {
        lc_abandon(attempt, LICHEN_ERROR_UNSUPPORTED,
                   "the zip archive uses compression method %d; expected stored or deflated",
                   member->method);
    }
    if (member->method == METHOD_STORED && member->size != member->packed_size) {
        reject(attempt, "a member's sizes disagree");
    }
    return bytes_at(attempt, zip->content, member->offset + header_size, member->packed_size);
}

FileContent lc_zip_read(Attempt *attempt, const Zip *zip, const ZipMember *member, Arena *arena) {
    const uint8_t *bytes = packed_bytes(attempt, zip, member);
    if (member->method == METHOD_DEFLATED) {
        bytes = inflate_member(attempt, member, bytes, arena);
    }
    if (checksum(zip->tables, bytes, (size_t)member->size) != member->checksum) {
        reject(attempt, "a member fails its checksum");
    }
    return (FileContent){bytes, (size_t)member->size, CONTENT_BORROWED};
}

uint8_t *lc_zip_extract(Attempt *attempt, const Zip *zip, const ZipMember *member, Arena *arena) {
    FileContent content = lc_zip_read(attempt, zip, member, arena);
    if (member->method == METHOD_DEFLATED) {
        return (uint8_t *)content.bytes;
    }
    return memcpy(allocate(attempt, arena, content.size), content.bytes, content.size);
}

FileContent lc_zip_peek(Attempt *attempt, const Zip *zip, const ZipMember *member, size_t size,
                        Arena *arena) {
    FileContent head = {packed_bytes(attempt, zip, member),
                        size < member->size ? size : (size_t)member->size, CONTENT_BORROWED};
    if (member->method == METHOD_DEFLATED) {
        uint8_t *bytes = allocate(attempt, arena, head.size + LONGEST_MATCH);
        lc_inflate_head(attempt, head.bytes, (size_t)member->packed_size, bytes, head.size);
        head.bytes = bytes;
    }
    return head;
}
