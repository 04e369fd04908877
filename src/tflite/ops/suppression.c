/* Non-maximum suppression. The results are padded with zeros to the number that is asked for. */
#include "graph/suppression.h"
#include "tflite/operator.h"

#include <math.h>

enum { BOXES, SCORES, MOST_KEPT, IOU_THRESHOLD, SCORE_THRESHOLD, SIGMA };
enum { WITHOUT_SCORES, WITH_SCORES };

static double number_of(const LiteOp *op, const HostCall *call, int index, lichen_type type) {
    const lichen_value *input = call->inputs[index];
    if (input->count != 1 || input->type != type) {
        lc_reject(op->graph, "input %d is %s %s; expected one %s", index, type_name(input->type),
                  lc_shape_text(&input->shape).text, type_name(type));
    }
    return lc_load_real(type, input->data, 0);
}

static void check_boxes(const LiteOp *op, const lichen_value *boxes, const lichen_value *scores) {
    if (boxes->type != LICHEN_F32 || scores->type != LICHEN_F32 || scores->shape.rank != 1 ||
        !lc_shape_equal(&boxes->shape, &SHAPE(scores->shape.dims[0], 4))) {
        lc_reject(
            op->graph,
            "the boxes are %s %s and the scores %s %s; expected float32 [boxes, 4] and [boxes]",
            type_name(boxes->type), lc_shape_text(&boxes->shape).text, type_name(scores->type),
            lc_shape_text(&scores->shape).text);
    }
}

/* Soft suppression: each kept box lowers the scores of those that it overlaps. */
static int64_t suppress_softly(Attempt *attempt, Suppression *suppression, const float *boxes,
                               float *scores, float sigma) {
    bool *is_out = ALLOCATE(attempt, bool, (size_t)suppression->box_count);
    int64_t kept = 0;
    while (kept < suppression->most_kept && atomic_get(suppression->cancelled) == 0) {
        int64_t best = -1;
        for (int64_t i = 0; i < suppression->box_count; i++) {
            is_out[i] |= !(scores[i] > suppression->score_threshold);
            best = !is_out[i] && (best < 0 || scores[i] > scores[best]) ? i : best;
        }
        if (best < 0) {
            break;
        }
        suppression->chosen[kept++] = best;
        is_out[best] = true;
        Box box = lc_box_read(boxes + 4 * best, false);
        for (int64_t i = 0; i < suppression->box_count; i++) {
            float overlap = is_out[i] ? 0 : lc_box_overlap(box, lc_box_read(boxes + 4 * i, false));
            if (overlap > 0) {
                scores[i] *= expf(-0.5F / sigma * overlap * overlap);
                is_out[i] = overlap > suppression->most_overlap;
            }
        }
    }
    return kept;
}

static void run_suppression(const LiteOp *op, HostCall *call) {
    const lichen_value *boxes = call->inputs[BOXES];
    check_boxes(op, boxes, call->inputs[SCORES]);
    int64_t box_count = boxes->shape.dims[0];
    int64_t places = (int64_t)number_of(op, call, MOST_KEPT, LICHEN_I32);
    float iou_threshold = (float)number_of(op, call, IOU_THRESHOLD, LICHEN_F32);
    float sigma = op->variant == WITH_SCORES ? (float)number_of(op, call, SIGMA, LICHEN_F32) : 0;
    if (places < 0 || sigma < 0) {
        lc_reject(op->graph, "%s is negative", places < 0 ? "max_output_size" : "soft_nms_sigma");
    }
    /* Reaching the threshold drops a box, so a threshold of 0 drops all but the first. */
    Suppression suppression = {.box_count = box_count,
                               .most_kept = iou_threshold <= 0 ? min_i64(places, 1) : places,
                               .most_overlap = nextafterf(iou_threshold, -INFINITY),
                               .has_score_threshold = true,
                               .score_threshold =
                                   (float)number_of(op, call, SCORE_THRESHOLD, LICHEN_F32),
                               .cancelled = call->cancelled};
    lc_suppression_prepare(call->attempt, &suppression);
    float *scores =
        lc_host_copy(call, LICHEN_F32, SHAPE(box_count), call->inputs[SCORES]->data)->data;
    int32_t kept = (int32_t)(sigma > 0 ? suppress_softly(call->attempt, &suppression, boxes->data,
                                                         scores, sigma)
                                       : lc_suppress(&suppression, boxes->data, scores, 1));

    lichen_value *indices = lc_host_tensor(call, LICHEN_I32, SHAPE(places));
    for (int64_t i = 0; i < places; i++) {
        ((int32_t *)indices->data)[i] = i < kept ? (int32_t)suppression.chosen[i] : 0;
    }
    lc_host_set_output(call, 0, indices);
    if (op->variant == WITH_SCORES) {
        lichen_value *kept_scores = lc_host_tensor(call, LICHEN_F32, SHAPE(places));
        for (int64_t i = 0; i < places; i++) {
            ((float *)kept_scores->data)[i] = i < kept ? scores[suppression.chosen[i]] : 0;
        }
        lc_host_set_output(call, 1, kept_scores);
    }
    lc_host_set_output(call, op->output_count - 1,
                       lc_host_copy(call, LICHEN_I32, SCALAR_SHAPE, &kept));
}

static const LiteOperator rows[] = {
    {"NON_MAX_SUPPRESSION_V4", {5, 5}, {2, 2}, .variant = WITHOUT_SCORES, .run = run_suppression},
    {"NON_MAX_SUPPRESSION_V5", {6, 6}, {3, 3}, .variant = WITH_SCORES, .run = run_suppression},
};

const LiteFamily lc_lite_suppression = {rows, COUNT_OF(rows), "float32"};
