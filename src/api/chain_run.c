/* The public functions that plan and run a chain, and the checks of their images. */
#include "api/arguments.h"
#include "base/integers.h"
#include "tiler/chain.h"

#include <stdlib.h>

static bool check_size(const char *role, const char *what, int64_t size, int64_t most,
                       lichen_error *error) {
    return (size >= 1 && size <= most) ||
           lc_fail(error, size < 1 ? LICHEN_ERROR_ARGUMENT : LICHEN_ERROR_LIMIT,
                   "%s has a %s of %" PRId64 "; expected 1 to %" PRId64, role, what, size, most);
}

static bool read_format(const lichen_image *image, const char *role, ImageFormat *format,
                        lichen_error *error) {
    *format =
        (ImageFormat){.type = image->type,
                      .sizes = {image->depth != 0 ? image->depth : 1, image->height, image->width},
                      .bands = image->bands != 0 ? image->bands : 1};
    if (!check_image_type(image->type, role, error) ||
        !check_size(role, "width", image->width, INT32_MAX, error) ||
        !check_size(role, "height", image->height, INT32_MAX, error) ||
        !check_size(role, "depth", format->sizes[AXIS_Z], INT32_MAX, error) ||
        !check_size(role, "band count", format->bands, MOST_BANDS, error)) {
        return false;
    }
    if (multiply_saturating(image->width * image->height, format->sizes[AXIS_Z] * format->bands) >
        MAX_ELEMENTS) {
        return lc_fail(error, LICHEN_ERROR_LIMIT, "%s passes the limit of 2^48 samples", role);
    }
    if (image->has_no_data) {
        lc_format_set_no_data(format, image->no_data);
    }
    return true;
}

static bool check_pitch(const char *role, const char *what, int64_t pitch, int64_t count,
                        int64_t row_bytes, lichen_type type, lichen_error *error) {
    bool is_sane = pitch >= -MAX_ELEMENTS && pitch <= MAX_ELEMENTS &&
                   multiply_saturating(llabs(pitch), count) <= 4 * MAX_ELEMENTS;
    return (is_sane && pitch % type_size(type) == 0 && (count == 1 || llabs(pitch) >= row_bytes)) ||
           lc_fail(error, LICHEN_ERROR_ARGUMENT,
                   "%s has a %s of %" PRId64
                   "; expected whole samples, and at least a row's %" PRId64,
                   role, what, pitch, row_bytes);
}

static bool read_pixels(const lichen_image *image, const char *role, ImageEnd *end,
                        lichen_error *error) {
    const int64_t *sizes = end->format.sizes;
    if (image->pixels == NULL) {
        end->transfer = image->transfer;
        end->user_data = image->user_data;
        return image->transfer != NULL ||
               lc_fail(error, LICHEN_ERROR_ARGUMENT,
                       "%s has neither pixels nor a transfer function", role);
    }
    if (!lc_type_is_aligned(image->type, image->pixels)) {
        return lc_fail(error, LICHEN_ERROR_ARGUMENT, "the address of %s is not aligned for %s",
                       role, type_name(image->type));
    }
    Box whole = {{{0, sizes[AXIS_Z]}, {0, sizes[AXIS_Y]}, {0, sizes[AXIS_X]}}};
    end->pixels = lc_dense_pixels(image->pixels, &whole, format_pixel_bytes(&end->format));
    int64_t *pitches = end->pixels.pitches;
    int64_t row_bytes = pitches[AXIS_Y];
    pitches[AXIS_Y] = image->row_bytes != 0 ? image->row_bytes : row_bytes;
    if (!check_pitch(role, "row_bytes", pitches[AXIS_Y], sizes[AXIS_Y], row_bytes, image->type,
                     error)) {
        return false;
    }
    pitches[AXIS_Z] =
        image->slice_bytes != 0 ? image->slice_bytes : llabs(pitches[AXIS_Y]) * sizes[AXIS_Y];
    return check_pitch(role, "slice_bytes", pitches[AXIS_Z], sizes[AXIS_Z], row_bytes, image->type,
                       error);
}

