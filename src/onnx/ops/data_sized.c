/* Selections whose size the data decides. */
#include "base/hash.h"
#include "graph/sort.h"
#include "onnx/ops/host_tensors.h"

#include <stdlib.h>
#include <string.h>

enum { STRIP = 256 };

static void require_comparable(const Op *op, const lichen_value *x) {
    if (!type_is_number(x->type) && x->type != LICHEN_STRING) {
        lc_reject(op->graph, "the input is %s; expected real numbers or strings",
                  type_name(x->type));
    }
}

/* A byte for each element, which is 0 where the element is zero or an empty string. */
static const uint8_t *nonzero_flags(HostCall *call, const lichen_value *x) {
    if (x->type == LICHEN_BOOL) {
        return x->data;
    }
    int64_t count = (int64_t)x->count;
    uint8_t *flags = ALLOCATE(call->attempt, uint8_t, x->count);
    if (x->type == LICHEN_STRING) {
        for (int64_t i = 0; i < count; i++) {
            flags[i] = ((const lichen_string *)x->data)[i].size != 0;
        }
        return flags;
    }
    bool is_float = type_is_float(x->type);
    for (int64_t first = 0; first < count; first += STRIP) {
        Number numbers[STRIP];
        int64_t length = min_i64(STRIP, count - first);
        lc_load_numbers(x->type, (char *)x->data + first * type_size(x->type), 1, length, numbers);
        for (int64_t i = 0; i < length; i++) {
            flags[first + i] = is_float ? numbers[i].real != 0 : numbers[i].integer != 0;
        }
    }
    return flags;
}

static Integers flagged_positions(HostCall *call, const uint8_t *flags, int64_t count) {
    int64_t total = 0;
    for (int64_t i = 0; i < count; i++) {
        total += flags[i] != 0;
    }
    /* Every position is written and only some are kept, since a branch would be unpredictable. */
    int64_t *positions = ALLOCATE(call->attempt, int64_t, (size_t)total);
    for (int64_t i = 0, found = 0; found < total && i < count; i++) {
        positions[found] = i;
        found += flags[i] != 0;
    }
    return (Integers){positions, total, true};
}

static void run_non_zero(const Op *op, HostCall *call) {
    const lichen_value *x = host_tensor_input(op, call, 0);
    require_comparable(op, x);
    Integers positions = flagged_positions(call, nonzero_flags(call, x), (int64_t)x->count);
    lichen_value *y = lc_host_tensor(call, LICHEN_I64, SHAPE(x->shape.rank, positions.count));
    lc_host_set_output(call, 0, y);
    if (x->shape.rank == 0) {
        return;
    }
    int64_t *coordinates = y->data;
    Shape rows = x->shape;
    int64_t width = rows.dims[--rows.rank];
    int64_t row[MAX_RANK] = {0};
    for (int64_t i = 0, row_start = 0; i < positions.count; i++) {
        for (; positions.items[i] >= row_start + width; row_start += width) {
            lc_shape_advance(&rows, row);
        }
        for (int axis = 0; axis < rows.rank; axis++) {
            coordinates[axis * positions.count + i] = row[axis];
        }
        coordinates[rows.rank * positions.count + i] = positions.items[i] - row_start;
    }
}

/* A tensor cut along the attribute "axis" or, without one, into single elements. */
typedef struct Slices {
    const lichen_value *value;
    Shape shape;
    int axis;
    int64_t count;
    int64_t outer; /* A slice is `outer` runs of `inner` adjacent elements. */
    int64_t inner;
} Slices;

static Slices slices_of(const Op *op, const lichen_value *x) {
    bool has_axis = lc_node_attribute(op->node, "axis") != NULL;
    Shape shape = has_axis ? x->shape : SHAPE((int64_t)x->count);
    int axis = lc_op_axis(op, 0, shape.rank);
    return (Slices){.value = x,
                    .shape = shape,
                    .axis = axis,
                    .count = shape.dims[axis],
                    .outer = shape_span(&shape, 0, axis),
                    .inner = shape_span(&shape, axis + 1, shape.rank)};
}

static lichen_value *take_slices(HostCall *call, const Slices *slices, Integers taken) {
    lichen_type type = slices->value->type;
    Shape shape = slices->shape;
    shape.dims[slices->axis] = taken.count;
    lichen_value *result = lc_host_tensor(call, type, shape);
    int64_t run_bytes = slices->inner * type_size(type);
    char *next = result->data;
    for (int64_t outer = 0; outer < slices->outer && result->count > 0; outer++) {
        const char *runs = (char *)slices->value->data + outer * slices->count * run_bytes;
        for (int64_t i = 0; i < taken.count; i++, next += run_bytes) {
            memcpy(next, runs + taken.items[i] * run_bytes, (size_t)run_bytes);
        }
    }
    return type == LICHEN_STRING ? lc_host_copy(call, type, shape, result->data) : result;
}

