// A program written the usual TensorFlow Lite way: app MODEL INPUT OUTPUT [gpu]
#include <cstdio>
#include <fstream>

#include "tensorflow/lite/delegates/gpu/delegate.h"
#include "tensorflow/lite/interpreter.h"
#include "tensorflow/lite/kernels/register.h"
#include "tensorflow/lite/model.h"
#include "tensorflow/lite/optional_debug_tools.h"

namespace {

TfLiteStatus run(tflite::Interpreter &interpreter, const char *from, const char *to) {
    const int input = interpreter.inputs()[0];
    std::ifstream pixels(from, std::ios::binary);
    pixels.read(reinterpret_cast<char *>(interpreter.typed_tensor<float>(input)),
                static_cast<std::streamsize>(interpreter.tensor(input)->bytes));

    TF_LITE_ENSURE_STATUS(interpreter.Invoke());
    tflite::PrintInterpreterState(&interpreter);

    std::ofstream scores(to, std::ios::binary);
    scores.write(reinterpret_cast<const char *>(interpreter.typed_output_tensor<float>(0)),
                 static_cast<std::streamsize>(interpreter.output_tensor(0)->bytes));
    return pixels && scores ? kTfLiteOk : kTfLiteError;
}

} // namespace

int main(int argc, char *argv[]) {
    if (argc < 4) {
        return 2;
    }
    const auto model = tflite::FlatBufferModel::BuildFromFile(argv[1]);
    if (!model) {
        return 1;
    }
    const tflite::ops::builtin::BuiltinOpResolver resolver;
    std::unique_ptr<tflite::Interpreter> interpreter;
    TF_LITE_ENSURE_STATUS(tflite::InterpreterBuilder(*model, resolver)(&interpreter));
    interpreter->SetNumThreads(2);

    TfLiteDelegate *delegate = nullptr;
    if (argc > 4) {
        TfLiteGpuDelegateOptionsV2 options = TfLiteGpuDelegateOptionsV2Default();
        options.inference_preference = TFLITE_GPU_INFERENCE_PREFERENCE_SUSTAINED_SPEED;
        delegate = TfLiteGpuDelegateV2Create(&options);
        TF_LITE_ENSURE_STATUS(interpreter->ModifyGraphWithDelegate(delegate));
    } else {
        TF_LITE_ENSURE_STATUS(interpreter->AllocateTensors());
    }

    const TfLiteStatus status = run(*interpreter, argv[2], argv[3]);
    interpreter.reset();
    TfLiteGpuDelegateV2Delete(delegate);
    return status;
}
