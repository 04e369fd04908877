// tflite::FlatBufferModel: a model that interpreters share.
#ifndef LICHEN_TFLITE_MODEL_BUILDER_H
#define LICHEN_TFLITE_MODEL_BUILDER_H

#include <memory>

#include "tensorflow/lite/c/c_api.h"
#include "tensorflow/lite/stderr_reporter.h"

namespace tflite {

class FlatBufferModel {
  public:
    // Each of these returns null on failure. The reporter must outlive the model's interpreters.
    static std::unique_ptr<FlatBufferModel> BuildFromFile(const char *path,
                                                          ErrorReporter *reporter = nullptr) {
        reporter = OrDefault(reporter);
        return Adopt(
            TfLiteModelCreateFromFileWithErrorReporter(path, detail::ForwardReport, reporter),
            reporter);
    }

    // So must the bytes.
    static std::unique_ptr<FlatBufferModel> BuildFromBuffer(const char *bytes, size_t size,
                                                            ErrorReporter *reporter = nullptr) {
        reporter = OrDefault(reporter);
        return Adopt(
            TfLiteModelCreateWithErrorReporter(bytes, size, detail::ForwardReport, reporter),
            reporter);
    }

    // Every model is verified, so these are the same. A further verifier is not supported.
    static std::unique_ptr<FlatBufferModel>
    VerifyAndBuildFromFile(const char *path, std::nullptr_t /*verifier*/ = nullptr,
                           ErrorReporter *reporter = nullptr) {
        return BuildFromFile(path, reporter);
    }

    static std::unique_ptr<FlatBufferModel>
    VerifyAndBuildFromBuffer(const char *bytes, size_t size, std::nullptr_t /*verifier*/ = nullptr,
                             ErrorReporter *reporter = nullptr) {
        return BuildFromBuffer(bytes, size, reporter);
    }

    bool initialized() const {
        return model_ != nullptr;
    }

    bool CheckModelIdentifier() const {
        return initialized();
    }

    ErrorReporter *error_reporter() const {
        return reporter_;
    }

  private:
    friend class InterpreterBuilder;
    using Handle = std::unique_ptr<TfLiteModel, void (*)(TfLiteModel *)>;

    FlatBufferModel(Handle model, ErrorReporter *reporter)
        : model_(std::move(model)), reporter_(reporter) {
    }

    static ErrorReporter *OrDefault(ErrorReporter *reporter) {
        return reporter != nullptr ? reporter : DefaultErrorReporter();
    }

    static std::unique_ptr<FlatBufferModel> Adopt(TfLiteModel *opened, ErrorReporter *reporter) {
        Handle model(opened, TfLiteModelDelete);
        if (model == nullptr) {
            return nullptr;
        }
        return std::unique_ptr<FlatBufferModel>(new FlatBufferModel(std::move(model), reporter));
    }

    Handle model_;
    ErrorReporter *reporter_;
};

} // namespace tflite

#endif
