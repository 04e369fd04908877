#include "onnx/operator.h"

const OperatorFamily lc_onnx_losses = {.domain = ""};
