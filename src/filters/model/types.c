/* What a model's elements stand for, and which type of image holds its results. */
#include "filters/model/network.h"

#include "filters/model/bounds.h"

#include <math.h>

/* Converters quantise 0 to 255, or 0 to 1, to int8 in this way. */
static bool is_shifted_byte(const lichen_value_info *info) {
    return info->type == LICHEN_I8 && info->zero_point == INT8_MIN &&
           (fabs(info->scale - 1) < 0.01 || fabs(info->scale * UINT8_MAX - 1) < 0.01);
}

static void choose_input_coding(Network *network) {
    const lichen_value_info *info = &network->port->info;
    Terminal *input = &network->input;
    lichen_type samples = network->stage->input.type;
    bool is_quantized = info->scale != 0;
    input->scale = 1;
    input->zero = 0;
    if (type_is_float(input->type) || input->type == samples) {
        return;
    }
    if (samples == LICHEN_F32 && is_quantized) {
        input->scale = info->scale;
        input->zero = (double)info->zero_point;
    } else if (samples == LICHEN_U8 && is_shifted_byte(info)) {
        input->zero = INT8_MIN;
    } else if (is_quantized) {
        lc_stage_refuse(network->stage,
                        "its input '%s' is quantised %s, which a %s image does not map to; give it "
                        "float32 in the model's own range",
                        input->name, type_name(input->type), type_name(samples));
    } else if (lc_type_bounds(input->type).highest < lc_type_bounds(samples).highest) {
        lc_stage_refuse(network->stage, "its input '%s' is %s, which cannot hold a %s image",
                        input->name, type_name(input->type), type_name(samples));
    }
}

static void find_bounds(Graph *graph, Tensor *result, void *bounds) {
    (void)graph;
    *(Bounds *)bounds = lc_tensor_bounds(result);
}

/* Each integer type's highest number is left for no-data. */
static lichen_type type_for_labels(const Network *network, Bounds bounds) {
    const double largest_exact = 0x1p24;
    if (bounds.lowest >= 0 && bounds.highest < UINT16_MAX) {
        return bounds.highest < UINT8_MAX ? LICHEN_U8 : LICHEN_U16;
    }
    bool is_known = bounds.highest < lc_type_bounds(network->output.type).highest;
    if (is_known && fmax(-bounds.lowest, bounds.highest) > largest_exact) {
        lc_stage_refuse(network->stage, "its labels pass the limit of 2^24");
    }
    return LICHEN_F32;
}

static void warn_of_text_labels(const ImageStage *stage) {
    const Signature *signature = stage->session->goal->signature;
    for (size_t i = 0; i < signature->outputs.count; i++) {
        if (signature->outputs.items[i].info.type == LICHEN_STRING &&
            signature->outputs.items[i].info.kind == LICHEN_TENSOR) {
            lc_stage_warn(stage, "its labels are text, so each pixel gets the number of its class");
            return;
        }
    }
}

static void choose_labelling(Network *network, Bounds bounds) {
    /* Quantised probabilities may pass 1 by a rounding. */
    const double slack = 0.01;
    const Terminal *output = &network->output;
    StagePlan *plan = &network->stage->plan;
    bool is_probability = (bounds.lowest - output->zero) * output->scale >= -slack &&
                          (bounds.highest - output->zero) * output->scale <= 1 + slack;
    network->labelling = output->bands > 1 ? LABELLING_HIGHEST : LABELLING_THRESHOLD;
    network->threshold = is_probability ? 0.5 : 0;
    plan->type = type_for_labels(network, (Bounds){0, (double)(output->bands - 1)});
    plan->bands = 1;
    warn_of_text_labels(network->stage);
}

void lc_network_choose_types(Network *network) {
    ImageStage *stage = network->stage;
    Terminal *output = &network->output;
    const lichen_value_info *info = stage->session->goal->outputs[0].declared;
    choose_input_coding(network);
    bool are_integers = !type_is_float(output->type) && info->scale == 0;
    output->scale = info->scale != 0 ? info->scale : 1;
    output->zero = (double)info->zero_point;

    Bounds bounds = lc_type_bounds(output->type);
    Probe probe = {.inspect = find_bounds, .context = &bounds};
    if (network->is_one_graph) {
        lc_network_probe(network, network->sizes, &probe);
    }
    bool wants_labels = lc_stage_integer(stage, "labels") != 0;
    bool are_samples = output->type == LICHEN_U8 || output->type == LICHEN_U16;
    stage->plan.bands = output->bands;
    stage->plan.gives_labels = wants_labels || (are_integers && !are_samples);
    if (wants_labels && (!are_integers || output->bands > 1)) {
        choose_labelling(network, bounds);
    } else if (are_integers) {
        stage->plan.type = are_samples ? output->type : type_for_labels(network, bounds);
    } else {
        stage->plan.type = LICHEN_F32;
    }
}
