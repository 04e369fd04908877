/* Numbers as decimal text, whatever the locale. */
#ifndef LICHEN_BASE_NUMERALS_H
#define LICHEN_BASE_NUMERALS_H

#include "base/types.h"

enum { NUMERAL_CAPACITY = 32 };

/* Floats get eight significant digits, or are "NaN", "INF" or "-INF", as in ONNX Runtime. Returns
 * the length. */
size_t lc_write_numeral(lichen_type type, Number number, char text[NUMERAL_CAPACITY]);

/* Reads a float64, or an int64 or uint64 without its fraction. Spaces may surround it. False if the
 * text is no number, or an integer is out of range. */
bool lc_read_numeral(lichen_type type, lichen_string text, Number *number);

#endif
