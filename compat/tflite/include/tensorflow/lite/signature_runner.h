// tflite::SignatureRunner: one of a model's named ways to run.
#ifndef LICHEN_TFLITE_SIGNATURE_RUNNER_H
#define LICHEN_TFLITE_SIGNATURE_RUNNER_H

#include <string>
#include <utility>
#include <vector>

#include "tensorflow/lite/c/c_api_experimental.h"
#include "tensorflow/lite/core/api/error_reporter.h"

namespace tflite {
namespace detail {

// A model's names may hold what a terminal would obey.
inline std::string Printable(std::string name) {
    for (char &byte : name) {
        byte = byte < ' ' || byte > '~' ? '?' : byte;
    }
    return name;
}

// Whether `dims` changes only those sizes that the model leaves open. If not, it is reported.
inline bool FitsSignature(const TfLiteTensor *tensor, const std::vector<int> &dims,
                          ErrorReporter *reporter) {
    if (tensor == nullptr) {
        return true; // The resize itself reports that.
    }
    const TfLiteIntArray *declared = tensor->dims_signature;
    bool fits = static_cast<size_t>(declared->size) == dims.size();
    for (size_t axis = 0; fits && axis < dims.size(); axis++) {
        fits = declared->data[axis] < 0 || declared->data[axis] == dims[axis];
    }
    if (!fits) {
        reporter->Report("a strict resize of '%s' may change only the sizes that are declared -1",
                         Printable(tensor->name).c_str());
    }
    return fits;
}

} // namespace detail

// Its interpreter owns it.
class SignatureRunner {
  public:
    const std::string &signature_key() const {
        return key_;
    }

    size_t input_size() const {
        return input_names_.size();
    }

    size_t output_size() const {
        return output_names_.size();
    }

    const std::vector<const char *> &input_names() const {
        return input_names_;
    }

    const std::vector<const char *> &output_names() const {
        return output_names_;
    }

    TfLiteTensor *input_tensor(const char *name) {
        return TfLiteSignatureRunnerGetInputTensor(runner_, name);
    }

    const TfLiteTensor *output_tensor(const char *name) const {
        return TfLiteSignatureRunnerGetOutputTensor(runner_, name);
    }

    TfLiteStatus ResizeInputTensor(const char *name, const std::vector<int> &dims) {
        return TfLiteSignatureRunnerResizeInputTensor(runner_, name, dims.data(),
                                                      static_cast<int32_t>(dims.size()));
    }

    TfLiteStatus ResizeInputTensorStrict(const char *name, const std::vector<int> &dims) {
        const bool fits = detail::FitsSignature(input_tensor(name), dims, reporter_);
        return fits ? ResizeInputTensor(name, dims) : kTfLiteError;
    }

    TfLiteStatus AllocateTensors() {
        return TfLiteSignatureRunnerAllocateTensors(runner_);
    }

    TfLiteStatus Invoke() {
        return TfLiteSignatureRunnerInvoke(runner_);
    }

    TfLiteStatus Cancel() {
        return TfLiteSignatureRunnerCancel(runner_);
    }

  private:
    friend class Interpreter;

    SignatureRunner(TfLiteSignatureRunner *runner, std::string key, ErrorReporter *reporter)
        : runner_(runner), key_(std::move(key)), reporter_(reporter) {
        const int inputs = static_cast<int>(TfLiteSignatureRunnerGetInputCount(runner));
        const int outputs = static_cast<int>(TfLiteSignatureRunnerGetOutputCount(runner));
        for (int i = 0; i < inputs; i++) {
            input_names_.push_back(TfLiteSignatureRunnerGetInputName(runner, i));
        }
        for (int i = 0; i < outputs; i++) {
            output_names_.push_back(TfLiteSignatureRunnerGetOutputName(runner, i));
        }
    }

    TfLiteSignatureRunner *runner_;
    std::string key_;
    ErrorReporter *reporter_;
    std::vector<const char *> input_names_;
    std::vector<const char *> output_names_;
};

} // namespace tflite

#endif
