/* Building, planning and running chains. */
#include <stdlib.h>

#include "callbacks.h"
#include "operations.h"

typedef struct Chain {
    lichen_chain *chain;
    Callbacks callbacks;
} Chain;

static lichen_status lack_memory(const Call *call) {
    return fail(call->error, LICHEN_ERROR_MEMORY, "there is no memory for a chain");
}

static lichen_status create_chain(const Call *call) {
    Chain *chain = calloc(1, sizeof *chain);
    if (chain == NULL) {
        return lack_memory(call);
    }
    lichen_options *options;
    if (next_options(call, &options) == LICHEN_OK) {
        chain->chain = lichen_chain_create(options, call->error);
    }
    lichen_options_release(options);
    if (chain->chain == NULL) {
        free(chain);
        return call->error->code;
    }
    put_pointer(call->reply, chain);
    return LICHEN_OK;
}

static lichen_status release_chain(const Call *call) {
    Chain *chain = next_pointer(call->request);
    lichen_chain_release(chain->chain);
    free(chain);
    return LICHEN_OK;
}

static lichen_chain *next_chain(const Call *call) {
    return ((Chain *)next_pointer(call->request))->chain;
}

/* ---- Stages ---- */

static lichen_status add_filter(const Call *call) {
    lichen_chain *chain = next_chain(call);
    lichen_stage *stage = lichen_chain_add_filter(chain, next_text(call->request), call->error);
    return put_handle(call->reply, stage, call->error);
}

static lichen_status add_model(const Call *call) {
    lichen_chain *chain = next_chain(call);
    lichen_stage *stage = lichen_chain_add_model(chain, next_pointer(call->request), call->error);
    return put_handle(call->reply, stage, call->error);
}

static lichen_status add_function(const Call *call) {
    Chain *chain = next_pointer(call->request);
    JavaFunction *function = malloc(sizeof *function);
    if (function == NULL) {
        return lack_memory(call);
    }
    *function = (JavaFunction){&chain->callbacks, next_integer(call->request)};
    lichen_tile_function definition = {sizeof definition, compute_in_java, function, free,
                                       .is_thread_safe = 1};
    definition.halo = next_integer(call->request);
    definition.output_type = (lichen_type)next_integer(call->request);
    definition.output_bands = next_integer(call->request);
    lichen_stage *stage = lichen_chain_add_function(chain->chain, &definition, call->error);
    if (stage == NULL) {
        free(function);
    }
    return put_handle(call->reply, stage, call->error);
}

static lichen_status set_text(const Call *call) {
    lichen_stage *stage = next_pointer(call->request);
    const char *name = next_text(call->request);
    return lichen_stage_set(stage, name, next_text(call->request), call->error);
}

static lichen_status set_numbers(const Call *call) {
    lichen_stage *stage = next_pointer(call->request);
    const char *name = next_text(call->request);
    lichen_string numbers = next_bytes(call->request);
    return lichen_stage_set_numbers(stage, name, (const double *)numbers.bytes,
                                    numbers.size / sizeof(double), call->error);
}

static lichen_status set_tensor(const Call *call) {
    lichen_stage *stage = next_pointer(call->request);
    const char *name = next_text(call->request);
    return lichen_stage_set_tensor(stage, name, next_pointer(call->request), call->error);
}

static lichen_status set_parameter(const Call *call) {
    lichen_stage *stage = next_pointer(call->request);
    const char *name = next_text(call->request);
    return lichen_stage_set_parameter(stage, name, next_pointer(call->request), call->error);
}

/* ---- Running ---- */

static lichen_status set_chain_option(const Call *call) {
    lichen_chain *chain = next_chain(call);
    lichen_chain_option option = (lichen_chain_option)next_integer(call->request);
    return lichen_chain_set(chain, option, next_integer(call->request), call->error);
}

/* An image at the address 0 is behind a callback. */
static lichen_image next_image(Request *request, Chain *chain, lichen_transfer transfer) {
    lichen_image image = {.struct_size = sizeof image};
    image.type = (lichen_type)next_integer(request);
    image.width = next_integer(request);
    image.height = next_integer(request);
    image.depth = next_integer(request);
    image.bands = next_integer(request);
    image.has_no_data = (int32_t)next_integer(request);
    image.no_data = next_real(request);
    image.pixels = next_pointer(request);
    if (image.pixels == NULL) {
        image.transfer = transfer;
        image.user_data = &chain->callbacks;
    }
    return image;
}

static void put_image(Reply *reply, const lichen_image *image) {
    put_integer(reply, image->type);
    put_integer(reply, image->width);
    put_integer(reply, image->height);
    put_integer(reply, image->depth);
    put_integer(reply, image->bands);
    put_integer(reply, image->has_no_data);
    put_real(reply, image->no_data);
}

static void put_tiling(Reply *reply, const lichen_chain *chain) {
    const lichen_tiling *tiling = lichen_chain_tiling(chain);
    put_integer(reply, tiling->tile_width);
    put_integer(reply, tiling->tile_height);
    put_integer(reply, tiling->tile_depth);
    put_integer(reply, tiling->tile_count);
    put_integer(reply, (int64_t)tiling->planned_bytes);
    put_integer(reply, (int64_t)tiling->peak_bytes);
    put_integer(reply, tiling->is_exact);
    put_text(reply, tiling->device);
    put_real(reply, tiling->pixel_width);
    put_real(reply, tiling->pixel_height);
    put_real(reply, tiling->pixel_depth);
    put_integer(reply, (int64_t)lichen_chain_warning_count(chain));
    for (size_t i = 0; i < lichen_chain_warning_count(chain); i++) {
        put_text(reply, lichen_chain_warning(chain, i));
    }
}

static lichen_status plan_chain(const Call *call) {
    Chain *chain = next_pointer(call->request);
    lichen_image input = next_image(call->request, chain, read_from_java);
    lichen_image output = {.struct_size = sizeof output};
    lichen_status status = lichen_chain_plan(chain->chain, &input, &output, call->error);
    if (status == LICHEN_OK) {
        put_image(call->reply, &output);
        put_tiling(call->reply, chain->chain);
    }
    return status;
}

static lichen_status run_chain(const Call *call) {
    Chain *chain = next_pointer(call->request);
    lichen_image input = next_image(call->request, chain, read_from_java);
    lichen_image output = next_image(call->request, chain, write_to_java);
    output.block_width = next_integer(call->request);
    output.block_height = next_integer(call->request);
    lichen_status status = begin_callbacks(&chain->callbacks, call->request, call->error);
    if (status != LICHEN_OK) {
        return status;
    }
    lichen_chain_set_progress(chain->chain, report_to_java, &chain->callbacks);
    status = lichen_chain_run(chain->chain, &input, &output, call->error);
    lichen_chain_set_progress(chain->chain, NULL, NULL);
    end_callbacks(&chain->callbacks, call->request);
    if (status == LICHEN_OK) {
        put_tiling(call->reply, chain->chain);
    }
    return status;
}

static lichen_status cancel_chain(const Call *call) {
    lichen_chain_cancel(next_chain(call));
    return LICHEN_OK;
}

const Operation chain_operations[] = {
    {"create chain", create_chain},   {"release chain", release_chain},
    {"add filter", add_filter},       {"add model", add_model},
    {"add function", add_function},   {"set text", set_text},
    {"set numbers", set_numbers},     {"set tensor", set_tensor},
    {"set parameter", set_parameter}, {"set chain option", set_chain_option},
    {"plan chain", plan_chain},       {"run chain", run_chain},
    {"cancel chain", cancel_chain},   {NULL, NULL},
};
