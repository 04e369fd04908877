/* What the fuzzers share. */
#ifndef LICHEN_TESTS_FUZZ_H
#define LICHEN_TESTS_FUZZ_H

#include "base/compiler.h"
#include "lichen.h"

/* libFuzzer's interface. A fuzzer defines the first, and may define the next two. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *child, size_t capacity,
                                 unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);

/* Ends the process with a finding. */
NORETURN void report_finding(const char *format, ...) PRINTF_LIKE(1);

/* A failure must have a code, and a message of one line of valid UTF-8. */
void check_error(const lichen_error *error);

/* Reads all of a value, so that a sanitizer sees any part that is not there. */
void read_value(const lichen_value *value);

/* Makes allocations fail past a budget for one input, so that a large shape is no finding. */
void ration_memory(void);

/* A valid model may plan or run for ever, so only ignoring a cancel is a finding. Call it with NULL
 * before the session is released. */
void stop_when_slow(lichen_session *session);

/* Numbers that depend only on the seed. Returns one from 0 to `limit` - 1. */
typedef struct Dice {
    uint64_t state;
} Dice;

Dice dice_for(const uint8_t *bytes, size_t size);
uint32_t roll(Dice *dice, uint32_t limit);

/* Opens a model of any format, reads what it says of itself, and plans and runs it on inputs of
 * several shapes. A run that takes long is cancelled. */
void exercise_model(const uint8_t *bytes, size_t size);

#endif
