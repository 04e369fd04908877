/* Compiles only if the structs lie as TensorFlow Lite 2.19's do on 64-bit systems. */
#include "tensorflow/lite/c/c_api_experimental.h"
#include "tensorflow/lite/delegates/gpu/delegate.h"
#include "tensorflow/lite/delegates/xnnpack/xnnpack_delegate.h"

#define AT(type, field, offset) _Static_assert(offsetof(type, field) == (offset), #field)
#define SIZE(type, bytes) _Static_assert(sizeof(type) == (bytes), #type)

AT(TfLiteTensor, data, 8);
AT(TfLiteTensor, dims, 16);
AT(TfLiteTensor, params, 24);
AT(TfLiteTensor, allocation_type, 32);
AT(TfLiteTensor, bytes, 40);
AT(TfLiteTensor, name, 56);
AT(TfLiteTensor, buffer_handle, 72);
AT(TfLiteTensor, is_variable, 77);
AT(TfLiteTensor, quantization, 80);
AT(TfLiteTensor, dims_signature, 104);
SIZE(TfLiteTensor, 112);
AT(TfLiteIntArray, data, 4);
AT(TfLiteFloatArray, data, 4);
AT(TfLiteAffineQuantization, quantized_dimension, 16);
AT(TfLiteDelegate, Prepare, 8);
AT(TfLiteGpuDelegateOptionsV2, experimental_flags, 24);
SIZE(TfLiteGpuDelegateOptionsV2, 56);
SIZE(TfLiteXNNPackDelegateOptions, 32);
