/* The one vector that holds all of a network's parameters, layer after layer.
 *
 * Layers claim their blocks first. The vector is inflated only once its size agrees with them. */
#ifndef LICHEN_DL4J_PARAMETERS_H
#define LICHEN_DL4J_PARAMETERS_H

#include "base/zip.h"
#include "dl4j/stream.h"
#include "runtime/import.h"

typedef struct Parameters {
    Import *import;
    const Zip *zip;
    const ZipMember *member; /* NULL if the archive has no vector. */
    ArrayHeader header;
    size_t header_size;
    LIST(StoredTensor *) blocks;
    int64_t claimed;
    /* A block whose size nothing tells takes what is left over. This is the first. */
    StoredTensor *remainder;
    const char *remainder_owner;
    const char *rival_owner; /* Of a second. */
    bool has_unsupported_owner;
} Parameters;

/* Reads only the header. `member` may be NULL or empty. */
Parameters lc_parameters_open(Import *import, const Zip *zip, const ZipMember *member,
                              Arena *scratch);

/* The next block. Its elements are there after lc_parameters_load. */
const StoredTensor *lc_parameters_claim(Parameters *parameters, Shape shape);

/* The same for a vector of unknown size. */
const StoredTensor *lc_parameters_claim_remainder(Parameters *parameters, const char *owner,
                                                  bool is_supported);

/* Where unsupported layers hide how the vector divides, the blocks from the first on stay without
 * `data`. */
void lc_parameters_load(Parameters *parameters);

#endif
