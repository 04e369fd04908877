#include "cpu/choice.h"

void lc_choose_spectrum(const Choice *choice) {
    (void)choice;
}
