/* What a kind of stage can ask of its chain. */
#include "tiler/chain.h"

#include "base/integers.h"

const Setting *lc_stage_setting(const ImageStage *stage, const char *name) {
    return lc_settings_find(&stage->settings, name, false);
}

double lc_stage_number(const ImageStage *stage, const char *name) {
    return lc_stage_setting(stage, name)->numbers[0];
}

int64_t lc_stage_integer(const ImageStage *stage, const char *name) {
    return (int64_t)lc_stage_number(stage, name);
}

void lc_stage_set_halo(ImageStage *stage, int64_t radius) {
    for (int axis = AXIS_Y; axis <= AXIS_X; axis++) {
        stage->plan.reach[axis].before = radius;
        stage->plan.reach[axis].after = radius;
    }
}

void lc_stage_refuse(const ImageStage *stage, const char *format, ...) {
    va_list list;
    va_start(list, format);
    lc_fail_with_list(stage->attempt->error, LICHEN_ERROR_ARGUMENT, format, list);
    va_end(list);
    lc_abandon_as_is(stage->attempt);
}

void lc_stage_warn(const ImageStage *stage, const char *format, ...) {
    lichen_error written;
    va_list list;
    va_start(list, format);
    lc_fail_with_list(&written, LICHEN_OK, format, list);
    va_end(list);
    lc_error_locate(&written, "%s", stage->kind->info.name);
    lc_chain_warn(stage->chain, written.message);
}

int64_t lc_stage_budget(const ImageStage *stage) {
    return lc_chain_budget(stage->chain);
}

int64_t lc_stage_asked_window(const ImageStage *stage, int axis) {
    /* Enlarging a few pixels at a time would leave nothing to overlap. */
    enum { FEW_PIXELS = 16 };
    const Reach *reach = &stage->plan.reach[axis];
    int64_t asked = min_i64(stage->chain->asked_tile[axis], INT32_MAX);
    int64_t window = divide_up(asked, reach->output_grain) * reach->grain;
    return max_i64(window, min_i64(asked, FEW_PIXELS));
}

const Device *lc_stage_device(const ImageStage *stage) {
    return stage->chain->filters->device;
}

bool lc_stage_is_cancelled(const ImageStage *stage) {
    return atomic_get(&stage->chain->cancelled) != NOT_CANCELLED;
}

void lc_stage_report(const ImageStage *stage, double fraction) {
    lichen_chain *chain = stage->chain;
    lichen_error heeded_later;
    lc_report_progress(chain, chain->window_start + chain->window_share * fraction, &heeded_later);
}

void *lc_stage_reserve(ImageStage *stage, int64_t size, lichen_error *error) {
    return lc_room_reserve(&stage->own_room, &stage->chain->heap, size, error);
}
