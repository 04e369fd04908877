#include "onnx/operator.h"

const OperatorFamily lc_onnx_data_sized = {.domain = ""};
