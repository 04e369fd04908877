// tflite::InterpreterBuilder: makes interpreters for a model.
#ifndef LICHEN_TFLITE_INTERPRETER_BUILDER_H
#define LICHEN_TFLITE_INTERPRETER_BUILDER_H

#include <memory>
#include <vector>

#include "tensorflow/lite/interpreter.h"
#include "tensorflow/lite/model_builder.h"
#include "tensorflow/lite/op_resolver.h"

namespace tflite {

class InterpreterBuilder {
  public:
    InterpreterBuilder(const FlatBufferModel &model, const OpResolver & /*resolver*/,
                       ErrorReporter *reporter = nullptr)
        : model_(model.model_.get()),
          reporter_(reporter != nullptr ? reporter : model.error_reporter()) {
    }

    TfLiteStatus SetNumThreads(int threads) {
        if (threads < -1) {
            reporter_->Report("the number of threads is %d; expected -1 or more", threads);
            return kTfLiteError;
        }
        threads_ = threads;
        return kTfLiteOk;
    }

    void AddDelegate(TfLiteDelegate *delegate) {
        delegates_.push_back(delegate);
    }

    // On failure, `*interpreter` is null.
    TfLiteStatus operator()(std::unique_ptr<Interpreter> *interpreter) {
        interpreter->reset();
        const Options options(TfLiteInterpreterOptionsCreate(), TfLiteInterpreterOptionsDelete);
        if (options == nullptr) {
            return kTfLiteError;
        }
        TfLiteInterpreterOptionsSetErrorReporter(options.get(), detail::ForwardReport, reporter_);
        TfLiteInterpreterOptionsSetNumThreads(options.get(), threads_);
        TfLiteInterpreterOptionsEnableCancellation(options.get(), true);
        for (TfLiteDelegate *delegate : delegates_) {
            TfLiteInterpreterOptionsAddDelegate(options.get(), delegate);
        }
        Interpreter::Handle created(TfLiteInterpreterCreate(model_, options.get()),
                                    TfLiteInterpreterDelete);
        if (created == nullptr) {
            return kTfLiteError;
        }
        interpreter->reset(new Interpreter(std::move(created), reporter_));
        return kTfLiteOk;
    }

    TfLiteStatus operator()(std::unique_ptr<Interpreter> *interpreter, int threads) {
        interpreter->reset();
        TF_LITE_ENSURE_STATUS(SetNumThreads(threads));
        return (*this)(interpreter);
    }

  private:
    using Options = std::unique_ptr<TfLiteInterpreterOptions, void (*)(TfLiteInterpreterOptions *)>;

    const TfLiteModel *model_;
    ErrorReporter *reporter_;
    int threads_ = -1;
    std::vector<TfLiteDelegate *> delegates_;
};

} // namespace tflite

#endif
