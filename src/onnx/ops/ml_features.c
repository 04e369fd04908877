#include "onnx/operator.h"

const OperatorFamily lc_onnx_ml_features = {.domain = "ai.onnx.ml"};
