/* Selections whose size the data decides. */
#include "onnx/ops/host_tensors.h"
#include "runtime/picking.h"

static void run_non_zero(const Op *op, HostCall *call) {
    const lichen_value *x = host_tensor_input(op, call, 0);
    lc_host_set_output(call, 0, lc_host_nonzero(call, x, COORDINATES_BY_AXIS));
}

/* Along the attribute "axis" or, without one, single elements. */
static Slices slices_of(const Op *op, const lichen_value *x) {
    bool has_axis = lc_node_attribute(op->node, "axis") != NULL;
    Shape shape = has_axis ? x->shape : SHAPE((int64_t)x->count);
    return lc_host_slices(x, shape, lc_op_axis(op, 0, shape.rank));
}

static void run_compress(const Op *op, HostCall *call) {
    Slices slices = slices_of(op, host_tensor_input(op, call, 0));
    const lichen_value *condition = host_typed_input(op, call, 1, LICHEN_BOOL);
    lc_host_set_output(call, 0, lc_host_compress(call, &slices, condition));
}

static void run_unique(const Op *op, HostCall *call) {
    Slices slices = slices_of(op, host_tensor_input(op, call, 0));
    Unique unique = lc_host_unique(call, &slices, lc_op_flag(op, "sorted", true));
    lc_host_set_output(call, 0, unique.slices);
    lc_host_set_output(call, 1, unique.firsts);
    lc_host_set_output(call, 2, unique.places);
    lc_host_set_output(call, 3, unique.counts);
}

static const Operator rows[] = {
    {"Compress", 9, {2, 2}, {1, 1}, "axis", .run = run_compress, .types = "all"},
    {"NonZero", 9, {1, 1}, {1, 1}, "", .run = run_non_zero},
    {"Unique", 11, {1, 1}, {1, 4}, "axis sorted", .run = run_unique},
};

const OperatorFamily lc_onnx_data_sized = {rows, COUNT_OF(rows), .domain = "",
                                           .types = "numbers and strings"};
