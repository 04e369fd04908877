#include "graph/stencil.h"

const Primitive lc_stencil_primitive = {.name = "stencil"};
