/* What the system tells a process: the time, its environment, and its share of the machine. */
#define _GNU_SOURCE
#include "os/memory.h"
#include "os/os.h"
#include "os/posix/cgroup.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

uint64_t lc_os_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

bool lc_os_environment(const char *name, char *text, size_t capacity) {
    const char *value = getenv(name);
    size_t length = value == NULL ? 0 : strlen(value);
    if (length == 0 || length >= capacity) {
        return false;
    }
    memcpy(text, value, length + 1);
    return true;
}

bool lc_os_environment_has(const char *name) {
    return getenv(name) != NULL;
}

static int allowed_processors(void) {
#ifdef __linux__
    /* One set holds 1,024 processors, and the call fails if the kernel allows for more. */
    cpu_set_t sets[8] = {0};
    if (sched_getaffinity(0, sizeof sets, sets) == 0) {
        return CPU_COUNT_S(sizeof sets, sets);
    }
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online < 1 ? 1 : (int)online;
}

int lc_os_cpu_count(void) {
    int allowed = allowed_processors();
    int quota = lc_cgroup_cpu_quota("");
    return quota < allowed ? quota : allowed;
}

int64_t lc_os_memory_bytes(void) {
    int64_t pages = sysconf(_SC_PHYS_PAGES);
    int64_t physical = pages > 0 ? pages * sysconf(_SC_PAGESIZE) : INT64_MAX;
    int64_t allowed = lc_cgroup_memory_limit("");
    return allowed < physical ? allowed : physical;
}
