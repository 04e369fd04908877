/* What an expression means: a list of terms, each of which is an image made from earlier ones.
 *
 * A term that mentions dx, dy or centre() is *relative*: it has a value only for one offset of a
 * window. A window over such a term is written out, offset by offset, so none is left to lower. */
#ifndef LICHEN_FILTERS_EXPRESSION_TERMS_H
#define LICHEN_FILTERS_EXPRESSION_TERMS_H

#include "filters/expression/tokens.h"
#include "graph/map.h"
#include "tiler/pixels.h"

enum { MOST_TERMS = 1 << 16, FARTHEST_OFFSET = 1024, LARGEST_TABLE = 1 << 22 };

typedef enum TermKind {
    TERM_NUMBER,
    TERM_IMAGE,
    TERM_COORDINATE, /* The pixel's own, along `axis`. */
    TERM_BAND,
    TERM_OPERATION,
    TERM_INDEX,  /* Its argument as a place along the table's `axis`. */
    TERM_LOOKUP, /* Its argument is a place among all of the table's elements. */
    TERM_SHIFT,
    TERM_RUN, /* Joins the pixels from `-radius` to `radius` along `axis`, with `op`. */
    /* The relative ones. */
    TERM_OFFSET, /* Along `axis`. */
    TERM_CENTRE
} TermKind;

typedef struct LookupTable {
    const char *name;
    Shape shape;
    const float *elements;
} LookupTable;

typedef struct Term {
    TermKind kind;
    struct Term *arguments[3]; /* Up to a NULL. */
    MapOp op;
    int axis;
    double number;
    int64_t band;
    int64_t radius;
    int64_t offsets[IMAGE_AXES];
    const LookupTable *table;

    size_t serial; /* Its place in the list. */
    Place place;
    bool is_per_band;            /* It has all of the image's bands, and not one. */
    const struct Term *relative; /* The first dx, dy or centre() that it mentions, if any. */
    struct Term *at_offset;      /* Only while a window is written out. */
} Term;

typedef LIST(Term *) TermList;

typedef struct Expression {
    Attempt *attempt;
    TermList terms;
    TermList results;
    Place place;   /* Of the terms that are being added. */
    int64_t spent; /* Of MOST_TERMS. */
} Expression;

/* Appends a copy of the term. What can be worked out at once is, so the result may be a number or
 * an earlier term. */
Term *lc_add_term(Expression *expression, Term term);

Term *lc_number_term(Expression *expression, double number);
Term *lc_operation_term(Expression *expression, MapOp op, Term *a, Term *b);

/* Past the image's edges, the term's own nearest pixel repeats. */
Term *lc_shift_term(Expression *expression, Term *term, int64_t x, int64_t y);

/* Joins the body's values over a rectangle, with MAP_ADD, MAP_MIN or MAP_MAX. */
Term *lc_window_term(Expression *expression, MapOp op, Term *body, int64_t radius_x,
                     int64_t radius_y);

/* There is an index for each of the table's axes. */
Term *lc_lookup_term(Expression *expression, const LookupTable *table, Term *const *indices);

#endif
