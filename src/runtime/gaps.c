/* The gaps are a treap: a search tree by offset that is also a heap by a hash, and so is shallow.
 */
#include "runtime/gaps.h"

#include "base/hash.h"
#include "base/integers.h"

struct Gap {
    int64_t start;
    int64_t end;
    int64_t largest; /* The size of the largest gap in this subtree. */
    uint64_t priority;
    Gap *lower;
    Gap *higher;
};

typedef struct Halves {
    Gap *lower;
    Gap *higher;
} Halves;

static int64_t largest(const Gap *tree) {
    return tree != NULL ? tree->largest : 0;
}

static Gap *remeasure(Gap *gap) {
    gap->largest =
        max_i64(gap->end - gap->start, max_i64(largest(gap->lower), largest(gap->higher)));
    return gap;
}

/* Its address goes into the priority, so that no model can choose sizes that make the tree deep. */
static Gap *new_gap(Attempt *attempt, int64_t start, int64_t end) {
    Gap *gap = ALLOCATE(attempt, Gap, 1);
    uint64_t priority = hash_word(hash_word(0, (uintptr_t)gap), (uint64_t)start);
    *gap = (Gap){.start = start, .end = end, .priority = priority};
    return remeasure(gap);
}

static Gap *join(Gap *lower, Gap *higher) {
    if (lower == NULL || higher == NULL) {
        return lower != NULL ? lower : higher;
    }
    if (lower->priority > higher->priority) {
        lower->higher = join(lower->higher, higher);
        return remeasure(lower);
    }
    higher->lower = join(lower, higher->lower);
    return remeasure(higher);
}

/* Into the gaps that start below `offset`, and the rest. */
static Halves split(Gap *tree, int64_t offset) {
    if (tree == NULL) {
        return (Halves){NULL, NULL};
    }
    if (tree->start < offset) {
        Halves halves = split(tree->higher, offset);
        tree->higher = halves.lower;
        return (Halves){remeasure(tree), halves.higher};
    }
    Halves halves = split(tree->lower, offset);
    tree->lower = halves.higher;
    return (Halves){halves.lower, remeasure(tree)};
}

Gap *lc_gaps_create(Attempt *attempt) {
    return new_gap(attempt, 0, INT64_MAX);
}

int64_t lc_gaps_take(Gap **gaps, int64_t size) {
    Gap *gap = *gaps;
    int64_t offset = gap->start;
    if (gap->lower != NULL && gap->lower->largest >= size) {
        offset = lc_gaps_take(&gap->lower, size);
    } else if (gap->end - gap->start >= size) {
        gap->start += size;
    } else {
        offset = lc_gaps_take(&gap->higher, size);
    }
    *gaps = gap->start < gap->end ? remeasure(gap) : join(gap->lower, gap->higher);
    return offset;
}

void lc_gaps_give_back(Attempt *attempt, Gap **gaps, int64_t offset, int64_t size) {
    int64_t start = offset;
    int64_t end = offset + size;
    for (const Gap *gap = *gaps; gap != NULL;
         gap = gap->start < offset ? gap->higher : gap->lower) {
        start = gap->end == offset ? gap->start : start;
        end = gap->start == offset + size ? gap->end : end;
    }
    /* The neighbours that it touches fall out between the two cuts. */
    Halves halves = split(*gaps, start);
    Gap *higher = split(halves.higher, end).higher;
    *gaps = join(join(halves.lower, new_gap(attempt, start, end)), higher);
}
