/* Optionals. A plain value counts as one that is present, in every opset: a loop's body may get an
 * optional at first, and hand on the value itself. */
#include "onnx/operator.h"

/* NULL if there is none. */
static const lichen_value *element(const HostCall *call) {
    const lichen_value *input = call->input_count > 0 ? call->inputs[0] : NULL;
    if (input == NULL || input->kind != LICHEN_OPTIONAL) {
        return input;
    }
    return input->count > 0 ? value_item(input, 0) : NULL;
}

static void run_optional(const Op *op, HostCall *call) {
    const lichen_value *item = element(call);
    if (call->input_count == 0) {
        lc_op_require(op, "type");
    }
    lc_host_set_output(call, 0, lc_host_container(call, LICHEN_OPTIONAL, &item, item != NULL));
}

static void run_has_element(const Op *op, HostCall *call) {
    (void)op;
    uint8_t is_present = element(call) != NULL;
    lc_host_set_output(call, 0, lc_host_copy(call, LICHEN_BOOL, SCALAR_SHAPE, &is_present));
}

static void run_get_element(const Op *op, HostCall *call) {
    const lichen_value *item = element(call);
    if (item == NULL) {
        lc_reject(op->graph, "the optional is empty; expected one with an element");
    }
    lc_host_set_output(call, 0, item);
}

static const Operator rows[] = {
    {"Optional", 15, {0, 1}, {1, 1}, "type", .run = run_optional},
    {"OptionalGetElement", 15, {1, 1}, {1, 1}, "", .run = run_get_element},
    {"OptionalHasElement", 15, {1, 1}, {1, 1}, "", .run = run_has_element},
    {"OptionalHasElement", 18, {0, 1}, {1, 1}, "", .run = run_has_element},
};

const OperatorFamily lc_onnx_optionals = {rows, COUNT_OF(rows), .domain = "", .types = "all"};
