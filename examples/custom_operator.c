/* Supplies the operator com.example.Scale, and runs a model that uses it on the numbers 1, 2, 3.
 *
 *     custom_operator model.onnx */
#include <lichen.h>
#include <stdio.h>

static lichen_status scale_shape(void *user_data, lichen_call *call, lichen_error *error) {
    (void)user_data;
    const lichen_view *x = lichen_call_input(call, 0);
    const lichen_view *factor = lichen_call_find_attribute(call, "factor");
    if (x == NULL || x->type != LICHEN_F32 || factor == NULL || factor->type != LICHEN_F32 ||
        factor->count != 1) {
        snprintf(error->message, sizeof error->message, "expected a float32 input and factor");
        return LICHEN_ERROR_INPUT;
    }
    return lichen_call_declare_output(call, 0, x->type, x->shape, x->rank, error);
}

static lichen_status scale_kernel(void *user_data, lichen_call *call, lichen_error *error) {
    (void)user_data;
    (void)error;
    const lichen_view *x = lichen_call_input(call, 0);
    const float *factor = lichen_call_find_attribute(call, "factor")->data;
    const float *numbers = x->data;
    float *scaled = lichen_call_output_data(call, 0);
    for (size_t i = 0; i < x->count; i++) {
        scaled[i] = numbers[i] * *factor;
    }
    return LICHEN_OK;
}

static lichen_model *open_with_scale(const char *path, lichen_error *error) {
    lichen_operator scale = {.struct_size = sizeof scale,
                             .domain = "com.example",
                             .name = "Scale",
                             .shape = scale_shape,
                             .kernel = scale_kernel};
    lichen_model *model = NULL;
    lichen_options *options = lichen_options_create(error);
    if (options != NULL && lichen_options_add_operator(options, &scale, error) == LICHEN_OK) {
        model = lichen_model_open(path, options, error);
    }
    lichen_options_release(options);
    return model;
}

static lichen_status run(lichen_session *session, lichen_error *error) {
    static const float numbers[] = {1, 2, 3};
    static const int64_t shape[] = {3};
    lichen_status status =
        lichen_session_set_input(session, NULL, LICHEN_F32, shape, 1, numbers, error);
    if (status == LICHEN_OK) {
        status = lichen_session_run(session, error);
    }
    const lichen_value *output = lichen_session_output(session, 0);
    for (size_t i = 0; i < lichen_value_count(output); i++) {
        printf("%g\n", ((const float *)lichen_value_data(output))[i]);
    }
    return status;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: custom_operator MODEL\n", stderr);
        return 2;
    }
    lichen_error error;
    lichen_model *model = open_with_scale(argv[1], &error);
    lichen_session *session = model != NULL ? lichen_session_create(model, &error) : NULL;
    int failed = session == NULL || run(session, &error) != LICHEN_OK;
    if (failed) {
        fprintf(stderr, "%s\n", error.message);
    }
    lichen_session_release(session);
    lichen_model_release(model);
    return failed;
}
