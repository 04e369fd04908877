#include "base/types.h"
#include "cpu/cpu.h"

const char *lichen_version(void) {
    return LICHEN_VERSION;
}

const char *lichen_cpu_instruction_set(void) {
    return lc_cpu_chosen_kernels()->name;
}

const char *lichen_type_name(lichen_type type) {
    return type_name(type);
}

size_t lichen_type_size(lichen_type type) {
    return (size_t)type_size(type);
}
