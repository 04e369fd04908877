#include "onnx/operator.h"

const OperatorFamily lc_onnx_contrib_quantized = {.domain = "com.microsoft"};
