/* From terms to the graph's maps, over shifted views. */
#ifndef LICHEN_FILTERS_EXPRESSION_LOWERING_H
#define LICHEN_FILTERS_EXPRESSION_LOWERING_H

#include "filters/expression/regions.h"

/* A stage's `build`. */
Tensor *lc_lower_expression(const Expression *expression, const ImageStage *stage, Graph *graph,
                            Tensor *window, const Box *crop);

#endif
