#include "onnx/operator.h"

const OperatorFamily lc_onnx_ml_linear = {.domain = "ai.onnx.ml"};
