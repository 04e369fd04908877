#pragma once
#include <sys/types.h>

typedef struct {
    unsigned long bits[16];
} cpu_set_t;

int sched_getaffinity(pid_t, size_t, cpu_set_t *);
int sched_yield(void);
int __sched_cpucount(size_t, const cpu_set_t *);
#define CPU_COUNT_S __sched_cpucount
