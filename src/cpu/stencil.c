#include "cpu/choice.h"

void lc_choose_stencil(const Choice *choice) {
    (void)choice;
}
