/* Pictures as a model's input. */
#include "operations.h"

enum { MOST_CHANNELS = 4, MOST_AXES = 64 };

static void next_picture(Request *request, lichen_picture *picture) {
    picture->struct_size = sizeof *picture;
    picture->pixels = next_pointer(request);
    picture->width = next_integer(request);
    picture->height = next_integer(request);
    picture->row_bytes = next_integer(request);
    picture->type = (lichen_type)next_integer(request);
    picture->channels = (lichen_channels)next_integer(request);
}

/* Each of these leaves the preset's own value where Java has none: -1, or no numbers. */

static void change_choice(Request *request, int32_t *choice) {
    int64_t change = next_integer(request);
    if (change != -1) {
        *choice = (int32_t)change;
    }
}

static void change_reals(Request *request, double *reals, size_t count) {
    lichen_string changes = next_bytes(request);
    size_t change_count = changes.size / sizeof(double);
    for (size_t i = 0; i < count && change_count > 0; i++) {
        reals[i] = ((const double *)changes.bytes)[i < change_count ? i : change_count - 1];
    }
}

static lichen_status next_recipe(const Call *call, lichen_picture_recipe *recipe) {
    Request *request = call->request;
    lichen_status status =
        lichen_picture_recipe_init(recipe, sizeof *recipe, next_text(request), call->error);
    recipe->width = next_integer(request);
    recipe->height = next_integer(request);
    change_choice(request, &recipe->fit);
    change_choice(request, &recipe->resampling);
    change_choice(request, &recipe->channels);
    change_choice(request, &recipe->layout);
    change_reals(request, &recipe->crop_fraction, 1);
    change_reals(request, &recipe->scale, 1);
    change_reals(request, recipe->mean, MOST_CHANNELS);
    change_reals(request, recipe->deviation, MOST_CHANNELS);
    return status;
}

/* Java's description is used, and not the model's own, since the model may have been closed. */
static void next_input(Request *request, lichen_value_info *input, lichen_dimension *dimensions) {
    input->name = next_text(request);
    input->kind = (lichen_kind)next_integer(request);
    input->type = (lichen_type)next_integer(request);
    input->scale = next_real(request);
    input->zero_point = next_integer(request);
    const int64_t *shape = next_shape(request, &input->rank);
    if (input->rank > MOST_AXES) {
        input->rank = MOST_AXES;
    }
    for (int32_t axis = 0; axis < input->rank; axis++) {
        dimensions[axis] = (lichen_dimension){shape[axis], NULL};
    }
    input->dimensions = dimensions;
}

static lichen_status convert_picture(const Call *call) {
    lichen_picture picture;
    lichen_picture_recipe recipe;
    lichen_value_info input = {0};
    lichen_dimension dimensions[MOST_AXES];
    next_picture(call->request, &picture);
    lichen_status status = next_recipe(call, &recipe);
    if (status != LICHEN_OK) {
        return status;
    }
    bool has_input = next_integer(call->request) != 0;
    if (has_input) {
        next_input(call->request, &input, dimensions);
    }
    lichen_value *tensor =
        lichen_picture_to_tensor(&picture, &recipe, has_input ? &input : NULL, call->error);
    return put_handle(call->reply, tensor, call->error);
}

const Operation picture_operations[] = {
    {"convert picture", convert_picture},
    {NULL, NULL},
};
