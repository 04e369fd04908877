/* Finding the image's axes in a model's input and output. */
#include "filters/model/network.h"

#include "base/integers.h"

#include <math.h>
#include <string.h>

enum { LAYOUT_NCHW, LAYOUT_NHWC, LAYOUT_COUNT };
enum { PIXELS_RANK = 2, PICTURE_RANK = 4, VOLUME_RANK = 5 };

/* Runs `work`, and keeps its error, unless one has been kept already or it is no fault of the
 * model's. */
static bool try_out(Attempt *attempt, void (*work)(void *), void *context, lichen_error *kept) {
    if (lc_attempt(attempt, work, context)) {
        return true;
    }
    if (attempt->error->code != LICHEN_ERROR_ARGUMENT) {
        lc_abandon_as_is(attempt);
    }
    if (kept->code == LICHEN_OK) {
        *kept = *attempt->error;
    }
    *attempt->error = (lichen_error){0};
    return false;
}

static NORETURN void give_up(Attempt *attempt, const lichen_error *kept) {
    *attempt->error = *kept;
    lc_abandon_as_is(attempt);
}

/* ---- The input ------------------------------------------------------------------------------ */

static int64_t declared_size(const Network *network, int axis) {
    const lichen_value_info *info = &network->port->info;
    return info->rank > axis ? max_i64(info->dimensions[axis].size, 0) : 0;
}

static void find_port(Network *network) {
    const ImageStage *stage = network->stage;
    const Goal *goal = stage->session->goal;
    const Signature *signature = goal->signature;
    int count = 0;
    for (size_t i = 0; i < signature->inputs.count; i++) {
        if (selection_needs_slot(&goal->selection, signature->inputs.items[i].slot)) {
            network->port = &signature->inputs.items[i];
            count++;
        }
    }
    if (count != 1) {
        lc_stage_refuse(stage, "it takes %d inputs; expected one, for the image", count);
    }
    if (signature->updates.count > 0) {
        lc_stage_refuse(stage,
                        "it keeps state from run to run, so each tile would change the next");
    }
    const lichen_value_info *info = &network->port->info;
    int rank = info->rank == LICHEN_UNKNOWN ? PICTURE_RANK : info->rank;
    if (info->kind != LICHEN_TENSOR || !type_is_number(info->type) || rank < PIXELS_RANK ||
        rank > VOLUME_RANK) {
        lc_stage_refuse(stage,
                        "its input '%s' is no image; expected numbers, as [pixels, bands] or with "
                        "3 to 5 axes",
                        info->name);
    }
    network->input = (Terminal){
        .name = info->name, .type = info->type, .rank = rank, .bands = stage->input.bands};
    network->first_axis = rank == PIXELS_RANK ? AXIS_X : rank == VOLUME_RANK ? AXIS_Z : AXIS_Y;
}

/* The image's axes follow each other from `first`. */
static void set_axes(const Network *network, Terminal *terminal, int first) {
    for (int axis = 0; axis < IMAGE_AXES; axis++) {
        terminal->axes[axis] =
            axis >= network->first_axis ? first + axis - network->first_axis : NO_AXIS;
    }
}

static int band_axis_in(const Network *network, int layout) {
    int last = network->input.rank - 1;
    return layout == LAYOUT_NHWC ? last : last - (IMAGE_AXES - network->first_axis);
}

/* LAYOUT_COUNT if the declared sizes leave it open. */
static int layout_by_shape(const Network *network) {
    int64_t first = declared_size(network, band_axis_in(network, LAYOUT_NCHW));
    int64_t last = declared_size(network, band_axis_in(network, LAYOUT_NHWC));
    bool has_fixed_sides = declared_size(network, network->input.rank - 2) > 0;
    int64_t bands = network->input.bands;
    if (first == last) {
        return LAYOUT_COUNT;
    }
    if (first == bands || last == bands) {
        return first == bands ? LAYOUT_NCHW : LAYOUT_NHWC;
    }
    if (first > 0 && last > 0) {
        return first < last ? LAYOUT_NCHW : LAYOUT_NHWC;
    }
    return (first > 0) != has_fixed_sides ? LAYOUT_NCHW : LAYOUT_NHWC;
}

