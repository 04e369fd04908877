/* A model's metadata, which may outlive its session. */
#ifndef LICHEN_ORT_METADATA_H
#define LICHEN_ORT_METADATA_H

#include "types.h"

void ReleaseModelMetadata(OrtModelMetadata *metadata);
OrtStatus *SessionGetModelMetadata(const OrtSession *session, OrtModelMetadata **out);
OrtStatus *ModelMetadataGetProducerName(const OrtModelMetadata *metadata, OrtAllocator *allocator,
                                        char **out);
OrtStatus *ModelMetadataGetGraphName(const OrtModelMetadata *metadata, OrtAllocator *allocator,
                                     char **out);
OrtStatus *ModelMetadataGetDomain(const OrtModelMetadata *metadata, OrtAllocator *allocator,
                                  char **out);
OrtStatus *ModelMetadataGetDescription(const OrtModelMetadata *metadata, OrtAllocator *allocator,
                                       char **out);
OrtStatus *ModelMetadataGetGraphDescription(const OrtModelMetadata *metadata,
                                            OrtAllocator *allocator, char **out);
OrtStatus *ModelMetadataGetVersion(const OrtModelMetadata *metadata, int64_t *out);
OrtStatus *ModelMetadataLookupCustomMetadataMap(const OrtModelMetadata *metadata,
                                                OrtAllocator *allocator, const char *key,
                                                char **out);
OrtStatus *ModelMetadataGetCustomMetadataMapKeys(const OrtModelMetadata *metadata,
                                                 OrtAllocator *allocator, char ***out,
                                                 int64_t *count);

#endif
