#include "graph/stencil.h"

#include "base/integers.h"
#include "graph/disc.h"
#include "graph/reduce.h"
#include "graph/views.h"

#include <math.h>

int64_t lc_stencil_weight_count(const Stencil *stencil) {
    int64_t count = 0;
    switch (stencil->op) {
    case STENCIL_SEPARABLE:
        return stencil_taps(stencil->down) + stencil_taps(stencil->across);
    case STENCIL_MATRIX:
        return stencil_taps(stencil->down) * stencil_taps(stencil->across);
    case STENCIL_WAVES:
        for (int wave = 0; wave < stencil->wave_count; wave++) {
            count += wave_weight_count(stencil, wave);
        }
        return count;
    default:
        return 0;
    }
}

int64_t lc_stencil_half_height(const Stencil *stencil, int64_t distance) {
    int64_t radius = stencil->down.before;
    int64_t square = disc_squared_reach(radius) - distance * distance;
    return stencil->is_disc ? (int64_t)sqrt((double)square) : radius;
}

/* ---- The reference -------------------------------------------------------------------------- */

/* One sample's surroundings. */
typedef struct Spot {
    const Tensor *image;
    const void *data;
    int64_t y;
    int64_t x;
    int64_t band;
} Spot;

static double sample_at(const Spot *spot, int64_t down, int64_t across) {
    const Tensor *image = spot->image;
    const int64_t index[] = {clamp_i64(spot->y + down, 0, tensor_dim(image, 0) - 1),
                             clamp_i64(spot->x + across, 0, tensor_dim(image, 1) - 1), spot->band};
    return lc_load_real(image->type, spot->data, tensor_locate(image, index));
}

static double sobel_at(const Spot *spot) {
    double across = 0;
    double down = 0;
    for (int i = -1; i <= 1; i++) {
        double weight = i == 0 ? 2 : 1;
        across += weight * (sample_at(spot, i, 1) - sample_at(spot, i, -1));
        down += weight * (sample_at(spot, 1, i) - sample_at(spot, -1, i));
    }
    return sqrt(across * across + down * down);
}

static double row_at(const Spot *spot, int64_t down, StencilReach across, const float *row) {
    double sum = 0;
    for (int64_t tap = 0; tap < stencil_taps(across); tap++) {
        sum += row[tap] * sample_at(spot, down, tap - across.before);
    }
    return sum;
}

static double product_at(const Spot *spot, StencilReach down, const float *column,
                         StencilReach across, const float *row) {
    double sum = 0;
    for (int64_t tap = 0; tap < stencil_taps(down); tap++) {
        sum += column[tap] * row_at(spot, tap - down.before, across, row);
    }
    return sum;
}

static double matrix_at(const Spot *spot, const Stencil *stencil, const float *weights) {
    double sum = 0;
    for (int64_t tap = 0; tap < stencil_taps(stencil->down); tap++) {
        sum += row_at(spot, tap - stencil->down.before, stencil->across,
                      weights + tap * stencil_taps(stencil->across));
    }
    return sum;
}

static double wave_at(const Spot *spot, const Stencil *stencil, int wave, const float *weights) {
    for (int earlier = 0; earlier < wave; earlier++) {
        weights += wave_weight_count(stencil, earlier);
    }
    StencilReach reach = wave_reach(stencil, wave);
    int64_t taps = stencil_taps(reach);
    double parts[2] = {0, 0};
    for (int64_t part = 0; part < stencil->part_count; part++) {
        const float *rows = weights + 2 * (1 + part) * taps;
        parts[part] = product_at(spot, reach, weights, reach, rows) +
                      product_at(spot, reach, weights + taps, reach, rows + taps);
    }
    return stencil->part_count == 1 ? parts[0] : sqrt(parts[0] * parts[0] + parts[1] * parts[1]);
}

/* The window's mean of the samples less `origin`, or of the squares of that. */
static double moment_at(const Spot *spot, const Stencil *stencil, double origin, bool squares) {
    double sum = 0;
    double count = 0;
    for (int64_t across = -stencil->across.before; across <= stencil->across.after; across++) {
        int64_t half_height = lc_stencil_half_height(stencil, across);
        for (int64_t down = -half_height; down <= half_height; down++) {
            double deviation = sample_at(spot, down, across) - origin;
            sum += squares ? deviation * deviation : deviation;
            count++;
        }
    }
    return sum / count;
}

