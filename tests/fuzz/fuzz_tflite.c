/* TensorFlow Lite models, changed mostly as trees and sometimes as bytes. */
#include "fuzz.h"
#include "tflite_mutations.h"
#include "vast_inputs.h"

enum { MOST_CHANGES = 3 };

typedef struct Mutating {
    Attempt attempt;
    Dice dice;
    uint8_t *bytes;
    size_t size;
    size_t capacity;
    Part model;
} Mutating;

static void change_once(void *context) {
    Mutating *mutating = context;
    mutate_tflite_tree(&mutating->attempt, &mutating->dice, &mutating->model);
}

static void mutate(void *context) {
    Mutating *mutating = context;
    Attempt *attempt = &mutating->attempt;
    FileContent content = {mutating->bytes, mutating->size, CONTENT_BORROWED};
    mutating->model = read_tflite_tree(attempt, &content);
    for (uint32_t left = 1 + roll(&mutating->dice, MOST_CHANGES); left > 0; left--) {
        if (!lc_attempt(attempt, change_once, mutating)) {
            lc_attempt(attempt, change_once, mutating);
        }
    }
    mutating->size =
        write_tflite_tree(attempt, &mutating->model, mutating->bytes, mutating->capacity);
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed) {
    Arena arena = {0};
    lichen_error error;
    Mutating mutating = {{&arena, &error, NULL}, {seed}, bytes, size, .capacity = capacity};
    ration_memory();
    bool is_changed =
        roll(&mutating.dice, 5) != 0 && lc_attempt(&mutating.attempt, mutate, &mutating);
    lc_arena_release(&arena);
    return is_changed ? mutating.size : LLVMFuzzerMutate(bytes, size, capacity);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    exercise_model(bytes, size);
    plan_for_vast_inputs(bytes, size);
    return 0;
}
