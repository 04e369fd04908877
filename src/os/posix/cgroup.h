/* What Linux's control groups allow, as set by Docker, Kubernetes or YARN. */
#ifndef LICHEN_OS_POSIX_CGROUP_H
#define LICHEN_OS_POSIX_CGROUP_H

#include <stdint.h>

/* The tightest quota on this process's group and its ancestors, in processors, rounded up; or
 * INT_MAX if there is none. `root` goes before every path: "" for the system, or a mock tree. */
int lc_cgroup_cpu_quota(const char *root);

/* Likewise the tightest limit on memory, in bytes; or INT64_MAX. */
int64_t lc_cgroup_memory_limit(const char *root);

#endif
