/* Turns a score for each class into a label. */
#include "filters/filters.h"

#include "graph/map.h"
#include "graph/reduce.h"
#include "graph/views.h"

static void prepare(ImageStage *stage) {
    StagePlan *plan = &stage->plan;
    if (stage->input.bands < 2) {
        lc_stage_refuse(stage,
                        "the image has one band; expected a score for each of two or more classes");
    }
    plan->type = stage->input.bands <= UINT8_MAX ? LICHEN_U8 : LICHEN_U16;
    plan->bands = 1;
    plan->mixes_bands = true;
    plan->gives_labels = true;
    plan->working_bytes = 4 * sizeof(float);
    plan->largest_bytes = sizeof(int64_t);
}

/* A few maps outrun a reduction over a few bands. */
static Tensor *choose_among_few(Graph *graph, Tensor *scores) {
    Tensor *best = lc_cast(graph, lc_slice(graph, scores, 2, 0, 1, 1), LICHEN_F32);
    Tensor *label = lc_scalar(graph, LICHEN_F32, 0);
    for (int64_t band = 1; band < tensor_dim(scores, 2); band++) {
        Tensor *score = lc_cast(graph, lc_slice(graph, scores, 2, band, 1, 1), LICHEN_F32);
        Tensor *holds = lc_binary(graph, MAP_OR, lc_binary(graph, MAP_LESS_EQUAL, score, best),
                                  lc_is_nan(graph, best));
        label = lc_select(graph, holds, label, lc_scalar(graph, LICHEN_F32, (double)band));
        best = lc_binary(graph, MAP_MAX, best, score);
    }
    return label;
}

static Tensor *build(const ImageStage *stage, Graph *graph, Tensor *window, const Box *crop) {
    enum { FEW_BANDS = 32 };
    Tensor *scores = lc_crop(graph, window, crop);
    Tensor *labels = stage->input.bands <= FEW_BANDS
                         ? choose_among_few(graph, scores)
                         : lc_reduce(graph, REDUCE_FIRST_ARGMAX, scores, 1U << 2);
    return lc_cast(graph, labels, stage->output.type);
}

const StageKind lc_argmax_filter = {
    {"argmax", "Labels each pixel with the number of its highest band", NO_SETTINGS, 0},
    prepare,
    .build = build};
