/* Descriptions of a model's inputs and outputs, and of values. */
#ifndef LICHEN_ORT_TYPE_INFO_H
#define LICHEN_ORT_TYPE_INFO_H

#include "types.h"

OrtStatus *lc_ort_describe(const lichen_value_info *declared, OrtTypeInfo **out);

void ReleaseTypeInfo(OrtTypeInfo *info);
OrtStatus *GetTypeInfo(const OrtValue *value, OrtTypeInfo **out);
OrtStatus *GetTensorTypeAndShape(const OrtValue *value, OrtTypeInfo **out);
OrtStatus *GetOnnxTypeFromTypeInfo(const OrtTypeInfo *info, int *out);
OrtStatus *GetDenotationFromTypeInfo(const OrtTypeInfo *info, const char **out, size_t *length);
OrtStatus *CastTypeInfoToTensorInfo(const OrtTypeInfo *info, const OrtTypeInfo **out);
OrtStatus *CastTypeInfoToSequenceTypeInfo(const OrtTypeInfo *info, const OrtTypeInfo **out);
OrtStatus *CastTypeInfoToMapTypeInfo(const OrtTypeInfo *info, const OrtTypeInfo **out);
OrtStatus *CastTypeInfoToOptionalTypeInfo(const OrtTypeInfo *info, const OrtTypeInfo **out);
OrtStatus *GetSequenceElementType(const OrtTypeInfo *info, OrtTypeInfo **out);
OrtStatus *CreateTensorTypeAndShapeInfo(OrtTypeInfo **out);
OrtStatus *SetTensorElementType(OrtTypeInfo *info, int type);
OrtStatus *SetDimensions(OrtTypeInfo *info, const int64_t *sizes, size_t rank);
OrtStatus *SetSymbolicDimensions(OrtTypeInfo *info, const char *const *names, size_t count);
OrtStatus *GetTensorElementType(const OrtTypeInfo *info, int *out);
bool TensorTypeAndShape_HasShape(const OrtTypeInfo *info);
OrtStatus *GetDimensionsCount(const OrtTypeInfo *info, size_t *out);
OrtStatus *GetDimensions(const OrtTypeInfo *info, int64_t *sizes, size_t capacity);
OrtStatus *GetSymbolicDimensions(const OrtTypeInfo *info, const char **names, size_t capacity);
OrtStatus *GetTensorShapeElementCount(const OrtTypeInfo *info, size_t *out);

#endif
