#include "metadata.h"

#include "allocator.h"
#include "pairs.h"
#include "session.h"
#include "status.h"

#include <stdlib.h>

struct OrtModelMetadata {
    OrtKeyValuePairs fields;
    OrtKeyValuePairs custom;
};

void ReleaseModelMetadata(OrtModelMetadata *metadata) {
    if (metadata != NULL) {
        lc_ort_pairs_clear(&metadata->fields);
        lc_ort_pairs_clear(&metadata->custom);
        free(metadata);
    }
}

OrtStatus *SessionGetModelMetadata(const OrtSession *session, OrtModelMetadata **out) {
    REQUIRE(session != NULL && out != NULL);
    const lichen_model *model = session->pool.model;
    OrtModelMetadata *metadata = calloc(1, sizeof *metadata);
    bool is_whole = metadata != NULL;
    for (size_t i = 0; i < lichen_model_metadata_count(model) && is_whole; i++) {
        const lichen_metadata *entry = lichen_model_metadata(model, i);
        OrtKeyValuePairs *pairs = entry->custom ? &metadata->custom : &metadata->fields;
        is_whole = lc_ort_pairs_append(pairs, entry->key, entry->value);
    }
    if (!is_whole) {
        ReleaseModelMetadata(metadata);
        return lc_ort_out_of_memory();
    }
    *out = metadata;
    return NULL;
}

static OrtStatus *get_field(const OrtModelMetadata *metadata, const char *key,
                            OrtAllocator *allocator, char **out) {
    REQUIRE(metadata != NULL);
    const char *value = GetKeyValue(&metadata->fields, key);
    return lc_ort_give_text(value != NULL ? value : "", allocator, out);
}

OrtStatus *ModelMetadataGetProducerName(const OrtModelMetadata *metadata, OrtAllocator *allocator,
                                        char **out) {
    return get_field(metadata, "producer_name", allocator, out);
}

OrtStatus *ModelMetadataGetGraphName(const OrtModelMetadata *metadata, OrtAllocator *allocator,
                                     char **out) {
    return get_field(metadata, "graph_name", allocator, out);
}

OrtStatus *ModelMetadataGetDomain(const OrtModelMetadata *metadata, OrtAllocator *allocator,
                                  char **out) {
    return get_field(metadata, "domain", allocator, out);
}

OrtStatus *ModelMetadataGetDescription(const OrtModelMetadata *metadata, OrtAllocator *allocator,
                                       char **out) {
    return get_field(metadata, "description", allocator, out);
}

OrtStatus *ModelMetadataGetGraphDescription(const OrtModelMetadata *metadata,
                                            OrtAllocator *allocator, char **out) {
    return get_field(metadata, "graph_description", allocator, out);
}

OrtStatus *ModelMetadataGetVersion(const OrtModelMetadata *metadata, int64_t *out) {
    REQUIRE(metadata != NULL && out != NULL);
    const char *version = GetKeyValue(&metadata->fields, "model_version");
    *out = version != NULL ? strtoll(version, NULL, 10) : INT64_MAX;
    return NULL;
}

OrtStatus *ModelMetadataLookupCustomMetadataMap(const OrtModelMetadata *metadata,
                                                OrtAllocator *allocator, const char *key,
                                                char **out) {
    REQUIRE(metadata != NULL && key != NULL && out != NULL);
    const char *value = GetKeyValue(&metadata->custom, key);
    *out = NULL;
    return value != NULL ? lc_ort_give_text(value, allocator, out) : NULL;
}

OrtStatus *ModelMetadataGetCustomMetadataMapKeys(const OrtModelMetadata *metadata,
                                                 OrtAllocator *allocator, char ***out,
                                                 int64_t *count) {
    REQUIRE(metadata != NULL && allocator != NULL && out != NULL && count != NULL);
    const OrtKeyValuePairs *custom = &metadata->custom;
    *out = NULL;
    *count = 0;
    if (custom->count == 0) {
        return NULL;
    }
    char **keys = allocator->Alloc(allocator, custom->count * sizeof *keys);
    if (keys == NULL) {
        return lc_ort_out_of_memory();
    }
    for (size_t i = 0; i < custom->count; i++) {
        OrtStatus *status = lc_ort_give_text(custom->keys[i], allocator, &keys[i]);
        if (status != NULL) {
            while (i > 0) {
                allocator->Free(allocator, keys[--i]);
            }
            allocator->Free(allocator, keys);
            return status;
        }
    }
    *out = keys;
    *count = (int64_t)custom->count;
    return NULL;
}
