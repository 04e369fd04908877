/* Non-maximum suppression. Candidates leave a heap best first, so those past the last one that is
 * needed are never sorted. Each is compared with the kept boxes a block at a time. */
#include "onnx/ops/host_tensors.h"

#include <math.h>
#include <string.h>

enum { LANES = 8 };

typedef struct Box {
    float top, left, bottom, right;
} Box;

/* Laid out for the compiler to vectorise. A lane of zeros overlaps nothing. */
typedef struct BoxBlock {
    float top[LANES], left[LANES], bottom[LANES], right[LANES], area[LANES];
} BoxBlock;

typedef struct Suppression {
    bool has_centres;
    int64_t box_count;
    int64_t most_kept;
    float most_overlap;
    bool has_score_threshold;
    float score_threshold;
    uint64_t *heap;
    BoxBlock *kept;
    IntegerList selected; /* Triples of batch, class and box. */
} Suppression;

static float lesser(float a, float b) {
    return a < b ? a : b;
}

static float greater(float a, float b) {
    return a > b ? a : b;
}

static Box read_box(const float *numbers, bool has_centres) {
    if (has_centres) {
        return (Box){numbers[1] - numbers[3] / 2, numbers[0] - numbers[2] / 2,
                     numbers[1] + numbers[3] / 2, numbers[0] + numbers[2] / 2};
    }
    return (Box){lesser(numbers[0], numbers[2]), lesser(numbers[1], numbers[3]),
                 greater(numbers[0], numbers[2]), greater(numbers[1], numbers[3])};
}

static float area_of(Box box) {
    return (box.bottom - box.top) * (box.right - box.left);
}

static bool overlaps_block(const BoxBlock *block, Box box, float most_overlap) {
    float area = area_of(box);
    int overlaps = 0;
    for (int i = 0; i < LANES; i++) {
        float height = lesser(block->bottom[i], box.bottom) - greater(block->top[i], box.top);
        float width = lesser(block->right[i], box.right) - greater(block->left[i], box.left);
        float shared = height * width;
        float overlap = shared / (block->area[i] + area - shared);
        overlaps |= (height > 0) & (width > 0) & (overlap > most_overlap);
    }
    return overlaps != 0;
}

/* Adds the box to the `count` that are kept, unless it overlaps one of them. */
static bool try_to_keep(Suppression *suppression, int64_t count, Box box) {
    for (int64_t first = 0; first < count; first += LANES) {
        if (overlaps_block(&suppression->kept[first / LANES], box, suppression->most_overlap)) {
            return false;
        }
    }
    BoxBlock *block = &suppression->kept[count / LANES];
    int64_t lane = count % LANES;
    if (lane == 0) {
        memset(block, 0, sizeof *block);
    }
    block->top[lane] = box.top;
    block->left[lane] = box.left;
    block->bottom[lane] = box.bottom;
    block->right[lane] = box.right;
    block->area[lane] = area_of(box);
    return true;
}

/* Greater for a greater score and then for an earlier box, whose complement is the lower half. */
static uint64_t candidate_key(float score, int64_t box) {
    uint32_t bits;
    memcpy(&bits, &score, sizeof bits);
    bits = score < 0 ? ~bits : bits | 0x80000000U;
    return (uint64_t)bits << 32 | (uint32_t)~box;
}

static void sift_down(uint64_t *heap, int64_t count, int64_t hole, uint64_t key) {
    for (int64_t child = 2 * hole + 1; child < count; child = 2 * hole + 1) {
        child += child + 1 < count && heap[child + 1] > heap[child];
        if (heap[child] < key) {
            break;
        }
        heap[hole] = heap[child];
        hole = child;
    }
    heap[hole] = key;
}

static int64_t build_heap(const Suppression *suppression, const float *scores) {
    uint64_t *heap = suppression->heap;
    int64_t box_count = suppression->box_count;
    bool takes_all = !suppression->has_score_threshold;
    float threshold = suppression->score_threshold;
    int64_t count = 0;
    for (int64_t box = 0; box < box_count; box++) {
        if (scores[box] > threshold || takes_all) {
            heap[count++] = candidate_key(scores[box], box);
        }
    }
    for (int64_t parent = count / 2 - 1; parent >= 0; parent--) {
        sift_down(heap, count, parent, heap[parent]);
    }
    return count;
}

