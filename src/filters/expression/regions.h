/* Which pixels of each term the results need. For one pixel of an endless image, that is the halo.
 */
#ifndef LICHEN_FILTERS_EXPRESSION_REGIONS_H
#define LICHEN_FILTERS_EXPRESSION_REGIONS_H

#include "filters/expression/terms.h"
#include "tiler/stage.h"

/* A term's part in one window. Tensors are [height, width, bands]. */
typedef struct Part {
    bool is_needed;
    int64_t reader_count;
    Box read;     /* It may pass the window's edges. */
    Box computed; /* It does not. */
    Tensor *tensor;
    Tensor *padded; /* Over `read`, once that is asked for. */
} Part;

/* One for each term, by serial, and without tensors yet. */
Part *lc_find_term_parts(Attempt *attempt, const Expression *expression, const Box *window,
                         const Box *crop);

/* A shift past the whole window finds the same edge as one across it. */
int64_t lc_term_offset(const Term *term, int axis, const Box *window);

/* What a term reads of its arguments. That includes its own pixels, even for a shift: the same maps
 * then fuse, and round alike, wherever the window lies. */
Box lc_term_reach(const Term *term, Box box, const Box *window);

/* Sets the halo, and whether bands are mixed. It refuses what no result can be made from. */
void lc_plan_expression(const Expression *expression, ImageStage *stage);

#endif
