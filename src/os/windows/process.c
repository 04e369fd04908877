/* What the system tells a process: the time, its environment, and its share of the machine. */
#include "os/memory.h"
#include "os/os.h"
#include "os/windows/system.h"

uint64_t lc_os_nanoseconds(void) {
    LARGE_INTEGER counter;
    LARGE_INTEGER frequency;
    QueryPerformanceCounter(&counter);
    QueryPerformanceFrequency(&frequency);
    uint64_t ticks = (uint64_t)counter.QuadPart;
    uint64_t per_second = (uint64_t)frequency.QuadPart;
    return ticks / per_second * 1000000000 + ticks % per_second * 1000000000 / per_second;
}

/* Not getenv, whose text is not UTF-8, and which misses changes made by another C runtime. */
bool lc_os_environment(const char *name, char *text, size_t capacity) {
    wchar_t *wide_name = widen(name);
    wchar_t *value = allocate_wide(capacity);
    bool found = false;
    if (wide_name != NULL && value != NULL) {
        DWORD length = GetEnvironmentVariableW(wide_name, value, (DWORD)capacity);
        found = length > 0 && length < capacity && narrow(value, text, capacity);
    }
    free(value);
    free(wide_name);
    return found;
}

bool lc_os_environment_has(const char *name) {
    wchar_t *wide_name = widen(name);
    bool found = wide_name != NULL && GetEnvironmentVariableW(wide_name, NULL, 0) > 0;
    free(wide_name);
    return found;
}

int lc_os_cpu_count(void) {
    DWORD_PTR process_mask = 0;
    DWORD_PTR system_mask = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &process_mask, &system_mask);
    int count = 0;
    for (DWORD_PTR mask = process_mask; mask != 0; mask &= mask - 1) {
        count++;
    }
    /* A process that spans several groups of processors has no mask. */
    if (count == 0) {
        count = (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    }
    return count < 1 ? 1 : count;
}

static uint64_t lesser(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

int64_t lc_os_memory_bytes(void) {
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    uint64_t bytes = GlobalMemoryStatusEx(&status) ? status.ullTotalPhys : INT64_MAX;
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION job = {0};
    if (QueryInformationJobObject(NULL, JobObjectExtendedLimitInformation, &job, sizeof job,
                                  NULL)) {
        DWORD limits = job.BasicLimitInformation.LimitFlags;
        if ((limits & JOB_OBJECT_LIMIT_JOB_MEMORY) != 0) {
            bytes = lesser(bytes, job.JobMemoryLimit);
        }
        if ((limits & JOB_OBJECT_LIMIT_PROCESS_MEMORY) != 0) {
            bytes = lesser(bytes, job.ProcessMemoryLimit);
        }
    }
    return (int64_t)bytes;
}
