/* Zip archives, zip64 included, with stored or deflated members. */
#ifndef LICHEN_BASE_ZIP_H
#define LICHEN_BASE_ZIP_H

#include "base/attempt.h"
#include "base/file_content.h"

typedef struct ZipMember {
    const char *name;
    uint64_t size;
    uint64_t packed_size;
    uint64_t offset; /* Of its local header. */
    uint32_t checksum;
    uint16_t method;
    bool is_encrypted;
} ZipMember;

typedef struct Zip {
    const FileContent *content;
    LIST(ZipMember) members;
    const struct ChecksumTables *tables;
} Zip;

/* Whether the content begins as an archive does, even if it is cut short. */
bool lc_zip_recognize(const FileContent *content);

/* Lists the members, in the attempt's arena. The result borrows the content. It abandons if
 * the deflated ones would together pass `inflation_limit`, for which 0 means 16 GiB. */
Zip lc_zip_open(Attempt *attempt, const FileContent *content, int64_t inflation_limit);

/* A member's bytes, once they have passed their checksum: part of the archive if they are stored
 * (at any alignment), and otherwise in `arena`. */
FileContent lc_zip_read(Attempt *attempt, const Zip *zip, const ZipMember *member, Arena *arena);

/* The same, but always in `arena`: aligned to a cache line, and the caller's to change. */
uint8_t *lc_zip_extract(Attempt *attempt, const Zip *zip, const ZipMember *member, Arena *arena);

/* Up to `size` of a member's first bytes, unchecked, at a cost that its own size has no part in. */
FileContent lc_zip_peek(Attempt *attempt, const Zip *zip, const ZipMember *member, size_t size,
                        Arena *arena);

#endif
