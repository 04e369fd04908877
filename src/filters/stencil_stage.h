/* What the filters that are one stencil share. */
#ifndef LICHEN_FILTERS_STENCIL_STAGE_H
#define LICHEN_FILTERS_STENCIL_STAGE_H

#include "filters/filters.h"
#include "graph/stencil.h"

#define RESULT_TYPE_SETTING                                                                        \
    CHOICE("type", "same", "same,uint8,uint16,float32",                                            \
           "the result's type: the image's own, or float32")

/* What that setting asks for. */
lichen_type lc_stage_result_type(const ImageStage *stage);

/* For `prepare`. It fills in the plan, and returns room for the stencil's weights. */
float *lc_plan_stencil(ImageStage *stage, const Stencil *stencil);

/* The stage's `build`. */
Tensor *lc_build_stencil(const ImageStage *stage, Graph *graph, Tensor *window, const Box *crop);

/* A denormal weight would slow every sum that it is in, so it becomes 0. */
float lc_stencil_weight(double weight);

#endif
