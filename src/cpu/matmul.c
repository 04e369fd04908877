#include "cpu/pack.h"
#include "cpu/product.h"
#include "graph/views.h"

#include <string.h>

typedef struct MatmulStep {
    ProductStep product;
    int64_t left_strides[MAX_RANK];
} MatmulStep;

static const float *find_rows(const ProductStep *product, const Call *call, int64_t matrix,
                              Span rows, const float **table, char *scratch) {
    (void)scratch;
    const MatmulStep *step = (const MatmulStep *)product;
    int batch_rank = product->epilogue.rank - 2;
    int64_t pitch = step->left_strides[batch_rank];
    int64_t start = locate_flat(matrix, batch_rank, product->epilogue.dims, step->left_strides);
    const float *left = input_at(call, start + rows.first * pitch);
    for (int64_t row = 0; row < rows.count; row++) {
        table[row] = left + row * pitch;
    }
    return NULL;
}

void lc_choose_matmul(const Choice *choice) {
    Node *node = choice->node;
    if (node->operands[0]->shape.rank == MAX_RANK) {
        return;
    }
    lc_view_pairs(choice, 0, -1);
    lc_view_pairs(choice, 1, -2);
    const Tensor *left = node->operands[0];
    int batch_rank = left->shape.rank - 2;
    MatmulStep *step = ALLOCATE_IN_PLAN(choice, MatmulStep, 1);
    step->product = (ProductStep){.find_rows = find_rows,
                                  .matrices = shape_span(&left->shape, 0, batch_rank),
                                  .groups = 1,
                                  .rows = tensor_dim(left, -2),
                                  .columns = tensor_dim(node->operands[1], -1),
                                  .taps = 1,
                                  .depth = tensor_dim(left, -1),
                                  .fresh_depth = tensor_dim(left, -1)};
    Tensor *packed =
        lc_pack_panels(choice, lc_unsqueeze(choice->graph, node->operands[1], batch_rank));
    node->operands[1] = packed;
    memcpy(step->product.packed_strides, packed->strides, sizeof packed->strides);
    memcpy(step->left_strides, left->strides, sizeof left->strides);
    lc_product_plan(choice, &step->product, left->type == LICHEN_F32 ? "matmul" : "matmul_integer");
}
