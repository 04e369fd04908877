#include "dl4j/parameters.h"

#include "base/integers.h"
#include "os/os.h"

/* Marks a block of unknown size until the vector is divided. */
enum { UNSIZED = -1 };

Parameters lc_parameters_open(Import *import, const Zip *zip, const ZipMember *member,
                              Arena *scratch) {
    Attempt *attempt = import->attempt;
    Parameters parameters = {.import = import, .zip = zip, .header.type = LICHEN_F32};
    if (member == NULL || member->size == 0) {
        return parameters;
    }
    FileContent head = lc_zip_peek(attempt, zip, member, LONGEST_ARRAY_HEADER, scratch);
    Stream stream = {attempt, head.bytes, head.size, 0};
    parameters.member = member;
    parameters.header = lc_stream_array_header(&stream);
    parameters.header_size = stream.position;
    int64_t count = parameters.header.count;
    uint64_t size = stream.position + (uint64_t)(count * type_size(parameters.header.type));
    if (member->size != size) {
        lc_abandon(attempt, member->size < size ? LICHEN_ERROR_FORMAT : LICHEN_ERROR_LIMIT,
                   "it %s %" PRIu64 " bytes, but its %" PRId64 " parameters take %" PRIu64,
                   member->size < size ? "is cut short at" : "inflates to", member->size, count,
                   size);
    }
    return parameters;
}

static StoredTensor *add_block(Parameters *parameters, Shape shape) {
    Attempt *attempt = parameters->import->attempt;
    StoredTensor *block = ALLOCATE(attempt, StoredTensor, 1);
    *block = (StoredTensor){.type = parameters->header.type, .shape = shape};
    LIST_APPEND(attempt, parameters->blocks, block);
    return block;
}

const StoredTensor *lc_parameters_claim(Parameters *parameters, Shape shape) {
    parameters->claimed = min_i64(parameters->claimed + shape_count(&shape), INT64_MAX / 2);
    return add_block(parameters, shape);
}

const StoredTensor *lc_parameters_claim_remainder(Parameters *parameters, const char *owner,
                                                  bool is_supported) {
    StoredTensor *block = add_block(parameters, SHAPE(UNSIZED));
    if (parameters->remainder == NULL) {
        parameters->remainder = block;
        parameters->remainder_owner = owner;
    } else {
        parameters->rival_owner = owner;
    }
    parameters->has_unsupported_owner |= !is_supported;
    return block;
}

/* Returns how many parameters no block of known size has claimed. */
static int64_t count_left_over(const Parameters *parameters) {
    Attempt *attempt = parameters->import->attempt;
    int64_t left_over = parameters->header.count - parameters->claimed;
    if (parameters->member == NULL && parameters->claimed > 0) {
        lc_abandon(attempt, LICHEN_ERROR_FORMAT,
                   "it is missing or empty, but the configuration needs %" PRId64 " parameters",
                   parameters->claimed);
    }
    if (left_over < 0 || (left_over > 0 && parameters->remainder == NULL)) {
        lc_abandon(attempt, LICHEN_ERROR_FORMAT,
                   "it holds %" PRId64 " parameters, but the configuration needs %s%" PRId64,
                   parameters->header.count, parameters->remainder != NULL ? "at least " : "",
                   parameters->claimed);
    }
    if (left_over > 0 && parameters->rival_owner != NULL && !parameters->has_unsupported_owner) {
        lc_abandon(attempt, LICHEN_ERROR_ARGUMENT,
                   "nothing tells how the custom layers \"%.100s\" and \"%.100s\" share %" PRId64
                   " parameters; give their operators a function that counts them",
                   parameters->remainder_owner, parameters->rival_owner, left_over);
    }
    return left_over;
}

/* The elements take the place of the inflated bytes, and the archive's pages are given back. */
static const uint8_t *read_elements(const Parameters *parameters) {
    Attempt *attempt = parameters->import->attempt;
    const ZipMember *member = parameters->member;
    if (member == NULL) {
        return ALLOCATE(attempt, uint8_t, sizeof(double));
    }
    uint8_t *bytes = lc_zip_extract(attempt, parameters->zip, member, attempt->arena);
    Stream stream = {attempt, bytes, (size_t)member->size, parameters->header_size};
    lc_stream_array_elements(&stream, &parameters->header, bytes);
    const FileContent *archive = parameters->zip->content;
    if (archive->source == CONTENT_MAPPED) {
        lc_os_file_evict(archive->bytes, archive->size);
    }
    return bytes;
}

void lc_parameters_load(Parameters *parameters) {
    int64_t left_over = count_left_over(parameters);
    const uint8_t *next = read_elements(parameters);
    bool is_in_doubt = left_over > 0 && parameters->rival_owner != NULL;
    bool is_placed = true;
    for (size_t i = 0; i < parameters->blocks.count; i++) {
        StoredTensor *block = parameters->blocks.items[i];
        if (block->shape.rank == 1 && block->shape.dims[0] == UNSIZED) {
            block->shape.dims[0] = block == parameters->remainder ? left_over : 0;
            is_placed = !is_in_doubt;
        }
        block->data = is_placed ? next : NULL;
        next += shape_count(&block->shape) * type_size(block->type);
    }
    parameters->import->description->parameters = (uint64_t)parameters->header.count;
}
