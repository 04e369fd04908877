#include "graph/suppression.h"
#include "onnx/ops/host_tensors.h"

#include <math.h>

/* 0 if it is left out. */
static double optional_number(const Op *op, const HostCall *call, int index) {
    if (!host_has_input(call, index)) {
        return 0;
    }
    const lichen_value *input = host_tensor_input(op, call, index);
    if (input->count != 1 || !type_is_number(input->type)) {
        lc_reject(op->graph, "input %d is %s %s; expected one number", index,
                  type_name(input->type), lc_shape_text(&input->shape).text);
    }
    return lc_load_real(input->type, input->data, 0);
}

static void check_shapes(const Op *op, const Shape *boxes, const Shape *scores) {
    if (scores->rank != 3 || !lc_shape_equal(boxes, &SHAPE(scores->dims[0], scores->dims[2], 4))) {
        lc_reject(op->graph,
                  "the boxes have shape %s and the scores %s; expected [batch, boxes, 4] and "
                  "[batch, classes, boxes]",
                  lc_shape_text(boxes).text, lc_shape_text(scores).text);
    }
}

static void run_non_max_suppression(const Op *op, HostCall *call) {
    const lichen_value *boxes = host_typed_input(op, call, 0, LICHEN_F32);
    const lichen_value *scores = host_typed_input(op, call, 1, LICHEN_F32);
    check_shapes(op, &boxes->shape, &scores->shape);
    int64_t classes = scores->shape.dims[1];
    int64_t box_count = scores->count > 0 ? scores->shape.dims[2] : 0;
    double asked = optional_number(op, call, 2);
    int64_t most_kept = asked > 0 ? (int64_t)fmin(asked, (double)box_count) : 0;
    Suppression suppression = {.has_centres = lc_op_flag(op, "center_point_box", false),
                               .box_count = box_count,
                               .most_kept = most_kept,
                               .most_overlap = (float)optional_number(op, call, 3),
                               .has_score_threshold = host_has_input(call, 4),
                               .score_threshold = (float)optional_number(op, call, 4),
                               .cancelled = call->cancelled};
    bool is_fraction = suppression.most_overlap >= 0 && suppression.most_overlap <= 1;
    if (!is_fraction) {
        lc_reject(op->graph, "iou_threshold is %g; expected 0 to 1", suppression.most_overlap);
    }
    lc_suppression_prepare(call->attempt, &suppression);
    IntegerList selected = {0}; /* Triples of batch, class and box. */
    for (int64_t row = 0; most_kept > 0 && row < shape_span(&scores->shape, 0, 2); row++) {
        int64_t batch = row / classes;
        int64_t kept = lc_suppress(&suppression, (const float *)boxes->data + batch * box_count * 4,
                                   (const float *)scores->data + row * box_count, 1);
        for (int64_t i = 0; i < kept; i++) {
            LIST_APPEND(call->attempt, selected, batch);
            LIST_APPEND(call->attempt, selected, row % classes);
            LIST_APPEND(call->attempt, selected, suppression.chosen[i]);
        }
    }
    Shape shape = SHAPE((int64_t)selected.count / 3, 3);
    lc_host_set_output(call, 0, lc_host_copy(call, LICHEN_I64, shape, selected.items));
}

static const Operator rows[] = {
    {"NonMaxSuppression", 10, {2, 5}, {1, 1}, "center_point_box", .run = run_non_max_suppression},
};

const OperatorFamily lc_onnx_suppression = {rows, COUNT_OF(rows), .domain = "", .types = "float32"};
