#include "onnx/operator.h"

const OperatorFamily lc_onnx_linear_attention = {.domain = ""};
