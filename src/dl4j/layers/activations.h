/* Activations, for the layers that apply one inside their own formula. */
#ifndef LICHEN_DL4J_LAYERS_ACTIVATIONS_H
#define LICHEN_DL4J_LAYERS_ACTIVATIONS_H

#include "dl4j/layer.h"
#include "graph/recurrent.h"

typedef struct Formula {
    int kind;
    double slope;     /* Or an ELU's alpha. */
    double threshold; /* Or an RReLU's floor. */
    double ceiling;
} Formula;

/* The layer's own activation, and that of its gates. Neither can be a custom one. */
Formula lc_layer_formula(const Layer *layer);
Formula lc_layer_gate_formula(const Layer *layer);

/* That of a layer which is written with SameDiff: one of a few, by name. */
Formula lc_layer_named_formula(const Layer *layer);

void lc_layer_add_formula(Layer *layer, Formula formula);

/* A softmax runs along the last axis. */
Tensor *lc_formula_apply(Graph *graph, const Formula *formula, Tensor *x);

/* False if the recurrent primitive has no such activation. */
bool lc_formula_for_cell(const Formula *formula, Activation *activation);

#endif
