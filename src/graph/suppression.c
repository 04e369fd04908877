/* Candidates leave a heap best first, so those past the last one that is
 * needed are never sorted. Each is compared with the kept boxes a block at a time. */
#include "graph/suppression.h"

#include "base/integers.h"

#include <string.h>

enum { LANES = 8 };

/* Laid out for the compiler to vectorise. A lane of zeros overlaps nothing. */
typedef struct BoxBlock {
    float top[LANES], left[LANES], bottom[LANES], right[LANES], area[LANES];
} BoxBlock;

static float lesser(float a, float b) {
    return a < b ? a : b;
}

static float greater(float a, float b) {
    return a > b ? a : b;
}

Box lc_box_read(const float *numbers, bool has_centre) {
    if (has_centre) {
        return (Box){numbers[1] - numbers[3] / 2, numbers[0] - numbers[2] / 2,
                     numbers[1] + numbers[3] / 2, numbers[0] + numbers[2] / 2};
    }
    return (Box){lesser(numbers[0], numbers[2]), lesser(numbers[1], numbers[3]),
                 greater(numbers[0], numbers[2]), greater(numbers[1], numbers[3])};
}

static float area_of(Box box) {
    return (box.bottom - box.top) * (box.right - box.left);
}

float lc_box_overlap(Box a, Box b) {
    float height = lesser(a.bottom, b.bottom) - greater(a.top, b.top);
    float width = lesser(a.right, b.right) - greater(a.left, b.left);
    float shared = height * width;
    return height > 0 && width > 0 ? shared / (area_of(a) + area_of(b) - shared) : 0;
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

static int64_t build_heap(const Suppression *suppression, const float *scores, int64_t stride) {
    uint64_t *heap = suppression->heap;
    int64_t box_count = suppression->box_count;
    bool takes_all = !suppression->has_score_threshold;
    float threshold = suppression->score_threshold;
    int64_t count = 0;
    for (int64_t box = 0; box < box_count; box++) {
        float score = scores[box * stride];
        if (score > threshold || takes_all) {
            heap[count++] = candidate_key(score, box);
        }
    }
    for (int64_t parent = count / 2 - 1; parent >= 0; parent--) {
        sift_down(heap, count, parent, heap[parent]);
    }
    return count;
}

void lc_suppression_prepare(Attempt *attempt, Suppression *suppression) {
    int64_t box_count = suppression->box_count;
    if (box_count > UINT32_MAX) {
        lc_abandon(attempt, LICHEN_ERROR_LIMIT,
                   "there are %" PRId64 " boxes, past the limit of 2^32 - 1", box_count);
    }
    suppression->most_kept = clamp_i64(suppression->most_kept, 0, box_count);
    suppression->chosen = ALLOCATE(attempt, int64_t, (size_t)suppression->most_kept);
    suppression->heap = ALLOCATE(attempt, uint64_t, (size_t)box_count);
    suppression->kept =
        ALLOCATE(attempt, BoxBlock, (size_t)divide_up(suppression->most_kept, LANES));
}

int64_t lc_suppress(Suppression *suppression, const float *boxes, const float *scores,
                    int64_t score_stride) {
    uint64_t *heap = suppression->heap;
    int64_t waiting = build_heap(suppression, scores, score_stride);
    int64_t kept = 0;
    while (waiting > 0 && kept < suppression->most_kept &&
           atomic_get(suppression->cancelled) == 0) {
        int64_t box = (uint32_t)~heap[0];
        waiting--;
        sift_down(heap, waiting, 0, heap[waiting]);
        if (try_to_keep(suppression, kept,
                        lc_box_read(boxes + 4 * box, suppression->has_centres))) {
            suppression->chosen[kept++] = box;
        }
    }
    return kept;
}
