#include "cpu/choice.h"

void lc_choose_cooccurrence(const Choice *choice) {
    (void)choice;
}
