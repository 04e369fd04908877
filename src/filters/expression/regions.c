#include "filters/expression/regions.h"

#include "base/integers.h"
#include "base/numerals.h"

static Extent between(int64_t start, int64_t end) {
    return (Extent){start, end - start};
}

int64_t lc_term_offset(const Term *term, int axis, const Box *window) {
    int64_t most = window->axes[axis].size - 1;
    return clamp_i64(term->offsets[axis], -most, most);
}

Box lc_term_reach(const Term *term, Box box, const Box *window) {
    for (int axis = AXIS_Y; axis <= AXIS_X; axis++) {
        int64_t radius = term->kind == TERM_RUN && term->axis == axis ? term->radius : 0;
        int64_t offset = lc_term_offset(term, axis, window);
        box.axes[axis] = between(box.axes[axis].start + min_i64(offset, -radius),
                                 extent_end(box.axes[axis]) + max_i64(offset, radius));
    }
    return box;
}

static void add_reader(Part *part, const Box *box, const Box *window) {
    for (int axis = AXIS_Y; axis <= AXIS_X; axis++) {
        Extent added = box->axes[axis];
        Extent before = part->is_needed ? part->read.axes[axis] : added;
        int64_t start = min_i64(before.start, added.start);
        int64_t end = max_i64(extent_end(before), extent_end(added));
        part->read.axes[axis] = between(start, end);
        part->computed.axes[axis] = between(max_i64(start, window->axes[axis].start),
                                            min_i64(end, extent_end(window->axes[axis])));
    }
    part->is_needed = true;
    part->reader_count++;
}

Part *lc_find_term_parts(Attempt *attempt, const Expression *expression, const Box *window,
                         const Box *crop) {
    Part *parts = ALLOCATE(attempt, Part, expression->terms.count);
    for (size_t i = 0; i < expression->results.count; i++) {
        add_reader(&parts[expression->results.items[i]->serial], crop, window);
    }
    for (size_t serial = expression->terms.count; serial-- > 0;) {
        const Term *term = expression->terms.items[serial];
        if (!parts[serial].is_needed) {
            continue;
        }
        Box reach = lc_term_reach(term, parts[serial].computed, window);
        for (size_t i = 0; i < COUNT_OF(term->arguments) && term->arguments[i] != NULL; i++) {
            add_reader(&parts[term->arguments[i]->serial], &reach, window);
        }
    }
    return parts;
}

/* ---- Planning ------------------------------------------------------------------------------- */

static void check_term(const ImageStage *stage, const Term *term) {
    enum { LARGEST_EXACT_FLOAT = 1 << 24 };
    if (term->kind >= TERM_OFFSET) {
        lc_refuse_at(stage->attempt, term->place,
                     "dx, dy and centre() have a value only within a window, such as window_sum()");
    }
    if (term->kind == TERM_INDEX && term->arguments[0]->kind == TERM_NUMBER) {
        char index[NUMERAL_CAPACITY + 1] = {0};
        lc_write_numeral(LICHEN_F64, (Number){.real = term->arguments[0]->number}, index);
        lc_refuse_at(stage->attempt, term->place,
                     "an index of '%.100s' is %s; expected 0 to %" PRId64, term->table->name, index,
                     term->table->shape.dims[term->axis] - 1);
    }
    if (term->kind == TERM_COORDINATE && stage->input.sizes[term->axis] > LARGEST_EXACT_FLOAT) {
        lc_refuse_at(stage->attempt, term->place,
                     "coordinates are float32, so the image's side has a limit of 2^24");
    }
}

void lc_plan_expression(const Expression *expression, ImageStage *stage) {
    const Extent pixel = {0, 1};
    const Extent endless = between(-WHOLE_AXIS, WHOLE_AXIS);
    const Part *parts =
        lc_find_term_parts(stage->attempt, expression, &(Box){{pixel, endless, endless}},
                           &(Box){{pixel, pixel, pixel}});
    for (size_t serial = 0; serial < expression->terms.count; serial++) {
        const Term *term = expression->terms.items[serial];
        if (!parts[serial].is_needed) {
            continue;
        }
        check_term(stage, term);
        stage->plan.mixes_bands |= term->kind == TERM_BAND;
        for (int axis = AXIS_Y; axis <= AXIS_X; axis++) {
            Reach *reach = &stage->plan.reach[axis];
            Extent read = parts[serial].read.axes[axis];
            reach->before = max_i64(reach->before, -read.start);
            reach->after = max_i64(reach->after, extent_end(read) - 1);
            if (max_i64(reach->before, reach->after) > FARTHEST_OFFSET) {
                lc_stage_refuse(stage, "its offsets and radii add up past the limit of %d pixels",
                                FARTHEST_OFFSET);
            }
        }
    }
}
