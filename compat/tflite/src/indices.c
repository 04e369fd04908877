/* Finds the first subgraph's tensors by number: its inputs, and then its outputs. */
#include "interpreter.h"
#include "tensorflow/lite/c/c_api_experimental.h"

int32_t TfLiteInterpreterGetInputTensorCount(const TfLiteInterpreter *interpreter) {
    return interpreter != NULL ? (int32_t)interpreter->runners->input_count : 0;
}

int32_t TfLiteInterpreterGetOutputTensorCount(const TfLiteInterpreter *interpreter) {
    return interpreter != NULL ? (int32_t)interpreter->runners->output_count : 0;
}

int32_t TfLiteInterpreterGetInputTensorIndex(const TfLiteInterpreter *interpreter, int32_t input) {
    return input >= 0 && input < TfLiteInterpreterGetInputTensorCount(interpreter) ? input : -1;
}

int32_t TfLiteInterpreterGetOutputTensorIndex(const TfLiteInterpreter *interpreter,
                                              int32_t output) {
    if (output < 0 || output >= TfLiteInterpreterGetOutputTensorCount(interpreter)) {
        return -1;
    }
    return TfLiteInterpreterGetInputTensorCount(interpreter) + output;
}

const int *TfLiteInterpreterInputTensorIndices(const TfLiteInterpreter *interpreter) {
    return interpreter != NULL ? interpreter->indices : NULL;
}

const int *TfLiteInterpreterOutputTensorIndices(const TfLiteInterpreter *interpreter) {
    return interpreter != NULL ? interpreter->indices + interpreter->runners->input_count : NULL;
}

static Port *port_at(const TfLiteInterpreter *interpreter, int index) {
    int32_t count = TfLiteInterpreterGetInputTensorCount(interpreter) +
                    TfLiteInterpreterGetOutputTensorCount(interpreter);
    return index >= 0 && index < count ? &interpreter->runners->ports[index] : NULL;
}

TfLiteTensor *TfLiteInterpreterGetTensor(const TfLiteInterpreter *interpreter, int index) {
    Port *port = port_at(interpreter, index);
    return port != NULL ? &port->tensor : NULL;
}

TfLiteTensor *TfLiteInterpreterGetInputTensor(const TfLiteInterpreter *interpreter, int32_t input) {
    return TfLiteInterpreterGetTensor(interpreter,
                                      TfLiteInterpreterGetInputTensorIndex(interpreter, input));
}

const TfLiteTensor *TfLiteInterpreterGetOutputTensor(const TfLiteInterpreter *interpreter,
                                                     int32_t output) {
    return TfLiteInterpreterGetTensor(interpreter,
                                      TfLiteInterpreterGetOutputTensorIndex(interpreter, output));
}

int32_t TfLiteInterpreterGetVariableTensorCount(const TfLiteInterpreter *interpreter) {
    (void)interpreter;
    return 0;
}

TfLiteTensor *TfLiteInterpreterGetVariableTensor(const TfLiteInterpreter *interpreter,
                                                 int32_t index) {
    (void)interpreter, (void)index;
    return NULL;
}

static TfLiteStatus fail_for_index(const TfLiteInterpreter *interpreter, const char *kind,
                                   int index) {
    if (interpreter == NULL) {
        return kTfLiteError;
    }
    return lc_tfl_fail(&interpreter->reporter, "the model has no %s %d", kind, index);
}

TfLiteStatus TfLiteInterpreterResizeInputTensor(TfLiteInterpreter *interpreter, int32_t input,
                                                const int *dims, int32_t rank) {
    Port *port = port_at(interpreter, TfLiteInterpreterGetInputTensorIndex(interpreter, input));
    if (port == NULL) {
        return fail_for_index(interpreter, "input", input);
    }
    return lc_tfl_runner_resize(interpreter->runners, port, dims, rank);
}

TfLiteStatus TfLiteInterpreterSetCustomAllocationForTensor(TfLiteInterpreter *interpreter,
                                                           int index,
                                                           const TfLiteCustomAllocation *allocation,
                                                           int64_t flags) {
    (void)flags;
    Port *port = port_at(interpreter, index);
    if (port == NULL) {
        return fail_for_index(interpreter, "tensor", index);
    }
    TF_LITE_ENSURE_STATUS(lc_tfl_port_borrow(port, allocation, &interpreter->reporter));
    /* Programs swap buffers between runs without allocating again. */
    if (allocation->bytes < port->tensor.bytes) {
        interpreter->runners->is_allocated = false;
    }
    return kTfLiteOk;
}

TfLiteStatus TfLiteInterpreterEnsureTensorDataIsReadable(TfLiteInterpreter *interpreter,
                                                         int index) {
    bool exists = port_at(interpreter, index) != NULL;
    return exists ? kTfLiteOk : fail_for_index(interpreter, "tensor", index);
}
