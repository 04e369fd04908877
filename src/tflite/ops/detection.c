/* TFLite_Detection_PostProcess, the last step of an SSD: it moves each anchor as the network says,
 * and keeps the best boxes that do not overlap. Places past the last detection hold zeros. */
#include "graph/sort.h"
#include "graph/suppression.h"
#include "tflite/ops/named_options.h"

#include <math.h>
#include <string.h>

enum { ENCODINGS, SCORES, ANCHORS };
enum { OUT_BOXES, OUT_CLASSES, OUT_SCORES, OUT_COUNT };
enum { BOX_NUMBERS = 4, MOST_DETECTIONS = 1 << 24 };

typedef struct DetectionOptions {
    int64_t most_detections;
    int64_t classes_per_detection;
    int64_t detections_per_class;
    int64_t class_count;
    bool is_regular; /* Each class is suppressed on its own, and not each box by its best class. */
    float least_score;
    float most_overlap;
    double scales[BOX_NUMBERS]; /* For y, x, height and width. */
} DetectionOptions;

static int64_t read_count(const LiteOp *op, const FlexMap *map, const char *name, int least) {
    double count = lite_named_number(op, map, name);
    if (!(count >= least && count <= MOST_DETECTIONS)) {
        lc_reject(op->graph, "the option \"%s\" is %.0f; expected %d to 2^24", name, count, least);
    }
    return (int64_t)count;
}

static const void *read_options(const LiteOp *op) {
    static const char *const scale_names[] = {"y_scale", "x_scale", "h_scale", "w_scale"};
    enum { USUAL_DETECTIONS_PER_CLASS = 100 };
    FlexMap map = lite_named_options(op);
    DetectionOptions *options = ALLOCATE(op->graph->attempt, DetectionOptions, 1);
    options->most_detections = read_count(op, &map, "max_detections", 0);
    options->classes_per_detection = read_count(op, &map, "max_classes_per_detection", 1);
    options->class_count = read_count(op, &map, "num_classes", 1);
    options->is_regular = lite_named_flag(op, &map, "use_regular_nms");
    options->detections_per_class = USUAL_DETECTIONS_PER_CLASS;
    if (options->is_regular && lc_flex_find(&map, "detections_per_class") != NULL) {
        options->detections_per_class = read_count(op, &map, "detections_per_class", 1);
    }
    options->least_score = (float)lite_named_number(op, &map, "nms_score_threshold");
    options->most_overlap = (float)lite_named_number(op, &map, "nms_iou_threshold");
    for (int i = 0; i < BOX_NUMBERS; i++) {
        options->scales[i] = lite_named_number(op, &map, scale_names[i]);
    }
    if (!(options->most_overlap > 0 && options->most_overlap <= 1)) {
        lc_reject(op->graph, "the option \"nms_iou_threshold\" is %g; expected above 0, up to 1",
                  options->most_overlap);
    }
    if (options->most_detections * options->classes_per_detection > MOST_DETECTIONS) {
        lc_abandon(op->graph->attempt, LICHEN_ERROR_LIMIT,
                   "the detections times their classes are past the limit of 2^24");
    }
    return options;
}

/* ---- Inputs --------------------------------------------------------------------------------- */

static void check_shapes(const LiteOp *op, const HostCall *call, int64_t class_count) {
    const Shape *encodings = &call->inputs[ENCODINGS]->shape;
    const Shape *scores = &call->inputs[SCORES]->shape;
    const Shape *anchors = &call->inputs[ANCHORS]->shape;
    if (encodings->rank != 3 || encodings->dims[0] != 1 || encodings->dims[2] < BOX_NUMBERS) {
        lc_reject(op->graph, "the boxes have the shape %s; expected [1, boxes, 4 or more]",
                  lc_shape_text(encodings).text);
    }
    int64_t boxes = encodings->dims[1];
    if (!lc_shape_equal(scores, &SHAPE(1, boxes, class_count)) &&
        !lc_shape_equal(scores, &SHAPE(1, boxes, class_count + 1))) {
        lc_reject(op->graph, "the scores have the shape %s; expected %s, or one more class",
                  lc_shape_text(scores).text, lc_shape_text(&SHAPE(1, boxes, class_count)).text);
    }
    if (!lc_shape_equal(anchors, &SHAPE(boxes, BOX_NUMBERS))) {
        lc_reject(op->graph, "the anchors have the shape %s; expected [%" PRId64 ", 4]",
                  lc_shape_text(anchors).text, boxes);
    }
}

