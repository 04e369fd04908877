/* A chain of stages, and the steps of running one over an image. `error` is never NULL here. */
#ifndef LICHEN_TILER_CHAIN_H
#define LICHEN_TILER_CHAIN_H

#include "tiler/stage.h"

struct lichen_chain {
    lichen_model *filters; /* Runs every stage that builds a graph. */
    ImageStage *first;
    ImageStage *last;
    int64_t memory_bytes;           /* Or 0. */
    int64_t asked_tile[IMAGE_AXES]; /* Or 0. */
    lichen_progress progress;
    void *progress_data;
    double done;         /* Fractions of the run: the most that has been reported, */
    double window_start; /* and the part that the current window stands for. */
    double window_share;
    Atomic cancelled;
    Heap heap; /* Of the tiles. */

    /* From the last plan or run. */
    Arena arena;
    Attempt attempt;
    LIST(const char *) warnings;
    lichen_tiling tiling;
};

/* An image that is read or written: its pixels, or else its function. */
typedef struct ImageEnd {
    ImageFormat format;
    Pixels pixels;
    lichen_transfer transfer;
    void *user_data;
    int64_t blocks[IMAGE_AXES];
} ImageEnd;

/* The filters' model has no device yet. */
lichen_chain *lc_chain_create(lichen_error *error);
void lc_chain_release(lichen_chain *chain);

ImageStage *lc_chain_add(lichen_chain *chain, const StageKind *kind, void *source,
                         lichen_error *error);

/* Only within the chain's attempt. */
void lc_chain_warn(lichen_chain *chain, const char *text);

/* Sets the output's format. */
bool lc_chain_plan(lichen_chain *chain, const ImageEnd *input, ImageEnd *output,
                   lichen_error *error);
bool lc_chain_run(lichen_chain *chain, const ImageEnd *input, const ImageEnd *output,
                  lichen_error *error);

/* ---- Passes --------------------------------------------------------------------------------- */

/* One way through the image: from the input, through the stages up to `end`, to the output. */
typedef struct Pass {
    lichen_chain *chain;
    const ImageEnd *input;
    const ImageStage *end; /* NULL takes them all. */
    ImageEnd output;
    int64_t tile[IMAGE_AXES];
    double done_before; /* Fractions of the whole run. */
    double share;
} Pass;

int64_t lc_chain_budget(const lichen_chain *chain);

/* Sets the stages' cuttings, the pass's tile and the chain's tiling. It may abandon. */
void lc_choose_tiling(Pass *pass);

/* Sets only the tile, for a pass that ends early. */
void lc_choose_tile(Pass *pass);

bool lc_run_pass(const Pass *pass, lichen_error *error);

/* Computes part of a stage's output. `source` holds all that its cuttings need for that. It
 * stands for `share` of the run, from `progress` on. */
bool lc_compute_stage(ImageStage *stage, const Pixels *source, const Pixels *target, const Box *box,
                      double progress, double share, lichen_error *error);

/* False, with the error, once the run is cancelled. */
bool lc_report_progress(lichen_chain *chain, double fraction, lichen_error *error);

/* ---- Filters -------------------------------------------------------------------------------- */

lichen_model *lc_filter_model_create(lichen_chain *chain, lichen_error *error);

/* Counts what marking no-data takes. */
void lc_filter_add_working_bytes(ImageStage *stage);

bool lc_filter_run(ImageStage *stage, const Tile *tile, lichen_error *error);

#endif
