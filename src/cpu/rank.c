#include "cpu/choice.h"

void lc_choose_rank(const Choice *choice) {
    (void)choice;
}
