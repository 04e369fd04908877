#include "graph/user_kernel.h"

#include "graph/map.h"

static bool refuse_to_run(const Node *node, const Call *call) {
    const UserKernel *kernel = node->attributes;
    return lc_fail(call->error, LICHEN_ERROR_DEVICE,
                   "the CPU cannot run the kernel '%s', and the OpenCL device %s", kernel->name,
                   node->kernel.reason != NULL ? "cannot hold its buffers" : "has failed");
}

const Primitive lc_user_kernel_primitive = {
    .name = "user_kernel", .attributes_size = sizeof(UserKernel), .reference = refuse_to_run};

Tensor *lc_user_kernel(Graph *graph, const UserKernel *kernel, Tensor *const *inputs, int count,
                       lichen_type type, Shape shape) {
    AxisOrder order = lc_row_major_order();
    Tensor *wholes[MOST_USER_ARGUMENTS];
    for (int i = 0; i < count; i++) {
        /* The kernel gets a pointer, with no offset or strides. */
        bool is_whole = lc_tensor_covers_buffer(inputs[i]) && lc_tensor_is_row_major(inputs[i]);
        wholes[i] = is_whole ? inputs[i] : lc_copy(graph, inputs[i], &order);
    }
    return lc_add_simple_node(graph, &lc_user_kernel_primitive, kernel, wholes, count,
                              lc_new_tensor(graph, type, &shape, NULL));
}
