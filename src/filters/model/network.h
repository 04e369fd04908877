/* A model as a stage: how an image goes in and comes out. All of it lasts for one plan or run. */
#ifndef LICHEN_FILTERS_MODEL_NETWORK_H
#define LICHEN_FILTERS_MODEL_NETWORK_H

#include "filters/model/trace.h"
#include "tiler/stage.h"

/* The model's input or output. */
typedef struct Terminal {
    const char *name;
    lichen_type type;
    double scale; /* An element stands for (element - zero) * scale. */
    double zero;
    int rank;
    int axes[IMAGE_AXES]; /* Its axis for each of the image's, or NO_AXIS. */
    int band_axis;        /* Or NO_AXIS. Any other axis has size 1. */
    int64_t bands;
} Terminal;

/* Which pixels of a window each result reads, along one axis. */
typedef struct Field {
    int64_t skipped; /* The model's results that come before the window's first. */
    /* For each result of the window's first grain. Only in a network that is local. */
    const Extent *extents;
} Field;

typedef enum Labelling { LABELLING_NONE, LABELLING_HIGHEST, LABELLING_THRESHOLD } Labelling;

typedef struct Network {
    ImageStage *stage;
    const Port *port;     /* Of the input. */
    const char *selected; /* The value that the session computes for the output. */
    Terminal input;
    Terminal output;
    /* The first of the image's axes that the model has. With AXIS_X, it takes a list of pixels. */
    int first_axis;
    int64_t declared[IMAGE_AXES]; /* The input's fixed sizes, or 0. */
    int64_t sizes[IMAGE_AXES];    /* Sizes that it is known to take. */
    bool is_one_graph;            /* As for a Probe. */
    Field fields[IMAGE_AXES];
    Labelling labelling;
    double threshold;
} Network;

static inline bool network_takes_pixels(const Network *network) {
    return network->first_axis == AXIS_X;
}

/* Whether each result reads only part of its window. */
static inline bool network_is_local(const Network *network) {
    return network->stage->plan.why_blended == NULL;
}

/* ---- Probing -------------------------------------------------------------------------------- */

/* Sets the session's input. `data` is NULL to plan. */
bool lc_network_feed(const Network *network, const int64_t *sizes, const void *data,
                     lichen_error *error);

typedef struct Probe {
    /* Optional. It is called with the graph, if the model is a single one. */
    void (*inspect)(Graph *graph, Tensor *result, void *context);
    void *context;

    bool is_one_graph; /* If not, the data decides some shape or branch, and it was run on zeros. */
    lichen_type type;  /* Of the result. */
    Shape shape;
    lichen_error error;
} Probe;

/* Lowers the model for an input of those sizes. False if it does not take them. */
bool lc_network_probe(const Network *network, const int64_t *sizes, Probe *probe);

/* Gives whether the model takes those sizes. A model that is several graphs is opaque. */
bool lc_network_trace(const Network *network, const int64_t *sizes, int axis, Probe *probe,
                      Trace *trace);

/* ---- Preparing, in this order. Each may abandon. -------------------------------------------- */

/* Chooses the input's layout and the output, and sets the terminals' axes and the sizes. */
void lc_network_connect(Network *network);

/* Sets the terminals' types, and what the stage gives. */
void lc_network_choose_types(Network *network);

/* Sets the stage's reach, and the fields. */
void lc_network_find_reach(Network *network);

/* Sets the memory that the stage needs. */
void lc_network_weigh(Network *network);

/* ---- Running -------------------------------------------------------------------------------- */

bool lc_network_run(const Network *network, const Tile *tile, lichen_error *error);

#endif
