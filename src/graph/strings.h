/* Elementwise primitives on strings. Their operands broadcast. */
#ifndef LICHEN_GRAPH_STRINGS_H
#define LICHEN_GRAPH_STRINGS_H

#include "base/regex.h"
#include "graph/graph.h"

Tensor *lc_strings_equal(Graph *graph, Tensor *a, Tensor *b);
Tensor *lc_strings_join(Graph *graph, Tensor *a, Tensor *b);

/* The regex must last as long as the model. */
Tensor *lc_strings_match(Graph *graph, Tensor *strings, const Regex *regex);

/* See numerals.h for the spelling, and for the types that can be read. A string that is no number
 * fails the run. */
Tensor *lc_strings_from_numbers(Graph *graph, Tensor *numbers);
Tensor *lc_strings_to_numbers(Graph *graph, Tensor *strings, lichen_type type);

#endif
