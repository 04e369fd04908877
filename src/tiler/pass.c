/* Taking each tile from the input through the stages to the output. */
#include "tiler/chain.h"

#include "base/integers.h"

typedef struct Walk {
    const Pass *pass;
    Room input_room;
    double progress;
    double share; /* Of each tile. */
    lichen_error *error;
} Walk;

bool lc_report_progress(lichen_chain *chain, double fraction, lichen_error *error) {
    chain->done = fraction > chain->done ? fraction : chain->done;
    if (chain->progress != NULL && chain->progress(chain->progress_data, chain->done) != 0) {
        atomic_set(&chain->cancelled, EVERY_RUN_CANCELLED);
    }
    return atomic_get(&chain->cancelled) == NOT_CANCELLED ||
           lc_fail(error, LICHEN_ERROR_CANCELLED, "the run was cancelled");
}

static bool transfer(const ImageEnd *end, const Pixels *pixels, lichen_error *error) {
    lichen_region region = lc_box_region(&pixels->box);
    lichen_error given = {0};
    lichen_status status = end->transfer(end->user_data, &region, pixels->data, &given);
    return status == LICHEN_OK || lc_adopt_failure(status, &given, "the transfer function", error);
}

static bool reserve(const Walk *walk, Room *room, const ImageFormat *format, const Box *box,
                    Pixels *pixels) {
    int64_t pixel_bytes = format_pixel_bytes(format);
    void *data =
        lc_room_reserve(room, &walk->pass->chain->heap, box_count(box) * pixel_bytes, walk->error);
    *pixels = lc_dense_pixels(data, box, pixel_bytes);
    return data != NULL;
}

static bool read_input(Walk *walk, const Box *box, Pixels *pixels) {
    const ImageEnd *input = walk->pass->input;
    *pixels = input->pixels;
    return input->transfer == NULL ||
           (reserve(walk, &walk->input_room, &input->format, box, pixels) &&
            transfer(input, pixels, walk->error));
}

static ImageStage *stage_before(const lichen_chain *chain, const ImageStage *later) {
    ImageStage *stage = chain->first != later ? chain->first : NULL;
    while (stage != NULL && stage->next != later) {
        stage = stage->next;
    }
    return stage;
}

/* Gives pixels that hold a box of what comes into `reader`. */
static bool produce(Walk *walk, const ImageStage *reader, const Box *box, Pixels *pixels) {
    const Pass *pass = walk->pass;
    ImageStage *stage = stage_before(pass->chain, reader);
    if (stage == NULL) {
        return read_input(walk, box, pixels);
    }
    Box need;
    for (int axis = 0; axis < IMAGE_AXES; axis++) {
        need.axes[axis] = lc_cutting_need(&stage->cuttings[axis], box->axes[axis]);
    }
    Pixels source;
    bool is_in_place = reader == pass->end && pass->output.transfer == NULL;
    *pixels = pass->output.pixels;
    return produce(walk, stage, &need, &source) &&
           (is_in_place || reserve(walk, &stage->output_room, &stage->output, box, pixels)) &&
           lc_compute_stage(stage, &source, pixels, box, walk->progress, walk->share, walk->error);
}

/* Only a survey of an image in memory can meet pixels with gaps. */
static bool write_output(Walk *walk, const Box *box, const Pixels *pixels) {
    const ImageEnd *output = &walk->pass->output;
    if (output->transfer == NULL) {
        return true;
    }
    Pixels dense = lc_dense_pixels(lc_find_dense(pixels, box), box, pixels->pitches[AXIS_X]);
    if (dense.data == NULL) {
        if (!reserve(walk, &walk->input_room, &output->format, box, &dense)) {
            return false;
        }
        lc_copy_pixels(&dense, pixels, box, output->format.sizes);
    }
    return transfer(output, &dense, walk->error);
}

static void note_memory(lichen_chain *chain) {
    uint64_t bytes = (uint64_t)atomic_get(&chain->heap.bytes);
    for (const ImageStage *stage = chain->first; stage != NULL; stage = stage->next) {
        bytes += stage->session != NULL ? lc_session_held_bytes(stage->session) : 0;
    }
    if (bytes > chain->tiling.peak_bytes) {
        chain->tiling.peak_bytes = bytes;
    }
}

bool lc_run_pass(const Pass *pass, lichen_error *error) {
    const int64_t *sizes = pass->output.format.sizes;
    Shape tiles = {.rank = IMAGE_AXES};
    for (int axis = 0; axis < IMAGE_AXES; axis++) {
        tiles.dims[axis] = divide_up(sizes[axis], pass->tile[axis]);
    }
    double share = pass->share / (double)shape_count(&tiles);
    Walk walk = {.pass = pass, .share = share, .error = error};
    int64_t index[IMAGE_AXES] = {0};
    int64_t done = 0;
    bool succeeded = true;
    do {
        Box box;
        for (int axis = 0; axis < IMAGE_AXES; axis++) {
            int64_t start = index[axis] * pass->tile[axis];
            box.axes[axis] = (Extent){start, min_i64(pass->tile[axis], sizes[axis] - start)};
        }
        Pixels pixels;
        walk.progress = pass->done_before + share * (double)done++;
        succeeded = lc_report_progress(pass->chain, walk.progress, error) &&
                    produce(&walk, pass->end, &box, &pixels) && write_output(&walk, &box, &pixels);
        note_memory(pass->chain);
    } while (succeeded && lc_shape_advance(&tiles, index));
    lc_room_release(&walk.input_room);
    return succeeded;
}
