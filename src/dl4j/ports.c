/* A network's inputs and outputs, where types change and the normaliser applies. */
#include "dl4j/network.h"

#include <string.h>

enum { MOST_PORTS = 1024 };

typedef struct NetworkInput {
    const char *name;
    Origin origin;
    Flow given;    /* As the caller set it. */
    Flow prepared; /* As the layers read it. */
    lichen_type compute_type;
    const Scaling *scaling;
    bool streams;
} NetworkInput;

typedef struct NetworkOutput {
    lichen_type type;
    const Scaling *scaling;
} NetworkOutput;

static void count_port(const Network *network, size_t count) {
    if (count >= MOST_PORTS) {
        lc_abandon(network->attempt, LICHEN_ERROR_LIMIT,
                   "the network is past the limit of %d inputs or outputs", MOST_PORTS);
    }
}

/* ---- Inputs --------------------------------------------------------------------------------- */

/* As in Deeplearning4j, the steps that a mask hides are zeros again after scaling. */
static Tensor *normalize(const Step *step, const NetworkInput *input, Tensor *x) {
    Graph *graph = step->graph;
    x = lc_scaling_apply(graph, input->scaling, x);
    if (step->mask == NULL || x->shape.rank != SEQUENCE_RANK ||
        input->origin.form.is_channels_last) {
        return x;
    }
    return lc_binary(graph, MAP_MULTIPLY, x, lc_dl4j_time_mask(graph, step->mask, x));
}

static Tensor *lower_input(Step *step) {
    Graph *graph = step->graph;
    const NetworkInput *input = step->settings;
    const Form *form = &input->origin.form;
    Tensor *x = lc_cast(graph, step->x, input->compute_type);
    if (step->mask != NULL) {
        step->mask = lc_cast(graph, step->mask, input->compute_type);
    }
    if (input->scaling != NULL) {
        x = normalize(step, input, x);
    }
    if (input->streams && form->rank == SEQUENCE_RANK && x->shape.rank == VECTOR_RANK) {
        x = lc_unsqueeze(graph, x, form->is_channels_last ? 1 : 2);
    }
    return x;
}

Flow lc_network_add_input(Network *network, const char *name) {
    Attempt *attempt = network->attempt;
    Import *import = network->import;
    count_port(network, network->inputs.count);
    NetworkInput *input = ALLOCATE(attempt, NetworkInput, 1);
    input->name = name;
    input->compute_type = network_compute_type(network);
    input->streams = import->options.streams;
    if (network->normalizer != NULL) {
        input->scaling = lc_find_scaling(&network->normalizer->inputs, network->inputs.count);
    }
    const char *mask_name = lc_import_text(import, "%s_mask", name);
    input->given =
        (Flow){.values = lc_program_add_slot(attempt, import->program, name, NULL),
               .mask = lc_program_add_slot(attempt, import->program, mask_name, &lc_dl4j_no_mask),
               .origin = &input->origin,
               .shared = EVERY_TRAIT};
    LIST_APPEND(attempt, network->inputs, input);
    lc_table_put(attempt, &network->inputs_by_name, name, strlen(name), input);

    Layer layer = {network, attempt, .name = name, .class_name = "input", .flow = input->given};
    lc_layer_add(&layer, &(Operation){lower_input, .settings = input});
    input->prepared = layer.flow;
    return layer.flow;
}

Flow lc_layer_network_input(const Layer *layer, const char *name) {
    const Network *network = layer->network;
    const NetworkInput *input = name != NULL
                                    ? lc_table_find(&network->inputs_by_name, name, strlen(name))
                                    : network->inputs.items[0];
    if (input == NULL) {
        lc_layer_reject(layer, "the network has no input named \"%.200s\"", name);
    }
    return input->prepared;
}

static Port make_port(const Network *network, const char *name, SlotId slot, const Form *form) {
    Port port = {.info = {.name = name, .kind = LICHEN_TENSOR, .type = network_type(network)},
                 .slot = slot};
    lc_form_declare(network->attempt, form, &port.info);
    return port;
}

