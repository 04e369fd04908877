/* Building convolution and pooling nodes. */
#include "graph/window.h"

#include "base/integers.h"
#include "graph/map.h"
#include "graph/movement.h"
#include "graph/quantize.h"
#include "graph/reduce.h"
#include "graph/views.h"

/* Keeps every product of two of a window's numbers far from overflow. */
enum { LARGEST_WINDOW_NUMBER = 1 << 30 };

static void require_within(Graph *graph, const char *role, int64_t number, int64_t least) {
    if (number < least || number > LARGEST_WINDOW_NUMBER) {
        lc_reject(graph, "a window's %s is %" PRId64 "; expected %" PRId64 " to 2^30", role, number,
                  least);
    }
}

void lc_check_window_axes(Graph *graph, const Window *window, int64_t least_pad) {
    for (int i = 0; i < window->rank; i++) {
        require_within(graph, "size", window->axes[i].size, 1);
        require_within(graph, "stride", window->axes[i].stride, 1);
        require_within(graph, "dilation", window->axes[i].dilation, 1);
        require_within(graph, "padding", window->axes[i].pad_before, least_pad);
        require_within(graph, "padding", window->axes[i].pad_after, least_pad);
    }
}

static void check_window(Graph *graph, const Tensor *input, const Window *window,
                         int64_t least_pad) {
    if (window->rank < 1 || window->rank > MAX_WINDOW_RANK) {
        lc_reject(graph, "the window has %d axes; expected 1 to %d", window->rank, MAX_WINDOW_RANK);
    }
    lc_require_rank(graph, input, "the input", window->rank + 2, window->rank + 2);
    lc_require_number(graph, input);
    lc_check_window_axes(graph, window, least_pad);
}

static int64_t extent_of(const WindowAxis *axis) {
    return (axis->size - 1) * axis->dilation + 1;
}

int64_t lc_window_positions(Graph *graph, const Window *window, int i, int64_t size) {
    const WindowAxis *axis = &window->axes[i];
    int64_t travel = size + axis->pad_before + axis->pad_after - extent_of(axis);
    if (travel < 0 && window->may_not_fit) {
        return 0;
    }
    if (travel + (window->rounds_up ? axis->stride - 1 : 0) < 0) {
        lc_reject(graph,
                  "axis %d of the input, of size %" PRId64
                  ", is too small for a window of %" PRId64,
                  2 + i, size, extent_of(axis));
    }
    if (!window->rounds_up) {
        return travel / axis->stride + 1;
    }
    int64_t last = divide_up(travel, axis->stride);
    return last * axis->stride >= size + axis->pad_before ? last : last + 1;
}

/* `weights` is NULL for pooling. */
static Tensor *slide(Graph *graph, Tensor *input, Tensor *weights, const Window *window,
                     WindowAttributes attributes, const IntegerSums *sums) {
    Shape shape = input->shape;
    double taps = 1;
    attributes.rank = window->rank;
    for (int i = 0; i < window->rank; i++) {
        attributes.axes[i] = window->axes[i];
        attributes.positions[i] = lc_window_positions(graph, window, i, tensor_dim(input, 2 + i));
        shape.dims[1 + i] = attributes.positions[i];
        taps *= (double)window->axes[i].size;
    }
    int64_t channels = weights != NULL ? tensor_dim(weights, -1) : tensor_dim(input, 1);
    shape.dims[shape.rank - 1] = channels;
    shape = lc_checked_shape(graph, shape.dims, shape.rank);

    if (tensor_dim(input, 1) != 1 && tensor_stride(input, 1) != 1) {
        AxisOrder channels_last = lc_row_major_order();
        for (int place = 1; place < shape.rank; place++) {
            channels_last.axes[place] = place + 1 < shape.rank ? place + 1 : 1;
        }
        input = lc_arrange(graph, input, &channels_last);
    }
    Shape flat = SHAPE(shape.dims[0], shape_span(&shape, 1, shape.rank - 1), channels);
    Tensor *output = lc_new_tensor(graph, sums != NULL ? sums->type : input->type, &flat, NULL);
    Tensor *operands[] = {lc_move_axis(graph, input, 1, -1), weights, NULL, NULL};
    int input_count = weights != NULL ? 2 : 1;
    if (sums != NULL && sums->bias != NULL) {
        operands[input_count++] = sums->bias;
    }
    operands[input_count] = output;
    double flops_per_tap = weights != NULL ? 2 * (double)tensor_dim(weights, -2) : 1;
    lc_add_node(graph,
                &(Node){.primitive = weights != NULL ? &lc_convolve_primitive : &lc_pool_primitive,
                        .attributes = &attributes,
                        .operands = operands,
                        .input_count = input_count,
                        .is_exact = window->is_exact || sums != NULL,
                        .spans_bytes = sums != NULL && sums->spans_bytes,
                        .output_count = 1,
                        .flops = (double)shape_count(&flat) * taps * flops_per_tap});
    return lc_move_axis(graph, lc_reshape(graph, output, shape), -1, 1);
}

