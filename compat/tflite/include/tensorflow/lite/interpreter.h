// tflite::Interpreter, over the C API, whose headers describe what each call does.
#ifndef LICHEN_TFLITE_INTERPRETER_H
#define LICHEN_TFLITE_INTERPRETER_H

// Programs rely on TensorFlow's header to include several of these.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tensorflow/lite/c/c_api_experimental.h"
#include "tensorflow/lite/signature_runner.h"
#include "tensorflow/lite/stderr_reporter.h"
#include "tensorflow/lite/type_to_tflitetype.h"

namespace tflite {

using std::string;

// InterpreterBuilder makes one.
class Interpreter {
  public:
    using TfLiteDelegatePtr = std::unique_ptr<TfLiteDelegate, void (*)(TfLiteDelegate *)>;

    // ---- Tensors, which are the inputs and then the outputs ----

    const std::vector<int> &inputs() const {
        return inputs_;
    }

    const std::vector<int> &outputs() const {
        return outputs_;
    }

    size_t tensors_size() const {
        return inputs_.size() + outputs_.size();
    }

    // The graph is not exposed.
    size_t nodes_size() const {
        return 0;
    }

    TfLiteTensor *tensor(int index) const {
        return TfLiteInterpreterGetTensor(handle(), index);
    }

    TfLiteTensor *input_tensor(size_t input) const {
        return input < inputs_.size() ? tensor(inputs_[input]) : nullptr;
    }

    TfLiteTensor *output_tensor(size_t output) const {
        return output < outputs_.size() ? tensor(outputs_[output]) : nullptr;
    }

    const char *GetInputName(int input) const {
        return TfLiteTensorName(input_tensor(static_cast<size_t>(input)));
    }

    const char *GetOutputName(int output) const {
        return TfLiteTensorName(output_tensor(static_cast<size_t>(output)));
    }

    // These give null unless T is the tensor's type.

    template <class T> T *typed_tensor(int index) const {
        return Elements<T>(tensor(index));
    }

    template <class T> T *typed_input_tensor(int input) const {
        return Elements<T>(input_tensor(static_cast<size_t>(input)));
    }

    template <class T> T *typed_output_tensor(int output) const {
        return Elements<T>(output_tensor(static_cast<size_t>(output)));
    }

    TfLiteStatus ResizeInputTensor(int index, const std::vector<int> &dims) {
        return TfLiteInterpreterResizeInputTensor(handle(), index, dims.data(),
                                                  static_cast<int32_t>(dims.size()));
    }

    TfLiteStatus ResizeInputTensorStrict(int index, const std::vector<int> &dims) {
        const bool fits = detail::FitsSignature(tensor(index), dims, reporter_);
        return fits ? ResizeInputTensor(index, dims) : kTfLiteError;
    }

    TfLiteStatus SetCustomAllocationForTensor(int index, const TfLiteCustomAllocation &allocation,
                                              int64_t flags = kTfLiteCustomAllocationFlagsNone) {
        return TfLiteInterpreterSetCustomAllocationForTensor(handle(), index, &allocation, flags);
    }

    TfLiteStatus EnsureTensorDataIsReadable(int index) {
        return TfLiteInterpreterEnsureTensorDataIsReadable(handle(), index);
    }

    // ---- Running ----

    TfLiteStatus AllocateTensors() {
        return TfLiteInterpreterAllocateTensors(handle());
    }

    TfLiteStatus Invoke() {
        return TfLiteInterpreterInvoke(handle());
    }

    TfLiteStatus ResetVariableTensors() {
        return TfLiteInterpreterResetVariableTensors(handle());
    }

    // It is always enabled.
    TfLiteStatus EnableCancellation() {
        return kTfLiteOk;
    }

    TfLiteStatus Cancel() {
        return TfLiteInterpreterCancel(handle());
    }

    // ---- Settings ----

    TfLiteStatus SetNumThreads(int threads) {
        return TfLiteLichenInterpreterSetNumThreads(handle(), threads);
    }

    TfLiteStatus ModifyGraphWithDelegate(TfLiteDelegate *delegate) {
        return TfLiteInterpreterModifyGraphWithDelegate(handle(), delegate);
    }

    // A delegate is only read while it is applied, so it need not be kept.
    template <class Delegate, class Deleter>
    TfLiteStatus ModifyGraphWithDelegate(std::unique_ptr<Delegate, Deleter> delegate) {
        return ModifyGraphWithDelegate(delegate.get());
    }

    // Permissions that lichen does not take up.

    void SetAllowFp16PrecisionForFp32(bool /*allow*/) {
    }

    void SetAllowBufferHandleOutput(bool /*allow*/) {
    }

    ErrorReporter *error_reporter() const {
        return reporter_;
    }

    // ---- Signatures ----

    std::vector<const std::string *> signature_keys() const {
        std::vector<const std::string *> keys;
        keys.reserve(signatures_.size());
        for (const SignatureRunner &runner : signatures_) {
            keys.push_back(&runner.signature_key());
        }
        return keys;
    }

    // A null key gives the runner that Invoke uses.
    SignatureRunner *GetSignatureRunner(const char *key) {
        const TfLiteSignatureRunner *wanted = TfLiteInterpreterGetSignatureRunner(handle(), key);
        for (SignatureRunner &runner : signatures_) {
            if (runner.runner_ == wanted) {
                return &runner;
            }
        }
        return wanted != nullptr ? &main_ : nullptr;
    }

    TfLiteTensor *input_tensor_by_signature(const char *name, const char *key) {
        SignatureRunner *runner = GetSignatureRunner(key);
        return runner != nullptr ? runner->input_tensor(name) : nullptr;
    }

    const TfLiteTensor *output_tensor_by_signature(const char *name, const char *key) {
        const SignatureRunner *runner = GetSignatureRunner(key);
        return runner != nullptr ? runner->output_tensor(name) : nullptr;
    }

    // lichen's addition: the interpreter of the C API, as for TfLiteLichenInterpreterDevice.
    TfLiteInterpreter *handle() const {
        return interpreter_.get();
    }

  private:
    friend class InterpreterBuilder;
    using Handle = std::unique_ptr<TfLiteInterpreter, void (*)(TfLiteInterpreter *)>;

    Interpreter(Handle interpreter, ErrorReporter *reporter)
        : interpreter_(std::move(interpreter)), reporter_(reporter),
          main_(TfLiteInterpreterGetSignatureRunner(handle(), nullptr), "", reporter) {
        const int *inputs = TfLiteInterpreterInputTensorIndices(handle());
        const int *outputs = TfLiteInterpreterOutputTensorIndices(handle());
        inputs_.assign(inputs, inputs + TfLiteInterpreterGetInputTensorCount(handle()));
        outputs_.assign(outputs, outputs + TfLiteInterpreterGetOutputTensorCount(handle()));
        for (int i = 0; i < TfLiteInterpreterGetSignatureCount(handle()); i++) {
            const char *key = TfLiteInterpreterGetSignatureKey(handle(), i);
            signatures_.push_back(
                {TfLiteInterpreterGetSignatureRunner(handle(), key), key, reporter});
        }
    }

    template <class T> static T *Elements(const TfLiteTensor *tensor) {
        const bool matches = tensor != nullptr && tensor->type == typeToTfLiteType<T>();
        return matches ? static_cast<T *>(tensor->data.data) : nullptr;
    }

    Handle interpreter_;
    ErrorReporter *reporter_;
    SignatureRunner main_;
    std::vector<SignatureRunner> signatures_;
    std::vector<int> inputs_;
    std::vector<int> outputs_;
};

} // namespace tflite

#endif
