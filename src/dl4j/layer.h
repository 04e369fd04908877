/* What a layer, vertex or preprocessor is written with. It is one row and two functions, in the
 * file of its family under layers/:
 *
 *     static Tensor *lower_scale(Step *step) {
 *         return lc_times(step->graph, step->x, step->number);
 *     }
 *
 *     static void compile_scale(Layer *layer) {
 *         double factor = lc_field_real(layer, "scaleFactor", 1);
 *         lc_layer_add(layer, &(Operation){lower_scale, .number = factor});
 *     }
 *
 *     {"ScaleVertex", .compile = compile_scale},
 *
 * `compile` runs when the model is opened: it reads the fields, claims the parameters and adds
 * operations. `lower` runs for each plan, with concrete shapes. What either calls checks its own
 * arguments, and abandons with a message that names the layer. */
#ifndef LICHEN_DL4J_LAYER_H
#define LICHEN_DL4J_LAYER_H

#include "base/integers.h"
#include "dl4j/flow.h"
#include "dl4j/release.h"
#include "dl4j/steps.h"
#include "graph/activations.h"
#include "graph/map.h"
#include "graph/views.h"

typedef enum Role { ROLE_LAYER, ROLE_VERTEX, ROLE_PREPROCESSOR, ROLE_ACTIVATION } Role;

typedef LIST(const StoredTensor *) Blocks;

/* An object of the configuration, in any role, while it is compiled. */
typedef struct Layer {
    struct Network *network;
    Attempt *attempt; /* Its arena lasts as long as the model. */
    Role role;
    const char *name;       /* Of the layer or vertex that it is, or is part of. */
    const char *class_name; /* Both last as long as the model. */
    const Json *fields;
    const struct LayerClass *row;
    bool is_channels_last;

    const Flow *inputs;
    int input_count;
    Flow flow;            /* Its first input, and then the result of its latest operation. */
    bool is_mask_imposed; /* By a wrapper. An LSTM heeds no other. */
    SlotId heeded_mask;   /* The one that it worked with, or NO_SLOT. A wrapper may ask for it. */
    Blocks parameters;    /* For its next operation. */
} Layer;

/* ---- The table ------------------------------------------------------------------------------ */

enum { ANY_COUNT = INT32_MAX };

typedef struct LayerClass {
    const char *name;     /* The Java class. */
    const char *old_name; /* In files from before 1.0.0-beta, where that differs. */
    void (*compile)(Layer *layer);
    const char *layout_key; /* The field that can put the channels last. */
    int variant;            /* Tells apart the classes that share a function. */
    int least_inputs;       /* Both are 0 for a single one. */
    int most_inputs;
} LayerClass;

typedef struct LayerFamily {
    const LayerClass *rows;
    size_t count;
    Role role;
} LayerFamily;

#define EACH_LAYER_FAMILY(FAMILY)                                                                  \
    FAMILY(activations)                                                                            \
    FAMILY(attention)                                                                              \
    FAMILY(attention_vertices)                                                                     \
    FAMILY(capsules)                                                                               \
    FAMILY(convolution)                                                                            \
    FAMILY(dense)                                                                                  \
    FAMILY(elementwise)                                                                            \
    FAMILY(locally_connected)                                                                      \
    FAMILY(normalization)                                                                          \
    FAMILY(outputs)                                                                                \
    FAMILY(pooling)                                                                                \
    FAMILY(preprocessors)                                                                          \
    FAMILY(rearranging)                                                                            \
    FAMILY(recurrent)                                                                              \
    FAMILY(time_vertices)                                                                          \
    FAMILY(vertices)                                                                               \
    FAMILY(wrappers)

#define DECLARE_LAYER_FAMILY(name) extern const LayerFamily lc_dl4j_##name;
EACH_LAYER_FAMILY(DECLARE_LAYER_FAMILY)

/* Ends with NULL. */
extern const LayerFamily *const lc_dl4j_families[];

/* ---- Operations ----------------------------------------------------------------------------- */

enum { MOST_STATES = 2 };

/* An operation that is being lowered. Its tensors have the type that is computed in. */
typedef struct Step {
    Graph *graph;
    Tensor *x;    /* With its channels on axis 1, if the operation says where it takes them. */
    Tensor *mask; /* NULL if there is none. The result's mask is what is left here. */
    Tensor *const *inputs; /* `x` as it came, and the others. */
    Tensor *const *masks;
    int input_count;
    Tensor *const *weights;      /* In the order that they were claimed. */
    Tensor *states[MOST_STATES]; /* From the last run, or NULL; to be replaced for the next. */
    const void *settings;
    double number;
    int variant;
} Step;

