#include "onnx/operator.h"

const OperatorFamily lc_onnx_contrib_fused = {.domain = "com.microsoft"};