static void run_compress(const Op *op, HostCall *call) {
    Slices slices = slices_of(op, host_tensor_input(op, call, 0));
    const lichen_value *condition = host_typed_input(op, call, 1, LICHEN_BOOL);
    int64_t count = min_i64((int64_t)condition->count, slices.count);
    Integers taken = flagged_positions(call, condition->data, count);
    lc_host_set_output(call, 0, take_slices(call, &slices, taken));
}

/* ---- Unique --------------------------------------------------------------------------------- */

/* Each slice is spelt as a key: bytes that are equal, and ordered, as the slices are. */
typedef LIST(uint8_t) Key;

static void spell_element(Attempt *attempt, Key *key, const lichen_value *x, int64_t index) {
    if (x->type != LICHEN_STRING) {
        uint64_t rank = lc_ascending_key(lc_type_info(x->type)->type_class,
                                         lc_load_number(x->type, x->data, index));
        for (int shift = 56; shift >= 0; shift -= 8) {
            key->items[key->count++] = (uint8_t)(rank >> shift);
        }
        return;
    }
    /* Two zeros end a string, so a zero within it is followed by a one. */
    lichen_string string = ((const lichen_string *)x->data)[index];
    for (size_t i = 0; i < string.size; i++) {
        LIST_APPEND(attempt, *key, (uint8_t)string.bytes[i]);
        if (string.bytes[i] == 0) {
            LIST_APPEND(attempt, *key, 1);
        }
    }
    LIST_APPEND(attempt, *key, 0);
    LIST_APPEND(attempt, *key, 0);
}

/* Equal slices. */
typedef struct Group {
    lichen_string key;
    int64_t first;
    int64_t count;
    int64_t place; /* In the output. */
} Group;

typedef LIST(Group *) GroupList;

/* Returns the groups in the order that they appear, and writes each slice's to `memberships`. */
static GroupList group_slices(Attempt *attempt, const Slices *slices, Group **memberships) {
    GroupList groups = {0};
    Table table = {0};
    Key key = {0};
    if (slices->value->type != LICHEN_STRING && slices->count > 0) {
        key.items = (uint8_t *)ALLOCATE(attempt, uint64_t, (size_t)(slices->outer * slices->inner));
    }
    for (int64_t slice = 0; slice < slices->count; slice++) {
        key.count = 0;
        for (int64_t outer = 0; outer < slices->outer && slices->inner > 0; outer++) {
            int64_t start = (outer * slices->count + slice) * slices->inner;
            for (int64_t inner = 0; inner < slices->inner; inner++) {
                spell_element(attempt, &key, slices->value, start + inner);
            }
        }
        Group *group = lc_table_find(&table, key.items, key.count);
        if (group == NULL) {
            group = ALLOCATE(attempt, Group, 1);
            group->key.bytes = lc_duplicate_in(attempt, attempt->arena, key.items, key.count);
            group->key.size = key.count;
            group->first = slice;
            lc_table_put(attempt, &table, group->key.bytes, key.count, group);
            LIST_APPEND(attempt, groups, group);
        }
        group->count++;
        memberships[slice] = group;
    }
    return groups;
}

/* No key is the start of another. */
static int compare_groups(const void *left, const void *right) {
    lichen_string a = (*(Group *const *)left)->key;
    lichen_string b = (*(Group *const *)right)->key;
    return memcmp(a.bytes, b.bytes, a.size < b.size ? a.size : b.size);
}

static int64_t *integer_output(HostCall *call, int index, int64_t count) {
    lichen_value *output = lc_host_tensor(call, LICHEN_I64, SHAPE(count));
    lc_host_set_output(call, index, output);
    return output->data;
}

static void run_unique(const Op *op, HostCall *call) {
    Slices slices = slices_of(op, host_tensor_input(op, call, 0));
    require_comparable(op, slices.value);
    Group **memberships = ALLOCATE(call->attempt, Group *, (size_t)slices.count);
    GroupList groups = group_slices(call->attempt, &slices, memberships);
    if (lc_op_flag(op, "sorted", true) && groups.count > 1) {
        qsort(groups.items, groups.count, sizeof(Group *), compare_groups);
    }
    int64_t count = (int64_t)groups.count;
    int64_t *firsts = integer_output(call, 1, count);
    int64_t *places = integer_output(call, 2, slices.count);
    int64_t *counts = integer_output(call, 3, count);
    for (int64_t i = 0; i < count; i++) {
        groups.items[i]->place = i;
        firsts[i] = groups.items[i]->first;
        counts[i] = groups.items[i]->count;
    }
    for (int64_t slice = 0; slice < slices.count; slice++) {
        places[slice] = memberships[slice]->place;
    }
    lc_host_set_output(call, 0, take_slices(call, &slices, (Integers){firsts, count, true}));
}

static const Operator rows[] = {
    {"Compress", 9, {2, 2}, {1, 1}, "axis", .run = run_compress, .types = "all"},
    {"NonZero", 9, {1, 1}, {1, 1}, "", .run = run_non_zero},
    {"Unique", 11, {1, 1}, {1, 4}, "axis sorted", .run = run_unique},
};

const OperatorFamily lc_onnx_data_sized = {rows, COUNT_OF(rows), .domain = "",
                                           .types = "numbers and strings"};