/* All but `lower` may be left zero. */
typedef struct Operation {
    /* Returns the result, with its channels on axis 1 if `takes` or `gives` says where they go. */
    Tensor *(*lower)(Step *step);
    const void *settings; /* See KEEP. */
    double number;
    int variant;

    Form takes;
    bool is_lenient;            /* It takes other shapes too, and checks them itself. */
    Traits changes;             /* How the result differs from the input. */
    Form gives;                 /* Those traits, as far as they are known. */
    int64_t growth[MOST_SIZES]; /* Of sizes that change only by a fixed amount. */
    const Flow *others;         /* Inputs beside the layer's flow. */
    int other_count;
    int state_count; /* Kept between runs, when streaming. */
} Operation;

/* Applies an operation to the layer's flow, with the parameters claimed since the last. */
void lc_layer_add(Layer *layer, const Operation *operation);

/* A copy that lasts as long as the model. */
#define KEEP(layer, value) lc_layer_keep(layer, &(value), sizeof(value))
void *lc_layer_keep(const Layer *layer, const void *bytes, size_t size);

/* A form in the layer's own layout. */
static inline Form layer_form(const Layer *layer, int rank, int64_t channels) {
    return (Form){.rank = rank, .is_channels_last = layer->is_channels_last, .channels = channels};
}

/* Whether recurrent layers keep their state between runs. */
bool lc_layer_streams(const Layer *layer);

/* Refuses to stream, for a layer that also reads backwards. */
void lc_layer_require_whole_sequences(const Layer *layer);

/* ---- Parameters ----------------------------------------------------------------------------- */

/* The next block of the vector, row-major. For a column-major one, reverse the shape. */
void lc_layer_claim(Layer *layer, Shape shape);

/* The same, or else a weight that is NULL. */
void lc_layer_claim_if(Layer *layer, bool is_present, Shape shape);

/* Steps past a block that plays no part in inference. */
void lc_layer_skip(Layer *layer, Shape shape);

/* Whether the file is older than a release that changed the meaning of this layer. If the file
 * does not tell, the answer is that for `likeliest`, with a warning that says `what` changed. */
bool lc_layer_predates(const Layer *layer, Release change, Release likeliest, const char *what);

/* ---- Fields --------------------------------------------------------------------------------- */

/* Abandon because the layer is invalid, or because it is valid but cannot be run. */
NORETURN void lc_layer_reject(const Layer *layer, const char *format, ...) PRINTF_LIKE(2);
NORETURN void lc_layer_refuse(const Layer *layer, const char *format, ...) PRINTF_LIKE(2);

/* The same with the error that has already been written. */
NORETURN void lc_layer_abandon(const Layer *layer);

/* NULL if it is absent or null. Capitals do not count. */
const Json *lc_field(const Layer *layer, const char *key);
const Json *lc_field_required(const Layer *layer, const char *key, JsonKind kind);

bool lc_field_flag(const Layer *layer, const char *key, bool otherwise);
double lc_field_real(const Layer *layer, const char *key, double otherwise);

/* Integers are within Java's int, so that two can be multiplied. */
int64_t lc_field_integer(const Layer *layer, const char *key, int64_t otherwise);

/* A required integer from 1 on. */
int64_t lc_field_size(const Layer *layer, const char *key);

/* A list that lasts as long as the model. A single number counts as a list of one. */
Integers lc_field_integers(const Layer *layer, const char *key);

/* The same for a required list of at least `count` integers, each from `least` on. */
const int64_t *lc_field_list(const Layer *layer, const char *key, int count, int64_t least);

/* The same for a value within that field. */
const int64_t *lc_layer_list(const Layer *layer, const char *key, const Json *value, int count,
                             int64_t least);

/* Which of the choices, which end with NULL, a string is. The first is the default. */
int lc_field_choice(const Layer *layer, const char *key, const char *const *choices);

/* ---- Layers within layers ------------------------------------------------------------------- */

/* Makes the object's fields the layer's, and returns the name of its class. */
const char *lc_layer_unwrap(Layer *layer, const Json *object);

/* Finds the class of an object, without compiling it. */
Layer lc_layer_open(struct Network *network, const char *name, Role role, const Json *object);
Layer lc_layer_open_field(const Layer *layer, const char *key, Role role);

/* Returns the result. */
Flow lc_layer_compile(Layer *layer, const Flow *inputs, int input_count);

/* Compiles an object of that role, in a field, on the layer's flow. */
void lc_layer_add_field(Layer *layer, const char *key, Role role);

/* The flow from the network's input of that name, or from its first if the name is NULL. */
Flow lc_layer_network_input(const Layer *layer, const char *name);

/* ---- Common operations ---------------------------------------------------------------------- */

/* Applies the layer's activation. As in Deeplearning4j, a softmax runs along the last axis. */
void lc_layer_activate(Layer *layer);

/* Zeroes the rows or time steps that the mask hides. */
void lc_layer_apply_mask(Layer *layer);

#endif
