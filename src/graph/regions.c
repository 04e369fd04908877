/* A bin's taps are the products of its taps along each axis, and serve all channels. */
#include "graph/regions.h"

#include "base/integers.h"
#include "graph/blend.h"
#include "graph/views.h"

#include <math.h>

/* A bin wider than this is as good as empty, and its samples could not be counted exactly. */
#define WIDEST_BIN 0x1p40

/* The inputs are [batch, height, width, channels] with adjacent channels, the boxes and their
 * pictures. The output is [count, rows, columns, channels]. */
typedef struct Job {
    const Node *node;
    const Call *call;
    const RegionPooling *pooling;
    Channels channels;
} Job;

/* One axis of a box, in pixels. */
typedef struct Span {
    double start;
    double bin;
    int64_t size; /* Of the picture. */
    int64_t stride;
} Span;

typedef struct TapList {
    Tap *items;
    int64_t count;
} TapList;

/* Which pixels a bin takes turns on the last digit, so float32 boxes use float32 arithmetic. */
static double rounded(const Job *job, double number) {
    return job->channels.type == LICHEN_F64 ? number : (float)number;
}

static Span span_of(const Job *job, int64_t box, int axis) {
    const RegionPooling *pooling = job->pooling;
    const Tensor *input = job->node->operands[0];
    const Tensor *boxes = job->node->operands[1];
    double ends[2];
    for (int i = 0; i < 2; i++) {
        int64_t place = box * boxes->strides[0] + (1 - axis + 2 * i) * boxes->strides[1];
        double end = lc_load_real(boxes->type, job->call->data[1], place);
        end = rounded(job, rounded(job, end * pooling->scale) - (pooling->is_half_pixel ? 0.5 : 0));
        ends[i] = pooling->op == REGION_MAX_OF_PIXELS ? round(end) + i : end;
    }
    double length = rounded(job, ends[1] - ends[0]);
    length = pooling->is_half_pixel ? length : fmax(length, 1);
    return (Span){ends[0], rounded(job, length / (double)pooling->bins[axis]),
                  tensor_dim(input, 1 + axis), input->strides[1 + axis]};
}

/* NaN gives 0. */
static int64_t index_within(double number, int64_t most) {
    return number > 0 ? (number < (double)most ? (int64_t)number : most) : 0;
}

static void list_pixels(const Job *job, const Span *span, int64_t bin, TapList *list) {
    double first = span->start + floor(rounded(job, (double)bin * span->bin));
    double last = span->start + ceil(rounded(job, (double)(bin + 1) * span->bin));
    for (int64_t i = index_within(first, span->size); i < index_within(last, span->size); i++) {
        list->items[list->count++] = (Tap){i * span->stride, 1};
    }
}

/* Neighbouring samples share pixels, which a sum need read only once. */
static void add_tap(TapList *list, Tap tap, bool merges) {
    for (int64_t i = max_i64(list->count - 2, 0); i < list->count && merges; i++) {
        if (list->items[i].offset == tap.offset) {
            list->items[i].weight += tap.weight;
            return;
        }
    }
    list->items[list->count++] = tap;
}

static void list_samples(const Job *job, const Span *span, int64_t bin, TapList *list) {
    int64_t count = job->pooling->samples;
    double start = rounded(job, span->start + rounded(job, (double)bin * span->bin));
    int64_t first = 0;
    int64_t end = count;
    if (count == 0 && span->bin > 0 && span->bin < WIDEST_BIN) {
        /* The box may be far larger than the picture. Skip the samples that miss it. */
        count = (int64_t)ceil(span->bin);
        double step = span->bin / (double)count;
        first = index_within((-1 - start) / step - 1, count - 1);
        end = min_i64(first + 2 * span->size + 8, count);
    }
    bool is_average = job->pooling->op == REGION_AVERAGE;
    double share = is_average && count > 0 ? 1 / (double)count : 1;
    bool misses = end - first < count;
    for (int64_t i = first; i < end; i++) {
        double at = rounded(job, start + ((double)i + 0.5) * span->bin / (double)count);
        if (!(at >= -1 && at <= (double)span->size)) {
            misses = true;
            continue;
        }
        int64_t low = index_within(at, span->size - 1);
        int64_t high = min_i64(low + 1, span->size - 1);
        double fraction = at > 0 && high > low ? at - (double)low : 0;
        add_tap(list, (Tap){low * span->stride, (1 - fraction) * share}, is_average);
        add_tap(list, (Tap){high * span->stride, fraction * share}, is_average);
    }
    if (misses && !is_average) {
        add_tap(list, (Tap){0, 0}, false);
    }
}

