#include "graph/deconvolution.h"

#include "base/integers.h"
#include "graph/views.h"

#include <math.h>

int64_t lc_iteration_reach(int64_t taps, bool damps) {
    return max_i64(taps / 2 * 2, damps);
}

int64_t lc_place_within(PadMode edges, int64_t place, int64_t size) {
    if (place >= 0 && place < size) {
        return place;
    }
    if (edges == PAD_CONSTANT) {
        return -1;
    }
    int64_t period = edges == PAD_WRAP ? size : max_i64(2 * size - 2, 1);
    int64_t phase = (place % period + period) % period;
    return phase < size ? phase : period - phase;
}

void lc_deconvolution_report(const void *attributes, int64_t done) {
    /* Some milliseconds of work, since a listener may have to wait for a lock. */
    enum { SAMPLES_PER_REPORT = 1 << 22 };
    const DeconvolutionAttributes *node = attributes;
    const Deconvolution *settings = &node->settings;
    int64_t samples = max_i64(volume_of(node->sizes), volume_of(node->blocking.lengths));
    if (settings->report != NULL && done < settings->iterations &&
        done % divide_up(SAMPLES_PER_REPORT, node->bands * samples) == 0) {
        settings->report(settings->listener, (double)done / (double)settings->iterations);
    }
}

/* ---- The reference, which sums tap by tap --------------------------------------------------- */

typedef struct Pixel {
    const DeconvolutionAttributes *attributes;
    const Call *call;
    int64_t index[1 + VOLUME_AXES]; /* The band comes first. */
    int64_t position;
} Pixel;

static double load(const Pixel *pixel, DeconvolutionOperand operand, int64_t position) {
    return lc_load_real(LICHEN_F32, pixel->call->data[operand], position);
}

static void store(const Pixel *pixel, DeconvolutionOperand operand, double value) {
    lc_store_real(LICHEN_F32, pixel->call->data[operand], pixel->position, value);
}

static double sum_taps(const Pixel *pixel, DeconvolutionOperand source, bool gathers) {
    const DeconvolutionAttributes *attributes = pixel->attributes;
    const int64_t *taps = attributes->blocking.taps;
    const Shape shape = SHAPE(taps[DEPTH], taps[HEIGHT], taps[WIDTH]);
    int64_t tap[VOLUME_AXES] = {0};
    double sum = 0;
    for (int64_t i = 0; i < volume_of(taps); i++, lc_shape_advance(&shape, tap)) {
        int64_t position = pixel->index[0];
        for (int axis = 0; axis < VOLUME_AXES && position >= 0; axis++) {
            int64_t shift = gathers ? tap[axis] - taps[axis] / 2
                                    : attributes->settings.centre[axis] - tap[axis];
            int64_t place =
                lc_place_within(attributes->settings.edges[axis], pixel->index[1 + axis] + shift,
                                attributes->sizes[axis]);
            position = place >= 0 ? position * attributes->sizes[axis] + place : -1;
        }
        sum += position >= 0 ? load(pixel, PSF, i) * load(pixel, source, position) : 0;
    }
    return sum;
}

static int64_t pitch_of(const int64_t *sizes, int axis) {
    return axis == WIDTH ? 1 : sizes[WIDTH] * (axis == DEPTH ? sizes[HEIGHT] : 1);
}

/* One component of the direction in which the estimate rises. */
static double direction(const Pixel *pixel, int along) {
    const int64_t *sizes = pixel->attributes->sizes;
    double here = load(pixel, ESTIMATE, pixel->position);
    double length = SOFTENING * pixel->attributes->settings.variation * here + FAINTEST_BLUR;
    double slopes[VOLUME_AXES] = {0};
    for (int axis = 0; axis < VOLUME_AXES; axis++) {
        if (pixel->index[1 + axis] + 1 < sizes[axis]) {
            slopes[axis] = load(pixel, ESTIMATE, pixel->position + pitch_of(sizes, axis)) - here;
        }
        length = hypot(length, slopes[axis]);
    }
    return slopes[along] / length;
}

static void begin(const Pixel *pixel) {
    const DeconvolutionAttributes *attributes = pixel->attributes;
    store(pixel, ESTIMATE, load(pixel, START, attributes->starts_flat ? 0 : pixel->position));
    if (attributes->is_weighted) {
        store(pixel, WEIGHTS, attributes->settings.base_weight + sum_taps(pixel, MARKS, true));
    }
}

static void compare(const Pixel *pixel) {
    double blur = sum_taps(pixel, ESTIMATE, false);
    store(pixel, RATIOS, blur > FAINTEST_BLUR ? load(pixel, OBSERVED, pixel->position) / blur : 0);
}

static void damp(const Pixel *pixel) {
    double divergence = 0;
    for (int axis = 0; axis < VOLUME_AXES; axis++) {
        Pixel before = *pixel;
        before.index[1 + axis]--;
        before.position -= pitch_of(pixel->attributes->sizes, axis);
        divergence += direction(pixel, axis);
        divergence -= pixel->index[1 + axis] > 0 ? direction(&before, axis) : 0;
    }
    store(pixel, DAMPED,
          load(pixel, ESTIMATE, pixel->position) /
              (1 - pixel->attributes->settings.variation * divergence));
}

