/* A stage of a chain, and what each kind of stage gives the tiler.
 *
 * A filter is a row of settings and two functions:
 *
 *     static void prepare(ImageStage *stage) {
 *         lc_stage_set_halo(stage, lc_stage_integer(stage, "radius"));
 *     }
 *
 *     static Tensor *build(const ImageStage *stage, Graph *graph, Tensor *window,
 *                          const Box *crop) {
 *         ...
 *     }
 *
 * It takes the window for a whole image, and computes the part that `crop` names. The tiler makes
 * the window large enough that its edges matter only where they are the image's. */
#ifndef LICHEN_TILER_STAGE_H
#define LICHEN_TILER_STAGE_H

#include "runtime/session.h"
#include "tiler/cuts.h"
#include "tiler/settings.h"
#include "tiler/statistics.h"

typedef struct lichen_stage ImageStage;

/* One window's work. Both sets of pixels are dense. */
typedef struct Tile {
    Box window; /* In the stage's input. Parts past its edges have been mirrored. */
    const void *input;
    Box crop; /* Within the window's output. */
    Box kept; /* The same pixels, in the stage's whole output. */
    void *output;
} Tile;

typedef struct StageKind {
    lichen_stage_info info;
    /* Fills in the stage's `plan` for its `input`, on each plan or run. It may abandon. */
    void (*prepare)(ImageStage *stage);
    /* A filter builds a graph, once for each size of window and crop. The window is
     * [height, width, bands] and row-major, after an axis of slices if `is_volumetric`. The result
     * has the same axes for the crop, with the output's type and bands. */
    Tensor *(*build)(const ImageStage *stage, Graph *graph, Tensor *window, const Box *crop);
    /* Any other stage computes the tile itself. */
    bool (*run)(ImageStage *stage, const Tile *tile, lichen_error *error);
    void (*release)(ImageStage *stage); /* Optional, for `source`. */
} StageKind;

/* It begins as a stage that works on each pixel alone, and keeps the input's type and bands. */
typedef struct StagePlan {
    lichen_type type;
    int64_t bands;
    Reach reach[IMAGE_AXES]; /* A window has one slice, unless it is volumetric. */
    bool is_volumetric;

    /* Its working memory beside the window and the result, and its largest single buffer: for each
     * pixel of a window, and then for the whole. */
    double working_bytes;
    double largest_bytes;
    int64_t fixed_bytes;
    int64_t margins[IMAGE_AXES]; /* If it pads a window, the first two count so many more pixels. */

    /* If not NULL, windows may be blended where exact ones are impossible or far too costly. It
     * says why they would be, as in "the model pools over its whole input". */
    const char *why_blended;

    /* Otherwise, a filter's results within the halo of a no-data sample become no-data: band by
     * band, each band giving as many in turn, unless it mixes them. */
    bool handles_no_data;
    bool mixes_bands;
    bool gives_labels; /* No-data is then the highest integer, since any other could be a label. */

    StatisticsRequest statistics;
    void *state; /* For the kind's own use. */
} StagePlan;

struct lichen_stage {
    const StageKind *kind;
    struct lichen_chain *chain;
    ImageStage *next;
    Settings settings;
    void *source; /* A model, a function, or whatever the kind keeps from run to run. */

    /* From here on, it lasts for one plan or run, as does what the attempt allocates. */
    Attempt *attempt;
    ImageFormat input;
    StagePlan plan;
    ImageFormat output;               /* Set after `prepare`. */
    const BandStatistics *statistics; /* If asked for. They are there before `build` or `run`. */
    /* For a stage that `run`s a model: the tiler then counts the session's memory, heeds its
     * device's limits, lets the chain cancel it, and releases it. `prepare` sets it. */
    lichen_session *session;
    /* During `build`: the int32 x, y and z of the window's corner in the image. They are data, so
     * one plan serves wherever the window lies. */
    Tensor *origin;
    Cutting cuttings[IMAGE_AXES];
    Room output_room;
    Room window_room;
    Room result_room;
    Room own_room;
};

/* ---- Settings ------------------------------------------------------------------------------- */

/* NULL for one that has no default and was not set. */
const Setting *lc_stage_setting(const ImageStage *stage, const char *name);

/* The first number of one that has a value. For a choice, that is its place in the list. */
double lc_stage_number(const ImageStage *stage, const char *name);
int64_t lc_stage_integer(const ImageStage *stage, const char *name);

/* ---- For `prepare` -------------------------------------------------------------------------- */

/* The same on each side, across and down. */
void lc_stage_set_halo(ImageStage *stage, int64_t radius);

/* Abandons, because the settings do not fit each other or the image. */
NORETURN void lc_stage_refuse(const ImageStage *stage, const char *format, ...) PRINTF_LIKE(2);

void lc_stage_warn(const ImageStage *stage, const char *format, ...) PRINTF_LIKE(2);

/* The chain's memory budget, in bytes. */
int64_t lc_stage_budget(const ImageStage *stage);

/* The size of a blended window if the caller asked for a size of tile, and else 0. The plan's
 * grains have been set. */
int64_t lc_stage_asked_window(const ImageStage *stage, int axis);

/* The device that filters run on. */
const Device *lc_stage_device(const ImageStage *stage);

/* ---- For `build` ---------------------------------------------------------------------------- */

/* The crop of a tensor that is laid out as the window is. It is a view. */
Tensor *lc_crop(Graph *graph, Tensor *window, const Box *crop);

/* Where samples of that format are no-data, as bools. The format has such a value. */
Tensor *lc_is_no_data(Graph *graph, const ImageFormat *format, Tensor *samples);

/* Floats for samples of that format: no-data where `is_missing`, and nowhere else. */
Tensor *lc_put_no_data(Graph *graph, const ImageFormat *format, Tensor *is_missing, Tensor *reals);

/* Floats as samples of a type. Integers round half up and saturate, and NaN gives 0. */
Tensor *lc_round_to_samples(Graph *graph, Tensor *reals, lichen_type type);

/* ---- For `run` ------------------------------------------------------------------------------ */

bool lc_stage_is_cancelled(const ImageStage *stage);

/* For a window that takes long: says how much of it is done, which lets the caller cancel. Only on
 * the caller's thread. */
void lc_stage_report(const ImageStage *stage, double fraction);

/* Memory for the kind's own use during a run. It counts as working memory. */
void *lc_stage_reserve(ImageStage *stage, int64_t size, lichen_error *error);

#endif
