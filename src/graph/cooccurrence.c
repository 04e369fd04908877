#include "graph/cooccurrence.h"

const Primitive lc_cooccurrence_primitive = {.name = "cooccurrence"};
