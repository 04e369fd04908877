#include "graph/lookup.h"

#include "graph/map.h"
#include "graph/movement.h"
#include "graph/views.h"

/* Maps may share their sources, so following them without end could take exponential time. */
enum { MOST_MAPS_FOLLOWED = 6 };

/* Whether a place on the axis means the same elements in both views of a buffer. */
static bool agree_on_axis(const Tensor *a, const Tensor *b, int axis) {
    if (lc_tensor_same(a, b)) {
        return true;
    }
    return axis == 0 && b->shape.rank > 0 && a->type == b->type &&
           tensor_dim(a, 0) == tensor_dim(b, 0) && tensor_count(a) == tensor_count(b) &&
           lc_tensor_is_row_major(a) && lc_tensor_is_row_major(b);
}

static Tensor *look_up_list(Graph *graph, Tensor *table, Tensor *list, int axis, int maps_left) {
    const Node *source = table->buffer->producer;
    if (maps_left == 0 || !table->buffer->is_widened || source == NULL ||
        source->primitive != &lc_map_primitive || source->input_count == 0 ||
        !agree_on_axis(table, node_output(source, 0), axis)) {
        return lc_gather(graph, table, list, axis);
    }
    Tensor *operands[MAX_WALKED];
    for (int i = 0; i < source->input_count; i++) {
        operands[i] = look_up_list(graph, source->operands[i], list, axis, maps_left - 1);
    }
    Tensor *taken = lc_new_tensor(graph, table->type, &operands[0]->shape, NULL);
    operands[source->input_count] = taken;
    lc_add_node(graph, &(Node){.primitive = &lc_map_primitive,
                               .attributes = source->attributes,
                               .attributes_size = source->attributes_size,
                               .operands = operands,
                               .input_count = source->input_count,
                               .output_count = 1,
                               .flops = (double)tensor_count(taken)});
    Shape shape = table->shape;
    shape.dims[axis] = tensor_count(list);
    return lc_reshape(graph, taken, shape);
}

Tensor *lc_look_up(Graph *graph, Tensor *table, Tensor *indices, int axis) {
    Tensor *plain = lc_gather(graph, table, indices, axis);
    if (!table->buffer->is_widened) {
        return plain;
    }
    axis = lc_checked_axis(graph, axis, table->shape.rank);
    if (tensor_count(indices) >= tensor_dim(table, axis)) {
        return plain;
    }
    Tensor *list = lc_reshape(graph, indices, SHAPE(tensor_count(indices)));
    Tensor *taken = look_up_list(graph, table, list, axis, MOST_MAPS_FOLLOWED);
    return lc_reshape(graph, taken, plain->shape);
}