static void correct(const Pixel *pixel) {
    const DeconvolutionAttributes *attributes = pixel->attributes;
    double weight = attributes->is_weighted ? load(pixel, WEIGHTS, pixel->position) : 1;
    double raised = fmax(weight, LEAST_WEIGHT);
    double old =
        load(pixel, attributes->settings.variation > 0 ? DAMPED : ESTIMATE, pixel->position);
    double next = old * (sum_taps(pixel, RATIOS, true) + (raised - weight)) / raised;
    store(pixel, ESTIMATE, next > LOWEST_ESTIMATE ? fmin(next, HIGHEST_ESTIMATE) : 0);
}

static void visit_pixels(const Node *node, const Call *call, void (*visit)(const Pixel *)) {
    Pixel pixel = {.attributes = node->attributes, .call = call};
    do {
        visit(&pixel);
        pixel.position++;
    } while (lc_shape_advance(&node->operands[ESTIMATE]->shape, pixel.index) &&
             !call_is_cancelled(call));
}

static bool run_reference(const Node *node, const Call *call) {
    const Deconvolution *settings = &((const DeconvolutionAttributes *)node->attributes)->settings;
    visit_pixels(node, call, begin);
    for (int64_t i = 0; i < settings->iterations && !call_is_cancelled(call); i++) {
        visit_pixels(node, call, compare);
        if (settings->variation > 0) {
            visit_pixels(node, call, damp);
        }
        visit_pixels(node, call, correct);
        lc_deconvolution_report(node->attributes, i + 1);
    }
    return true;
}

const Primitive lc_deconvolution_primitive = {.name = "deconvolve",
                                              .attributes_size = sizeof(DeconvolutionAttributes),
                                              .reference = run_reference};

/* ---- Building ------------------------------------------------------------------------------- */

static Tensor *checked(Graph *graph, Tensor *tensor, const char *role, Shape shape) {
    if (tensor->type != LICHEN_F32) {
        lc_reject(graph, "%s is %s; expected float32", role, type_name(tensor->type));
    }
    lc_require_shape(graph, tensor, role, shape);
    return lc_row_major(graph, tensor);
}

Tensor *lc_deconvolve(Graph *graph, Tensor *observed, Tensor *start, Tensor *marks, Tensor *psf,
                      const Deconvolution *settings) {
    lc_require_rank(graph, observed, "the image", 1 + VOLUME_AXES, 1 + VOLUME_AXES);
    lc_require_rank(graph, psf, "the psf", VOLUME_AXES, VOLUME_AXES);
    if (tensor_count(observed) == 0 || tensor_count(psf) == 0) {
        lc_reject(graph, "the image or the psf is empty");
    }
    const Shape shape = observed->shape;
    const DeconvolutionAttributes attributes = {
        .settings = *settings,
        .blocking = lc_choose_blocking(psf->shape.dims, shape.dims + 1),
        .sizes = {shape.dims[1 + DEPTH], shape.dims[1 + HEIGHT], shape.dims[1 + WIDTH]},
        .bands = shape.dims[0],
        .is_weighted = marks != NULL,
        .starts_flat = tensor_count(start) == 1};

    Tensor *operands[DECONVOLUTION_OPERANDS];
    operands[OBSERVED] = checked(graph, observed, "the image", shape);
    operands[START] =
        checked(graph, start, "the start", attributes.starts_flat ? start->shape : shape);
    operands[MARKS] =
        marks != NULL ? checked(graph, marks, "the marks", shape) : operands[OBSERVED];
    operands[PSF] = checked(graph, psf, "the psf", psf->shape);
    operands[ROOTS] = lc_block_roots(graph, &attributes.blocking);
    const bool is_whole[DECONVOLUTION_OPERANDS] = {[ESTIMATE] = true,
                                                   [RATIOS] = true,
                                                   [DAMPED] = settings->variation > 0,
                                                   [WEIGHTS] = attributes.is_weighted};
    for (int i = ESTIMATE; i < DECONVOLUTION_OPERANDS; i++) {
        operands[i] = lc_new_tensor(graph, LICHEN_F32, is_whole[i] ? &shape : &SCALAR_SHAPE, NULL);
    }
    /* An iteration is four real transforms. */
    double flops_per_pixel = 10 * log2((double)volume_of(attributes.blocking.lengths));
    lc_add_node(graph, &(Node){.primitive = &lc_deconvolution_primitive,
                               .attributes = &attributes,
                               .operands = operands,
                               .input_count = ESTIMATE,
                               .output_count = DECONVOLUTION_OPERANDS - ESTIMATE,
                               .flops = flops_per_pixel * (double)shape_count(&shape) *
                                        (double)settings->iterations});
    Tensor *wanted = operands[ESTIMATE];
    for (int axis = 0; axis < VOLUME_AXES; axis++) {
        wanted = lc_slice(graph, wanted, 1 + axis, settings->first[axis], settings->count[axis], 1);
    }
    return wanted;
}

void lc_deconvolution_reserve(Graph *graph, Node *node, DeconvolutionOperand room, int64_t floats) {
    node->operands[room] = lc_new_tensor(graph, LICHEN_F32, &SHAPE(floats), NULL);
    node->operands[room]->buffer->producer = node;
}
