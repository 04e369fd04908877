#include "onnx/operator.h"

const OperatorFamily lc_onnx_ml_maps = {.domain = "ai.onnx.ml"};
