/* Computing part of one stage's output, from one window or from several. */
#include "tiler/chain.h"

#include "os/os.h"

#include <string.h>

typedef struct Work {
    ImageStage *stage;
    const Pixels *source;
    const Pixels *target;
    const Box *box;
    bool blends;
    double progress;
    double window_share;
    int64_t windows_done;
    lichen_error *error;
    Cut cuts[IMAGE_AXES];
} Work;

static const void *gather_window(const Work *work, const Box *window) {
    ImageStage *stage = work->stage;
    void *data = lc_find_dense(work->source, window);
    if (data != NULL) {
        return data;
    }
    int64_t pixel_bytes = format_pixel_bytes(&stage->input);
    data = lc_room_reserve(&stage->window_room, &stage->chain->heap,
                           box_count(window) * pixel_bytes, work->error);
    if (data != NULL) {
        Pixels gathered = lc_dense_pixels(data, window, pixel_bytes);
        lc_copy_pixels(&gathered, work->source, window, stage->input.sizes);
    }
    return data;
}

static void clear_target(const Work *work) {
    const Extent *axes = work->box->axes;
    for (int64_t z = axes[AXIS_Z].start; z < extent_end(axes[AXIS_Z]); z++) {
        for (int64_t y = axes[AXIS_Y].start; y < extent_end(axes[AXIS_Y]); y++) {
            memset(pixel_at(work->target, z, y, axes[AXIS_X].start), 0,
                   (size_t)(axes[AXIS_X].size * work->target->pitches[AXIS_X]));
        }
    }
}

static void blend_row(const ImageFormat *format, const float *results, const float *weights,
                      float row_weight, int64_t width, float *sums) {
    float no_data = (float)format->no_data;
    for (int64_t x = 0; x < width; x++) {
        float weight = weights[x] * row_weight;
        for (int64_t i = x * format->bands; i < (x + 1) * format->bands; i++) {
            bool is_missing = format->has_no_data && results[i] == no_data;
            sums[i] = is_missing ? no_data : sums[i] + weight * results[i];
        }
    }
}

/* `room` has a float for each place along each of the result's axes. */
static void blend(const Work *work, const Pixels *result, float *room) {
    const Extent *axes = result->box.axes;
    const float *weights[IMAGE_AXES];
    uint64_t callers_mode = lc_os_float_mode_enter();
    for (int axis = 0; axis < IMAGE_AXES; axis++) {
        lc_cut_weights(&work->stage->cuttings[axis], &work->cuts[axis], room);
        weights[axis] = room;
        room += axes[axis].size;
    }
    for (int64_t slice = 0; slice < axes[AXIS_Z].size; slice++) {
        for (int64_t row = 0; row < axes[AXIS_Y].size; row++) {
            int64_t z = axes[AXIS_Z].start + slice;
            int64_t y = axes[AXIS_Y].start + row;
            blend_row(&work->stage->output,
                      (const float *)pixel_at(result, z, y, axes[AXIS_X].start), weights[AXIS_X],
                      weights[AXIS_Z][slice] * weights[AXIS_Y][row], axes[AXIS_X].size,
                      (float *)pixel_at(work->target, z, y, axes[AXIS_X].start));
        }
    }
    lc_os_float_mode_restore(callers_mode);
}

static bool run_tile(ImageStage *stage, const Tile *tile, lichen_error *error) {
    const StageKind *kind = stage->kind;
    if (kind->build != NULL ? lc_filter_run(stage, tile, error) : kind->run(stage, tile, error)) {
        return true;
    }
    if (error->code != LICHEN_ERROR_CANCELLED) {
        lc_error_locate(error, "%s", kind->info.name);
    }
    return false;
}

static bool compute_window(const Work *work) {
    ImageStage *stage = work->stage;
    Tile tile;
    int64_t weight_count = 0;
    for (int axis = 0; axis < IMAGE_AXES; axis++) {
        const Cut *cut = &work->cuts[axis];
        tile.window.axes[axis] = cut->window;
        tile.kept.axes[axis] = cut->kept;
        tile.crop.axes[axis] = (Extent){cut->kept.start - cut->output_start, cut->kept.size};
        weight_count += work->blends ? cut->kept.size : 0;
    }
    tile.input = gather_window(work, &tile.window);
    tile.output = work->blends ? NULL : lc_find_dense(work->target, &tile.kept);
    if (tile.input == NULL || tile.output != NULL) {
        return tile.input != NULL && run_tile(stage, &tile, work->error);
    }
    int64_t pixel_bytes = format_pixel_bytes(&stage->output);
    int64_t bytes = box_count(&tile.kept) * pixel_bytes;
    tile.output = lc_room_reserve(&stage->result_room, &stage->chain->heap,
                                  bytes + weight_count * (int64_t)sizeof(float), work->error);
    if (tile.output == NULL || !run_tile(stage, &tile, work->error)) {
        return false;
    }
    Pixels result = lc_dense_pixels(tile.output, &tile.kept, pixel_bytes);
    if (work->blends) {
        blend(work, &result, (float *)(result.data + bytes));
    } else {
        lc_copy_pixels(work->target, &result, &tile.kept, stage->output.sizes);
    }
    return true;
}

static bool compute_along(Work *work, int axis) {
    if (axis == IMAGE_AXES) {
        lichen_chain *chain = work->stage->chain;
        chain->window_start = work->progress + work->window_share * (double)work->windows_done++;
        chain->window_share = work->window_share;
        return compute_window(work) && lc_report_progress(chain, work->progress, work->error);
    }
    Cut *cut = &work->cuts[axis];
    for (*cut = (Cut){0}; lc_next_cut(&work->stage->cuttings[axis], work->box->axes[axis], cut);) {
        if (!compute_along(work, axis + 1)) {
            return false;
        }
    }
    return true;
}

static int64_t count_cuts(const Cutting *cutting, Extent wanted) {
    int64_t count = 0;
    for (Cut cut = {0}; lc_next_cut(cutting, wanted, &cut);) {
        count++;
    }
    return count;
}

bool lc_compute_stage(ImageStage *stage, const Pixels *source, const Pixels *target, const Box *box,
                      double progress, double share, lichen_error *error) {
    Work work = {stage,         source, target, box, .progress = progress, .window_share = share,
                 .error = error};
    for (int axis = 0; axis < IMAGE_AXES; axis++) {
        work.blends |= stage->cuttings[axis].blends;
        work.window_share /= (double)count_cuts(&stage->cuttings[axis], box->axes[axis]);
    }
    if (work.blends) {
        clear_target(&work);
    }
    return compute_along(&work, AXIS_Z);
}
