/* Exact integer products on the float32 kernels.
 *
 * float32 holds every integer up to 2^24, so a sum of products that cannot pass that is exact in
 * any order. A deeper sum is cut into parts that cannot, and these are added with a carry. */
#include "graph/quantize.h"

#include "base/integers.h"
#include "graph/map.h"
#include "graph/matmul.h"
#include "graph/movement.h"
#include "graph/reduce.h"
#include "graph/views.h"

enum {
    CARRY_UNIT = 1 << 12,
    LARGEST_PART = (1 << 24) - CARRY_UNIT, /* Leaves room for what the last carry left behind. */
    MOST_DEPTH = 1 << 24
};

typedef LIST(Tensor *) Parts;

/* ---- Cutting a sum -------------------------------------------------------------------------- */

/* How far a code can lie from its zero point. */
static int64_t reach_of(Graph *graph, Quantized operand) {
    lichen_type type = operand.codes->type;
    if (!type_is_integer(type) || lc_type_info(type)->bits > 8) {
        lc_reject(graph, "an operand is %s; expected integers of up to 8 bits", type_name(type));
    }
    int64_t lowest = lc_lowest_number(type).integer;
    int64_t highest = lc_highest_number(type).integer;
    if (operand.zero == NULL) {
        return max_i64(-lowest, highest);
    }
    lc_require_same_type(graph, operand.codes, operand.zero);
    if (operand.zero->dependence != DEPENDS_ON_WEIGHTS) {
        return highest - lowest;
    }
    const int64_t *zeros = lc_read_integers(graph, operand.zero);
    int64_t reach = 1;
    for (int64_t i = 0; i < tensor_count(operand.zero); i++) {
        reach = max_i64(reach, max_i64(zeros[i] - lowest, highest - zeros[i]));
    }
    return reach;
}

/* How many products one part may add up. */
static int64_t exact_depth(Graph *graph, Quantized a, Quantized b) {
    return LARGEST_PART / (reach_of(graph, a) * reach_of(graph, b));
}

/* The length of even pieces of an axis, on which a sum of `depth` products has `size` places. */
static int64_t piece_length(Graph *graph, int64_t size, int64_t depth, int64_t most_depth) {
    if (depth > MOST_DEPTH) {
        lc_abandon(graph->attempt, LICHEN_ERROR_LIMIT,
                   "a sum of %" PRId64 " integer products is past the limit of 2^24", depth);
    }
    int64_t longest = max_i64(most_depth / (depth / size), 1);
    return divide_up(size, divide_up(size, longest));
}

/* Weights are cut while they are still codes, so that each piece converts only its own. */
static Quantized slice_codes(Graph *graph, Quantized whole, int axis, int64_t first,
                             int64_t count) {
    Quantized piece = {.codes = lc_slice(graph, whole.codes, axis, first, count, 1)};
    if (whole.zero != NULL) {
        Tensor *zero = lc_broadcast(graph, whole.zero, whole.codes->shape);
        piece.zero = lc_slice(graph, zero, axis, first, count, 1);
    }
    return piece;
}

/* ---- Adding the parts ----------------------------------------------------------------------- */

/* Two float32 tensors of integers, whose sum may not fit one. Either may be NULL, for zeros. */
typedef struct WideSum {
    Tensor *high;
    Tensor *low;
} WideSum;

static Tensor *plus(Graph *graph, Tensor *a, Tensor *b_or_null) {
    return b_or_null == NULL ? a : lc_binary(graph, MAP_ADD, a, b_or_null);
}

static WideSum split_bias(Graph *graph, Tensor *bias, Shape shape) {
    if (bias->type != LICHEN_I32) {
        lc_reject(graph, "the bias is %s; expected int32", type_name(bias->type));
    }
    Tensor *high = lc_with_number(graph, MAP_AND, bias, -CARRY_UNIT);
    Tensor *low = lc_with_number(graph, MAP_AND, bias, CARRY_UNIT - 1);
    return (WideSum){lc_broadcast(graph, lc_cast(graph, high, LICHEN_F32), shape),
                     lc_broadcast(graph, lc_cast(graph, low, LICHEN_F32), shape)};
}

/* Moves whole units into `high`, which is then exact up to 2^36. */
static void carry(Graph *graph, WideSum *sum) {
    Tensor *units = lc_with_number(graph, MAP_MULTIPLY, sum->low, 1.0 / CARRY_UNIT);
    Tensor *moved =
        lc_with_number(graph, MAP_MULTIPLY, lc_unary(graph, MAP_ROUND, units), CARRY_UNIT);
    sum->high = plus(graph, moved, sum->high);
    sum->low = lc_binary(graph, MAP_SUBTRACT, sum->low, moved);
}

static WideSum add_parts(Graph *graph, Tensor *const *parts, size_t count, Tensor *bias) {
    if (bias == NULL && count == 2) {
        return (WideSum){parts[0], parts[1]};
    }
    WideSum sum = bias != NULL ? split_bias(graph, bias, parts[0]->shape) : (WideSum){0};
    for (size_t i = 0; i < count; i++) {
        if (i > 0) {
            carry(graph, &sum);
        }
        sum.low = plus(graph, parts[i], sum.low);
    }
    return sum;
}

/* Adding two exact floats rounds once, just as casting their integer sum does. Pruning drops
 * whichever of the two forms nothing reads. */
