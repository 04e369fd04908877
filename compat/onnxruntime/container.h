/* Sequences and maps. Their items are copied on the way in and out. */
#ifndef LICHEN_ORT_CONTAINER_H
#define LICHEN_ORT_CONTAINER_H

#include "types.h"

OrtStatus *GetValueCount(const OrtValue *value, size_t *out);
OrtStatus *GetValue(const OrtValue *value, int index, OrtAllocator *allocator, OrtValue **out);
OrtStatus *CreateValue(const OrtValue *const *values, size_t count, int kind, OrtValue **out);

#endif
