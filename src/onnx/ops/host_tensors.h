/* The inputs of host operators that take tensors. */
#ifndef LICHEN_ONNX_OPS_HOST_TENSORS_H
#define LICHEN_ONNX_OPS_HOST_TENSORS_H

#include "onnx/operator.h"

static inline bool host_has_input(const HostCall *call, int index) {
    return index < call->input_count && call->inputs[index] != NULL;
}

static inline const lichen_value *host_tensor_input(const Op *op, const HostCall *call, int index) {
    if (!host_has_input(call, index)) {
        lc_reject(op->graph, "input %d is left out, but is not optional", index);
    }
    if (call->inputs[index]->kind != LICHEN_TENSOR) {
        lc_reject(op->graph, "input %d is a sequence, map or optional; expected a tensor", index);
    }
    return call->inputs[index];
}

static inline const lichen_value *host_typed_input(const Op *op, const HostCall *call, int index,
                                                   lichen_type type) {
    const lichen_value *input = host_tensor_input(op, call, index);
    if (input->type != type) {
        lc_reject(op->graph, "input %d is %s; expected %s", index, type_name(input->type),
                  type_name(type));
    }
    return input;
}

#endif
