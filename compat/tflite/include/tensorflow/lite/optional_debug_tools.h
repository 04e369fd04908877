#ifndef LICHEN_TFLITE_OPTIONAL_DEBUG_TOOLS_H
#define LICHEN_TFLITE_OPTIONAL_DEBUG_TOOLS_H

#include <cstdio>
#include <string>

#include "tensorflow/lite/interpreter.h"

namespace tflite {

// Prints the device, the inputs and the outputs.
inline void PrintInterpreterState(const Interpreter *interpreter) {
    std::printf("Device: %s\n", TfLiteLichenInterpreterDevice(interpreter->handle()));
    for (size_t index = 0; index < interpreter->tensors_size(); index++) {
        const TfLiteTensor *tensor = interpreter->tensor(static_cast<int>(index));
        std::string shape;
        for (int axis = 0; axis < tensor->dims->size; axis++) {
            shape += (axis > 0 ? ", " : "") + std::to_string(tensor->dims->data[axis]);
        }
        std::printf("Tensor %d, %s: %s %s [%s]\n", static_cast<int>(index),
                    index < interpreter->inputs().size() ? "input" : "output",
                    detail::Printable(tensor->name).c_str(), TfLiteTypeGetName(tensor->type),
                    shape.c_str());
    }
}

} // namespace tflite

#endif
