/* A guarded block is a page that records its size, a guard page, the data, and a guard page. */
#define _GNU_SOURCE
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32

#include <windows.h>

static size_t page_size(void) {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwPageSize;
}

static char *map_pages(size_t size) {
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

static bool forbid_pages(char *start, size_t size) {
    DWORD before = 0;
    return VirtualProtect(start, size, PAGE_NOACCESS, &before) != 0;
}

static void unmap_pages(char *start, size_t size) {
    (void)size;
    VirtualFree(start, 0, MEM_RELEASE);
}

#else

#include <sys/mman.h>
#include <unistd.h>

static size_t page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

static char *map_pages(size_t size) {
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

static bool forbid_pages(char *start, size_t size) {
    return mprotect(start, size, PROT_NONE) == 0;
}

static void unmap_pages(char *start, size_t size) {
    munmap(start, size);
}

#endif

void *guarded_allocate(size_t size, bool flush_with_end) {
    size_t page = page_size();
    size_t data_size = (size + page - 1) / page * page;
    size_t block_size = data_size + 3 * page;
    char *block = map_pages(block_size);
    if (block == NULL || !forbid_pages(block + page, page) ||
        !forbid_pages(block + block_size - page, page)) {
        fprintf(stderr, "cannot allocate a guarded buffer of %zu bytes\n", size);
        abort();
    }
    memcpy(block, &block_size, sizeof block_size);
    char *data = block + 2 * page;
    memset(data, 0xFF, data_size);
    return flush_with_end ? data + data_size - size : data;
}

void guarded_free(void *buffer) {
    if (buffer == NULL) {
        return;
    }
    size_t page = page_size();
    char *data = (char *)buffer - (uintptr_t)buffer % page;
    char *block = data - 2 * page;
    size_t block_size = 0;
    memcpy(&block_size, block, sizeof block_size);
    unmap_pages(block, block_size);
}
