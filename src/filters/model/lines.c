/* Lines of places: how views see them, and how they repeat. */
#include "filters/model/trace.h"

#include "base/hash.h"
#include "base/integers.h"

#include <stdlib.h>

/* Only a view that scrambles the image has a longer line. */
enum { MOST_PLACES = 1 << 20 };

void lc_place_add(Place *place, const Place *source) {
    bool has_both = place->end > 0 && source->end > 0;
    int64_t distance = has_both ? source->first - place->first : 0;
    place->signature =
        hash_word(hash_word(place->signature, source->signature), (uint64_t)distance);
    place->padding |= source->padding;
    if (source->end > 0) {
        place->first = has_both && distance > 0 ? place->first : source->first;
        place->end = source->end > place->end ? source->end : place->end;
    }
}

/* Of the axes that move from place to place, the one with the longest stride. */
static int leading_axis(const Line *line, const Tensor *view) {
    int leader = NO_AXIS;
    for (int axis = 0; axis < view->shape.rank; axis++) {
        int64_t stride = llabs(view->strides[axis]);
        bool moves = stride % (line->step * line->count) != 0 &&
                     stride * (tensor_dim(view, axis) - 1) >= line->step;
        if (moves && (leader == NO_AXIS || stride > llabs(view->strides[leader]))) {
            leader = axis;
        }
    }
    return leader;
}

/* The elements that one index of the leading axis stands for, leaving out whole turns. */
typedef struct Spread {
    int64_t lowest;
    int64_t highest;
} Spread;

static Spread spread_of_others(const Line *line, const Tensor *view, int leader) {
    Spread spread = {view->offset, view->offset};
    for (int axis = 0; axis < view->shape.rank; axis++) {
        int64_t extent = view->strides[axis] * (tensor_dim(view, axis) - 1);
        if (axis != leader && view->strides[axis] % (line->step * line->count) != 0) {
            *(extent < 0 ? &spread.lowest : &spread.highest) += extent;
        }
    }
    return spread;
}

/* Where a view splits the axis in two, as space-to-depth does, its outer part is followed, and each
 * of its places stands for all those of the inner part. */
Line lc_line_in_view(Attempt *attempt, const Line *in_buffer, const Tensor *view) {
    int axis = leading_axis(in_buffer, view);
    int64_t pitch = in_buffer->step;
    int64_t turn = pitch * in_buffer->count;
    int64_t stride = axis != NO_AXIS ? view->strides[axis] : 0;
    Spread spread = spread_of_others(in_buffer, view, axis);
    Line line = {axis, 1, axis != NO_AXIS ? tensor_dim(view, axis) : 1, NULL};
    if (stride > 0 && turn % stride == 0 && line.count % (turn / stride) == 0) {
        line.count = turn / stride;
    }
    if (stride > 0 && pitch % stride == 0 && line.count % (pitch / stride) == 0 &&
        spread.lowest / pitch == (spread.highest + pitch - stride) / pitch) {
        line.step = pitch / stride;
        line.count /= line.step;
    }
    int64_t width = (spread.highest - spread.lowest) / pitch + 1;
    if (width >= in_buffer->count || multiply_saturating(line.count, width) > MOST_PLACES) {
        return (Line){0};
    }
    Place *places = ALLOCATE(attempt, Place, (size_t)line.count);
    for (int64_t i = 0; i < line.count; i++) {
        int64_t lowest = spread.lowest + i * line.step * stride;
        int64_t highest = spread.highest + i * line.step * stride;
        places[i].signature = (uint64_t)(lowest % pitch);
        for (int64_t source = lowest / pitch; source <= highest / pitch; source++) {
            lc_place_add(&places[i], &in_buffer->places[source % in_buffer->count]);
        }
    }
    line.places = places;
    return line;
}

Line lc_line_refine(Attempt *attempt, const Line *line, int64_t step, int64_t count) {
    if (step == line->step && count == line->count) {
        return *line;
    }
    if (count > MOST_PLACES) {
        return (Line){0};
    }
    Place *places = ALLOCATE(attempt, Place, (size_t)count);
    for (int64_t i = 0; i < count; i++) {
        places[i] = line->places[i * step / line->step % line->count];
        places[i].signature = hash_word(places[i].signature, (uint64_t)(i * step % line->step));
    }
    return (Line){line->axis, step, count, places};
}

static bool repeats(const Place *places, const Rhythm *rhythm) {
    for (int64_t i = rhythm->first; i + rhythm->period < rhythm->end; i++) {
        const Place *later = &places[i + rhythm->period];
        if (later->signature != places[i].signature ||
            later->first - places[i].first != rhythm->shift) {
            return false;
        }
    }
    return true;
}

Rhythm lc_find_rhythm(const Place *places, int64_t count) {
    Rhythm rhythm = {.end = count};
    for (int64_t i = 0; i < count; i++) {
        if ((places[i].padding & PADDED_BEFORE) != 0) {
            rhythm.first = i + 1;
        }
        if ((places[i].padding & PADDED_AFTER) != 0) {
            rhythm.end = min_i64(rhythm.end, i);
        }
    }
    for (rhythm.period = 1; 2 * rhythm.period <= rhythm.end - rhythm.first; rhythm.period++) {
        rhythm.shift = places[rhythm.first + rhythm.period].first - places[rhythm.first].first;
        if (rhythm.shift > 0 && repeats(places, &rhythm)) {
            return rhythm;
        }
    }
    return (Rhythm){rhythm.first, rhythm.end, 0, 0};
}
