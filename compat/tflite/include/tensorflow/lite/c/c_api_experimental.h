/* The part of TensorFlow Lite's C API that it calls experimental. */
#ifndef LICHEN_TFLITE_C_API_EXPERIMENTAL_H
#define LICHEN_TFLITE_C_API_EXPERIMENTAL_H

#include "tensorflow/lite/c/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Puts all of the model's state back to its start, resource variables included. */
TFL_CAPI_EXPORT TfLiteStatus TfLiteInterpreterResetVariableTensors(TfLiteInterpreter *interpreter);

/* The state is not exposed as tensors: these give 0 and NULL. */
TFL_CAPI_EXPORT int32_t
TfLiteInterpreterGetVariableTensorCount(const TfLiteInterpreter *interpreter);
TFL_CAPI_EXPORT TfLiteTensor *
TfLiteInterpreterGetVariableTensor(const TfLiteInterpreter *interpreter, int32_t index);

/* The number that TfLiteInterpreterGetTensor takes, or -1. */
TFL_CAPI_EXPORT int32_t TfLiteInterpreterGetInputTensorIndex(const TfLiteInterpreter *interpreter,
                                                             int32_t input);
TFL_CAPI_EXPORT int32_t TfLiteInterpreterGetOutputTensorIndex(const TfLiteInterpreter *interpreter,
                                                              int32_t output);

/* Puts a numeric tensor in the program's memory, which need only be aligned for its type. */
TFL_CAPI_EXPORT TfLiteStatus TfLiteInterpreterSetCustomAllocationForTensor(
    TfLiteInterpreter *interpreter, int index, const TfLiteCustomAllocation *allocation,
    int64_t flags);

/* Outputs are always in the host's memory, so this only checks the index. */
TFL_CAPI_EXPORT TfLiteStatus
TfLiteInterpreterEnsureTensorDataIsReadable(TfLiteInterpreter *interpreter, int index);

/* The GPU delegate also allocates the tensors. It is refused once a stateful model has run. */
TFL_CAPI_EXPORT TfLiteStatus TfLiteInterpreterModifyGraphWithDelegate(
    const TfLiteInterpreter *interpreter, TfLiteDelegate *delegate);

TFL_CAPI_EXPORT TfLiteStatus TfLiteSignatureRunnerCancel(TfLiteSignatureRunner *runner);

/* These have no effect: the CPU always takes over from a GPU, and NNAPI is never used. */
TFL_CAPI_EXPORT void
TfLiteInterpreterOptionsSetEnableDelegateFallback(TfLiteInterpreterOptions *options, bool enable);
TFL_CAPI_EXPORT void TfLiteInterpreterOptionsSetUseNNAPI(TfLiteInterpreterOptions *options,
                                                         bool enable);

/* An operator's number in the model's schema. */
typedef int TfLiteBuiltinOperator;

/* lichen cannot call such kernels. After either of these, creating an interpreter fails, unless the
 * custom operator is one that lichen has itself or that the model does without. */
TFL_CAPI_EXPORT void TfLiteInterpreterOptionsAddBuiltinOp(TfLiteInterpreterOptions *options,
                                                          TfLiteBuiltinOperator code,
                                                          const TfLiteRegistration *registration,
                                                          int32_t min_version, int32_t max_version);
TFL_CAPI_EXPORT void TfLiteInterpreterOptionsAddCustomOp(TfLiteInterpreterOptions *options,
                                                         const char *name,
                                                         const TfLiteRegistration *registration,
                                                         int32_t min_version, int32_t max_version);

/* ---- lichen's additions --------------------------------------------------------------------- */

/* As TfLiteInterpreterOptionsSetNumThreads. A stateful model that has run keeps its threads. */
TFL_CAPI_EXPORT TfLiteStatus TfLiteLichenInterpreterSetNumThreads(TfLiteInterpreter *interpreter,
                                                                  int32_t threads);

/* "cpu" or "opencl:N"; and why the CPU has taken over from OpenCL, or else NULL. Both are valid
 * until the threads or delegates change. */
TFL_CAPI_EXPORT const char *TfLiteLichenInterpreterDevice(const TfLiteInterpreter *interpreter);
TFL_CAPI_EXPORT const char *TfLiteLichenInterpreterDeviceNote(const TfLiteInterpreter *interpreter);

#ifdef __cplusplus
}
#endif

#endif
