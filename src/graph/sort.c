/* A heap holds the best elements so far, with the worst of them on top: O(n log count) a row. */
#include "graph/sort.h"

#include "base/integers.h"
#include "graph/views.h"

#include <math.h>
#include <string.h>

enum { STRIP = 64 };

uint64_t lc_ascending_key(TypeClass type_class, Number number) {
    const uint64_t sign = (uint64_t)1 << 63;
    uint64_t bits = (uint64_t)number.integer;
    if (type_class != CLASS_FLOAT) {
        return type_class == CLASS_SIGNED ? bits ^ sign : bits;
    }
    if (isnan(number.real)) {
        return UINT64_MAX;
    }
    return number.real < 0 ? ~bits : bits | sign;
}

static bool comes_before(Candidate a, Candidate b) {
    return a.key < b.key || (a.key == b.key && a.position < b.position);
}

/* Replaces the top of the heap. */
static void sift_down(Candidate *heap, int64_t count, Candidate added) {
    int64_t hole = 0;
    for (int64_t child = 1; child < count; child = 2 * hole + 1) {
        child += child + 1 < count && comes_before(heap[child], heap[child + 1]);
        if (!comes_before(added, heap[child])) {
            break;
        }
        heap[hole] = heap[child];
        hole = child;
    }
    heap[hole] = added;
}

/* Every candidate comes before these, and so displaces them. */
void lc_shortlist_clear(Candidate *list, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        list[i] = (Candidate){UINT64_MAX, INT64_MAX};
    }
}

void lc_shortlist_offer(Candidate *list, int64_t count, Candidate candidate) {
    if (comes_before(candidate, list[0])) {
        sift_down(list, count, candidate);
    }
}

void lc_shortlist_sort(Candidate *list, int64_t count) {
    for (int64_t last = count - 1; last > 0; last--) {
        Candidate worst = list[0];
        sift_down(list, last, list[last]);
        list[last] = worst;
    }
}

/* False if it was cancelled. A broadcast row may be far longer than memory. */
static bool sort_row(const Call *call, const Tensor *input, const char *row, SortOrder order,
                     Candidate *heap, int64_t kept) {
    const TypeInfo *info = lc_type_info(input->type);
    uint64_t flip = order == SORT_DESCENDING ? UINT64_MAX : 0;
    int64_t stride = tensor_stride(input, -1);
    lc_shortlist_clear(heap, kept);
    for (int64_t first = 0; first < tensor_dim(input, -1); first += STRIP) {
        if (call_is_cancelled(call)) {
            return false;
        }
        Number numbers[STRIP];
        int64_t count = min_i64(STRIP, tensor_dim(input, -1) - first);
        lc_load_numbers(input->type, row + first * stride * info->size, stride, count, numbers);
        for (int64_t i = 0; i < count; i++) {
            Candidate candidate = {lc_ascending_key(info->type_class, numbers[i]) ^ flip,
                                   first + i};
            lc_shortlist_offer(heap, kept, candidate);
        }
    }
    lc_shortlist_sort(heap, kept);
    return true;
}

/* The node sorts along its last axis, and its outputs are row-major. */
static bool run_reference(const Node *node, const Call *call) {
    SortOrder order = (SortOrder) * (const int64_t *)node->attributes;
    const Tensor *input = node->operands[0];
    int64_t size = type_size(input->type);
    int64_t kept = tensor_dim(node_output(node, 0), -1);
    Candidate *heap = (Candidate *)call->scratch;
    char *values = call_output(node, call, 0);
    int64_t *positions = call_output(node, call, 1);
    Shape rows = input->shape;
    rows.rank--;
    int64_t index[MAX_RANK] = {0};
    do {
        const char *row = (char *)call->data[0] + tensor_locate(input, index) * size;
        if (!sort_row(call, input, row, order, heap, kept)) {
            break;
        }
        for (int64_t i = 0; i < kept; i++, values += size) {
            memcpy(values, row + heap[i].position * tensor_stride(input, -1) * size, (size_t)size);
            *positions++ = heap[i].position;
        }
    } while (lc_shape_advance(&rows, index));
    return true;
}

static const Primitive sort_primitive = {
    .name = "sort", .attributes_size = sizeof(int64_t), .reference = run_reference};

Sorted lc_sort(Graph *graph, Tensor *input, int axis, int64_t count, SortOrder order) {
    lc_require_number(graph, input);
    Tensor *rows = lc_move_axis(graph, input, axis, -1);
    if (count < 0 || count > tensor_dim(rows, -1)) {
        lc_reject(graph, "cannot take the first %" PRId64 " elements of axis %d of shape %s", count,
                  axis, lc_shape_text(&input->shape).text);
    }
    Shape shape = rows->shape;
    shape.dims[shape.rank - 1] = count;
    Tensor *operands[] = {rows, lc_new_tensor(graph, input->type, &shape, NULL),
                          lc_new_tensor(graph, LICHEN_I64, &shape, NULL)};
    lc_add_node(graph, &(Node){.primitive = &sort_primitive,
                               .attributes = &(int64_t){order},
                               .operands = operands,
                               .input_count = 1,
                               .output_count = 2,
                               .scratch_bytes = (size_t)count * sizeof(Candidate)});
    return (Sorted){lc_move_axis(graph, operands[1], -1, axis),
                    lc_move_axis(graph, operands[2], -1, axis)};
}
