/* Deeplearning4j networks. An input is a configuration and then, after a zero, perhaps a
 * normaliser. It is packed with as many parameters as it needs, so that it goes on to be planned
 * and run. */
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "dl4j/stream.h"
#include "dl4j_archive.h"
#include "dl4j_mutations.h"
#include "vast_inputs.h"

enum { MOST_PARAMETERS = 1 << 15 };

typedef struct Work {
    Attempt attempt;
    Dice dice;
    lichen_string input;
    lichen_string donor;
    lichen_string result;
} Work;

static lichen_string configuration_of(lichen_string input) {
    const char *end = memchr(input.bytes, '\0', input.size);
    return (lichen_string){input.bytes, end != NULL ? (size_t)(end - input.bytes) : input.size};
}

/* ---- Running -------------------------------------------------------------------------------- */

/* The library says how many, when it gets too few. */
static int64_t count_parameters(lichen_string archive) {
    static const char words[] = "holds 0 parameters, but the configuration needs ";
    lichen_error error;
    lichen_model *model =
        lichen_model_open_memory(archive.bytes, archive.size, LICHEN_BORROW, NULL, &error);
    const char *found = model == NULL ? strstr(error.message, words) : NULL;
    lichen_model_release(model);
    int64_t count = found != NULL ? strtoll(found + strlen(words), NULL, 10) : 0;
    return count <= MOST_PARAMETERS ? count : 0;
}

static void pack(void *context) {
    Work *work = context;
    Attempt *attempt = &work->attempt;
    Dl4jModel model = {configuration_of(work->input), .type_name = "FLOAT"};
    if (model.configuration.size < work->input.size) {
        size_t start = model.configuration.size + 1;
        model.normalizer = (lichen_string){work->input.bytes + start, work->input.size - start};
    }
    const Json *root = lc_json_parse(attempt, attempt->arena, model.configuration);
    const Json *type = lc_json_member(root, "dataType");
    model.is_old = type == NULL || type->kind != JSON_STRING;
    if (!model.is_old && lc_nd4j_float_type(type->text.bytes) != LICHEN_TYPE_UNKNOWN) {
        model.type_name = type->text.bytes;
    }
    model.parameter_count = count_parameters(write_dl4j_archive(attempt, &model));
    work->result = write_dl4j_archive(attempt, &model);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Arena arena = {0};
    lichen_error error;
    Work work = {{&arena, &error, NULL}, .input = {(const char *)bytes, size}};
    ration_memory();
    if (lc_attempt(&work.attempt, pack, &work)) {
        exercise_model((const uint8_t *)work.result.bytes, work.result.size);
        plan_for_vast_inputs((const uint8_t *)work.result.bytes, work.result.size);
    } else {
        check_error(&error);
    }
    lc_arena_release(&arena);
    return 0;
}

/* ---- Mutating ------------------------------------------------------------------------------- */

static void mutate(void *context) {
    Work *work = context;
    work->result = mutate_configuration(&work->attempt, &work->dice, configuration_of(work->input),
                                        configuration_of(work->donor));
}

/* The child, which may be `first` itself, keeps that one's normaliser. */
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *child, size_t capacity,
                                 unsigned seed) {
    Arena arena = {0};
    lichen_error error;
    Work work = {{&arena, &error, NULL},
                 {seed},
                 .input = {(const char *)first, first_size},
                 .donor = {(const char *)second, second_size}};
    size_t rest = first_size - configuration_of(work.input).size;
    size_t size = 0;
    ration_memory();
    if (lc_attempt(&work.attempt, mutate, &work) && work.result.size + rest <= capacity) {
        size = work.result.size + rest;
        memmove(child + work.result.size, first + first_size - rest, rest);
        memcpy(child, work.result.bytes, work.result.size);
    }
    lc_arena_release(&arena);
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed) {
    Dice dice = {seed};
    size_t start = configuration_of((lichen_string){(const char *)bytes, size}).size + 1;
    if (start < size && roll(&dice, 2) == 0) {
        return start + LLVMFuzzerMutate(bytes + start, size - start, capacity - start);
    }
    size_t changed_size = 0;
    if (roll(&dice, 5) != 0) {
        changed_size = LLVMFuzzerCustomCrossOver(bytes, size, bytes, size, bytes, capacity, seed);
    }
    return changed_size > 0 ? changed_size : LLVMFuzzerMutate(bytes, size, capacity);
}
