/* Tensors of strings. */
#ifndef LICHEN_ORT_STRING_TENSOR_H
#define LICHEN_ORT_STRING_TENSOR_H

#include "types.h"

void lc_ort_strings_free(OrtValue *value);

/* Sets every element. */
OrtStatus *lc_ort_strings_copy(OrtValue *value, const lichen_string *source);

OrtStatus *FillStringTensorElement(OrtValue *value, const char *text, size_t index);
OrtStatus *FillStringTensor(OrtValue *value, const char *const *texts, size_t count);
OrtStatus *GetResizedStringTensorElementBuffer(OrtValue *value, size_t index, size_t size,
                                               char **out);
OrtStatus *GetStringTensorElementLength(const OrtValue *value, size_t index, size_t *out);
OrtStatus *GetStringTensorElement(const OrtValue *value, size_t capacity, size_t index,
                                  void *buffer);
OrtStatus *GetStringTensorDataLength(const OrtValue *value, size_t *out);
OrtStatus *GetStringTensorContent(const OrtValue *value, void *buffer, size_t capacity,
                                  size_t *offsets, size_t count);

#endif
