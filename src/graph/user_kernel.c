#include "graph/user_kernel.h"

const Primitive lc_user_kernel_primitive = {.name = "user_kernel"};
