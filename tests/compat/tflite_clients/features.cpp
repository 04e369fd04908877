// Prints what the rest of the C++ classes give: features BANK_MODEL WORDS_MODEL
#include <cstdio>
#include <string>

#include "tensorflow/lite/core/interpreter_builder.h"
#include "tensorflow/lite/kernels/register.h"
#include "tensorflow/lite/string_util.h"

namespace {

struct Printer : tflite::ErrorReporter {
    int Report(const char *format, va_list arguments) override {
        std::vprintf(format, arguments);
        return std::printf("\n");
    }
};

// The interpreter outlives its model.
std::unique_ptr<tflite::Interpreter> load(const char *path, Printer *printer) {
    const auto model = tflite::FlatBufferModel::VerifyAndBuildFromFile(path, nullptr, printer);
    std::unique_ptr<tflite::Interpreter> interpreter;
    tflite::InterpreterBuilder(*model, tflite::ops::builtin::BuiltinOpResolver())(&interpreter, 1);
    return interpreter;
}

TfLiteStatus use_signatures(tflite::Interpreter &bank) {
    for (const std::string *key : bank.signature_keys()) {
        tflite::SignatureRunner *runner = bank.GetSignatureRunner(key->c_str());
        TF_LITE_ENSURE_STATUS(runner->AllocateTensors());
        const TfLiteTensor *input = runner->input_tensor(runner->input_names()[0]);
        std::fill_n(input->data.f, input->bytes / sizeof(float), 3.0F);
        TF_LITE_ENSURE_STATUS(runner->Invoke());
        for (const char *name : runner->output_names()) {
            std::printf("%s %s %g\n", key->c_str(), name, runner->output_tensor(name)->data.f[1]);
        }
    }
    const bool refuses = bank.typed_input_tensor<int>(0) == nullptr &&
                         bank.ResizeInputTensorStrict(bank.inputs()[0], {3}) == kTfLiteError;
    return refuses ? kTfLiteOk : kTfLiteError;
}

TfLiteStatus use_strings(tflite::Interpreter &words) {
    TF_LITE_ENSURE_STATUS(words.AllocateTensors());
    tflite::DynamicBuffer buffer;
    for (const std::string word : {"moss", "", "fern"}) {
        buffer.AddString(word.data(), word.size());
    }
    buffer.WriteToTensorAsVector(words.input_tensor(0));
    TF_LITE_ENSURE_STATUS(words.Invoke());
    for (int i = 0; i < tflite::GetStringCount(words.output_tensor(0)); i++) {
        const tflite::StringRef word = tflite::GetString(words.output_tensor(0), i);
        std::printf("[%.*s]", static_cast<int>(word.len), word.str);
    }
    return kTfLiteOk;
}

} // namespace

int main(int argc, char *argv[]) {
    Printer printer;
    if (argc != 3) {
        return 2;
    }
    TF_LITE_ENSURE_STATUS(use_signatures(*load(argv[1], &printer)));
    return use_strings(*load(argv[2], &printer));
}
