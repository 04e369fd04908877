/* A stage that the caller's own function computes. */
#include "filters/filters.h"

#include "base/integers.h"

static void prepare(ImageStage *stage) {
    const lichen_tile_function *function = stage->source;
    StagePlan *plan = &stage->plan;
    lc_stage_set_halo(stage, function->halo);
    plan->type = function->output_type != LICHEN_TYPE_UNKNOWN ? function->output_type : plan->type;
    plan->bands = function->output_bands != 0 ? function->output_bands : plan->bands;
}

/* Each part is some whole rows of the tile. */
typedef struct Sharing {
    const ImageStage *stage;
    const Tile *tile;
    int64_t rows; /* Of a part. */
    Atomic *failures;
    lichen_error *error; /* For the first part that fails. */
} Sharing;

static void compute_part(const void *context, int64_t index, int thread) {
    (void)thread;
    const Sharing *sharing = context;
    const ImageStage *stage = sharing->stage;
    const lichen_tile_function *function = stage->source;
    if (atomic_get(sharing->failures) > 0 || lc_stage_is_cancelled(stage)) {
        return;
    }
    const Tile *tile = sharing->tile;
    Pixels input =
        lc_dense_pixels((void *)tile->input, &tile->window, format_pixel_bytes(&stage->input));
    Pixels output = lc_dense_pixels(tile->output, &tile->kept, format_pixel_bytes(&stage->output));
    Box window = tile->window;
    Box kept = tile->kept;
    Extent *rows = &kept.axes[AXIS_Y];
    rows->start += index * sharing->rows;
    rows->size = min_i64(sharing->rows, rows->size - index * sharing->rows);
    window.axes[AXIS_Y] = lc_cutting_need(&stage->cuttings[AXIS_Y], *rows);
    lichen_tile part = {stage->input.type,      stage->input.bands,
                        lc_box_region(&window), lc_find_dense(&input, &window),
                        stage->output.type,     stage->output.bands,
                        lc_box_region(&kept),   lc_find_dense(&output, &kept)};
    lichen_error given = {0};
    lichen_status status = function->compute(function->user_data, &part, &given);
    if (status != LICHEN_OK && atomic_add(sharing->failures, 1) == 0) {
        lc_adopt_failure(status, &given, "it", sharing->error);
    }
}

static bool run(ImageStage *stage, const Tile *tile, lichen_error *error) {
    enum { PARTS_PER_THREAD = 4 };
    const lichen_tile_function *function = stage->source;
    Team team = {.threads = function->is_thread_safe ? lc_stage_device(stage)->threads : 1};
    int64_t height = tile->kept.axes[AXIS_Y].size;
    int64_t parts = team.threads > 1 ? (int64_t)team.threads * PARTS_PER_THREAD : 1;
    Atomic failures = {0};
    Sharing sharing = {stage, tile, divide_up(height, parts), &failures, error};
    lc_pool_run(&team, divide_up(height, sharing.rows), compute_part, &sharing);
    lc_pool_dismiss(&team);
    return atomic_get(&failures) == 0;
}

static void release(ImageStage *stage) {
    lichen_tile_function *function = stage->source;
    if (function->release != NULL) {
        function->release(function->user_data);
    }
    lc_heap_free(function);
}

const StageKind lc_function_stage = {{"function", "Calls a function for each tile", NO_SETTINGS, 0},
                                     prepare,
                                     .run = run,
                                     .release = release};
