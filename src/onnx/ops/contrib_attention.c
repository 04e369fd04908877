#include "onnx/operator.h"

const OperatorFamily lc_onnx_contrib_attention = {.domain = "com.microsoft"};
