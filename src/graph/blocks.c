#include "graph/blocks.h"

#include "graph/views.h"

/* [batch, rows of blocks, rows in a block, columns of blocks, columns in a block, depth] */
static Tensor *cut_blocks(Graph *graph, Tensor *picture, BlockSize block) {
    lc_require_rank(graph, picture, "the input", 4, 4);
    const int64_t *dims = picture->shape.dims;
    if (dims[1] % block.height != 0 || dims[2] % block.width != 0) {
        lc_reject(graph, "blocks of %" PRId64 " by %" PRId64 " do not tile %" PRId64 " by %" PRId64,
                  block.height, block.width, dims[1], dims[2]);
    }
    return lc_reshape(graph, picture,
                      SHAPE(dims[0], dims[1] / block.height, block.height, dims[2] / block.width,
                            block.width, dims[3]));
}

static Tensor *join_blocks(Graph *graph, Tensor *blocks) {
    const Shape *parts = &blocks->shape;
    return lc_reshape(
        graph, blocks,
        SHAPE(parts->dims[0], shape_span(parts, 1, 3), shape_span(parts, 3, 5), parts->dims[5]));
}

/* What is left of an axis once it has given a block its places. */
static int64_t share_out(Graph *graph, const Tensor *picture, int axis, BlockSize block) {
    lc_require_rank(graph, picture, "the input", 4, 4);
    int64_t places = block.height * block.width;
    if (tensor_dim(picture, axis) % places != 0) {
        lc_reject(graph, "axis %d of shape %s is not a multiple of %" PRId64, axis,
                  lc_shape_text(&picture->shape).text, places);
    }
    return tensor_dim(picture, axis) / places;
}

Tensor *lc_space_to_depth(Graph *graph, Tensor *picture, BlockSize block) {
    Tensor *parts = lc_move_axis(graph, cut_blocks(graph, picture, block), 2, 3);
    const int64_t *dims = parts->shape.dims;
    return lc_reshape(graph, parts,
                      SHAPE(dims[0], dims[1], dims[2], shape_span(&parts->shape, 3, 6)));
}

Tensor *lc_depth_to_space(Graph *graph, Tensor *picture, BlockSize block) {
    int64_t depth = share_out(graph, picture, 3, block);
    const int64_t *dims = picture->shape.dims;
    Shape parts = SHAPE(dims[0], dims[1], dims[2], block.height, block.width, depth);
    return join_blocks(graph, lc_move_axis(graph, lc_reshape(graph, picture, parts), 3, 2));
}

Tensor *lc_space_to_batch(Graph *graph, Tensor *picture, BlockSize block) {
    Tensor *parts =
        lc_permute(graph, cut_blocks(graph, picture, block), &(AxisOrder){{2, 4, 0, 1, 3, 5}});
    const int64_t *dims = parts->shape.dims;
    return lc_reshape(graph, parts,
                      SHAPE(shape_span(&parts->shape, 0, 3), dims[3], dims[4], dims[5]));
}

Tensor *lc_batch_to_space(Graph *graph, Tensor *picture, BlockSize block) {
    int64_t batch = share_out(graph, picture, 0, block);
    const int64_t *dims = picture->shape.dims;
    Tensor *parts = lc_reshape(graph, picture,
                               SHAPE(block.height, block.width, batch, dims[1], dims[2], dims[3]));
    return join_blocks(graph, lc_permute(graph, parts, &(AxisOrder){{2, 3, 0, 4, 1, 5}}));
}
