#include "specimen.h"

#include "base/hash.h"

#include <string.h>

enum { MOST_AXES = 8, MOST_ELEMENTS = 1 << 16, MOST_STRINGS = 256 };

const Specimen specimens[SPECIMEN_COUNT] = {
    {STRESS_MODELS "rich.onnx", "rich.onnx.data", 0},
    {STRESS_MODELS "rich.tflite", NULL, 0},
    {DL4J_FIXTURES "lenet.zip", NULL, 0},
    {DL4J_FIXTURES "video_stream.zip", NULL, LICHEN_OPTION_STREAM},
    {DL4J_FIXTURES "standardize_pictures_normalized.zip", NULL, LICHEN_OPTION_NORMALIZE},
};

lichen_options *options_for(const Specimen *specimen, lichen_error *error) {
    lichen_options *options = lichen_options_create(error);
    lichen_options_set(options, LICHEN_OPTION_THREADS, 3, NULL);
    lichen_options_set(options, LICHEN_OPTION_SEED, 1, NULL);
    if (specimen->option != 0) {
        lichen_options_set(options, specimen->option, 1, NULL);
    }
    return options;
}

lichen_model *open_specimen(const Specimen *specimen, lichen_error *error) {
    lichen_options *options = options_for(specimen, error);
    lichen_model *model =
        options == NULL ? NULL : lichen_model_open(specimen->path, options, error);
    lichen_options_release(options);
    return model;
}

/* ---- Inputs --------------------------------------------------------------------------------- */

static lichen_value *make_strings(const int64_t *shape, int32_t rank, size_t count) {
    static const char *const words[] = {"moss", "a fern", "", "flechte \xC3\xBC", "moss"};
    lichen_string strings[MOST_STRINGS];
    if (count > MOST_STRINGS) {
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        const char *word = words[i % COUNT_OF(words)];
        strings[i] = (lichen_string){word, strlen(word)};
    }
    return lichen_value_create(LICHEN_STRING, shape, rank, strings, NULL);
}

/* From 0 to 1.5, so that integers are valid as most indices. */
static lichen_value *make_numbers(lichen_type type, const int64_t *shape, int32_t rank) {
    lichen_value *reals = lichen_value_create(LICHEN_F64, shape, rank, NULL, NULL);
    double *elements = lichen_value_writable_data(reals);
    size_t count = lichen_value_count(reals);
    for (size_t i = 0; i < count; i++) {
        elements[i] = (double)((i * 5 + 9) % 13) / 8;
    }
    lichen_value *tensor = lichen_value_convert(reals, type, NULL);
    lichen_value_release(reals);
    return tensor;
}

static lichen_value *make_input(const lichen_value_info *input, int64_t batch, int64_t size) {
    if (input->kind != LICHEN_TENSOR || input->rank < 0 || input->rank > MOST_AXES) {
        return NULL;
    }
    int64_t shape[MOST_AXES];
    double count = 1;
    for (int32_t axis = 0; axis < input->rank; axis++) {
        int64_t declared = input->dimensions[axis].size;
        int64_t open_size = axis == 0 ? batch : size;
        shape[axis] = declared == LICHEN_UNKNOWN ? open_size : declared;
        count *= (double)shape[axis];
    }
    if (count > MOST_ELEMENTS) {
        return NULL;
    }
    return input->type == LICHEN_STRING ? make_strings(shape, input->rank, (size_t)count)
                                        : make_numbers(input->type, shape, input->rank);
}

Inputs make_inputs(const Specimen *specimen, const lichen_model *model, int64_t size) {
    int64_t batch = specimen->option == LICHEN_OPTION_STREAM ? 2 : size;
    Inputs inputs = {0};
    for (size_t i = 0; i < lichen_model_input_count(model) && i < MOST_INPUTS; i++) {
        inputs.values[i] = make_input(lichen_model_input(model, i), batch, size);
    }
    return inputs;
}

void release_inputs(Inputs *inputs) {
    for (size_t i = 0; i < MOST_INPUTS; i++) {
        lichen_value_release(inputs->values[i]);
    }
}

lichen_status feed(lichen_session *session, const lichen_model *model, const Inputs *inputs,
                   lichen_error *error) {
    lichen_status status = LICHEN_OK;
    for (size_t i = 0; i < MOST_INPUTS && status == LICHEN_OK; i++) {
        if (inputs->values[i] != NULL) {
            const char *name = lichen_model_input(model, i)->name;
            status = lichen_session_set_input_value(session, name, inputs->values[i], error);
        }
    }
    return status;
}

/* ---- Results -------------------------------------------------------------------------------- */

uint64_t digest_value(const lichen_value *value) {
    size_t count = lichen_value_count(value);
    lichen_type type = lichen_value_type(value);
    uint64_t digest = hash_word(count, (uint64_t)type);
    if (lichen_value_kind(value) != LICHEN_TENSOR) {
        for (size_t i = 0; i < count; i++) {
            digest = hash_word(digest, digest_value(lichen_value_item(value, i)));
        }
        return digest;
    }
    for (int32_t axis = 0; axis < lichen_value_rank(value); axis++) {
        digest = hash_word(digest, (uint64_t)lichen_value_shape(value)[axis]);
    }
    if (type != LICHEN_STRING) {
        return lc_hash_bytes(digest, lichen_value_data(value), count * lichen_type_size(type));
    }
    const lichen_string *strings = lichen_value_data(value);
    for (size_t i = 0; i < count; i++) {
        digest = lc_hash_bytes(digest, strings[i].bytes, strings[i].size);
    }
    return digest;
}

uint64_t digest_outputs(const lichen_session *session) {
    uint64_t digest = 0;
    for (size_t i = 0; i < lichen_session_output_count(session); i++) {
        digest = hash_word(digest, digest_value(lichen_session_output(session, i)));
    }
    return digest;
}

bool rehearse(Script *script, const Specimen *specimen, lichen_error *error) {
    static const int64_t sizes[TURNS] = {2, 2, 5, 2};
    *script = (Script){0};
    lichen_model *model = open_specimen(specimen, error);
    lichen_session *session = model == NULL ? NULL : lichen_session_create(model, error);
    bool has_run = session != NULL;
    for (size_t turn = 0; turn < TURNS && has_run; turn++) {
        script->inputs[turn] = make_inputs(specimen, model, sizes[turn]);
        has_run = feed(session, model, &script->inputs[turn], error) == LICHEN_OK &&
                  lichen_session_run(session, error) == LICHEN_OK;
        script->digests[turn] = digest_outputs(session);
    }
    lichen_session_release(session);
    lichen_model_release(model);
    return has_run;
}

void release_script(Script *script) {
    for (size_t turn = 0; turn < TURNS; turn++) {
        release_inputs(&script->inputs[turn]);
    }
}
