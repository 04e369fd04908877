/* Windows has no fork. */
#include "os/fork.h"

void lc_os_hold_forks(void) {
}

void lc_os_allow_forks(void) {
}