static TapList list_taps(const Job *job, const Span *span, int64_t bin, Tap *room) {
    TapList list = {room, 0};
    (job->pooling->op == REGION_MAX_OF_PIXELS ? list_pixels : list_samples)(job, span, bin, &list);
    return list;
}

/* Room for the taps along an axis. An average merges them to at most one for each pixel. */
static int64_t most_taps(const RegionPooling *pooling, int64_t size) {
    if (pooling->samples > 0) {
        return 2 * pooling->samples + 1;
    }
    return pooling->op == REGION_MAX_OF_TERMS ? 2 * (2 * size + 8) + 1 : size;
}

static float greater(float a, float b) {
    return a > b ? a : b;
}

static void raise_to(const Channels *channels, const char *picture, Tap tap, void *target) {
    if (channels->type == LICHEN_F32) {
        float *greatest = target;
        float weight = (float)tap.weight;
        int64_t count = channels->count;
        int64_t i = 0;
        for (; i + LANES <= count; i += LANES) {
            Lanes pixel = load_lanes(picture, tap.offset + i);
            Lanes lanes = load_lanes(greatest, i);
            for (int lane = 0; lane < LANES; lane++) {
                lanes.items[lane] = greater(weight * pixel.items[lane], lanes.items[lane]);
            }
            store_lanes(greatest + i, lanes);
        }
        for (; i < count; i++) {
            greatest[i] = greater(weight * load_float(picture, tap.offset + i), greatest[i]);
        }
        return;
    }
    for (int64_t i = 0; i < channels->count; i++) {
        double term = tap.weight * lc_load_real(channels->type, picture, tap.offset + i);
        if (term > lc_load_real(channels->type, target, i)) {
            lc_store_real(channels->type, target, i, term);
        }
    }
}

static void pool_bin(const Job *job, const char *picture, TapList rows, TapList columns,
                     Tap *products, void *target) {
    int64_t count = 0;
    for (int64_t y = 0; y < rows.count && !call_is_cancelled(job->call); y++) {
        for (int64_t x = 0; x < columns.count; x++) {
            Tap tap = {rows.items[y].offset + columns.items[x].offset,
                       rows.items[y].weight * columns.items[x].weight};
            if (job->pooling->op == REGION_AVERAGE) {
                products[count] = tap;
            } else if (count == 0) {
                lc_blend(&job->channels, picture, &tap, 1, target);
            } else {
                raise_to(&job->channels, picture, tap, target);
            }
            count++;
        }
    }
    if (job->pooling->op == REGION_AVERAGE || count == 0) {
        lc_blend(&job->channels, picture, products, count, target);
    }
}

static int64_t picture_of(const Node *node, const Call *call, int64_t box) {
    const Tensor *pictures = node->operands[2];
    return lc_load_integer(pictures->type, call->data[2], box * pictures->strides[0]);
}

