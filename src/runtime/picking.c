#include "runtime/picking.h"

#include "base/hash.h"
#include "base/integers.h"
#include "graph/sort.h"
#include "graph/steps.h"

#include <stdlib.h>
#include <string.h>

enum { STRIP = 256 };

static void require_comparable(HostCall *call, const lichen_value *x) {
    if (!type_is_number(x->type) && x->type != LICHEN_STRING) {
        lc_abandon(call->attempt, LICHEN_ERROR_INPUT,
                   "the input is %s; expected real numbers or strings", type_name(x->type));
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

lichen_value *lc_host_nonzero(HostCall *call, const lichen_value *x, CoordinateOrder order) {
    require_comparable(call, x);
    Integers positions = flagged_positions(call, nonzero_flags(call, x), (int64_t)x->count);
    int rank = x->shape.rank;
    bool is_by_axis = order == COORDINATES_BY_AXIS;
    Shape shape = is_by_axis ? SHAPE(rank, positions.count) : SHAPE(positions.count, rank);
    lichen_value *y = lc_host_tensor(call, LICHEN_I64, shape);
    if (rank == 0) {
        return y;
    }
    int64_t axis_stride = is_by_axis ? positions.count : 1;
    int64_t element_stride = is_by_axis ? 1 : rank;
    Shape rows = x->shape;
    int64_t width = rows.dims[--rows.rank];
    int64_t row[MAX_RANK] = {0};
    for (int64_t i = 0, row_start = 0; i < positions.count; i++) {
        for (; positions.items[i] >= row_start + width; row_start += width) {
            lc_shape_advance(&rows, row);
        }
        int64_t *coordinates = (int64_t *)y->data + i * element_stride;
        for (int axis = 0; axis < rows.rank; axis++) {
            coordinates[axis * axis_stride] = row[axis];
        }
        coordinates[rows.rank * axis_stride] = positions.items[i] - row_start;
    }
    return y;
}

Slices lc_host_slices(const lichen_value *x, Shape shape, int axis) {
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

lichen_value *lc_host_compress(HostCall *call, const Slices *slices,
                               const lichen_value *condition) {
    int64_t count = min_i64((int64_t)condition->count, slices->count);
    return take_slices(call, slices, flagged_positions(call, condition->data, count));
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

Unique lc_host_unique(HostCall *call, const Slices *slices, bool is_sorted) {
    require_comparable(call, slices->value);
    Group **memberships = ALLOCATE(call->attempt, Group *, (size_t)slices->count);
    GroupList groups = group_slices(call->attempt, slices, memberships);
    if (is_sorted && groups.count > 1) {
        qsort(groups.items, groups.count, sizeof(Group *), compare_groups);
    }
    int64_t count = (int64_t)groups.count;
    Unique unique = {0};
    unique.firsts = lc_host_tensor(call, LICHEN_I64, SHAPE(count));
    unique.places = lc_host_tensor(call, LICHEN_I64, SHAPE(slices->count));
    unique.counts = lc_host_tensor(call, LICHEN_I64, SHAPE(count));
    int64_t *firsts = unique.firsts->data;
    int64_t *places = unique.places->data;
    int64_t *counts = unique.counts->data;
    for (int64_t i = 0; i < count; i++) {
        groups.items[i]->place = i;
        firsts[i] = groups.items[i]->first;
        counts[i] = groups.items[i]->count;
    }
    for (int64_t slice = 0; slice < slices->count; slice++) {
        places[slice] = memberships[slice]->place;
    }
    unique.slices = take_slices(call, slices, (Integers){firsts, count, true});
    return unique;
}
