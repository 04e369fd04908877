/* What the operators with a recurrent state share. */
#ifndef LICHEN_TFLITE_OPS_CELLS_H
#define LICHEN_TFLITE_OPS_CELLS_H

#include "graph/recurrent.h"
#include "tflite/operator.h"

/* The options of a layer, which each operator keeps in other fields. */
typedef struct LayerOptions {
    int activation; /* A FusedActivation. */
    double memory_clip;
    double projection_clip; /* Neither clips unless it is positive. */
    bool is_asymmetric;
    bool is_time_major;
    bool merges_directions;
} LayerOptions;

/* One direction of a layer, and where its operands are among the node's inputs. */
typedef struct Direction {
    const LiteOp *op;
    const LayerOptions *options;
    bool is_reversed;
    Tensor *sequence;  /* [time, batch, features] */
    Tensor *auxiliary; /* More features, with weights of their own; or NULL. */
    int weights;       /* The first of those that every layer of its kind has. */
    int auxiliary_weights;
    int states;
    int norm_scales; /* 0 if the operator has none. */
} Direction;

/* Gives [time, batch, width], and sets the states. */
typedef Tensor *(*RunDirection)(const Direction *direction);

/* These take the sequence from input 0, and give the node's first output. `both` needs only the
 * places of its operands; `auxiliary` is the place of that input. */
Tensor *lc_lite_run_one_way(const LiteOp *op, const LayerOptions *options, RunDirection run,
                            Direction direction);
Tensor *lc_lite_run_both_ways(const LiteOp *op, const LayerOptions *options, RunDirection run,
                              Direction both[2], int auxiliary);

/* An input as float32, or NULL if it is left out. */
Tensor *lc_lite_cell_weights(const LiteOp *op, int index);

/* How whatever multiplies those weights is rounded first. */
RowRounding lc_lite_cell_rounding(const LiteOp *op, int weights, bool is_asymmetric);

/* Checks float32 features, and rounds them along their last axis. */
Tensor *lc_lite_round_features(const LiteOp *op, RowRounding rounding, Tensor *features);

/* The features of both sequences, each rounded by itself. */
Tensor *lc_lite_cell_features(const Direction *direction, RowRounding rounding);

/* A state as [batch, width], whatever shape the file gives it; and the way back. */
Tensor *lc_lite_cell_state(const LiteOp *op, int index, int64_t batch, int64_t width);
void lc_lite_set_cell_state(const LiteOp *op, int index, Tensor *state);

Activation lc_lite_cell_activation(const LiteOp *op, int fused);

/* The one scale of a quantised tensor, as the float32 that the file has. */
float lc_lite_cell_scale(const LiteOp *op, const LiteTensor *declared);

#endif