static const float *reals_of(const LiteOp *op, const HostCall *call, int index) {
    const lichen_value *input = call->inputs[index];
    const LiteTensor *declared = lc_lite_declared_input(op, index);
    if (input->type == LICHEN_F32) {
        return input->data;
    }
    if ((input->type != LICHEN_U8 && input->type != LICHEN_I8) || declared->scale == 0) {
        lc_reject(op->graph, "input %d is %s; expected float32, or 8 bits with one scale", index,
                  type_name(input->type));
    }
    float real_of_byte[UINT8_MAX + 1];
    for (int byte = 0; byte <= UINT8_MAX; byte++) {
        int64_t code = lc_load_integer(input->type, &(uint8_t){(uint8_t)byte}, 0);
        real_of_byte[byte] = (float)(code - declared->zero_point) * (float)declared->scale;
    }
    const uint8_t *bytes = input->data;
    float *reals = ALLOCATE(call->attempt, float, input->count);
    for (size_t i = 0; i < input->count; i++) {
        reals[i] = real_of_byte[bytes[i]];
    }
    return reals;
}

/* Anchors and encodings list a centre and then a size; a box lists two corners. */
static const float *decode_boxes(const LiteOp *op, const HostCall *call, const double *scales) {
    const Shape *shape = &call->inputs[ENCODINGS]->shape;
    const float *encodings = reals_of(op, call, ENCODINGS);
    const float *anchors = reals_of(op, call, ANCHORS);
    float *boxes = ALLOCATE(call->attempt, float, (size_t)shape->dims[1] * BOX_NUMBERS);
    for (int64_t box = 0; box < shape->dims[1]; box++) {
        const float *encoding = encodings + box * shape->dims[2];
        const float *anchor = anchors + box * BOX_NUMBERS;
        for (int axis = 0; axis < 2; axis++) {
            double size = anchor[2 + axis];
            float centre = (float)(encoding[axis] / scales[axis] * size + anchor[axis]);
            float half = (float)(exp(encoding[2 + axis] / scales[2 + axis]) * size / 2);
            boxes[box * BOX_NUMBERS + axis] = centre - half;
            boxes[box * BOX_NUMBERS + 2 + axis] = centre + half;
        }
    }
    return boxes;
}

/* ---- Choosing ------------------------------------------------------------------------------- */

typedef struct Detector {
    Attempt *attempt;
    const DetectionOptions *options;
    const float *boxes;
    const float *scores; /* Past the background's, if there is one. */
    int64_t score_stride;
    Suppression suppression;
    float *outputs[OUT_COUNT];
} Detector;

/* Up to `room` detections. The best comes first, and of equals the earliest class and box. */
typedef struct Ranking {
    Candidate *items;
    int64_t count;
    int64_t room;
} Ranking;

static Ranking new_ranking(Attempt *attempt, int64_t room) {
    Ranking ranking = {ALLOCATE(attempt, Candidate, (size_t)room), 0, room};
    lc_shortlist_clear(ranking.items, room);
    return ranking;
}

static void rank(Ranking *ranking, const Detector *detector, int64_t box, int64_t class_index) {
    float score = detector->scores[box * detector->score_stride + class_index];
    Number number = {.real = isnan(score) ? -INFINITY : score};
    Candidate candidate = {~lc_ascending_key(CLASS_FLOAT, number),
                           class_index * detector->suppression.box_count + box};
    lc_shortlist_offer(ranking->items, ranking->room, candidate);
    ranking->count = min_i64(ranking->count + 1, ranking->room);
}

static void report(const Detector *detector, const Ranking *ranking, int64_t first_place) {
    lc_shortlist_sort(ranking->items, ranking->room);
    for (int64_t i = 0; i < ranking->count; i++) {
        int64_t box = ranking->items[i].position % detector->suppression.box_count;
        int64_t class_index = ranking->items[i].position / detector->suppression.box_count;
        int64_t place = first_place + i;
        memcpy(detector->outputs[OUT_BOXES] + place * BOX_NUMBERS,
               detector->boxes + box * BOX_NUMBERS, BOX_NUMBERS * sizeof(float));
        detector->outputs[OUT_CLASSES][place] = (float)class_index;
        detector->outputs[OUT_SCORES][place] =
            detector->scores[box * detector->score_stride + class_index];
    }
}

