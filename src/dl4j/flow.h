/* What passes from layer to layer while a network is compiled.
 *
 * A file does not give the shapes of its inputs and outputs. An output's follows from the layers
 * before it. An input's is told by the layers after it, for as long as they leave it unchanged. */
#ifndef LICHEN_DL4J_FLOW_H
#define LICHEN_DL4J_FLOW_H

#include "runtime/program.h"

enum { VECTOR_RANK = 2, SEQUENCE_RANK = 3, PICTURE_RANK = 4, VOLUME_RANK = 5 };
enum { MOST_SIZES = VOLUME_RANK - 2 };

/* What is known of a shape, after its batch. Zero is unknown. */
typedef struct Form {
    int rank;
    bool is_channels_last;
    int64_t channels;
    int64_t sizes[MOST_SIZES];
} Form;

/* The parts of a form. RANK includes where the channels are. */
typedef unsigned Traits;
enum { RANK = 1, CHANNELS = 2, SIZES = 4, EVERY_TRAIT = 7 };

/* What has been learned about one of the network's inputs. */
typedef struct Origin {
    Form form;
    bool is_lenient;
    bool has_time;           /* It takes a mask, though its rank may not be a sequence's. */
    bool is_pooled;          /* If it is a picture, it takes a mask for that. */
    struct Origin *ranks_as; /* Another that has the same rank, or NULL. */
} Origin;

typedef struct Flow {
    SlotId values;
    SlotId mask; /* Holds an empty vector while there is none. */
    Form form;
    Origin *origin;
    Traits shared;              /* With the origin. */
    int64_t growth[MOST_SIZES]; /* How far shared sizes exceed the origin's. */
    struct Hint *hint;
} Flow;

/* The form that a flow may have had before it was flattened. If the count is right it is
 * declared, but not demanded: the sizes may still be in the wrong order. */
typedef struct Hint {
    Flow flow;
    Form form;
    int64_t features;
} Hint;

/* Notes that the flow has this form, and so has its origin in what they share. */
void lc_flow_expect(Flow *flow, const Form *form);

/* Replaces some traits by those of `form`. */
void lc_flow_change(Flow *flow, Traits traits, const Form *form);

/* Adds to each size. */
void lc_flow_grow(Flow *flow, const int64_t growth[MOST_SIZES]);

/* Notes that `flow` and the others have one rank. It then shares only what they all do. */
void lc_flow_join(Flow *flow, const Flow *others, int count);

/* The form of examples of those sizes, of which the negative ones are unknown. */
Form lc_form_of_sizes(const int64_t *sizes, int64_t count);

/* With all that has been learned by now. */
Form lc_origin_form(Origin *origin);
Form lc_flow_form(const Flow *flow);

/* The rank and dimensions, in the attempt's arena. */
void lc_form_declare(Attempt *attempt, const Form *form, lichen_value_info *info);

/* Rejects a tensor that does not have the form. */
void lc_form_require(Graph *graph, const Form *form, const Tensor *tensor);

#endif
