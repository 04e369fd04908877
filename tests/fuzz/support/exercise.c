/* Takes a model past its reader: through planning, to the kernels. */
#include "fuzz.h"

#include <math.h>
#include <string.h>

enum { RUNS = 3, MOST_SIGNATURES = 3, MOST_AXES = 12, MOST_ELEMENTS = 1 << 18 };

/* Mostly small whole numbers, which are valid as sizes, axes and indices. */
static double draw_number(Dice *dice, bool is_wild) {
    static const double wild[] = {-1,    -2,    0.5,          -0.25,         7,
                                  255,   65536, 2147483647.0, -2147483648.0, 4e18,
                                  -9e18, 1e30,  INFINITY,     -INFINITY,     NAN};
    return is_wild && roll(dice, 3) == 0 ? wild[roll(dice, COUNT_OF(wild))] : roll(dice, 4);
}

static lichen_value *draw_strings(Dice *dice, const int64_t *shape, int32_t rank, size_t count) {
    static const char *const words[] = {"",    "a",  "monday",   "A b  c",
                                        "1.5", "-7", "\xC3\xA9", "\xFF"};
    static lichen_string strings[MOST_ELEMENTS];
    for (size_t i = 0; i < count; i++) {
        const char *word = words[roll(dice, COUNT_OF(words))];
        strings[i] = (lichen_string){word, strlen(word)};
    }
    return lichen_value_create(LICHEN_STRING, shape, rank, strings, NULL);
}

static lichen_value *draw_numbers(Dice *dice, lichen_type type, const int64_t *shape,
                                  int32_t rank) {
    lichen_value *reals = lichen_value_create(LICHEN_F64, shape, rank, NULL, NULL);
    double *elements = lichen_value_writable_data(reals);
    size_t count = lichen_value_count(reals);
    bool is_wild = roll(dice, 3) == 0;
    for (size_t i = 0; i < count; i++) {
        elements[i] = draw_number(dice, is_wild);
    }
    lichen_value *tensor = lichen_value_convert(reals, type, NULL);
    lichen_value_release(reals);
    /* Complex numbers are not converted to. */
    return tensor != NULL ? tensor : lichen_value_create(type, shape, rank, NULL, NULL);
}

/* All open sizes of a run are alike, since most models need some of them to agree. */
static lichen_value *draw_tensor(Dice *dice, const lichen_value_info *info, int64_t open_size) {
    int64_t shape[MOST_AXES];
    int32_t rank = info->rank == LICHEN_UNKNOWN ? (int32_t)roll(dice, 5) : info->rank;
    double count = 1;
    if (rank > MOST_AXES) {
        return NULL;
    }
    for (int32_t axis = 0; axis < rank; axis++) {
        shape[axis] = info->rank == LICHEN_UNKNOWN ? LICHEN_UNKNOWN : info->dimensions[axis].size;
        if (shape[axis] < 0) {
            shape[axis] = open_size;
        }
        count *= (double)shape[axis];
    }
    if (count > MOST_ELEMENTS) {
        return NULL;
    }
    if (info->type == LICHEN_STRING) {
        return draw_strings(dice, shape, rank, (size_t)count);
    }
    return draw_numbers(dice, info->type == LICHEN_TYPE_UNKNOWN ? LICHEN_F32 : info->type, shape,
                        rank);
}

static lichen_value *draw_value(Dice *dice, const lichen_value_info *info, int64_t open_size) {
    if (info->item == NULL) {
        return draw_tensor(dice, info, open_size);
    }
    lichen_value *items[2] = {NULL, NULL};
    size_t count = roll(dice, info->kind == LICHEN_SEQUENCE ? 3 : 2);
    if (info->kind == LICHEN_MAP) {
        lichen_dimension length = {open_size, NULL};
        lichen_value_info column = {.type = info->type, .rank = 1, .dimensions = &length};
        items[0] = draw_tensor(dice, &column, open_size);
        column.type = info->item->type;
        items[1] = draw_tensor(dice, &column, open_size);
        count = 2;
    } else {
        for (size_t i = 0; i < count; i++) {
            items[i] = draw_value(dice, info->item, open_size);
        }
    }
    lichen_value *container =
        lichen_value_create_container(info->kind, (const lichen_value *const *)items, count, NULL);
    lichen_value_release(items[0]);
    lichen_value_release(items[1]);
    return container;
}

static void feed(lichen_session *session, const lichen_value_info *input, Dice *dice,
                 int64_t size) {
    lichen_error error;
    lichen_value *value = draw_value(dice, input, size);
    if (lichen_session_set_input_value(session, input->name, value, &error) != LICHEN_OK) {
        check_error(&error);
    }
    lichen_value_release(value);
}