static int64_t detect_in_each_class(Detector *detector) {
    const DetectionOptions *options = detector->options;
    Suppression *suppression = &detector->suppression;
    int64_t most_found = suppression->most_kept * options->class_count;
    Ranking best = new_ranking(detector->attempt, min_i64(options->most_detections, most_found));
    for (int64_t class_index = 0; class_index < options->class_count; class_index++) {
        int64_t kept = lc_suppress(suppression, detector->boxes, detector->scores + class_index,
                                   detector->score_stride);
        for (int64_t i = 0; i < kept; i++) {
            rank(&best, detector, suppression->chosen[i], class_index);
        }
    }
    report(detector, &best, 0);
    return best.count;
}

static float greatest_of(const float *scores, int64_t count) {
    float greatest = scores[0];
    for (int64_t i = 1; i < count; i++) {
        greatest = scores[i] > greatest ? scores[i] : greatest;
    }
    return greatest;
}

static int64_t detect_by_best_class(Detector *detector) {
    const DetectionOptions *options = detector->options;
    Suppression *suppression = &detector->suppression;
    float *best_scores = ALLOCATE(detector->attempt, float, (size_t)suppression->box_count);
    for (int64_t box = 0; box < suppression->box_count; box++) {
        best_scores[box] =
            greatest_of(detector->scores + box * detector->score_stride, options->class_count);
    }
    int64_t kept = lc_suppress(suppression, detector->boxes, best_scores, 1);
    Ranking classes = new_ranking(detector->attempt,
                                  min_i64(options->classes_per_detection, options->class_count));
    for (int64_t i = 0; i < kept; i++) {
        lc_shortlist_clear(classes.items, classes.room);
        for (int64_t class_index = 0; class_index < options->class_count; class_index++) {
            rank(&classes, detector, suppression->chosen[i], class_index);
        }
        report(detector, &classes, i * options->classes_per_detection);
    }
    return kept;
}

static float *new_output(HostCall *call, int index, Shape shape) {
    lichen_value *output = lc_host_tensor(call, LICHEN_F32, shape);
    memset(output->data, 0, output->count * sizeof(float));
    lc_host_set_output(call, index, output);
    return output->data;
}

static void run_detection(const LiteOp *op, HostCall *call) {
    const DetectionOptions *options = op->node->prepared;
    check_shapes(op, call, options->class_count);
    const Shape *scores = &call->inputs[SCORES]->shape;
    Detector detector = {
        .attempt = call->attempt,
        .options = options,
        .boxes = decode_boxes(op, call, options->scales),
        .scores = reals_of(op, call, SCORES),
        .score_stride = scores->dims[2],
        .suppression = {.box_count = scores->dims[1],
                        .most_kept = options->most_detections,
                        .most_overlap = options->most_overlap,
                        .has_score_threshold = true,
                        .score_threshold = nextafterf(options->least_score, -INFINITY),
                        .cancelled = call->cancelled}};
    if (options->is_regular) {
        detector.suppression.most_kept =
            min_i64(options->most_detections, options->detections_per_class);
    }
    lc_suppression_prepare(call->attempt, &detector.suppression);

    int64_t places = options->most_detections * options->classes_per_detection;
    detector.outputs[OUT_BOXES] = new_output(call, OUT_BOXES, SHAPE(1, places, BOX_NUMBERS));
    detector.outputs[OUT_CLASSES] = new_output(call, OUT_CLASSES, SHAPE(1, places));
    detector.outputs[OUT_SCORES] = new_output(call, OUT_SCORES, SHAPE(1, places));
    float *count = new_output(call, OUT_COUNT, SHAPE(1));
    if (scores->dims[1] > 0) {
        detector.scores += scores->dims[2] - options->class_count;
        *count = (float)(options->is_regular ? detect_in_each_class(&detector)
                                             : detect_by_best_class(&detector));
    }
}

static const LiteOperator rows[] = {
    {"TFLite_Detection_PostProcess",
     {3, 3},
     {4, 4},
     .run = run_detection,
     .prepare = read_options,
     .is_custom = true},
};

const LiteFamily lc_lite_detection = {rows, COUNT_OF(rows), "float32, quantised to 8 bits"};