Tensor *lc_pool(Graph *graph, PoolOp op, Tensor *input, const Window *window) {
    check_window(graph, input, window, 0);
    if (op != POOL_MAX) {
        lc_require_float(graph, input);
    }
    lichen_type type = input->type;
    if (type_is_integer(type) && type_size(type) <= 2) {
        /* float32 holds these exactly, and has the fast kernel. */
        Tensor *maxima = slide(graph, lc_cast(graph, input, LICHEN_F32), NULL, window,
                               (WindowAttributes){.pool_op = op}, NULL);
        maxima = lc_with_number(graph, MAP_MAX, maxima, (double)lc_lowest_number(type).integer);
        return lc_with_reals(lc_cast(graph, maxima, type), maxima);
    }
    return slide(graph, input, NULL, window, (WindowAttributes){.pool_op = op}, NULL);
}

static void check_weights(Graph *graph, const Tensor *input, const Tensor *weights,
                          const Window *window, int64_t groups) {
    lc_require_rank(graph, weights, "the weight tensor", input->shape.rank, input->shape.rank);
    if (groups < 1 || groups > LARGEST_WINDOW_NUMBER || tensor_dim(weights, 0) % groups != 0) {
        lc_reject(graph, "%" PRId64 " groups do not divide weights of shape %s", groups,
                  lc_shape_text(&weights->shape).text);
    }
    for (int i = 0; i < window->rank; i++) {
        if (window->axes[i].size != tensor_dim(weights, 2 + i)) {
            lc_reject(graph, "the window has size %" PRId64 ", but the weights have shape %s",
                      window->axes[i].size, lc_shape_text(&weights->shape).text);
        }
    }
}

static void require_channels(Graph *graph, const Tensor *input, int64_t channels) {
    if (tensor_dim(input, 1) != channels) {
        lc_reject(graph, "the input has shape %s; expected %" PRId64 " channels on axis 1",
                  lc_shape_text(&input->shape).text, channels);
    }
}

/* Converters often write a convolution's padding as an operator of its own. */
static Tensor *absorb_margins(Graph *graph, Tensor *input, Window *window) {
    Margins margins;
    if (!graph->rewrites || !lc_find_margins(graph, input, &margins) ||
        tensor_count(input) > LARGEST_WINDOW_NUMBER ||
        shape_span(&margins.inner->shape, 0, 2) != shape_span(&input->shape, 0, 2)) {
        return input;
    }
    for (int i = 0; i < window->rank; i++) {
        window->axes[i].pad_before += margins.before[2 + i];
        window->axes[i].pad_after += margins.after[2 + i];
    }
    return margins.inner;
}

void lc_check_convolution(Graph *graph, const Tensor *input, const Tensor *weights,
                          const Window *window, int64_t groups) {
    check_window(graph, input, window, 0);
    check_weights(graph, input, weights, window, groups);
    require_channels(graph, input, multiply_saturating(tensor_dim(weights, 1), groups));
}

Tensor *lc_convolve_summing(Graph *graph, Tensor *input, Tensor *weights, const Window *window,
                            int64_t groups, const IntegerSums *sums) {
    lc_require_same_type(graph, input, weights);
    lc_check_convolution(graph, input, weights, window, groups);
    int64_t multiplier = tensor_dim(weights, 0) / groups;
    if (tensor_dim(weights, 1) == 1 && groups > 1 && multiplier > 1) {
        /* That makes it an ordinary depthwise convolution. */
        input = lc_repeat_each(graph, input, 1, multiplier);
        groups *= multiplier;
    }
    weights = lc_move_axis(graph, lc_move_axis(graph, weights, 1, -1), 0, -1);
    return slide(graph, input, weights, window, (WindowAttributes){.groups = groups}, sums);
}

Tensor *lc_convolve(Graph *graph, Tensor *input, Tensor *weights, const Window *window,
                    int64_t groups) {
    lc_check_convolution(graph, input, weights, window, groups);
    Window padded = *window;
    input = absorb_margins(graph, input, &padded);
    Tensor *exact = lc_try_dequantized_convolve(graph, input, weights, &padded, groups);
    return exact != NULL ? exact
                         : lc_convolve_summing(graph, input, weights, &padded, groups, NULL);
}

/* ---- Transposed convolution -------------------------------------------------------------------
 *
 * The outputs at one remainder modulo the stride, a phase, are an ordinary convolution of the input
 * with every stride-th tap, reversed. One convolution computes all phases as extra channels, and a
 * copy interleaves them. */

static Tensor *pad_end(Graph *graph, Tensor *tensor, int axis, int64_t amount) {
    int64_t before[MAX_RANK] = {0};
    int64_t after[MAX_RANK] = {0};
    after[axis] = amount;
    return lc_pad(graph, tensor, before, after, PAD_CONSTANT, NULL);
}

