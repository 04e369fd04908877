// Resolvers carry nothing: every operator that lichen has is always there.
#ifndef LICHEN_TFLITE_OP_RESOLVER_H
#define LICHEN_TFLITE_OP_RESOLVER_H

#include "tensorflow/lite/c/common.h"

namespace tflite {

class OpResolver {
  public:
    virtual ~OpResolver() = default;
};

class MutableOpResolver : public OpResolver {};

} // namespace tflite

#endif
