/* Launches for depthwise convolution, pooling and resizing. */
#include "graph/views.h"
#include "opencl/draft.h"

const char *lc_cl_choose_window(const ClChoice *choice) {
    Node *node = choice->node;
    const WindowAttributes *window = node->attributes;
    bool is_weighted = node->primitive == &lc_convolve_primitive;
    WindowLayout layout;
    if (node->operands[0]->type != LICHEN_F32) {
        return UNUSUAL_TYPE;
    }
    if (!lc_cl_lay_window(window, node->operands[0], &layout)) {
        return TOO_LARGE_WINDOW;
    }
    if (is_weighted && node->operands[1]->dependence == DEPENDS_ON_WEIGHTS) {
        node->operands[1] =
            lc_row_major(choice->graph, lc_new_view(choice->graph, node->operands[1]));
    }
    const Tensor *weights = node->operands[is_weighted];
    int32_t pitch[4] = {[3] = (int32_t)tensor_stride(weights, -1)};
    for (int i = 0; i < window->rank; i++) {
        pitch[window->rank - 1 - i] = (int32_t)weights->strides[i];
    }
    Draft *draft = lc_cl_draft(choice, is_weighted ? "conv_depthwise" : "pool");
    if (!is_weighted) {
        node->kernel.name = window->pool_op == POOL_MAX ? "max_pool" : "average_pool";
    }
    lc_cl_write(draft, "#define IS_WEIGHTED %d\n", is_weighted);
    int64_t groups = lc_cl_pass_runs(draft, &node_output(node, 0)->shape);
    lc_cl_pass_window(draft, &layout);
    lc_cl_pass_int(draft, window->pool_op);
    lc_cl_pass_buffer(draft, node->operands[0]);
    lc_cl_pass_int(draft, node->operands[0]->offset);
    lc_cl_pass_buffer(draft, weights);
    lc_cl_pass_int(draft, weights->offset);
    lc_cl_pass(draft, pitch, sizeof pitch);
    lc_cl_pass_epilogue(draft, NULL);
    lc_cl_launch_groups(draft, lc_cl_window_source, groups, node->flops / 2);
    return NULL;
}

/* A known table, in a narrower type. */
static Tensor *narrow_table(Graph *graph, const Tensor *table, lichen_type type) {
    int64_t count = tensor_count(table);
    char *narrow = ALLOCATE(graph->attempt, char, (size_t)(count * type_size(type)));
    for (int64_t i = 0; i < count; i++) {
        lc_store_real(type, narrow, i, lc_load_real(table->type, table->buffer->data, i));
    }
    return lc_constant(graph, type, table->shape, narrow);
}

const char *lc_cl_choose_resample(const ClChoice *choice) {
    Node *node = choice->node;
    if (node->operands[0]->type != LICHEN_F32) {
        return UNUSUAL_TYPE;
    }
    node->operands[1] = narrow_table(choice->graph, node->operands[1], LICHEN_I32);
    node->operands[2] = narrow_table(choice->graph, node->operands[2], LICHEN_F32);
    Draft *draft = lc_cl_draft(choice, "resize");
    int64_t groups = lc_cl_pass_runs(draft, &node_output(node, 0)->shape);
    lc_cl_pass_int(draft, tensor_dim(node->operands[1], 1));
    lc_cl_pass_tensor(draft, node->operands[0]);
    lc_cl_pass_buffer(draft, node->operands[1]);
    lc_cl_pass_buffer(draft, node->operands[2]);
    lc_cl_pass_epilogue(draft, NULL);
    lc_cl_launch_groups(draft, lc_cl_resample_source, groups, node->flops);
    return NULL;
}
