// The element type that goes with a C++ type.
#ifndef LICHEN_TFLITE_TYPE_TO_TFLITETYPE_H
#define LICHEN_TFLITE_TYPE_TO_TFLITETYPE_H

#include <complex>
#include <string>

#include "tensorflow/lite/c/common.h"

namespace tflite {

template <class T> constexpr TfLiteType typeToTfLiteType() {
    return kTfLiteNoType;
}

#define LICHEN_TFLITE_PAIR(Element, type)                                                          \
    template <> constexpr TfLiteType typeToTfLiteType<Element>() {                                 \
        return type;                                                                               \
    }

LICHEN_TFLITE_PAIR(bool, kTfLiteBool)
LICHEN_TFLITE_PAIR(int8_t, kTfLiteInt8)
LICHEN_TFLITE_PAIR(int16_t, kTfLiteInt16)
LICHEN_TFLITE_PAIR(int32_t, kTfLiteInt32)
LICHEN_TFLITE_PAIR(int64_t, kTfLiteInt64)
LICHEN_TFLITE_PAIR(uint8_t, kTfLiteUInt8)
LICHEN_TFLITE_PAIR(uint16_t, kTfLiteUInt16)
LICHEN_TFLITE_PAIR(uint32_t, kTfLiteUInt32)
LICHEN_TFLITE_PAIR(uint64_t, kTfLiteUInt64)
LICHEN_TFLITE_PAIR(TfLiteFloat16, kTfLiteFloat16)
LICHEN_TFLITE_PAIR(TfLiteBFloat16, kTfLiteBFloat16)
LICHEN_TFLITE_PAIR(float, kTfLiteFloat32)
LICHEN_TFLITE_PAIR(double, kTfLiteFloat64)
LICHEN_TFLITE_PAIR(std::complex<float>, kTfLiteComplex64)
LICHEN_TFLITE_PAIR(std::complex<double>, kTfLiteComplex128)
LICHEN_TFLITE_PAIR(std::string, kTfLiteString)

#undef LICHEN_TFLITE_PAIR

} // namespace tflite

#endif