static Tensor *total_of(Graph *graph, Tensor *const *parts, size_t count, Tensor *bias) {
    WideSum sum = add_parts(graph, parts, count, bias);
    Tensor *high = sum.high == NULL ? NULL : lc_cast(graph, sum.high, LICHEN_I32);
    Tensor *integers = plus(graph, lc_cast(graph, sum.low, LICHEN_I32), high);
    return lc_with_reals(integers, plus(graph, sum.low, sum.high));
}

/* ---- Matrices ------------------------------------------------------------------------------- */

Tensor *lc_integer_matmul(Graph *graph, Quantized a, Quantized b, Tensor *bias) {
    int64_t most_depth = exact_depth(graph, a, b);
    Tensor *left = lc_with_adjacent_columns(graph, lc_center(graph, a));
    /* Building the whole product checks the shapes, even where it is then cut instead. */
    Tensor *whole = lc_matmul(graph, left, lc_center(graph, b));
    int64_t depth = tensor_dim(left, -1);
    if (depth <= most_depth) {
        return total_of(graph, &whole, 1, bias);
    }
    Parts parts = {0};
    int depth_axis = b.codes->shape.rank == 1 ? -1 : -2;
    int64_t length = piece_length(graph, depth, depth, most_depth);
    for (int64_t first = 0; first < depth; first += length) {
        int64_t count = min_i64(length, depth - first);
        Tensor *right = lc_center(graph, slice_codes(graph, b, depth_axis, first, count));
        Tensor *part = lc_matmul(graph, lc_slice(graph, left, -1, first, count, 1), right);
        LIST_APPEND(graph->attempt, parts, part);
    }
    return total_of(graph, parts.items, parts.count, bias);
}

/* ---- Convolutions --------------------------------------------------------------------------- */

typedef struct Convolution {
    Tensor *input; /* Centred, so that its padding is zeros. */
    Quantized weights;
    Window window;
    int64_t groups;
} Convolution;

static Tensor *convolve(Graph *graph, const Convolution *convolution) {
    return lc_convolve(graph, convolution->input, lc_center(graph, convolution->weights),
                       &convolution->window, convolution->groups);
}

static int64_t depth_of(const Convolution *convolution) {
    const Shape *shape = &convolution->weights.codes->shape;
    return shape_span(shape, 1, shape->rank);
}

/* Keeps the same channels of each group. */
static void keep_channels(Graph *graph, Convolution *piece, int64_t first, int64_t count) {
    Shape joined = piece->input->shape;
    Shape grouped = lc_unsqueeze(graph, piece->input, 1)->shape;
    grouped.dims[1] = piece->groups;
    grouped.dims[2] /= piece->groups;
    joined.dims[1] = piece->groups * count;
    Tensor *kept = lc_slice(graph, lc_reshape(graph, piece->input, grouped), 2, first, count, 1);
    piece->input = lc_reshape(graph, kept, joined);
}

/* Keeps some of the taps along an axis that has no padding. */
static void keep_taps(Graph *graph, Convolution *piece, int axis, int64_t first, int64_t count) {
    WindowAxis *taps = &piece->window.axes[axis - 2];
    int64_t size = tensor_dim(piece->input, axis) - (taps->size - count) * taps->dilation;
    piece->input = lc_slice(graph, piece->input, axis, first * taps->dilation, size, 1);
    taps->size = count;
}

static void pad_input(Graph *graph, Convolution *convolution) {
    int64_t before[MAX_RANK] = {0};
    int64_t after[MAX_RANK] = {0};
    for (int i = 0; i < convolution->window.rank; i++) {
        WindowAxis *axis = &convolution->window.axes[i];
        before[2 + i] = axis->pad_before;
        after[2 + i] = axis->pad_after;
        axis->pad_before = axis->pad_after = 0;
    }
    convolution->input = lc_pad(graph, convolution->input, before, after, PAD_CONSTANT, NULL);
}

/* Cuts the weights along `axis`, and along those after it where one place is still too deep. */
static void cut(Graph *graph, const Convolution *whole, int axis, int64_t most_depth,
                Parts *parts) {
    if (depth_of(whole) <= most_depth) {
        Tensor *part = convolve(graph, whole);
        LIST_APPEND(graph->attempt, *parts, part);
        return;
    }
    int64_t size = tensor_dim(whole->weights.codes, axis);
    int64_t length = piece_length(graph, size, depth_of(whole), most_depth);
    for (int64_t first = 0; first < size; first += length) {
        int64_t count = min_i64(length, size - first);
        Convolution piece = *whole;
        piece.weights = slice_codes(graph, whole->weights, axis, first, count);
        if (axis == 1) {
            keep_channels(graph, &piece, first, count);
        } else {
            keep_taps(graph, &piece, axis, first, count);
        }
        cut(graph, &piece, axis + 1, most_depth, parts);
    }
}

Tensor *lc_integer_convolve(Graph *graph, Quantized input, Quantized weights, const Window *window,
                            int64_t groups, Tensor *bias) {
    int64_t most_depth = exact_depth(graph, input, weights);
    Convolution convolution = {lc_center(graph, input), weights, *window, groups};
    convolution.window.is_exact = true;
    Tensor *whole = convolve(graph, &convolution);
    if (depth_of(&convolution) <= most_depth) {
        return total_of(graph, &whole, 1, bias);
    }
    if (depth_of(&convolution) / tensor_dim(weights.codes, 1) > most_depth) {
        pad_input(graph, &convolution);
    }
    Parts parts = {0};
    cut(graph, &convolution, 1, most_depth, &parts);
    return total_of(graph, parts.items, parts.count, bias);
}
