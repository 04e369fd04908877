/* The checks that builders and importers make on operands. */
#include "graph/graph.h"

void lc_reject(Graph *graph, const char *format, ...) {
    va_list list;
    va_start(list, format);
    lc_fail_with_list(graph->attempt->error, LICHEN_ERROR_INPUT, format, list);
    va_end(list);
    lc_abandon_as_is(graph->attempt);
}

Shape lc_checked_shape(Graph *graph, const int64_t *dims, int64_t rank) {
    Shape shape = {0};
    if (!lc_shape_make(&shape, dims, rank, LICHEN_ERROR_INPUT, graph->attempt->error)) {
        lc_abandon_as_is(graph->attempt);
    }
    return shape;
}

int lc_checked_axis(Graph *graph, int64_t axis, int rank) {
    if (axis < -rank || axis >= rank) {
        lc_reject(graph, "axis %" PRId64 " is out of range for rank %d", axis, rank);
    }
    return (int)(axis < 0 ? axis + rank : axis);
}

void lc_require_rank(Graph *graph, const Tensor *tensor, const char *role, int least, int most) {
    if (tensor->shape.rank >= least && tensor->shape.rank <= most) {
        return;
    }
    ShapeText found = lc_shape_text(&tensor->shape);
    if (least == most) {
        lc_reject(graph, "%s has shape %s; expected rank %d", role, found.text, least);
    }
    lc_reject(graph, "%s has shape %s; expected rank %d to %d", role, found.text, least, most);
}

void lc_require_shape(Graph *graph, const Tensor *tensor, const char *role, Shape shape) {
    if (!lc_shape_equal(&tensor->shape, &shape)) {
        lc_reject(graph, "found the shape %s for %s; expected %s",
                  lc_shape_text(&tensor->shape).text, role, lc_shape_text(&shape).text);
    }
}

void lc_require_float(Graph *graph, const Tensor *tensor) {
    if (!type_is_float(tensor->type)) {
        lc_reject(graph, "an operand is %s; expected a float type", type_name(tensor->type));
    }
}

void lc_require_number(Graph *graph, const Tensor *tensor) {
    if (!type_is_number(tensor->type)) {
        lc_reject(graph, "an operand is %s; expected a float, integer or bool type",
                  type_name(tensor->type));
    }
}

void lc_require_same_type(Graph *graph, const Tensor *a, const Tensor *b) {
    if (a->type != b->type) {
        lc_reject(graph, "the operands are %s and %s; expected the same type", type_name(a->type),
                  type_name(b->type));
    }
}
