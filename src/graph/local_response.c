#include "graph/local_response.h"

#include "graph/map.h"
#include "graph/views.h"
#include "graph/window.h"

/* Sums over neighbouring channels, by pooling with the channels and the positions exchanged. */
static Tensor *sum_across_channels(Graph *graph, Tensor *x, int64_t size) {
    Shape flat = SHAPE(tensor_dim(x, 0), tensor_dim(x, 1), shape_span(&x->shape, 2, x->shape.rank));
    Window window = {.rank = 1, .axes = {{size, 1, 1, (size - 1) / 2, size / 2}}};
    Tensor *exchanged = lc_move_axis(graph, lc_reshape(graph, x, flat), 1, 2);
    Tensor *sums = lc_pool(graph, POOL_SUM, exchanged, &window);
    return lc_reshape(graph, lc_move_axis(graph, sums, 2, 1), x->shape);
}

Tensor *lc_normalize_locally(Graph *graph, Tensor *x, LocalResponse response) {
    lc_require_rank(graph, x, "the input", 2, MAX_RANK);
    Tensor *sums = sum_across_channels(graph, lc_binary(graph, MAP_MULTIPLY, x, x), response.size);
    Tensor *energy = lc_with_number(graph, MAP_MULTIPLY, sums, response.alpha);
    Tensor *base = lc_with_number(graph, MAP_ADD, energy, response.bias);
    return lc_binary(graph, MAP_DIVIDE, x, lc_with_number(graph, MAP_POWER, base, response.beta));
}
