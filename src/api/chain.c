/* The public functions that put a chain together. */
#include "tiler/chain.h"

#include "api/arguments.h"
#include "api/device_choice.h"
#include "base/integers.h"
#include "filters/filters.h"

lichen_chain *lichen_chain_create(const lichen_options *options, lichen_error *error) {
    static const lichen_options defaults = {0};
    lichen_error found;
    lichen_chain *chain = lc_chain_create(&found);
    if (chain != NULL &&
        !lc_model_choose_device(chain->filters, options != NULL ? options : &defaults, &found)) {
        lc_chain_release(chain);
        chain = NULL;
    }
    report(chain != NULL, &found, error);
    return chain;
}

void lichen_chain_release(lichen_chain *chain) {
    lc_chain_release(chain);
}

const lichen_stage_info *lichen_filter_stage_info(size_t index) {
    const StageKind *kind = lc_filter_at(index);
    return kind != NULL ? &kind->info : NULL;
}

const lichen_stage_info *lichen_model_stage_info(void) {
    return &lc_model_stage.info;
}

lichen_stage *lichen_chain_add_filter(lichen_chain *chain, const char *name, lichen_error *error) {
    if (!check_given(chain, "the chain", error) || !check_given(name, "the filter's name", error)) {
        return NULL;
    }
    const StageKind *kind = lc_find_filter(name, error);
    return kind != NULL ? lc_chain_add(chain, kind, NULL, error) : NULL;
}

lichen_stage *lichen_chain_add_model(lichen_chain *chain, lichen_model *model,
                                     lichen_error *error) {
    if (!check_given(chain, "the chain", error) || !check_given(model, "the model", error)) {
        return NULL;
    }
    lichen_stage *stage = lc_chain_add(chain, &lc_model_stage, model, error);
    if (stage != NULL) {
        lc_model_retain(model);
    }
    return stage;
}

static bool check_function(const lichen_tile_function *function, lichen_error *error) {
    if (!check_given(function, "the function", error) ||
        !check_struct_size(function, sizeof *function, "the function", error)) {
        return false;
    }
    if (function->compute == NULL) {
        return lc_fail(error, LICHEN_ERROR_ARGUMENT, "the function's compute is NULL");
    }
    if (function->halo < 0 || function->halo > INT32_MAX) {
        return lc_fail(error, LICHEN_ERROR_ARGUMENT,
                       "the halo is %" PRId64 "; expected 0 to 2^31 - 1", function->halo);
    }
    if (function->output_bands < 0) {
        return lc_fail(error, LICHEN_ERROR_ARGUMENT, "the function gives %" PRId64 " bands",
                       function->output_bands);
    }
    return function->output_type == LICHEN_TYPE_UNKNOWN ||
           check_image_type(function->output_type, "the function's output", error);
}

lichen_stage *lichen_chain_add_function(lichen_chain *chain, const lichen_tile_function *function,
                                        lichen_error *error) {
    if (!check_given(chain, "the chain", error) || !check_function(function, error)) {
        return NULL;
    }
    lichen_tile_function *copy = lc_heap_allocate(NULL, sizeof *copy);
    if (copy == NULL) {
        lc_fail_memory(error, sizeof *copy);
        return NULL;
    }
    *copy = *function;
    lichen_stage *stage = lc_chain_add(chain, &lc_function_stage, copy, error);
    if (stage == NULL) {
        lc_heap_free(copy);
    }
    return stage;
}

static bool check_setting(const lichen_stage *stage, const char *name, const void *value,
                          lichen_error *error) {
    return check_given(stage, "the stage", error) && check_given(name, "the name", error) &&
           check_given(value, "the value", error);
}

lichen_status lichen_stage_set(lichen_stage *stage, const char *name, const char *text,
                               lichen_error *error) {
    lichen_error found;
    bool is_set = check_setting(stage, name, text, &found) &&
                  lc_settings_set_text(&stage->settings, name, text, &found);
    return report(is_set, &found, error);
}

lichen_status lichen_stage_set_numbers(lichen_stage *stage, const char *name, const double *numbers,
                                       size_t count, lichen_error *error) {
    lichen_error found;
    bool is_set = check_setting(stage, name, numbers, &found) &&
                  lc_settings_set_numbers(&stage->settings, name, numbers, count, &found);
    return report(is_set, &found, error);
}

static lichen_status set_tensor(lichen_stage *stage, const char *name, bool is_parameter,
                                const lichen_value *tensor, lichen_error *error) {
    lichen_error found;
    bool is_set = check_setting(stage, name, tensor, &found) &&
                  lc_settings_set_tensor(&stage->settings, name, is_parameter, tensor, &found);
    return report(is_set, &found, error);
}

lichen_status lichen_stage_set_tensor(lichen_stage *stage, const char *name,
                                      const lichen_value *tensor, lichen_error *error) {
    return set_tensor(stage, name, false, tensor, error);
}

lichen_status lichen_stage_set_parameter(lichen_stage *stage, const char *name,
                                         const lichen_value *tensor, lichen_error *error) {
    return set_tensor(stage, name, true, tensor, error);
}

static bool set_option(lichen_chain *chain, lichen_chain_option option, int64_t value,
                       lichen_error *error) {
    if (option < LICHEN_CHAIN_MEMORY_BYTES || option > LICHEN_CHAIN_TILE_DEPTH) {
        return lc_fail(error, LICHEN_ERROR_ARGUMENT, "lichen %s has no chain option %d",
                       LICHEN_VERSION, (int)option);
    }
    bool is_memory = option == LICHEN_CHAIN_MEMORY_BYTES;
    if (value < 0) {
        return lc_fail(error, LICHEN_ERROR_ARGUMENT, "the %s is %" PRId64 "; expected 0 or more",
                       is_memory ? "memory budget" : "tile's size", value);
    }
    if (is_memory) {
        chain->memory_bytes = min_i64(value, MAX_ELEMENTS);
    } else {
        chain->asked_tile[AXIS_X - (option - LICHEN_CHAIN_TILE_WIDTH)] = min_i64(value, INT32_MAX);
    }
    return true;
}

lichen_status lichen_chain_set(lichen_chain *chain, lichen_chain_option option, int64_t value,
                               lichen_error *error) {
    lichen_error found;
    bool is_set =
        check_given(chain, "the chain", &found) && set_option(chain, option, value, &found);
    return report(is_set, &found, error);
}

void lichen_chain_set_progress(lichen_chain *chain, lichen_progress progress, void *user_data) {
    if (chain != NULL) {
        chain->progress = progress;
        chain->progress_data = user_data;
    }
}