/* Networks take only some sizes: multiples of their stride, or without padding those plus a few. */
static void find_sizes(Network *network) {
    enum { TRIES = 128 };
    static const int64_t usual_sides[] = {[AXIS_Z] = 64, [AXIS_Y] = 256, [AXIS_X] = 64};
    int64_t usual = usual_sides[network->first_axis];
    Probe first = {0};
    for (int attempt = 0; attempt <= TRIES; attempt++) {
        bool is_open = false;
        int64_t side = attempt < TRIES ? usual + attempt : 4 * usual;
        for (int axis = network->first_axis; axis < IMAGE_AXES; axis++) {
            is_open |= network->declared[axis] == 0;
            network->sizes[axis] = network->declared[axis] > 0 ? network->declared[axis] : side;
        }
        Probe probe = {0};
        if (lc_network_probe(network, network->sizes, attempt == 0 ? &first : &probe)) {
            return;
        }
        if (!is_open) {
            break;
        }
    }
    lc_stage_refuse(network->stage, "it takes no image with %" PRId64 " band%s: %s",
                    network->input.bands, network->input.bands == 1 ? "" : "s",
                    first.error.message);
}

/* The band axis has been chosen. */
static void connect_input(void *context) {
    enum { LARGEST_FIXED_SIZE = 1 << 20 };
    Network *network = context;
    Terminal *input = &network->input;
    int64_t expected = declared_size(network, input->band_axis);
    if (expected > 0 && expected != input->bands) {
        lc_stage_refuse(network->stage,
                        "the image has %" PRId64 " band%s; the model's input '%s' takes %" PRId64,
                        input->bands, input->bands == 1 ? "" : "s", input->name, expected);
    }
    bool has_bands_last = input->band_axis == input->rank - 1;
    set_axes(network, input, input->rank - (IMAGE_AXES - network->first_axis) - has_bands_last);
    for (int axis = 0; axis < IMAGE_AXES; axis++) {
        network->declared[axis] =
            axis >= network->first_axis ? declared_size(network, input->axes[axis]) : 1;
        network->sizes[axis] = 1;
        if (network->declared[axis] > LARGEST_FIXED_SIZE) {
            lc_stage_refuse(network->stage, "a side of its input is past the limit of 2^20");
        }
    }
    find_sizes(network);
}

static void choose_layout(Network *network) {
    const ImageStage *stage = network->stage;
    const Setting *given = lc_stage_setting(stage, "layout");
    int layout = network_takes_pixels(network) ? LAYOUT_NHWC
                 : given != NULL               ? (int)given->numbers[0]
                                               : layout_by_shape(network);
    Network tried[LAYOUT_COUNT] = {*network, *network};
    lichen_error failure = {0};
    int count = 0;
    for (int i = 0; i < LAYOUT_COUNT; i++) {
        tried[i].input.band_axis = band_axis_in(&tried[i], i);
        if ((layout == i || layout == LAYOUT_COUNT) &&
            try_out(stage->attempt, connect_input, &tried[i], &failure)) {
            *network = tried[i];
            count++;
        }
    }
    if (count == 0) {
        give_up(stage->attempt, &failure);
    }
    if (count > 1) {
        lc_stage_refuse(
            stage, "its input '%s' takes the bands first or last; set 'layout' to nchw or nhwc",
            network->input.name);
    }
}

/* ---- The output ----------------------------------------------------------------------------- */

static NORETURN void refuse_output(const Network *network, const Shape *shape) {
    lc_stage_refuse(network->stage, "its output '%s' has shape %s, which is %s",
                    network->output.name, lc_shape_text(shape).text,
                    network_takes_pixels(network) ? "not a row for each pixel" : "no image");
}

/* Where the graph does not show them, the output's axes are taken to be like the input's. */
static void assume_output_axes(Network *network, const Shape *shape) {
    const Terminal *input = &network->input;
    int count = IMAGE_AXES - network->first_axis;
    bool has_bands_last = input->band_axis == input->rank - 1 && shape->rank >= input->rank;
    int first = network_takes_pixels(network) ? 0 : shape->rank - count - has_bands_last;
    if (shape->rank < input->rank - 1 || first < 0) {
        refuse_output(network, shape);
    }
    set_axes(network, &network->output, first);
    if (network_takes_pixels(network)) {
        return;
    }
    /* A list of boxes or classes has no reason to be in the image's proportions. */
    double down = (double)shape->dims[first + count - 2] / (double)network->sizes[AXIS_Y];
    double across = (double)shape->dims[first + count - 1] / (double)network->sizes[AXIS_X];
    if (fmax(down, across) > 1.5 * fmin(down, across) || shape->dims[first + count - 1] < 2) {
        refuse_output(network, shape);
    }
}

