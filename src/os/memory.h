#ifndef LICHEN_OS_MEMORY_H
#define LICHEN_OS_MEMORY_H

#include <stdint.h>

/* The machine's physical memory, or less if the process's cgroup or job allows less. INT64_MAX if
 * the system does not say. */
int64_t lc_os_memory_bytes(void);

#endif