/* Puts `dilation - 1` zeros between the taps of an axis, and then zeros up to `length`. */
static Tensor *spread_taps(Graph *graph, Tensor *weights, int axis, int64_t dilation,
                           int64_t length) {
    Shape spread = weights->shape;
    spread.dims[axis] *= dilation;
    weights = pad_end(graph, lc_unsqueeze(graph, weights, axis + 1), axis + 1, dilation - 1);
    return pad_end(graph, lc_reshape(graph, weights, spread), axis, length - spread.dims[axis]);
}

/* Gives [groups * phases... * output channels / groups, input channels / groups, taps...]. */
static Tensor *weights_by_phase(Graph *graph, Tensor *weights, const Window *window,
                                const Window *phased, int64_t groups) {
    int rank = window->rank;
    int64_t split[3 + 2 * MAX_WINDOW_RANK] = {groups, tensor_dim(weights, 0) / groups,
                                              tensor_dim(weights, 1)};
    int64_t order[3 + 2 * MAX_WINDOW_RANK] = {0};
    Shape result = {2 + rank, {groups * split[2], split[1]}};
    for (int i = 0; i < rank; i++) {
        int64_t taps = phased->axes[i].size;
        int64_t phases = window->axes[i].stride;
        weights = spread_taps(graph, weights, 2 + i, window->axes[i].dilation, taps * phases);
        split[3 + 2 * i] = taps;
        split[4 + 2 * i] = phases;
        order[1 + i] = 4 + 2 * i;
        order[3 + rank + i] = 3 + 2 * i;
        result.dims[0] = multiply_saturating(result.dims[0], phases);
        result.dims[2 + i] = taps;
    }
    order[1 + rank] = 2;
    order[2 + rank] = 1;
    weights = lc_reshape(graph, weights, lc_checked_shape(graph, split, 3 + 2 * rank));
    for (int i = 0; i < rank; i++) {
        int64_t taps = phased->axes[i].size;
        weights = lc_slice(graph, weights, 3 + 2 * i, taps - 1, taps, -1);
    }
    return lc_reshape(graph, lc_transpose(graph, weights, order, 3 + 2 * rank), result);
}

static Tensor *interleave_phases(Graph *graph, Tensor *phased, const Window *window, int64_t groups,
                                 int64_t group_channels) {
    int rank = window->rank;
    /* From [batch, groups, phases..., channels, positions...]. */
    int64_t split[3 + 2 * MAX_WINDOW_RANK] = {tensor_dim(phased, 0), groups};
    int64_t order[3 + 2 * MAX_WINDOW_RANK] = {0};
    Shape result = {2 + rank, {tensor_dim(phased, 0)}};
    for (int i = 0; i < rank; i++) {
        split[2 + i] = window->axes[i].stride;
        split[3 + rank + i] = tensor_dim(phased, 2 + i);
        order[1 + 2 * i] = 3 + rank + i;
        order[2 + 2 * i] = 2 + i;
        result.dims[1 + i] = multiply_saturating(tensor_dim(phased, 2 + i), window->axes[i].stride);
    }
    split[2 + rank] = group_channels;
    order[1 + 2 * rank] = 1;
    order[2 + 2 * rank] = 2 + rank;
    result.dims[1 + rank] = groups * group_channels;
    phased = lc_reshape(graph, phased, lc_checked_shape(graph, split, 3 + 2 * rank));
    phased = lc_transpose(graph, phased, order, 3 + 2 * rank);
    return lc_move_axis(graph, lc_reshape(graph, phased, result), -1, 1);
}

Tensor *lc_convolve_transposed(Graph *graph, Tensor *input, Tensor *weights, const Window *window,
                               int64_t groups) {
    check_window(graph, input, window, -LARGEST_WINDOW_NUMBER);
    lc_require_same_type(graph, input, weights);
    check_weights(graph, input, weights, window, groups);
    require_channels(graph, input, tensor_dim(weights, 0));
    Window phased = {.rank = window->rank, .is_exact = window->is_exact};
    int64_t before[MAX_RANK] = {0};
    int64_t after[MAX_RANK] = {0};
    for (int i = 0; i < window->rank; i++) {
        const WindowAxis *axis = &window->axes[i];
        require_within(graph, "extent", extent_of(axis), 1);
        int64_t taps = divide_up(extent_of(axis), axis->stride);
        phased.axes[i] = (WindowAxis){taps, 1, 1, taps - 1, taps - 1};
        before[2 + i] = -axis->pad_before;
        after[2 + i] = extent_of(axis) - taps * axis->stride - axis->pad_after;
    }
    Tensor *result = lc_convolve(
        graph, input, weights_by_phase(graph, weights, window, &phased, groups), &phased, groups);
    result = interleave_phases(graph, result, window, groups, tensor_dim(weights, 1));
    return lc_pad(graph, result, before, after, PAD_CONSTANT, NULL);
}
