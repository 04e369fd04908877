#include "opencl/pack.h"

#include "graph/views.h"

#include <string.h>

enum { TAPS = BATCH_RANK, DEPTH, COLUMNS };

/* A size that is known when compiling turns each memcpy into a move. */
ALWAYS_INLINE void pack_matrix(const Tensor *matrices, const char *source, int64_t rows,
                               char *target, int64_t size) {
    const int64_t *dims = matrices->shape.dims;
    const int64_t *strides = matrices->strides;
    for (int64_t first = 0; first < dims[COLUMNS]; first += PANEL) {
        int64_t width = min_i64(PANEL, dims[COLUMNS] - first);
        for (int64_t k = 0; k < dims[DEPTH]; k++) {
            for (int64_t tap = 0; tap < dims[TAPS]; tap++) {
                int64_t from = tap * strides[TAPS] + k * strides[DEPTH] + first * strides[COLUMNS];
                int64_t to = first * rows + (tap * round_up(dims[DEPTH], 4) + k) * PANEL;
                for (int64_t i = 0; i < width; i++) {
                    memcpy(target + (to + i) * size, source + (from + i * strides[COLUMNS]) * size,
                           (size_t)size);
                }
            }
        }
    }
}

static bool run_reference(const Node *node, const Call *call) {
    const Tensor *matrices = node->operands[0];
    const Tensor *packed = node_output(node, 0);
    int64_t size = type_size(packed->type);
    memset(call->data[1], 0, (size_t)(tensor_count(packed) * size));
    Shape batch = packed->shape;
    batch.rank = BATCH_RANK;
    int64_t index[MAX_RANK] = {0};
    do {
        const char *source = (const char *)call->data[0] + tensor_locate(matrices, index) * size;
        char *target = (char *)call->data[1] + tensor_locate(packed, index) * size;
        if (size == sizeof(float)) {
            pack_matrix(matrices, source, tensor_dim(packed, ROW), target, sizeof(float));
        } else {
            pack_matrix(matrices, source, tensor_dim(packed, ROW), target, sizeof(int16_t));
        }
    } while (lc_shape_advance(&batch, index));
    return true;
}

const Primitive lc_cl_pack_primitive = {
    .name = "pack", .reference = run_reference, .is_worth_keeping = true};

Tensor *lc_cl_pack(const ClChoice *choice, const Tensor *matrices) {
    Graph *graph = choice->graph;
    Tensor *distinct = lc_new_view(graph, matrices);
    int64_t *dims = distinct->shape.dims;
    for (int axis = 0; axis < BATCH_RANK; axis++) {
        dims[axis] = distinct->strides[axis] == 0 ? 1 : dims[axis];
    }
    Shape shape = distinct->shape;
    shape.dims[IMAGE] = divide_up(dims[COLUMNS], PANEL);
    shape.dims[ROW] = count_panel_rows(dims[TAPS], dims[DEPTH]);
    shape.dims[COLUMN] = PANEL;
    if (!device_holds(choice->device, shape_count(&shape), type_size(matrices->type))) {
        return NULL;
    }
    return lc_add_simple_node(graph, &lc_cl_pack_primitive, NULL, &distinct, 1,
                              lc_new_tensor(graph, matrices->type, &shape, NULL));
}

const char *lc_cl_choose_pack(const ClChoice *choice) {
    const Tensor *matrices = choice->node->operands[0];
    Tensor packed = *node_output(choice->node, 0);
    packed.type = lc_cl_type_for_moving(packed.type);
    Layout layout = lc_cl_layout_of(matrices);
    Draft *draft = lc_cl_draft(choice, "pack");
    int64_t groups = lc_cl_pass_runs(draft, &packed.shape);
    lc_cl_pass_layout(draft, lc_cl_sizes_of(&matrices->shape));
    lc_cl_pass_buffer(draft, matrices);
    lc_cl_pass_layout(draft, layout);
    lc_cl_pass_output(draft, &packed);
    lc_cl_launch_groups(draft, lc_cl_pack_source, groups, (double)tensor_count(&packed));
    return NULL;
}
