#include "onnx/operator.h"

const OperatorFamily lc_onnx_preview = {.domain = "ai.onnx.preview"};