static void connect_output(Network *network) {
    Terminal *output = &network->output;
    Probe probe = {0};
    bool is_shown = !network_takes_pixels(network);
    set_axes(network, output, 0);
    for (int axis = network->first_axis; axis < IMAGE_AXES; axis++) {
        Trace trace;
        lc_network_trace(network, network->sizes, axis, &probe, &trace);
        output->axes[axis] = trace.line.axis;
        is_shown &= trace.line.places != NULL;
    }
    const Shape *shape = &probe.shape;
    if (!type_is_number(probe.type)) {
        lc_stage_refuse(network->stage, "its output '%s' is not a tensor of numbers", output->name);
    }
    if (!is_shown) {
        assume_output_axes(network, shape);
    }
    network->is_one_graph = probe.is_one_graph;
    output->type = probe.type;
    output->rank = shape->rank;
    output->band_axis = NO_AXIS;
    output->bands = 1;
    int next = network->first_axis;
    for (int axis = 0; axis < shape->rank; axis++) {
        if (next < IMAGE_AXES && output->axes[next] == axis) {
            next++;
        } else if (shape->dims[axis] != 1 && output->band_axis == NO_AXIS) {
            output->band_axis = axis;
            output->bands = shape->dims[axis];
        } else if (shape->dims[axis] != 1) {
            refuse_output(network, shape);
        }
    }
    if (next < IMAGE_AXES || shape_count(shape) == 0 ||
        (network_takes_pixels(network) && shape->dims[0] != network->sizes[AXIS_X])) {
        refuse_output(network, shape);
    }
}

static const Instruction *find_writer(const Program *program, SlotId slot) {
    for (size_t i = program->instructions.count; i-- > 0;) {
        const Instruction *instruction = program->instructions.items[i];
        if (instruction->output_count == 1 && instruction->outputs[0] == slot) {
            return instruction;
        }
    }
    return NULL;
}

static bool is_list_of_maps(const lichen_value_info *info) {
    return info->kind == LICHEN_SEQUENCE && info->item != NULL && info->item->kind == LICHEN_MAP;
}

/* A classifier may zip its scores into a map for each row. Those scores serve as they are. */
static const char *name_before_zipping(const Program *program, const Port *port) {
    SlotId slot = port->slot;
    for (size_t i = 0; is_list_of_maps(&port->info) && i < program->instructions.count; i++) {
        const Instruction *writer = find_writer(program, slot);
        if (writer == NULL || writer->input_count != 1) {
            break;
        }
        slot = writer->inputs[0];
        if (writer->kind == INSTRUCTION_HOST) {
            return program->slots.items[slot].name;
        }
    }
    return port->info.name;
}

/* The output has its name. */
static void connect(void *context) {
    Network *network = context;
    const ImageStage *stage = network->stage;
    const Signature *signature = stage->session->goal->signature;
    const char *name = network->output.name;
    for (size_t i = 0; i < signature->outputs.count; i++) {
        if (strcmp(signature->outputs.items[i].info.name, network->output.name) == 0) {
            name =
                name_before_zipping(&stage->session->model->program, &signature->outputs.items[i]);
        }
    }
    if (!lc_session_select(stage->session, &name, 1, stage->attempt->error)) {
        lc_abandon_as_is(stage->attempt);
    }
    network->selected = name;
    find_port(network);
    choose_layout(network);
    connect_output(network);
}

static bool holds_labels(const lichen_value_info *info) {
    return info->kind == LICHEN_TENSOR && !type_is_float(info->type) && info->scale == 0;
}

void lc_network_connect(Network *network) {
    const ImageStage *stage = network->stage;
    const Signature *signature = stage->session->goal->signature;
    const Setting *given = lc_stage_setting(stage, "output");
    if (given != NULL) {
        network->output.name = given->text;
        connect(network);
        return;
    }
    /* A classifier has both labels and scores, so the kind that is wanted goes first. */
    bool wants_labels = lc_stage_integer(stage, "labels") != 0;
    lichen_error failure = {0};
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < signature->outputs.count; i++) {
            const lichen_value_info *info = &signature->outputs.items[i].info;
            network->output.name = info->name;
            if ((holds_labels(info) == wants_labels) == (round == 0) &&
                try_out(stage->attempt, connect, network, &failure)) {
                return;
            }
        }
    }
    if (failure.code == LICHEN_OK) {
        lc_stage_refuse(stage, "it has no outputs");
    }
    give_up(stage->attempt, &failure);
}
