/* Following one axis of the image through a graph, to learn what each result depends on. */
#ifndef LICHEN_FILTERS_MODEL_TRACE_H
#define LICHEN_FILTERS_MODEL_TRACE_H

#include "graph/graph.h"

enum { NO_AXIS = -1 };
enum { PADDED_BEFORE = 1, PADDED_AFTER = 2 };

/* What all the elements at one place along the axis are made from. */
typedef struct Place {
    /* Places with the same signature are the same function of the input from their `first` on. */
    uint64_t signature;
    int32_t first; /* The input's places that it reads. There are none if `end` is 0. */
    int32_t end;
    unsigned padding; /* At which ends it reads something that stands in for more of the image. */
} Place;

/* Makes a place depend on one more. The order counts. */
void lc_place_add(Place *place, const Place *source);

/* Places in a buffer or along a view's axis: index i is at place i / step % count. */
typedef struct Line {
    int axis; /* Of a view. */
    int64_t step;
    int64_t count;
    const Place *places; /* NULL if there are none. */
} Line;

/* The line that a view has of its buffer's. That of a view that stays in one place has NO_AXIS, and
 * that of one that scrambles the image has no places. */
Line lc_line_in_view(Attempt *attempt, const Line *in_buffer, const Tensor *view);

/* The same line with a step that divides its own, and perhaps repeated. */
Line lc_line_refine(Attempt *attempt, const Line *line, int64_t step, int64_t count);

/* How places repeat, away from the padding. */
typedef struct Rhythm {
    int64_t first; /* The places that no padding reaches. */
    int64_t end;
    int64_t period; /* 0 if they do not repeat. */
    int64_t shift;  /* How much further on a place reads than the one a period before it. */
} Rhythm;

Rhythm lc_find_rhythm(const Place *places, int64_t count);

typedef enum Obstacle {
    OBSTACLE_NONE,
    OBSTACLE_POOLING,
    OBSTACLE_NORMALIZING,
    OBSTACLE_MIXING,
    OBSTACLE_POSITION,
    OBSTACLE_RESIZING,
    OBSTACLE_OPAQUE
} Obstacle;

typedef struct Trace {
    Line line; /* Of the result, with a place for each index. */
    /* The first node that is not local. The line then leaves out what passes through that. */
    Obstacle obstacle;
    const char *node_name;
} Trace;

/* Prunes the graph. `input` is the line in the buffer of its only input, without its places. */
Trace lc_trace(Graph *graph, Line input, Tensor *result);

#endif
