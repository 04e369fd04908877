#include "opencl/draft.h"

const char *lc_cl_choose_rank(const ClChoice *choice) {
    (void)choice;
    return UNUSUAL_TYPE;
}
