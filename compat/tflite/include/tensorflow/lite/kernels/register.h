// The resolvers that programs give to tflite::InterpreterBuilder.
#ifndef LICHEN_TFLITE_REGISTER_H
#define LICHEN_TFLITE_REGISTER_H

#include "tensorflow/lite/model.h"
#include "tensorflow/lite/op_resolver.h"

namespace tflite {
namespace ops {
namespace builtin {

class BuiltinOpResolver : public MutableOpResolver {};
class BuiltinOpResolverWithXNNPACK : public BuiltinOpResolver {};
class BuiltinOpResolverWithoutDefaultDelegates : public BuiltinOpResolver {};

} // namespace builtin
} // namespace ops
} // namespace tflite

#endif
