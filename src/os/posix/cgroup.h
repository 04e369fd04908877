/* The processor time that Linux's control groups allow, as set by Docker, Kubernetes or YARN. */
#ifndef LICHEN_OS_POSIX_CGROUP_H
#define LICHEN_OS_POSIX_CGROUP_H

/* The tightest quota on this process's group and its ancestors, in processors, rounded up; or
 * INT_MAX if there is none. `root` goes before every path: "" for the system, or a mock tree. */
int lc_cgroup_cpu_quota(const char *root);

#endif
