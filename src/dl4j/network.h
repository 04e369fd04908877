/* A network while it is compiled to a program. */
#ifndef LICHEN_DL4J_NETWORK_H
#define LICHEN_DL4J_NETWORK_H

#include "dl4j/layer.h"
#include "dl4j/normalizer.h"
#include "dl4j/parameters.h"
#include "runtime/census.h"

typedef struct Network {
    Import *import;
    Attempt *attempt;
    Arena *scratch; /* Holds the configuration, and ends with the import. */
    Releases releases;
    Parameters parameters;
    const Normalizer *normalizer; /* NULL unless it is to be applied. */
    Census census;
    LIST(struct NetworkInput *) inputs;
    Table inputs_by_name;
    size_t output_count;
} Network;

/* What the network takes and gives. */
static inline lichen_type network_type(const Network *network) {
    return network->parameters.header.type;
}

static inline lichen_type network_compute_type(const Network *network) {
    return network_type(network) == LICHEN_F64 ? LICHEN_F64 : LICHEN_F32;
}

/* A MultiLayerNetwork, and a ComputationGraph. */
void lc_network_compile_stack(Network *network, const Json *configuration);
void lc_network_compile_graph(Network *network, const Json *configuration);

/* ---- Ports. Their names last as long as the model. ------------------------------------------ */

/* All inputs come before any layer, and are declared after the last. */
Flow lc_network_add_input(Network *network, const char *name);
void lc_network_declare_inputs(Network *network);

void lc_network_add_output(Network *network, const char *name, Flow flow);

/* ---- Classes that lichen does not have ------------------------------------------------------ */

/* The default of a mask's slot. */
extern const StoredTensor lc_dl4j_no_mask;

/* The row of a class that the caller supplies, and that of one that nobody does. */
extern const LayerClass lc_dl4j_custom_row;
extern const LayerClass lc_dl4j_unsupported_row;

/* The caller's operator for a class, by its full or its simple name; or NULL. */
const lichen_operator *lc_dl4j_find_custom(const Network *network, const char *class_name);

#endif
