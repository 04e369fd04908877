/* Finding an input by its name, and an output by its address. Setting each input does both, so
 * where there are many, a scan would take quadratic time. */
#ifndef LICHEN_RUNTIME_PORT_INDEX_H
#define LICHEN_RUNTIME_PORT_INDEX_H

#include "runtime/program.h"

/* Each part is empty where there are so few that a scan is quicker. */
typedef struct PortIndex {
    Table inputs;
    struct Address *addresses; /* Of the outputs' elements, in rising order. */
    uint64_t run;              /* The one after which those were sorted. */
} PortIndex;

struct Goal;

PortIndex lc_port_index_create(Attempt *attempt, const Signature *signature, size_t output_count);

/* NULL if no input has that name or alias. */
const Port *lc_find_input(const struct Goal *goal, const char *name);

/* The output, if any, that the caller passes by the address of its elements. */
const lichen_value *lc_find_output_holding(lichen_session *session, const void *data);

#endif
