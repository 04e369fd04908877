/* Runs a classifier on a .npy file, and prints the class with the highest score. */
#include <lichen.h>

#include <stdio.h>

static size_t best_class(const lichen_value *output) {
    const float *scores = lichen_value_data(output);
    size_t best = 0;
    for (size_t i = 1; i < lichen_value_count(output); i++) {
        if (scores[i] > scores[best]) {
            best = i;
        }
    }
    return best;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: classify MODEL INPUT.npy\n");
        return 2;
    }
    lichen_error error;
    lichen_model *model = lichen_model_open(argv[1], NULL, &error);
    lichen_session *session = model != NULL ? lichen_session_create(model, &error) : NULL;
    lichen_tensor_file *file = session != NULL ? lichen_tensor_file_open(argv[2], &error) : NULL;
    const lichen_value *input = lichen_tensor_file_value(file, 0);

    int status = 1;
    if (file == NULL || lichen_session_set_input_value(session, NULL, input, &error) != LICHEN_OK ||
        lichen_session_run(session, &error) != LICHEN_OK) {
        fprintf(stderr, "%s\n", error.message);
    } else if (lichen_value_type(lichen_session_output(session, 0)) != LICHEN_F32) {
        fprintf(stderr, "the model's first output is not float32\n");
    } else {
        printf("%d\n", (int)best_class(lichen_session_output(session, 0)));
        status = 0;
    }
    lichen_tensor_file_release(file);
    lichen_session_release(session);
    lichen_model_release(model);
    return status;
}
