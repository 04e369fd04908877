#include "onnx/containers.h"

#include "base/integers.h"

#include <string.h>

static const char *kind_name(const lichen_value *value) {
    static const char *const names[] = {[LICHEN_TENSOR] = "a tensor",
                                        [LICHEN_SEQUENCE] = "a sequence",
                                        [LICHEN_MAP] = "a map",
                                        [LICHEN_OPTIONAL] = "an optional"};
    return value != NULL ? names[value->kind] : "left out";
}

const lichen_value *lc_input_of_kind(const HostCall *call, int index, lichen_kind kind) {
    const lichen_value *input = call->inputs[index];
    if (input == NULL || input->kind != kind) {
        lc_abandon(call->attempt, LICHEN_ERROR_INPUT, "input %d is %s; expected %s", index,
                   kind_name(input), kind_name(&(lichen_value){.kind = kind}));
    }
    return input;
}

lichen_value *lc_integer_value(HostCall *call, int64_t integer) {
    return lc_host_copy(call, LICHEN_I64, SCALAR_SHAPE, &integer);
}

Shape lc_shape_with_axis(HostCall *call, const Shape *shape, int64_t axis, int64_t size) {
    Graph graph = {.attempt = call->attempt};
    int place = lc_checked_axis(&graph, axis, shape->rank + 1);
    int64_t dims[MAX_RANK + 1];
    for (int i = 0; i < shape->rank; i++) {
        dims[i < place ? i : i + 1] = shape->dims[i];
    }
    dims[place] = size;
    return lc_checked_shape(&graph, dims, shape->rank + 1);
}

/* `free_axis` is the one whose size may differ, or -1. */
static void require_alike(Graph *graph, const lichen_value *sequence, size_t index, int free_axis) {
    const lichen_value *first = value_item(sequence, 0);
    const lichen_value *item = value_item(sequence, index);
    if (item->kind != LICHEN_TENSOR) {
        lc_reject(graph, "item %zu is %s; expected a tensor", index, kind_name(item));
    }
    bool is_alike = item->type == first->type && item->shape.rank == first->shape.rank;
    for (int axis = 0; is_alike && axis < first->shape.rank; axis++) {
        is_alike = axis == free_axis || item->shape.dims[axis] == first->shape.dims[axis];
    }
    if (!is_alike) {
        lc_reject(graph, "item %zu is %s %s, and cannot be joined to the first, which is %s %s",
                  index, type_name(item->type), lc_shape_text(&item->shape).text,
                  type_name(first->type), lc_shape_text(&first->shape).text);
    }
}

static Shape joined_shape(HostCall *call, const lichen_value *sequence, int axis, bool is_new) {
    Graph graph = {.attempt = call->attempt};
    Shape shape = value_item(sequence, 0)->shape;
    int64_t size = 0;
    for (size_t i = 0; i < sequence->count; i++) {
        require_alike(&graph, sequence, i, is_new ? -1 : axis);
        size += is_new ? 1 : value_item(sequence, i)->shape.dims[axis];
        size = min_i64(size, INT64_MAX / 2);
    }
    if (is_new) {
        return lc_shape_with_axis(call, &shape, axis, size);
    }
    shape.dims[axis] = size;
    return lc_checked_shape(&graph, shape.dims, shape.rank);
}

lichen_value *lc_join_sequence(HostCall *call, const lichen_value *sequence, Joint joint) {
    Graph graph = {.attempt = call->attempt};
    if (sequence->count == 0) {
        lc_reject(&graph, "the sequence is empty; expected at least one tensor");
    }
    require_alike(&graph, sequence, 0, -1);
    const lichen_value *first = value_item(sequence, 0);
    int axis = lc_checked_axis(&graph, joint.axis, first->shape.rank + joint.is_new);
    lichen_value *joined =
        lc_host_tensor(call, first->type, joined_shape(call, sequence, axis, joint.is_new));

    int64_t rows = joined->count > 0 ? shape_span(&joined->shape, 0, axis) : 0;
    int64_t size = type_size(joined->type);
    int64_t pitch = shape_span(&joined->shape, axis, joined->shape.rank) * size;
    char *target = joined->data;
    for (size_t i = 0; i < sequence->count && rows > 0; i++) {
        const lichen_value *item =
            value_item(sequence, joint.is_reversed ? sequence->count - 1 - i : i);
        int64_t width = (int64_t)item->count / rows * size;
        for (int64_t row = 0; row < rows && width > 0; row++) {
            memcpy(target + row * pitch, (const char *)item->data + row * width, (size_t)width);
        }
        target += width;
    }
    /* So far, strings point into the items. */
    return joined->type == LICHEN_STRING
               ? lc_host_copy(call, LICHEN_STRING, joined->shape, joined->data)
               : joined;
}