static void run(lichen_session *session, Dice *dice) {
    lichen_error error;
    if (roll(dice, 4) == 0 && lichen_session_prepare(session, &error) != LICHEN_OK) {
        check_error(&error);
    }
    if (lichen_session_run(session, &error) != LICHEN_OK) {
        check_error(&error);
        return;
    }
    for (size_t i = 0; i < lichen_session_output_count(session); i++) {
        read_value(lichen_session_output(session, i));
    }
}

static void run_signatures(const lichen_model *model, lichen_session *session, Dice *dice) {
    for (size_t i = 1; i < lichen_model_signature_count(model) && i < MOST_SIGNATURES; i++) {
        const lichen_signature *signature = lichen_model_signature(model, i);
        lichen_session_select_signature(session, signature->name, NULL);
        for (size_t input = 0; input < signature->input_count; input++) {
            feed(session, signature->inputs[input], dice, 1);
        }
        run(session, dice);
    }
}

/* The second run has the first one's shapes, and so takes its plan with other elements. */
static void run_model(lichen_model *model, Dice *dice) {
    static const int64_t open_sizes[] = {0, 1, 1, 2, 2, 3, 4, 5, 8, 17};
    lichen_session *session = lichen_session_create(model, NULL);
    if (session == NULL) {
        return;
    }
    lichen_session_set_profiling(session, roll(dice, 8) == 0);
    stop_when_slow(session);
    int64_t size = 1 + roll(dice, 3);
    bool is_masked = strcmp(lichen_model_format(model), "dl4j") == 0 && roll(dice, 3) != 0;
    size_t mask_count = is_masked ? lichen_model_default_input_count(model) : 0;
    for (int turn = 0; turn < RUNS; turn++) {
        if (turn > 1) {
            size = open_sizes[roll(dice, COUNT_OF(open_sizes))];
        }
        for (size_t i = 0; i < lichen_model_input_count(model); i++) {
            feed(session, lichen_model_input(model, i), dice, size);
        }
        for (size_t i = 0; i < mask_count; i++) {
            feed(session, lichen_model_default_input(model, i), dice, size);
        }
        run(session, dice);
    }
    run_signatures(model, session, dice);
    stop_when_slow(NULL);
    lichen_session_release(session);
}

static void read_description(const lichen_model *model) {
    static volatile size_t length;
    for (size_t i = 0; i < lichen_model_output_count(model); i++) {
        length += strlen(lichen_model_output(model, i)->name);
    }
    for (size_t i = 0; i < lichen_model_metadata_count(model); i++) {
        const lichen_metadata *entry = lichen_model_metadata(model, i);
        length += strlen(entry->key) + strlen(entry->value);
    }
    for (size_t i = 0; i < lichen_model_operator_count(model); i++) {
        const lichen_operator_use *use = lichen_model_operator(model, i);
        length += strlen(use->domain) + strlen(use->name);
    }
    for (size_t i = 0; i < lichen_model_warning_count(model); i++) {
        length += strlen(lichen_model_warning(model, i));
    }
}

/* An archive is a Deeplearning4j model, which may stream and may have a normaliser to apply. */
static lichen_model *open_model(const uint8_t *bytes, size_t size, lichen_options *options,
                                Dice *dice, lichen_error *error) {
    if (size >= 2 && memcmp(bytes, "PK", 2) == 0) {
        lichen_options_set(options, LICHEN_OPTION_STREAM, roll(dice, 4) == 0, NULL);
        lichen_options_set(options, LICHEN_OPTION_NORMALIZE, roll(dice, 8) != 0, NULL);
        lichen_model *model = lichen_model_open_memory(bytes, size, LICHEN_BORROW, options, error);
        if (model != NULL || error->code != LICHEN_ERROR_ARGUMENT) {
            return model;
        }
        lichen_options_set(options, LICHEN_OPTION_NORMALIZE, 0, NULL);
    }
    return lichen_model_open_memory(bytes, size, LICHEN_BORROW, options, error);
}

void exercise_model(const uint8_t *bytes, size_t size) {
    Dice dice = dice_for(bytes, size);
    ration_memory();
    lichen_options *options = lichen_options_create(NULL);
    lichen_options_set(options, LICHEN_OPTION_THREADS, 1, NULL);
    lichen_options_set(options, LICHEN_OPTION_SEED, 1, NULL);
    lichen_options_set(options, LICHEN_OPTION_REWRITES, roll(&dice, 8) != 0, NULL);
    lichen_options_set(options, LICHEN_OPTION_ALLOW_UNSUPPORTED, roll(&dice, 8) == 0, NULL);
    lichen_error error;
    lichen_model *model = open_model(bytes, size, options, &dice, &error);
    lichen_options_release(options);
    if (model == NULL) {
        check_error(&error);
        return;
    }
    read_description(model);
    run_model(model, &dice);
    lichen_model_release(model);
}
