/* How much memory a model takes for each pixel of a window. */
#include "filters/model/network.h"

#include "base/integers.h"
#include "runtime/plan.h"

#include <math.h>
#include <string.h>

/* In bytes, for one window. */
typedef struct Load {
    double pixels;
    double values; /* Those between the model's steps. */
    double largest;
    double result;
    double fixed;
} Load;

/* As a device that joins no steps would have them. */
static void weigh_graph(Graph *graph, Tensor *result, void *context) {
    Load *load = context;
    lc_graph_prune(graph, &result, 1);
    lc_graph_fuse(graph);
    lc_graph_prune(graph, &result, 1);
    NodeList steps = {0};
    for (size_t i = 0; i < graph->nodes.count; i++) {
        Node *node = graph->nodes.items[i];
        const Buffer *buffer = node_output(node, 0)->buffer;
        if (buffer->dependence != DEPENDS_ON_WEIGHTS || buffer->is_spread) {
            load->largest = fmax(load->largest, (double)buffer->bytes);
            load->values += (double)buffer->bytes;
            LIST_APPEND(graph->attempt, steps, node);
        }
    }
    /* Placing takes a larger arena for a lack of memory. */
    if (load->values < (double)MAX_ELEMENTS / 2) {
        load->values = (double)lc_place_buffers(graph->attempt, &steps);
    }
}

static void add_plan(const Network *network, Load *load) {
    /* Windows differ at the image's edges, and the session keeps a plan for each shape. */
    enum { PLANS = 16 };
    lichen_session *session = network->stage->session;
    Segment *segment;
    if (!lc_plan_segment(session, 0, &segment, network->stage->attempt->error)) {
        lc_abandon_as_is(network->stage->attempt);
    }
    load->values = fmax(load->values, (double)segment->arena_bytes);
    load->fixed = (double)segment->scratch_bytes * session->team.threads +
                  (double)segment->arena.total * PLANS + (double)session->planning.total;
    lc_segments_release(segment);
}

static double count_pixels(const int64_t *sizes) {
    return (double)sizes[AXIS_Z] * (double)sizes[AXIS_Y] * (double)sizes[AXIS_X];
}

static bool weigh(const Network *network, const int64_t *sizes, Load *load) {
    *load = (Load){.pixels = count_pixels(sizes)};
    Probe probe = {.inspect = weigh_graph, .context = load};
    if (!lc_network_probe(network, sizes, &probe)) {
        return false;
    }
    load->result = (double)(shape_count(&probe.shape) * type_size(probe.type));
    if (!probe.is_one_graph) {
        load->values = (double)lc_session_held_bytes(network->stage->session);
        load->largest = load->values;
    }
    return true;
}

/* Those of a window with about that side, or of the whole image if that is smaller. */
static void set_sizes(const Network *network, int64_t side, int64_t *sizes) {
    const ImageStage *stage = network->stage;
    for (int axis = 0; axis < IMAGE_AXES; axis++) {
        const Reach *reach = &stage->plan.reach[axis];
        int64_t whole = round_up(min_i64(stage->input.sizes[axis], side), reach->grain);
        sizes[axis] = axis < network->first_axis ? 1 : reach->window > 0 ? reach->window : whole;
        sizes[axis] += reach->trim_before + reach->trim_after;
    }
}

static double per_pixel(const Load *load) {
    return load->values / load->pixels;
}

/* Attention takes more for each pixel as the window grows, which the tiler cannot allow for. Such a
 * model gets the largest window that leaves half of the budget. */
static void limit_windows(Network *network, int64_t *sizes, Load *load) {
    enum { SMALLEST_SIDE = 16, LARGEST_SIDE = 4096 };
    ImageStage *stage = network->stage;
    const Device *device = stage->session->device;
    double budget = (double)lc_stage_budget(stage) / 2;
    if (device->largest_buffer > 0) {
        budget =
            fmin(budget, fmin((double)device->largest_buffer, (double)device->memory_bytes / 8));
    }
    int64_t side = SMALLEST_SIDE;
    for (int axis = network->first_axis; axis < IMAGE_AXES; axis++) {
        int64_t asked = lc_stage_asked_window(stage, axis);
        side = max_i64(side, min_i64(asked > 0 ? asked : LARGEST_SIDE, stage->input.sizes[axis]));
    }
    for (; side >= SMALLEST_SIDE; side = side * 3 / 4) {
        int64_t tried[IMAGE_AXES];
        Load next;
        set_sizes(network, side, tried);
        if (weigh(network, tried, &next) && next.values <= budget) {
            *load = next;
            memcpy(sizes, tried, sizeof tried);
            break;
        }
    }
    for (int axis = network->first_axis; axis < IMAGE_AXES; axis++) {
        Reach *reach = &stage->plan.reach[axis];
        if (reach->before == WHOLE_AXIS) {
            reach->window = sizes[axis] - reach->trim_before - reach->trim_after;
        }
    }
}

static Load weigh_typical_window(Network *network) {
    static const int64_t sides[] = {[AXIS_Z] = 128, [AXIS_Y] = 1024};
    ImageStage *stage = network->stage;
    int64_t sizes[IMAGE_AXES];
    Load load;
    memcpy(sizes, network->sizes, sizeof sizes);
    if (network->is_one_graph && !network_takes_pixels(network)) {
        set_sizes(network, sides[network->first_axis], sizes);
    } else if (network_takes_pixels(network) && stage->plan.reach[AXIS_X].window == 0) {
        sizes[AXIS_X] = network->is_one_graph ? 1 << 16 : 1 << 10;
    }
    if (!weigh(network, sizes, &load)) {
        memcpy(sizes, network->sizes, sizeof sizes);
        weigh(network, sizes, &load);
    }
    if (!network->is_one_graph) {
        return load;
    }
    if (!network_is_local(network)) {
        int64_t halves[IMAGE_AXES];
        Load half;
        set_sizes(network, max_i64(sizes[AXIS_X], sizes[AXIS_Y]) / 2 + 1, halves);
        if (weigh(network, halves, &half) && per_pixel(&load) > 1.25 * per_pixel(&half)) {
            limit_windows(network, sizes, &load);
        }
    }
    if (stage->session->device->largest_buffer > 0) {
        /* A device gives each buffer an allocation that only grows, and the host has copies. */
        load.values *= 2;
    } else if (lc_network_feed(network, sizes, NULL, stage->attempt->error)) {
        add_plan(network, &load);
    } else {
        lc_abandon_as_is(stage->attempt);
    }
    return load;
}

void lc_network_weigh(Network *network) {
    /* Other sizes leave other gaps in the arena. */
    const double margin = 1.125;
    StagePlan *plan = &network->stage->plan;
    Load load = weigh_typical_window(network);
    double fed = (double)(network->input.bands * type_size(network->input.type));
    plan->working_bytes =
        margin * (load.values + load.result) / load.pixels + fed + sizeof(uint32_t);
    plan->largest_bytes = fmax(margin * fmax(load.largest, load.result) / load.pixels, fed);
    plan->fixed_bytes = (int64_t)load.fixed;
}
