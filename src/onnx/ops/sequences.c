/* Sequences of tensors. Their items are shared, so only splitting and joining copy elements. */
#include "onnx/containers.h"
#include "onnx/operator.h"
#include "onnx/ops/host_tensors.h"

#include <string.h>

/* Empty parts cost no input, so the input's size does not bound their number. */
enum { MOST_EMPTY_PARTS = 1 << 20 };

static void give_sequence(HostCall *call, const lichen_value *const *items, size_t count) {
    lc_host_set_output(call, 0, lc_host_container(call, LICHEN_SEQUENCE, items, count));
}

static const lichen_value *integers_input(const Op *op, const HostCall *call, int index) {
    const lichen_value *input = lc_input_of_kind(call, index, LICHEN_TENSOR);
    if (!type_is_integer(input->type)) {
        lc_reject(op->graph, "input %d is %s; expected integers", index, type_name(input->type));
    }
    return input;
}

/* A position in input 0, counted from its start. To insert, it may also be the end. */
static size_t read_position(const Op *op, const HostCall *call, int index, bool may_be_end) {
    int64_t count = (int64_t)call->inputs[0]->count;
    int64_t last = may_be_end ? count : count - 1;
    int64_t position = may_be_end ? count : -1;
    if (host_has_input(call, index)) {
        const lichen_value *input = integers_input(op, call, index);
        if (input->count != 1) {
            lc_reject(op->graph, "the position has the shape %s; expected one element",
                      lc_shape_text(&input->shape).text);
        }
        position = lc_load_integer(input->type, input->data, 0);
    }
    if (position < -count || position > last) {
        lc_reject(op->graph,
                  "position %" PRId64 " is out of range for a sequence of %" PRId64 " items",
                  position, count);
    }
    return (size_t)(position < 0 ? position + count : position);
}

static void require_item(const Op *op, const HostCall *call, int index, const lichen_value *like) {
    const lichen_value *item = lc_input_of_kind(call, index, LICHEN_TENSOR);
    if (like != NULL && item->type != like->type) {
        lc_reject(op->graph, "input %d is %s; expected %s, as the other items are", index,
                  type_name(item->type), type_name(like->type));
    }
}

static const void *check_element_type(const Op *op) {
    lc_op_type(op, "dtype", LICHEN_F32);
    return NULL;
}

static void run_construct(const Op *op, HostCall *call) {
    for (int i = 0; i < call->input_count; i++) {
        require_item(op, call, i, call->inputs[0]);
    }
    give_sequence(call, call->inputs, (size_t)call->input_count);
}

static void run_length(const Op *op, HostCall *call) {
    (void)op;
    const lichen_value *sequence = lc_input_of_kind(call, 0, LICHEN_SEQUENCE);
    lc_host_set_output(call, 0, lc_integer_value(call, (int64_t)sequence->count));
}

static void run_at(const Op *op, HostCall *call) {
    const lichen_value *sequence = lc_input_of_kind(call, 0, LICHEN_SEQUENCE);
    lc_host_set_output(call, 0, value_item(sequence, read_position(op, call, 1, false)));
}

static void run_insert(const Op *op, HostCall *call) {
    const lichen_value *sequence = lc_input_of_kind(call, 0, LICHEN_SEQUENCE);
    require_item(op, call, 1, sequence->count > 0 ? value_item(sequence, 0) : NULL);
    size_t position = read_position(op, call, 2, true);
    if (position == sequence->count) {
        lc_host_set_output(call, 0, lc_host_append(call, sequence, call->inputs[1]));
        return;
    }
    const lichen_value **items = ALLOCATE(call->attempt, const lichen_value *, sequence->count + 1);
    for (size_t i = 0; i < sequence->count; i++) {
        items[i < position ? i : i + 1] = value_item(sequence, i);
    }
    items[position] = call->inputs[1];
    give_sequence(call, items, sequence->count + 1);
}

static void run_erase(const Op *op, HostCall *call) {
    const lichen_value *sequence = lc_input_of_kind(call, 0, LICHEN_SEQUENCE);
    size_t position = read_position(op, call, 1, false);
    const lichen_value **items = ALLOCATE(call->attempt, const lichen_value *, sequence->count);
    for (size_t i = 0; i + 1 < sequence->count; i++) {
        items[i] = value_item(sequence, i < position ? i : i + 1);
    }
    give_sequence(call, items, sequence->count - 1);
}

static void run_concat(const Op *op, HostCall *call) {
    lc_op_require(op, "axis");
    Joint joint = {lc_op_integer(op, "axis", 0), .is_new = lc_op_flag(op, "new_axis", false)};
    const lichen_value *sequence = lc_input_of_kind(call, 0, LICHEN_SEQUENCE);
    lc_host_set_output(call, 0, lc_join_sequence(call, sequence, joint));
}