static void pool_row(const void *context, int64_t task, int thread) {
    const Job *job = context;
    const Call *call = job->call;
    const int64_t *bins = job->pooling->bins;
    int64_t box = task / bins[0];
    Span down = span_of(job, box, 0);
    Span across = span_of(job, box, 1);
    Tap *row_room = (Tap *)(call->scratch + (size_t)thread * call->scratch_pitch);
    Tap *column_room = row_room + most_taps(job->pooling, down.size);
    Tap *products = column_room + most_taps(job->pooling, across.size);

    int64_t size = type_size(job->channels.type);
    int64_t start = picture_of(job->node, call, box) * job->node->operands[0]->strides[0];
    const char *picture = (const char *)call->data[0] + start * size;
    char *target =
        (char *)call_output(job->node, call, 0) + task * bins[1] * job->channels.count * size;
    TapList rows = list_taps(job, &down, task % bins[0], row_room);
    for (int64_t bin = 0; bin < bins[1] && !call_is_cancelled(call); bin++) {
        pool_bin(job, picture, rows, list_taps(job, &across, bin, column_room), products,
                 target + bin * job->channels.count * size);
    }
}

static bool run_reference(const Node *node, const Call *call) {
    const Tensor *input = node->operands[0];
    int64_t count = tensor_dim(node->operands[1], 0);
    for (int64_t box = 0; box < count; box++) {
        int64_t picture = picture_of(node, call, box);
        if (picture < 0 || picture >= tensor_dim(input, 0)) {
            return lc_fail(call->error, LICHEN_ERROR_INPUT,
                           "box %" PRId64 " is in picture %" PRId64 ", but the batch has %" PRId64,
                           box, picture, tensor_dim(input, 0));
        }
    }
    Job job = {node, call, node->attributes, {input->type, tensor_dim(input, -1), 1}};
    lc_pool_run(call->team, count * job.pooling->bins[0], pool_row, &job);
    return true;
}

static const Primitive regions_primitive = {
    .name = "regions", .attributes_size = sizeof(RegionPooling), .reference = run_reference};

Tensor *lc_pool_regions(Graph *graph, Tensor *input, Tensor *boxes, Tensor *pictures,
                        const RegionPooling *pooling) {
    lc_require_float(graph, input);
    lc_require_rank(graph, input, "the input", 4, 4);
    lc_require_same_type(graph, input, boxes);
    lc_require_number(graph, pictures);
    lc_require_rank(graph, pictures, "the list of batch indices", 1, 1);
    int64_t count = tensor_count(pictures);
    if (!lc_shape_equal(&boxes->shape, &SHAPE(count, 4))) {
        lc_reject(graph, "the boxes have shape %s; expected [%" PRId64 ", 4]",
                  lc_shape_text(&boxes->shape).text, count);
    }
    if (shape_span(&input->shape, 2, 4) == 0) {
        lc_reject(graph, "the input, of shape %s, has no pixels",
                  lc_shape_text(&input->shape).text);
    }
    if (pooling->samples < 0 || pooling->samples > MOST_REGION_SAMPLES) {
        lc_reject(graph, "the sampling ratio is %" PRId64 "; expected 0 to %d", pooling->samples,
                  MOST_REGION_SAMPLES);
    }
    int64_t down = most_taps(pooling, tensor_dim(input, 2));
    int64_t across = most_taps(pooling, tensor_dim(input, 3));
    int64_t taps = down + across + (pooling->op == REGION_AVERAGE ? down * across : 0);
    Shape shape = SHAPE(count, pooling->bins[0], pooling->bins[1], tensor_dim(input, 1));
    Tensor *operands[] = {lc_with_adjacent_columns(graph, lc_move_axis(graph, input, 1, -1)), boxes,
                          pictures, lc_new_tensor(graph, input->type, &shape, NULL)};
    lc_add_node(graph, &(Node){.primitive = &regions_primitive,
                               .attributes = pooling,
                               .operands = operands,
                               .input_count = 3,
                               .output_count = 1,
                               .scratch_bytes = (size_t)taps * sizeof(Tap)});
    return lc_move_axis(graph, operands[3], -1, 1);
}