/* A picture's mask has size 1 along the axes that it is the same along. */
static void declare_mask(const Network *network, const NetworkInput *input, bool is_of_pictures) {
    static const lichen_dimension of_sequences[] = {{LICHEN_UNKNOWN, "batch"},
                                                    {LICHEN_UNKNOWN, "time"}};
    static const lichen_dimension of_pictures[] = {{LICHEN_UNKNOWN, "batch"},
                                                   {LICHEN_UNKNOWN, NULL},
                                                   {LICHEN_UNKNOWN, NULL},
                                                   {LICHEN_UNKNOWN, NULL}};
    Program *program = network->import->program;
    const char *name = program->slots.items[input->given.mask].name;
    if (lc_table_find(&network->inputs_by_name, name, strlen(name)) != NULL) {
        return;
    }
    Port port = make_port(network, name, input->given.mask, &(Form){0});
    port.info.rank = is_of_pictures ? COUNT_OF(of_pictures) : COUNT_OF(of_sequences);
    port.info.dimensions = is_of_pictures ? of_pictures : of_sequences;
    lc_program_add_input(network->attempt, program, &port);
}

void lc_network_declare_inputs(Network *network) {
    for (size_t i = 0; i < network->inputs.count; i++) {
        NetworkInput *input = network->inputs.items[i];
        Form form = lc_origin_form(&input->origin);
        Port port = make_port(network, input->name, input->given.values, &form);
        network->import->program->slots.items[port.slot].takes_any_shape =
            input->origin.is_lenient || (input->streams && form.rank == SEQUENCE_RANK);
        if (input->origin.has_time && form.rank == VECTOR_RANK) {
            ((lichen_dimension *)port.info.dimensions)[1].name = "time";
        }
        lc_program_add_input(network->attempt, network->import->program, &port);
        bool is_pooled_picture = form.rank == PICTURE_RANK && input->origin.is_pooled;
        if (form.rank == SEQUENCE_RANK || input->origin.has_time || is_pooled_picture) {
            declare_mask(network, input, is_pooled_picture);
        }
    }
}

/* ---- Outputs -------------------------------------------------------------------------------- */

/* Its other inputs are the network's, when streaming. If they all lack a time axis, so does it. */
static Tensor *lower_output(Step *step) {
    Graph *graph = step->graph;
    const NetworkOutput *output = step->settings;
    Tensor *y = step->x;
    bool is_one_step = step->input_count > 1 && y->shape.rank == SEQUENCE_RANK &&
                       tensor_dim(y, step->variant) == 1;
    for (int i = 1; i < step->input_count; i++) {
        is_one_step = is_one_step && step->inputs[i]->shape.rank == VECTOR_RANK;
    }
    if (is_one_step) {
        y = lc_squeeze(graph, y, step->variant);
    }
    if (output->scaling != NULL) {
        y = lc_scaling_revert(graph, output->scaling, y);
    }
    return lc_cast(graph, y, output->type);
}

void lc_network_add_output(Network *network, const char *name, Flow flow) {
    Attempt *attempt = network->attempt;
    count_port(network, network->output_count);
    NetworkOutput output = {.type = network_type(network)};
    if (network->normalizer != NULL) {
        output.scaling = lc_find_scaling(&network->normalizer->outputs, network->output_count);
    }
    network->output_count++;
    size_t input_count = network->import->options.streams ? network->inputs.count : 0;
    Flow *inputs = lc_allocate_in(attempt, network->scratch, input_count, sizeof *inputs);
    for (size_t i = 0; i < input_count; i++) {
        inputs[i] = network->inputs.items[i]->given;
    }
    Layer layer = {network, attempt, .name = name, .class_name = "output", .flow = flow};
    int time_axis = flow.form.is_channels_last ? 1 : 2;
    lc_layer_add(&layer, &(Operation){lower_output, KEEP(&layer, output), .variant = time_axis,
                                      .others = inputs, .other_count = (int)input_count});
    Form form = lc_flow_form(&flow);
    Port port = make_port(network, name, layer.flow.values, &form);
    lc_program_add_output(attempt, network->import->program, &port);
    lc_program_publish_slot(attempt, network->import->program, port.slot);
}
