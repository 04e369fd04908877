#include "onnx/operator.h"

const OperatorFamily lc_onnx_ml_trees = {.domain = "ai.onnx.ml"};
