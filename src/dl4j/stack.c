/* A MultiLayerNetwork: layers in a row, each perhaps after a preprocessor. */
#include "dl4j/network.h"

#include <string.h>

/* Their keys are the layers' numbers. */
static Table index_preprocessors(const Network *network, const Json *configuration) {
    Table table = {0};
    const Json *all = lc_json_member(configuration, "inputPreProcessors");
    const Json *member = all != NULL && all->kind == JSON_OBJECT ? all->first : NULL;
    for (; member != NULL; member = member->next) {
        if (member->kind != JSON_NULL) {
            lc_table_put(network->attempt, &table, member->key, strlen(member->key),
                         (void *)member);
        }
    }
    return table;
}

/* Deeplearning4j calls a layer without a name "layer0", and so on. */
static Layer open_layer(Network *network, const Json *item, const char *number) {
    const char *name = lc_import_text(network->import, "layer%s", number);
    Layer layer = lc_layer_open(network, name, ROLE_LAYER, lc_json_member(item, "layer"));
    const Json *given = lc_field(&layer, "layerName");
    if (given != NULL && given->kind == JSON_STRING && given->text.size > 0) {
        layer.name = lc_duplicate_text(network->attempt, given->text.bytes, given->text.size);
    }
    return layer;
}

void lc_network_compile_stack(Network *network, const Json *configuration) {
    const Json *items = lc_json_member(configuration, "confs");
    if (items->kind != JSON_ARRAY || items->count == 0) {
        lc_abandon(network->attempt, LICHEN_ERROR_FORMAT, "\"confs\" lists no layers");
    }
    Table preprocessors = index_preprocessors(network, configuration);
    Flow flow = lc_network_add_input(network, "input");
    size_t index = 0;
    for (const Json *item = items->first; item != NULL; item = item->next, index++) {
        char number[24] = "";
        lc_text_append(number, sizeof number, "%zu", index);
        Layer layer = open_layer(network, item, number);
        const Json *object = lc_table_find(&preprocessors, number, strlen(number));
        if (object != NULL) {
            Layer preprocessor = lc_layer_open(network, layer.name, ROLE_PREPROCESSOR, object);
            flow = lc_layer_compile(&preprocessor, &flow, 1);
        }
        flow = lc_layer_compile(&layer, &flow, 1);
        lc_program_publish_as(network->attempt, network->import->program, flow.values, layer.name);
    }
    lc_network_add_output(network, "output", flow);
}
