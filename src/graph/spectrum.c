#include "graph/spectrum.h"

const Primitive lc_spectrum_primitive = {.name = "spectrum"};
