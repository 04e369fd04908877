#include "filters/expression/terms.h"

#include <math.h>
#include <stdlib.h>

/* Work counts even where it folds away, so that any source is compiled or refused quickly. */
static void spend(Expression *expression, int64_t count) {
    expression->spent += count;
    if (expression->spent > MOST_TERMS) {
        lc_refuse_at(expression->attempt, expression->place,
                     "with its windows written out, the expression passes the limit of %d terms",
                     MOST_TERMS);
    }
}

static Term *append(Expression *expression, Term term) {
    Attempt *attempt = expression->attempt;
    Term *added = lc_duplicate_in(attempt, attempt->arena, &term, sizeof term);
    added->serial = expression->terms.count;
    added->place = term.place.line > 0 ? term.place : expression->place;
    added->relative = term.kind >= TERM_OFFSET ? added : NULL;
    added->at_offset = NULL;
    for (size_t i = 0; i < COUNT_OF(term.arguments) && term.arguments[i] != NULL; i++) {
        added->is_per_band |= term.arguments[i]->is_per_band && term.kind != TERM_BAND;
        added->relative = added->relative != NULL ? added->relative : term.arguments[i]->relative;
    }
    LIST_APPEND(attempt, expression->terms, added);
    return added;
}

static Term *append_number(Expression *expression, double number) {
    return append(expression, (Term){TERM_NUMBER, .number = number});
}

/* ---- Folding -------------------------------------------------------------------------------- */

static bool is_number(const Term *term, double number) {
    return term != NULL && term->kind == TERM_NUMBER && term->number == number;
}

static Term *fold_operation(Expression *expression, const Term *term) {
    Term *a = term->arguments[0];
    Term *b = term->arguments[1];
    if (term->op == MAP_SELECT) {
        return a->kind == TERM_NUMBER ? term->arguments[a->number != 0 ? 1 : 2] : NULL;
    }
    if (a->kind == TERM_NUMBER && (b == NULL || b->kind == TERM_NUMBER)) {
        double second = b != NULL ? b->number : 0;
        return append_number(expression, lc_map_apply_real(term->op, a->number, second));
    }
    if (term->op != MAP_ADD && term->op != MAP_MULTIPLY) {
        return NULL;
    }
    double neutral = term->op == MAP_ADD ? 0 : 1;
    if (is_number(a, neutral)) {
        return b;
    }
    return is_number(b, neutral) ? a : NULL;
}

/* What a term with one argument is, where that is a number. */
static Term *fold_number(Expression *expression, const Term *term, Term *argument) {
    double number = argument->number;
    switch (term->kind) {
    case TERM_INDEX: {
        /* One out of range is left, and is an error if a result needs it. */
        bool is_inside = number >= 0 && number < (double)term->table->shape.dims[term->axis];
        return is_inside ? append_number(expression, floor(number)) : NULL;
    }
    case TERM_LOOKUP:
        return append_number(expression, term->table->elements[(int64_t)number]);
    case TERM_RUN:
        number *= term->op == MAP_ADD ? (double)(2 * term->radius + 1) : 1;
        return append_number(expression, number);
    default:
        return argument;
    }
}

Term *lc_add_term(Expression *expression, Term term) {
    spend(expression, 1);
    Term *first = term.arguments[0];
    Term *folded = NULL;
    if (term.kind == TERM_OPERATION) {
        folded = fold_operation(expression, &term);
    } else if (first != NULL && first->kind == TERM_NUMBER) {
        folded = fold_number(expression, &term, first);
    }
    return folded != NULL ? folded : append(expression, term);
}

Term *lc_number_term(Expression *expression, double number) {
    return lc_add_term(expression, (Term){TERM_NUMBER, .number = number});
}

Term *lc_operation_term(Expression *expression, MapOp op, Term *a, Term *b) {
    return lc_add_term(expression, (Term){TERM_OPERATION, {a, b}, .op = op});
}

Term *lc_shift_term(Expression *expression, Term *term, int64_t x, int64_t y) {
    if (term->kind == TERM_NUMBER || (x == 0 && y == 0)) {
        return term;
    }
    return lc_add_term(expression,
                       (Term){TERM_SHIFT, {term}, .offsets = {[AXIS_X] = x, [AXIS_Y] = y}});
}

