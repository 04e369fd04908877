/* The memory that a segment runs in: the arena, the scratch, and its outputs' values. */
#ifndef LICHEN_RUNTIME_STORAGE_H
#define LICHEN_RUNTIME_STORAGE_H

#include "runtime/session.h"

/* Gives each output a value, and fills in the segment's bases. */
bool lc_storage_open(lichen_session *session, const Segment *segment, lichen_error *error);

/* Steps move only the addresses of strings. This gives the outputs their own bytes. */
bool lc_storage_own_strings(lichen_session *session, const Segment *segment, lichen_error *error);

/* Follows lc_storage_open, whether or not that succeeded. */
void lc_storage_close(lichen_session *session, const Segment *segment);

#endif