static void select_boxes(HostCall *call, Suppression *suppression, const float *boxes,
                         const float *scores, int64_t batch, int64_t class_index) {
    uint64_t *heap = suppression->heap;
    int64_t waiting = build_heap(suppression, scores);
    int64_t kept = 0;
    while (waiting > 0 && kept < suppression->most_kept && atomic_get(call->cancelled) == 0) {
        int64_t box = (uint32_t)~heap[0];
        waiting--;
        sift_down(heap, waiting, 0, heap[waiting]);
        if (try_to_keep(suppression, kept, read_box(boxes + 4 * box, suppression->has_centres))) {
            kept++;
            LIST_APPEND(call->attempt, suppression->selected, batch);
            LIST_APPEND(call->attempt, suppression->selected, class_index);
            LIST_APPEND(call->attempt, suppression->selected, box);
        }
    }
}

/* 0 if it is left out. */
static double optional_number(const Op *op, const HostCall *call, int index) {
    if (!host_has_input(call, index)) {
        return 0;
    }
    const lichen_value *input = host_tensor_input(op, call, index);
    if (input->count != 1 || !type_is_number(input->type)) {
        lc_reject(op->graph, "input %d is %s %s; expected one number", index,
                  type_name(input->type), lc_shape_text(&input->shape).text);
    }
    return lc_load_real(input->type, input->data, 0);
}

static void check_shapes(const Op *op, const Shape *boxes, const Shape *scores) {
    if (scores->rank != 3 || !lc_shape_equal(boxes, &SHAPE(scores->dims[0], scores->dims[2], 4))) {
        lc_reject(op->graph,
                  "the boxes have shape %s and the scores %s; expected [batch, boxes, 4] and "
                  "[batch, classes, boxes]",
                  lc_shape_text(boxes).text, lc_shape_text(scores).text);
    }
    if (scores->dims[2] > UINT32_MAX) {
        lc_abandon(op->graph->attempt, LICHEN_ERROR_LIMIT,
                   "there are %" PRId64 " boxes, past the limit of 2^32 - 1", scores->dims[2]);
    }
}

static void run_non_max_suppression(const Op *op, HostCall *call) {
    const lichen_value *boxes = host_typed_input(op, call, 0, LICHEN_F32);
    const lichen_value *scores = host_typed_input(op, call, 1, LICHEN_F32);
    check_shapes(op, &boxes->shape, &scores->shape);
    int64_t classes = scores->shape.dims[1];
    int64_t box_count = scores->count > 0 ? scores->shape.dims[2] : 0;
    double asked = optional_number(op, call, 2);
    int64_t most_kept = asked > 0 ? (int64_t)fmin(asked, (double)box_count) : 0;
    Suppression suppression = {
        .has_centres = lc_op_flag(op, "center_point_box", false),
        .box_count = box_count,
        .most_kept = most_kept,
        .most_overlap = (float)optional_number(op, call, 3),
        .has_score_threshold = host_has_input(call, 4),
        .score_threshold = (float)optional_number(op, call, 4),
        .heap = ALLOCATE(call->attempt, uint64_t, (size_t)box_count),
        .kept = ALLOCATE(call->attempt, BoxBlock, (size_t)divide_up(most_kept, LANES))};
    bool is_fraction = suppression.most_overlap >= 0 && suppression.most_overlap <= 1;
    if (!is_fraction) {
        lc_reject(op->graph, "iou_threshold is %g; expected 0 to 1", suppression.most_overlap);
    }
    for (int64_t row = 0; most_kept > 0 && row < shape_span(&scores->shape, 0, 2); row++) {
        int64_t batch = row / classes;
        select_boxes(call, &suppression, (const float *)boxes->data + batch * box_count * 4,
                     (const float *)scores->data + row * box_count, batch, row % classes);
    }
    Shape shape = SHAPE((int64_t)suppression.selected.count / 3, 3);
    lc_host_set_output(call, 0, lc_host_copy(call, LICHEN_I64, shape, suppression.selected.items));
}

static const Operator rows[] = {
    {"NonMaxSuppression", 10, {2, 5}, {1, 1}, "center_point_box", .run = run_non_max_suppression},
};

const OperatorFamily lc_onnx_suppression = {rows, COUNT_OF(rows), .domain = "", .types = "float32"};