Term *lc_lookup_term(Expression *expression, const LookupTable *table, Term *const *indices) {
    Term *place = lc_number_term(expression, 0);
    for (int axis = 0; axis < table->shape.rank; axis++) {
        Term *size = lc_number_term(expression, (double)table->shape.dims[axis]);
        Term *index = lc_add_term(
            expression, (Term){TERM_INDEX, {indices[axis]}, .axis = axis, .table = table});
        place = lc_operation_term(expression, MAP_MULTIPLY, place, size);
        place = lc_operation_term(expression, MAP_ADD, place, index);
    }
    return lc_add_term(expression, (Term){TERM_LOOKUP, {place}, .table = table});
}

/* ---- Windows -------------------------------------------------------------------------------- */

static int compare_serials(const void *a, const void *b) {
    size_t first = (*(Term *const *)a)->serial;
    size_t second = (*(Term *const *)b)->serial;
    return (first > second) - (first < second);
}

/* The relative terms that the body is made of, with arguments first. */
static TermList list_relative(Expression *expression, Term *body) {
    TermList found = {0};
    LIST_APPEND(expression->attempt, found, body);
    for (size_t next = 0; next < found.count; next++) {
        Term *const *arguments = found.items[next]->arguments;
        for (size_t i = 0; i < COUNT_OF(body->arguments) && arguments[i] != NULL; i++) {
            if (arguments[i]->relative != NULL && arguments[i]->at_offset == NULL) {
                arguments[i]->at_offset = arguments[i];
                LIST_APPEND(expression->attempt, found, arguments[i]);
            }
        }
    }
    qsort((void *)found.items, found.count, sizeof(Term *), compare_serials);
    return found;
}

static Term *move_to_offset(Expression *expression, const Term *term, int64_t x, int64_t y) {
    if (term->kind == TERM_OFFSET) {
        return lc_number_term(expression, (double)(term->axis == AXIS_X ? x : y));
    }
    if (term->kind == TERM_CENTRE) {
        spend(expression, 1);
        return term->arguments[0];
    }
    Term moved = *term;
    moved.is_per_band = false;
    for (size_t i = 0; i < COUNT_OF(moved.arguments) && moved.arguments[i] != NULL; i++) {
        Term *argument = moved.arguments[i];
        moved.arguments[i] = argument->relative != NULL ? argument->at_offset
                                                        : lc_shift_term(expression, argument, x, y);
    }
    return lc_add_term(expression, moved);
}

/* Row by row, which rounds less than one long sum. */
static Term *write_out(Expression *expression, MapOp op, Term *body, int64_t radius_x,
                       int64_t radius_y) {
    TermList parts = list_relative(expression, body);
    Term *whole = NULL;
    for (int64_t y = -radius_y; y <= radius_y; y++) {
        Term *row = NULL;
        for (int64_t x = -radius_x; x <= radius_x; x++) {
            for (size_t i = 0; i < parts.count; i++) {
                parts.items[i]->at_offset = move_to_offset(expression, parts.items[i], x, y);
            }
            row = row != NULL ? lc_operation_term(expression, op, row, body->at_offset)
                              : body->at_offset;
        }
        whole = whole != NULL ? lc_operation_term(expression, op, whole, row) : row;
    }
    for (size_t i = 0; i < parts.count; i++) {
        parts.items[i]->at_offset = NULL;
    }
    return whole;
}

static Term *add_run(Expression *expression, MapOp op, Term *term, int axis, int64_t radius) {
    /* About as many operations as the longest run lowers to. */
    enum { RUN_COST = 32 };
    if (radius == 0) {
        return term;
    }
    spend(expression, RUN_COST);
    return lc_add_term(expression,
                       (Term){TERM_RUN, {term}, .op = op, .axis = axis, .radius = radius});
}

Term *lc_window_term(Expression *expression, MapOp op, Term *body, int64_t radius_x,
                     int64_t radius_y) {
    if (body->relative != NULL) {
        return write_out(expression, op, body, radius_x, radius_y);
    }
    return add_run(expression, op, add_run(expression, op, body, AXIS_X, radius_x), AXIS_Y,
                   radius_y);
}