static double result_at(const Spot *spot, const Stencil *stencil, int wave, const float *weights) {
    switch (stencil->op) {
    case STENCIL_SOBEL:
        return sobel_at(spot);
    case STENCIL_SEPARABLE:
        return product_at(spot, stencil->down, weights, stencil->across,
                          weights + stencil_taps(stencil->down));
    case STENCIL_MATRIX:
        return matrix_at(spot, stencil, weights);
    case STENCIL_WAVES:
        return wave_at(spot, stencil, wave, weights);
    case STENCIL_MEAN:
        return moment_at(spot, stencil, 0, false);
    default:
        return moment_at(spot, stencil, moment_at(spot, stencil, 0, false), true);
    }
}

static bool run_reference(const Node *node, const Call *call) {
    const StencilAttributes *attributes = node->attributes;
    const Stencil *stencil = &attributes->stencil;
    const Tensor *output = node_output(node, 0);
    int64_t waves = stencil_result_bands(stencil);
    int64_t index[MAX_RANK] = {0};
    do {
        Spot spot = {node->operands[0], call->data[0], attributes->crop.top + index[0],
                     attributes->crop.left + index[1], index[2] / waves};
        double result = result_at(&spot, stencil, (int)(index[2] % waves), call->data[1]);
        if (output->type != LICHEN_F32) {
            result = floor(stencil->op == STENCIL_SOBEL ? result : result + 0.5);
            result = fmin(fmax(result, 0), (double)lc_highest_number(output->type).integer);
        }
        lc_store_real(output->type, call_output(node, call, 0), tensor_locate(output, index),
                      result);
    } while (lc_shape_advance(&output->shape, index) && !call_is_cancelled(call));
    return true;
}

const Primitive lc_stencil_primitive = {
    .name = "stencil", .attributes_size = sizeof(StencilAttributes), .reference = run_reference};

/* ---- The builder ---------------------------------------------------------------------------- */

static double flops_of_sample(const Stencil *stencil) {
    enum { FOR_SOBEL = 14, FOR_EACH_MOMENT_TAP = 12 };
    switch (stencil->op) {
    case STENCIL_SOBEL:
        return FOR_SOBEL;
    case STENCIL_MEAN:
    case STENCIL_VARIANCE:
        return FOR_EACH_MOMENT_TAP * (double)stencil_taps(stencil->down);
    default:
        return 2 * (double)lc_stencil_weight_count(stencil);
    }
}

static void check_types(Graph *graph, const Tensor *image, const Stencil *stencil) {
    if (image->type != LICHEN_U8 && image->type != LICHEN_U16 && image->type != LICHEN_F32) {
        lc_reject(graph, "the image is %s; expected uint8, uint16 or float32",
                  type_name(image->type));
    }
    bool may_keep_type = stencil->op != STENCIL_WAVES && stencil->op != STENCIL_VARIANCE;
    if (stencil->type != LICHEN_F32 && !(may_keep_type && stencil->type == image->type)) {
        lc_reject(graph, "the result cannot be %s", type_name(stencil->type));
    }
}

Tensor *lc_stencil(Graph *graph, Tensor *image, const Stencil *stencil, const StencilCrop *crop,
                   Tensor *weights) {
    lc_require_rank(graph, image, "the image", 3, 3);
    check_types(graph, image, stencil);
    if (crop->top < 0 || crop->top + crop->height > tensor_dim(image, 0) || crop->left < 0 ||
        crop->left + crop->width > tensor_dim(image, 1)) {
        lc_reject(graph, "the crop passes the image's edge");
    }
    Tensor *operands[3] = {lc_row_major(graph, image)};
    int input_count = 1;
    int64_t weight_count = lc_stencil_weight_count(stencil);
    if (weight_count > 0) {
        if (weights == NULL || weights->type != LICHEN_F32 ||
            tensor_count(weights) != weight_count) {
            lc_reject(graph, "expected %" PRId64 " weights in float32", weight_count);
        }
        operands[input_count++] = lc_row_major(graph, weights);
    }
    Shape shape = SHAPE(crop->height, crop->width, tensor_dim(image, 2));
    double samples = (double)shape_count(&shape);
    shape.dims[2] *= stencil_result_bands(stencil);
    operands[input_count] = lc_new_tensor(graph, stencil->type, &shape, NULL);
    lc_add_node(graph, &(Node){.primitive = &lc_stencil_primitive,
                               .attributes = &(StencilAttributes){*stencil, *crop},
                               .operands = operands,
                               .input_count = input_count,
                               .output_count = 1,
                               .flops = samples * flops_of_sample(stencil)});
    return operands[input_count];
}
