/* Whether a model is local along one axis, and if it is not, why.
 *
 * It is if, away from the padding, its results repeat one computation at even steps along the
 * input, and if another length changes neither that nor what happens at the ends. */
#ifndef LICHEN_FILTERS_MODEL_SAMPLE_H
#define LICHEN_FILTERS_MODEL_SAMPLE_H

#include "filters/model/network.h"

/* What the model does with an input of one length. */
typedef struct Sample {
    int64_t length;
    int64_t result_length; /* 0 if it does not take that length. */
    Trace trace;
    Rhythm rhythm;
} Sample;

/* The other axes have the network's known sizes. */
Sample lc_take_sample(const Network *network, int axis, int64_t length);

/* Lengthens the input until the receptive field leaves room for a rhythm, if it ever does. */
Sample lc_lengthen_sample(const Network *network, int axis, Sample sample);

/* At any length that differs from the sample's by whole steps of its rhythm. */
bool lc_sample_is_local(const Network *network, int axis, const Sample *sample);

/* These give the stage its reason to blend, unless it has one. */
void lc_explain_sample(const Network *network, const Sample *sample);
void lc_explain_field(const Network *network, int64_t length);

#endif
