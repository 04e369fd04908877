/* The free stretches of an arena that has no end. Each call takes logarithmic time. */
#ifndef LICHEN_RUNTIME_GAPS_H
#define LICHEN_RUNTIME_GAPS_H

#include "base/attempt.h"

typedef struct Gap Gap;

/* All of it is free at first. */
Gap *lc_gaps_create(Attempt *attempt);

/* Takes the start of the lowest gap that fits, and returns its offset. Less than 2^62 bytes may be
 * taken in all. */
int64_t lc_gaps_take(Gap **gaps, int64_t size);

void lc_gaps_give_back(Attempt *attempt, Gap **gaps, int64_t offset, int64_t size);

#endif