static Integers equal_parts(const Op *op, const lichen_value *input, int64_t total, int64_t size) {
    if (size < 1) {
        lc_reject(op->graph, "the size of a part is %" PRId64 "; expected at least 1", size);
    }
    int64_t count = divide_up(total, size);
    if (input->count == 0 && count > MOST_EMPTY_PARTS) {
        lc_abandon(op->graph->attempt, LICHEN_ERROR_LIMIT,
                   "%" PRId64 " parts of an empty tensor are past the limit of 2^20", count);
    }
    int64_t *sizes = ALLOCATE(op->graph->attempt, int64_t, (size_t)count);
    for (int64_t i = 0; i < count; i++) {
        sizes[i] = min_i64(size, total - i * size);
    }
    return (Integers){sizes, count, true};
}

static Integers listed_parts(const Op *op, const lichen_value *list, int64_t total) {
    int64_t *sizes = ALLOCATE(op->graph->attempt, int64_t, list->count);
    int64_t left = total;
    for (size_t i = 0; i < list->count && left >= 0; i++) {
        sizes[i] = lc_load_integer(list->type, list->data, (int64_t)i);
        left = sizes[i] < 0 ? -1 : left - sizes[i];
    }
    if (left != 0 || list->shape.rank != 1) {
        lc_reject(op->graph, "\"split\" is no list of sizes that add up to the axis's %" PRId64,
                  total);
    }
    return (Integers){sizes, (int64_t)list->count, true};
}

static Integers part_sizes(const Op *op, const HostCall *call, int64_t total) {
    if (!host_has_input(call, 1)) {
        return equal_parts(op, call->inputs[0], total, 1);
    }
    const lichen_value *split = integers_input(op, call, 1);
    if (split->shape.rank > 0) {
        return listed_parts(op, split, total);
    }
    return equal_parts(op, call->inputs[0], total, lc_load_integer(split->type, split->data, 0));
}

static lichen_value *cut(HostCall *call, const lichen_value *input, int axis, int64_t start,
                         int64_t size) {
    Shape shape = input->shape;
    shape.dims[axis] = size;
    lichen_value *part = lc_host_tensor(call, input->type, shape);
    int64_t rows = part->count > 0 ? shape_span(&shape, 0, axis) : 0;
    int64_t unit = shape_span(&shape, axis + 1, shape.rank) * type_size(input->type);
    for (int64_t row = 0; row < rows; row++) {
        memcpy((char *)part->data + row * size * unit,
               (const char *)input->data + (row * input->shape.dims[axis] + start) * unit,
               (size_t)(size * unit));
    }
    return part->type == LICHEN_STRING ? lc_host_copy(call, part->type, shape, part->data) : part;
}

static void drop_axis(lichen_value *tensor, int axis) {
    tensor->shape.rank--;
    for (int i = axis; i < tensor->shape.rank; i++) {
        tensor->shape.dims[i] = tensor->shape.dims[i + 1];
    }
}

static void run_split(const Op *op, HostCall *call) {
    const lichen_value *input = lc_input_of_kind(call, 0, LICHEN_TENSOR);
    int axis = lc_op_axis(op, 0, input->shape.rank);
    bool keeps_axis = lc_op_flag(op, "keepdims", true) || host_has_input(call, 1);
    Integers sizes = part_sizes(op, call, input->shape.dims[axis]);
    const lichen_value **parts = ALLOCATE(call->attempt, const lichen_value *, (size_t)sizes.count);
    int64_t start = 0;
    for (int64_t i = 0; i < sizes.count; i++) {
        lichen_value *part = cut(call, input, axis, start, sizes.items[i]);
        if (!keeps_axis) {
            drop_axis(part, axis);
        }
        parts[i] = part;
        start += sizes.items[i];
    }
    give_sequence(call, parts, (size_t)sizes.count);
}

static const Operator rows[] = {
    {"ConcatFromSequence", 11, {1, 1}, {1, 1}, "axis new_axis", .run = run_concat},
    {"SequenceAt", 11, {2, 2}, {1, 1}, "", .run = run_at},
    {"SequenceConstruct", 11, {1, MANY}, {1, 1}, "", .run = run_construct},
    {"SequenceEmpty",
     11,
     {0, 0},
     {1, 1},
     "dtype",
     .run = run_construct,
     .prepare = check_element_type},
    {"SequenceErase", 11, {1, 2}, {1, 1}, "", .run = run_erase},
    {"SequenceInsert", 11, {2, 3}, {1, 1}, "", .run = run_insert},
    {"SequenceLength", 11, {1, 1}, {1, 1}, "", .run = run_length},
    {"SplitToSequence", 11, {1, 2}, {1, 1}, "axis keepdims", .run = run_split},
};

const OperatorFamily lc_onnx_sequences = {rows, COUNT_OF(rows), .domain = "", .types = "all"};
