/* Repeating, choosing and reinterpreting elements of any type. */
#include "graph/map.h"
#include "graph/movement.h"
#include "graph/views.h"

#include <string.h>

Tensor *lc_tile(Graph *graph, Tensor *x, int axis, int64_t times) {
    if (times == 1) {
        return x;
    }
    Tensor *one = lc_unsqueeze(graph, x, axis);
    Shape all = one->shape;
    all.dims[axis] = times;
    Tensor *copies = lc_broadcast(graph, one, all);
    Shape joined = x->shape;
    joined.dims[axis] *= times;
    return lc_reshape(graph, copies, joined);
}

/* The place of each element in row-major order, counted from `first`. */
static Tensor *element_places(Graph *graph, const Tensor *tensor, int64_t first) {
    int64_t count = tensor_count(tensor);
    Tensor *places = lc_slice(graph, lc_iota(graph, first + count), 0, first, count, 1);
    return lc_reshape(graph, places, tensor->shape);
}

Tensor *lc_select_any(Graph *graph, Tensor *condition, Tensor *a, Tensor *b) {
    if (type_is_number(a->type)) {
        return lc_select(graph, condition, a, b);
    }
    /* A map cannot hold strings or complex numbers, so it selects their places. */
    Tensor *places = lc_select(graph, condition, element_places(graph, a, 0),
                               element_places(graph, b, tensor_count(a)));
    Tensor *lists[] = {lc_reshape(graph, a, SHAPE(tensor_count(a))),
                       lc_reshape(graph, b, SHAPE(tensor_count(b)))};
    return lc_gather(graph, lc_concat(graph, lists, 2, 0), places, 0);
}

static bool copy_bits(const Node *node, const Call *call) {
    const Tensor *input = node->operands[0];
    memcpy(call_output(node, call, 0), call->data[0],
           (size_t)(tensor_count(input) * type_size(input->type)));
    return true;
}

/* It copies, since fusion takes all views of a buffer to have one type. */
Tensor *lc_bit_cast(Graph *graph, Tensor *input, lichen_type type) {
    static const Primitive primitive = {.name = "bit cast", .reference = copy_bits};
    int64_t from = type_size(input->type);
    int64_t to = type_size(type);
    Shape shape = input->shape;
    bool fits = from >= to || (shape.rank > 0 && tensor_dim(input, -1) * from == to);
    if (!fits || to == 0 || type == LICHEN_STRING || input->type == LICHEN_STRING) {
        lc_reject(graph, "cannot read the bits of %s of shape %s as %s", type_name(input->type),
                  lc_shape_text(&shape).text, type_name(type));
    }
    if (from > to) {
        shape = lc_unsqueeze(graph, input, -1)->shape;
        shape.dims[shape.rank - 1] = from / to;
    } else if (from < to) {
        shape.rank--;
    }
    input = lc_row_major(graph, input);
    /* A bool must end up as 0 or 1. */
    Tensor *bits = lc_new_tensor(graph, type == LICHEN_BOOL ? LICHEN_U8 : type, &shape, NULL);
    return lc_cast(graph, lc_add_simple_node(graph, &primitive, NULL, &input, 1, bits), type);
}
