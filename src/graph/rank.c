#include "graph/rank.h"

const Primitive lc_rank_primitive = {.name = "rank"};
