/* Single elements of tensors. */
#ifndef LICHEN_CLI_ELEMENTS_H
#define LICHEN_CLI_ELEMENTS_H

#include "json.h"
#include "lichen.h"

/* Whether it is a tensor of bools, integers or floats. */
bool is_numeric(const lichen_value *value);
bool is_real(lichen_type type);

/* Reads a numeric tensor as doubles, a strip at a time. Start it with only its tensor. */
typedef struct Numbers {
    const lichen_value *tensor;
    size_t start;
    size_t count;
    double strip[256];
} Numbers;

double number_at(Numbers *numbers, size_t index);

/* These take a tensor of strings too. Integers are exact. */
const char *element_text(const lichen_value *tensor, size_t index);
void write_element(Json *json, const char *key, const lichen_value *tensor, size_t index);

/* As lichen_value_wrap, but a failure ends the command. */
lichen_value *wrap_elements(lichen_type type, const int64_t *shape, int32_t rank, const void *data);

#endif