static bool check_images(const lichen_chain *chain, const lichen_image *input,
                         const lichen_image *output, lichen_error *error) {
    return check_given(chain, "the chain", error) && check_given(input, "the input", error) &&
           check_given(output, "the output", error) &&
           check_struct_size(input, sizeof *input, "the input", error) &&
           check_struct_size(output, sizeof *output, "the output", error);
}

static void read_blocks(const lichen_image *output, ImageEnd *end) {
    end->blocks[AXIS_Z] = 1;
    end->blocks[AXIS_Y] = max_i64(output->block_height, 1);
    end->blocks[AXIS_X] = max_i64(output->block_width, 1);
}

static bool plan(lichen_chain *chain, const lichen_image *input, lichen_image *output,
                 lichen_error *error) {
    ImageEnd source = {.transfer = input->pixels == NULL ? input->transfer : NULL};
    ImageEnd target = {.transfer = output->pixels == NULL ? output->transfer : NULL};
    read_blocks(output, &target);
    if (!read_format(input, "the input", &source.format, error) ||
        !lc_chain_plan(chain, &source, &target, error)) {
        return false;
    }
    output->type = target.format.type;
    output->width = target.format.sizes[AXIS_X];
    output->height = target.format.sizes[AXIS_Y];
    output->depth = target.format.sizes[AXIS_Z];
    output->bands = target.format.bands;
    output->has_no_data = target.format.has_no_data;
    output->no_data = target.format.no_data;
    return true;
}

lichen_status lichen_chain_plan(lichen_chain *chain, const lichen_image *input,
                                lichen_image *output, lichen_error *error) {
    lichen_error found;
    bool is_planned =
        check_images(chain, input, output, &found) && plan(chain, input, output, &found);
    return report(is_planned, &found, error);
}

static bool run(lichen_chain *chain, const lichen_image *input, const lichen_image *output,
                lichen_error *error) {
    ImageEnd source = {0};
    ImageEnd target = {0};
    read_blocks(output, &target);
    if (!read_format(input, "the input", &source.format, error) ||
        !read_pixels(input, "the input", &source, error) ||
        !read_format(output, "the output", &target.format, error) ||
        !read_pixels(output, "the output", &target, error)) {
        return false;
    }
    if (output->has_no_data && !target.format.has_no_data) {
        return lc_fail(error, LICHEN_ERROR_ARGUMENT,
                       "the output's no-data value is none that %s can hold",
                       type_name(output->type));
    }
    if (input->pixels != NULL && input->pixels == output->pixels) {
        return lc_fail(error, LICHEN_ERROR_ARGUMENT,
                       "the output has the input's pixels; a chain cannot work in place");
    }
    return lc_chain_run(chain, &source, &target, error);
}

lichen_status lichen_chain_run(lichen_chain *chain, const lichen_image *input,
                               const lichen_image *output, lichen_error *error) {
    lichen_error found;
    bool succeeded =
        check_images(chain, input, output, &found) && run(chain, input, output, &found);
    return report(succeeded, &found, error);
}

void lichen_chain_cancel(lichen_chain *chain) {
    if (chain != NULL) {
        atomic_set(&chain->cancelled, EVERY_RUN_CANCELLED);
    }
}

const lichen_tiling *lichen_chain_tiling(const lichen_chain *chain) {
    return chain != NULL && chain->tiling.device != NULL ? &chain->tiling : NULL;
}

size_t lichen_chain_warning_count(const lichen_chain *chain) {
    return chain != NULL ? chain->warnings.count : 0;
}

const char *lichen_chain_warning(const lichen_chain *chain, size_t index) {
    return index < lichen_chain_warning_count(chain) ? chain->warnings.items[index] : NULL;
}
