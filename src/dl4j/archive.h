/* Finding a model's members in a zip archive, and saying what other files are. */
#ifndef LICHEN_DL4J_ARCHIVE_H
#define LICHEN_DL4J_ARCHIVE_H

#include "base/zip.h"

typedef struct Archive {
    Zip zip;
    const ZipMember *configuration;
    /* These may be NULL. */
    const ZipMember *parameters;
    const ZipMember *normalizer;
} Archive;

/* The content is one that lc_dl4j_recognize takes. Abandons unless it has a configuration. */
Archive lc_archive_open(Attempt *attempt, const FileContent *content, int64_t inflation_limit);

/* A member's bytes, unless they are past the limit. */
FileContent lc_archive_read(Attempt *attempt, const Archive *archive, const ZipMember *member,
                            int limit_mib, Arena *arena);

#endif
