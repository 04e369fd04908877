#include "graph/rank.h"

#include "base/integers.h"
#include "graph/views.h"

#include <math.h>

int64_t lc_rank_half_width(RankWindow window, int64_t row) {
    return min_i64((int64_t)sqrt((double)(window.squared_reach - row * row)), window.radius);
}

int64_t lc_rank_window_count(RankWindow window) {
    int64_t count = 0;
    for (int64_t row = -window.radius; row <= window.radius; row++) {
        count += 2 * lc_rank_half_width(window, row) + 1;
    }
    return count;
}

static bool is_below(double a, double b) {
    return a < b || (a == b && signbit(a) && !signbit(b));
}

/* The sample that would be at `place` if they were sorted, by Hoare's selection. */
static double select_sample(double *samples, int64_t count, int64_t place) {
    for (int64_t first = 0, last = count - 1; first < last;) {
        double pivot = samples[place];
        int64_t low = first;
        int64_t high = last;
        while (low <= high) {
            if (is_below(samples[low], pivot)) {
                low++;
            } else if (is_below(pivot, samples[high])) {
                high--;
            } else {
                double swapped = samples[low];
                samples[low++] = samples[high];
                samples[high--] = swapped;
            }
        }
        first = high < place ? low : first;
        last = place < low ? high : last;
    }
    return samples[place];
}

/* `index` is the result's. */
static double filter_sample(const Node *node, const Call *call, const int64_t *index) {
    const RankAttributes *rank = node->attributes;
    const Tensor *image = node->operands[0];
    double *samples = (double *)call->scratch;
    int64_t count = 0;
    for (int64_t row = -rank->window.radius; row <= rank->window.radius; row++) {
        int64_t y = clamp_i64(rank->crop.top + index[0] + row, 0, tensor_dim(image, 0) - 1);
        int64_t half_width = lc_rank_half_width(rank->window, row);
        for (int64_t column = -half_width; column <= half_width; column++) {
            int64_t x = clamp_i64(rank->crop.left + index[1] + column, 0, tensor_dim(image, 1) - 1);
            int64_t position = (y * tensor_dim(image, 1) + x) * tensor_dim(image, 2) + index[2];
            samples[count] = lc_load_real(image->type, call->data[0], position);
            if (isnan(samples[count++])) {
                return NAN;
            }
        }
    }
    const int64_t places[] = {
        [RANK_MINIMUM] = 0, [RANK_MEDIAN] = count / 2, [RANK_MAXIMUM] = count - 1};
    return select_sample(samples, count, places[rank->op]);
}

static bool run_reference(const Node *node, const Call *call) {
    const Tensor *output = node_output(node, 0);
    int64_t index[MAX_RANK] = {0};
    do {
        lc_store_real(output->type, call_output(node, call, 0), tensor_locate(output, index),
                      filter_sample(node, call, index));
    } while (lc_shape_advance(&output->shape, index) && !call_is_cancelled(call));
    return true;
}

const Primitive lc_rank_primitive = {
    .name = "rank", .attributes_size = sizeof(RankAttributes), .reference = run_reference};

Tensor *lc_new_crop_result(Graph *graph, const Tensor *image, RankCrop crop, lichen_type type) {
    lc_require_rank(graph, image, "the image", 3, 3);
    if (image->type != LICHEN_U8 && image->type != LICHEN_U16 && image->type != LICHEN_F32) {
        lc_reject(graph, "the image is %s; expected uint8, uint16 or float32",
                  type_name(image->type));
    }
    if ((crop.top | crop.left | crop.height | crop.width) < 0 ||
        crop.top + crop.height > tensor_dim(image, 0) ||
        crop.left + crop.width > tensor_dim(image, 1)) {
        lc_reject(graph, "the crop passes the edges of an image of shape %s",
                  lc_shape_text(&image->shape).text);
    }
    return lc_new_tensor(graph, type, &SHAPE(crop.height, crop.width, tensor_dim(image, 2)), NULL);
}

Tensor *lc_rank_filter(Graph *graph, RankOp op, Tensor *image, RankWindow window, RankCrop crop) {
    if (window.radius < 1 || window.radius > LARGEST_RANK_RADIUS) {
        lc_reject(graph, "the radius is %" PRId64 "; expected 1 to %d", window.radius,
                  LARGEST_RANK_RADIUS);
    }
    if (window.squared_reach < window.radius * window.radius) {
        lc_reject(graph, "the window does not reach the sides of its square");
    }
    window.squared_reach = min_i64(window.squared_reach, rank_square(window.radius).squared_reach);
    Tensor *result = lc_new_crop_result(graph, image, crop, image->type);
    Tensor *operands[] = {lc_row_major(graph, image), result};
    lc_add_node(graph,
                &(Node){.primitive = &lc_rank_primitive,
                        .attributes = &(RankAttributes){op, window, crop},
                        .operands = operands,
                        .input_count = 1,
                        .output_count = 1,
                        .scratch_bytes = (size_t)lc_rank_window_count(window) * sizeof(double)});
    return result;
}
