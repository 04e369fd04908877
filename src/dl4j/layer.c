/* Compiling a layer, and claiming its parameters. */
#include "dl4j/network.h"

void lc_layer_abandon(const Layer *layer) {
    lc_error_locate(layer->attempt->error, "layer \"%.200s\" (%.200s)", layer->name,
                    layer->class_name);
    lc_abandon_as_is(layer->attempt);
}

void lc_layer_reject(const Layer *layer, const char *format, ...) {
    va_list list;
    va_start(list, format);
    lc_fail_with_list(layer->attempt->error, LICHEN_ERROR_FORMAT, format, list);
    va_end(list);
    lc_layer_abandon(layer);
}

void lc_layer_refuse(const Layer *layer, const char *format, ...) {
    va_list list;
    va_start(list, format);
    lc_fail_with_list(layer->attempt->error, LICHEN_ERROR_UNSUPPORTED, format, list);
    va_end(list);
    lc_layer_abandon(layer);
}

bool lc_layer_streams(const Layer *layer) {
    return layer->network->import->options.streams;
}

void lc_layer_require_whole_sequences(const Layer *layer) {
    if (lc_layer_streams(layer)) {
        lc_layer_refuse(layer, "a bidirectional layer cannot stream, since it also reads each "
                               "sequence from its end");
    }
}

Flow lc_layer_compile(Layer *layer, const Flow *inputs, int input_count) {
    const LayerClass *row = layer->row;
    int least = row->least_inputs > 0 ? row->least_inputs : 1;
    int most = row->most_inputs > 0 ? row->most_inputs : 1;
    if (input_count < least || input_count > most) {
        lc_layer_reject(layer, "it has %d inputs; expected %s%d", input_count,
                        most > least ? "at least " : "", least);
    }
    lichen_operator_use use = {"", layer->class_name, 1, row != &lc_dl4j_unsupported_row};
    lc_census_add(&layer->network->census, use, NULL);
    layer->inputs = inputs;
    layer->input_count = input_count;
    layer->flow = inputs[0];
    layer->heeded_mask = inputs[0].mask;
    row->compile(layer);
    return layer->flow;
}

void lc_layer_add_field(Layer *layer, const char *key, Role role) {
    Layer inner = lc_layer_open_field(layer, key, role);
    layer->flow = lc_layer_compile(&inner, &layer->flow, 1);
}

void *lc_layer_keep(const Layer *layer, const void *bytes, size_t size) {
    return lc_duplicate_in(layer->attempt, layer->attempt->arena, bytes, size);
}

static const StoredTensor *claim(const Layer *layer, Shape shape) {
    int64_t count = 1;
    for (int axis = 0; axis < shape.rank; axis++) {
        count = multiply_saturating(count, max_i64(shape.dims[axis], 1));
    }
    if (count > MAX_ELEMENTS) {
        lc_layer_reject(layer, "its parameters of shape %s are past the limit of 2^48 elements",
                        lc_shape_text(&shape).text);
    }
    return lc_parameters_claim(&layer->network->parameters, shape);
}

void lc_layer_claim_if(Layer *layer, bool is_present, Shape shape) {
    const StoredTensor *block = is_present ? claim(layer, shape) : NULL;
    LIST_APPEND(layer->attempt, layer->parameters, block);
}

void lc_layer_claim(Layer *layer, Shape shape) {
    lc_layer_claim_if(layer, true, shape);
}

void lc_layer_skip(Layer *layer, Shape shape) {
    claim(layer, shape);
}

bool lc_layer_predates(const Layer *layer, Release change, Release likeliest, const char *what) {
    Releases possible = layer->network->releases;
    if (possible.newest < change || possible.oldest >= change) {
        return possible.newest < change;
    }
    lc_import_warn(layer->network->import,
                   "layer \"%.200s\" (%s): %s changed in Deeplearning4j %s, and the file can be "
                   "from %s. It is read as %s wrote it; name the release with the option "
                   "dl4j_version (--dl4j-version)",
                   layer->name, layer->class_name, what, lc_release_name(change),
                   lc_releases_text(possible).text, lc_release_name(likeliest));
    return likeliest < change;
}
