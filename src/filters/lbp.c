/* Local binary patterns, by the methods of scikit-image. */
#include "filters/filters.h"

#include "cpu/rank.h"
#include "filters/rank_stage.h"

static LbpAttributes attributes_of(const ImageStage *stage) {
    return (LbpAttributes){.method = lc_stage_integer(stage, "method"),
                           .point_count = lc_stage_integer(stage, "points"),
                           .radius = lc_stage_number(stage, "radius")};
}

/* No-data takes the highest integer, which must then be no code. */
static lichen_type type_for_codes(const ImageStage *stage, const LbpAttributes *lbp) {
    int64_t highest =
        lc_lbp_highest_code((LbpMethod)lbp->method, lbp->point_count) + stage->input.has_no_data;
    return highest <= UINT8_MAX ? LICHEN_U8 : highest <= UINT16_MAX ? LICHEN_U16 : LICHEN_F32;
}

static void prepare(ImageStage *stage) {
    LbpAttributes lbp = attributes_of(stage);
    Shape image = slice_shape(&stage->input);
    if ((lbp.method == LBP_DEFAULT || lbp.method == LBP_ROR) && lbp.point_count > MOST_LBP_BITS) {
        lc_stage_refuse(stage,
                        "'points' is %" PRId64 "; the methods default and ror take at most %d, "
                        "since no type holds longer codes",
                        lbp.point_count, MOST_LBP_BITS);
    }
    if (lc_lbp_halo(lbp.radius) == 0) {
        lc_stage_refuse(stage, "'radius' is 0 to five decimals; expected more");
    }
    lc_stage_set_halo(stage, lc_lbp_halo(lbp.radius));
    stage->plan.type = lbp.method == LBP_VARIANCE ? LICHEN_F32 : type_for_codes(stage, &lbp);
    stage->plan.gives_labels = lbp.method != LBP_VARIANCE;
    stage->plan.fixed_bytes =
        lc_stage_device(stage)->threads * lc_cpu_lbp_bytes(lbp.radius, &image);
}

static Tensor *build(const ImageStage *stage, Graph *graph, Tensor *window, const Box *crop) {
    LbpAttributes lbp = attributes_of(stage);
    lbp.crop = rank_crop_of(crop);
    return lc_lbp(graph, window, &lbp, stage->output.type);
}

const StageKind lc_lbp_filter = {
    {"lbp", "Local binary patterns",
     SETTINGS(INTEGERS("points", "8", 1, 1, MOST_LBP_POINTS, "how many points lie on the circle"),
              NUMBERS("radius", "1", 1, 0, LARGEST_LBP_RADIUS, "the circle's radius, in pixels"),
              CHOICE("method", "default", "default,ror,uniform,nri_uniform,var",
                     "what the points' levels become, as in scikit-image")),
     0},
    prepare,
    .build = build};
