/* Turning samples as a file stores them into those that lichen works on. */
#ifndef LICHEN_CLI_IMAGE_SAMPLES_H
#define LICHEN_CLI_IMAGE_SAMPLES_H

#include "lichen.h"

#include <stdbool.h>

typedef enum NumberKind { UNSIGNED_INTEGERS, SIGNED_INTEGERS, REALS } NumberKind;

/* Whole bytes are in this machine's order. Other widths are packed from the highest bit down. */
typedef struct Coding {
    NumberKind kind;
    int bits;
    /* If not NULL, each unsigned number stands for so many samples from this table. */
    const uint16_t *table;
    int table_bands;
    lichen_type type; /* Of the results. */
} Coding;

bool is_supported(const Coding *coding);

/* The narrowest type that serves. */
lichen_type usual_type(const Coding *coding);

bool may_lose_digits(const Coding *coding);

/* Whether the stored samples are the results already. */
bool is_verbatim(const Coding *coding);

/* Doubles that are too large for float32 become its largest, since no-data values often are. */
float narrow_real(double value);

/* Decodes `count` numbers, from the one at `first`. */
void decode_samples(const Coding *coding, const void *stored, int64_t first, int64_t count,
                    void *samples);

double load_sample(lichen_type type, const void *samples, int64_t index);
void store_sample(lichen_type type, void *samples, int64_t index, double value);

/* Steps are in samples. */
void copy_band(lichen_type type, const void *from, int64_t from_step, void *to, int64_t to_step,
               int64_t count);

/* Whether a sample of that type can have the value. */
bool can_hold(lichen_type type, double value);

#endif
