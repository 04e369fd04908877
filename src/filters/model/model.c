/* The stage that runs a model: a network from images to images, or a classifier of pixels. */
#include "filters/filters.h"
#include "filters/model/network.h"

static void open_session(ImageStage *stage) {
    lc_session_release(stage->session);
    stage->session = lc_session_create(stage->source, stage->attempt->error);
    if (stage->session == NULL) {
        lc_abandon_as_is(stage->attempt);
    }
}

static void prepare(ImageStage *stage) {
    Network *network = ALLOCATE(stage->attempt, Network, 1);
    network->stage = stage;
    stage->plan.state = network;
    stage->plan.handles_no_data = true;
    open_session(stage);
    lc_network_connect(network);
    lc_network_choose_types(network);
    lc_network_find_reach(network);
    lc_network_weigh(network);

    /* The tiles do not need the memory that probing took. */
    const char *name = network->selected;
    open_session(stage);
    if (!lc_session_select(stage->session, &name, 1, stage->attempt->error)) {
        lc_abandon_as_is(stage->attempt);
    }
    lc_room_release(&stage->own_room);
    if (stage->input.has_no_data && !network_is_local(network)) {
        lc_stage_warn(stage, "%s, so any no-data pixels count as 0 in the results of the others",
                      stage->plan.why_blended);
    }
}

static bool run(ImageStage *stage, const Tile *tile, lichen_error *error) {
    return lc_network_run(stage->plan.state, tile, error);
}

static void release(ImageStage *stage) {
    lc_model_release(stage->source);
}

const StageKind lc_model_stage = {
    {"model", "Runs a network, or a classifier of pixels",
     SETTINGS(
         TEXT_SETTING("output", "", "the output's name; by default the first that suits"),
         CHOICE("layout", "", "nchw,nhwc",
                "whether the input has its bands first or last; by default its shape says"),
         CHOICE("labels", "no", "no,yes", "whether to give each pixel's class, and not scores")),
     0},
    prepare,
    .run = run,
    .release = release};
