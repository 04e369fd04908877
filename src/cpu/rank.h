/* What rank filters and local binary patterns need on the CPU, for those who budget memory. */
#ifndef LICHEN_CPU_RANK_H
#define LICHEN_CPU_RANK_H

#include "graph/lbp.h"

/* The most scratch memory that a thread takes, for any crop of an image of that shape. */
int64_t lc_cpu_rank_bytes(RankOp op, RankWindow window, lichen_type type, const Shape *image);
int64_t lc_cpu_lbp_bytes(double radius, const Shape *image);

#endif
