#include "runtime/memory_limit.h"

#include "base/byte_count.h"
#include "base/types.h"
#include "os/memory.h"

/* An eighth is left for the rest of the process, so that a refusal comes before the system kills
 * it. Asking takes longer than opening a small model, so it is done once. */
int64_t lc_default_memory_limit(void) {
    enum { MEBIBYTE = 1 << 20 };
    static Atomic limit;
    if (atomic_get(&limit) == 0) {
        atomic_set(&limit, lc_os_memory_bytes() / 8 * 7 / MEBIBYTE * MEBIBYTE);
    }
    return atomic_get(&limit);
}

void lc_explain_refusal(Heap *heap, lichen_error *error) {
    if (error->code != LICHEN_ERROR_MEMORY || atomic_get(&heap->refused_bytes) == 0) {
        return;
    }
    atomic_set(&heap->refused_bytes, 0);
    error->code = LICHEN_ERROR_LIMIT;
    lc_error_append(error, " within the limit of %s, which the option memory_limit sets",
                    byte_count_text((uint64_t)heap->allowance->limit).text);
}

lichen_value *lc_counted(Heap *heap, lichen_value *value, lichen_error *error) {
    if (value == NULL || lc_heap_charge(heap, value)) {
        return value;
    }
    lc_fail_memory(error, sizeof *value + value->capacity);
    lc_value_release(value);
    return NULL;
}

/* Asking first keeps the system from being asked for a terabyte, and a copy from filling one. */
static bool check_room(Heap *heap, uint64_t bytes, lichen_error *error) {
    return lc_heap_has_room(heap, bytes) || lc_fail_memory(error, (size_t)bytes);
}

static uint64_t tensor_bytes(lichen_type type, const Shape *shape) {
    return (uint64_t)(shape_count(shape) * type_size(type));
}

lichen_value *lc_counted_tensor(Heap *heap, lichen_type type, const Shape *shape,
                                lichen_error *error) {
    if (!check_room(heap, tensor_bytes(type, shape), error)) {
        return NULL;
    }
    return lc_counted(heap, lc_value_allocate(type, shape, error), error);
}

lichen_value *lc_counted_copy(Heap *heap, lichen_type type, const Shape *shape, const void *data,
                              lichen_error *error) {
    uint64_t bytes = tensor_bytes(type, shape);
    int64_t string_count = type == LICHEN_STRING && data != NULL ? shape_count(shape) : 0;
    for (int64_t i = 0; i < string_count && bytes <= INT64_MAX; i++) {
        bytes += ((const lichen_string *)data)[i].size;
    }
    if (!check_room(heap, bytes, error)) {
        return NULL;
    }
    return lc_counted(heap, lc_value_copy(type, shape, data, error), error);
}
