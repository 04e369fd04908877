/* Launches for reductions, softmax and normalisation. */
#include "graph/reduce.h"
#include "opencl/draft.h"

#include <stdlib.h>

const char *lc_cl_choose_rows(const ClChoice *choice) {
    const Node *node = choice->node;
    const RowAttributes *attributes = node->attributes;
    const Tensor *input = node->operands[0];
    if (input->type != LICHEN_F32) {
        return UNUSUAL_TYPE;
    }
    Draft *draft = lc_cl_draft(choice, row_step_name(attributes));
    lc_cl_write(draft, "#define ROW_OP %d\n", (int)attributes->op);
    lc_cl_pass_int(draft, tensor_dim(input, 1));
    lc_cl_pass(draft, &(float){(float)attributes->epsilon}, sizeof(float));
    lc_cl_pass_tensor(draft, input);
    lc_cl_pass_epilogue(draft, NULL);
    lc_cl_launch_groups(draft, lc_cl_rows_source, tensor_dim(input, 0), node->flops);
    return NULL;
}

/* The input's reduced axes alone, in their own order, by which positions count. */
static Tensor reduced_axes(const Tensor *input, AxisSet axes) {
    Tensor reduced = {.shape = SCALAR_SHAPE};
    for (int axis = 0; axis < input->shape.rank; axis++) {
        int64_t size = tensor_dim(input, axis);
        int last = reduced.shape.rank - 1;
        if ((axes >> axis & 1) == 0 || size == 1) {
            continue;
        }
        if (last < 0 || reduced.strides[last] != size * input->strides[axis]) {
            last = reduced.shape.rank++;
            reduced.shape.dims[last] = 1;
        }
        reduced.shape.dims[last] *= size;
        reduced.strides[last] = input->strides[axis];
    }
    return reduced;
}

/* How many outputs a group takes. Neighbouring items should read neighbouring elements. */
static int64_t choose_width(const ClDevice *device, const Tensor *kept, const Tensor *reduced) {
    enum { ITEMS_SIDE_BY_SIDE = 16 };
    int64_t width =
        llabs(tensor_stride(kept, -1)) == 1 ? min_i64(ITEMS_SIDE_BY_SIDE, device->group) : 1;
    while (width < device->group && device->group / width > tensor_count(reduced)) {
        width *= 2;
    }
    return width;
}

const char *lc_cl_choose_reduce(const ClChoice *choice) {
    const Node *node = choice->node;
    const ReduceAttributes *attributes = node->attributes;
    Tensor kept[] = {*node->operands[0], *node_output(node, 0)};
    Tensor reduced = reduced_axes(&kept[0], attributes->axes);
    kept[0].shape = kept[1].shape;
    if (kept[0].type != LICHEN_F32 || lc_cl_type_name(choice->device, kept[1].type) == NULL) {
        return UNUSUAL_TYPE;
    }
    if (!lc_cl_simplify(kept, 2) || reduced.shape.rank > PLACE_RANK) {
        return TOO_MANY_AXES;
    }
    int64_t width = choose_width(choice->device, kept, &reduced);
    Draft *draft = lc_cl_draft(choice, "reduce");
    lc_cl_pass_int(draft, attributes->op);
    lc_cl_pass_int(draft, width);
    lc_cl_pass_layout(draft, lc_cl_sizes_of(&kept->shape));
    lc_cl_pass_layout(draft, lc_cl_sizes_of(&reduced.shape));
    lc_cl_pass_tensor(draft, &kept[0]);
    lc_cl_pass_layout(draft, lc_cl_layout_of(&reduced));
    lc_cl_pass_output(draft, &kept[1]);
    lc_cl_launch_groups(draft, lc_cl_reduce_source, divide_up(tensor_count(kept), width),
                        (double)tensor_count(node->operands[0]));
    return NULL;
}
