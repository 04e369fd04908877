/* Single elements of tensors. */
#ifndef LICHEN_CLI_ELEMENTS_H
#define LICHEN_CLI_ELEMENTS_H

#include "json.h"
#include "lichen.h"

/* Whether the command can read its elements as numbers: bools, integers and floats of a byte or
 * more, other than the 8-bit floats. */
bool is_numeric(const lichen_value *value);

double number_at(const lichen_value *tensor, size_t index);

/* These take a tensor of strings too. Integers are exact. */
const char *element_text(const lichen_value *tensor, size_t index);
void write_element(Json *json, const char *key, const lichen_value *tensor, size_t index);

#endif
