#define _GNU_SOURCE
#include "os/os.h"

#include <sys/mman.h>
#include <unistd.h>

/* The headers of glibc 2.12 lack it, but the kernel that the library meets may not. */
#if defined(__linux__) && !defined(MADV_HUGEPAGE)
#define MADV_HUGEPAGE 14
#endif

enum { HUGE_PAGE_BYTES = 2 << 20 };

static size_t page_bytes(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

static size_t distance_to_multiple(uintptr_t number, size_t unit) {
    return (unit - number % unit) % unit;
}

static char *map_zeros(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

#ifdef MADV_HUGEPAGE
/* A huge page must be aligned to its size, so this maps one too many and trims both ends. */
static char *map_huge_zeros(size_t size) {
    if (size > SIZE_MAX / 2) {
        return NULL;
    }
    size_t kept = size + distance_to_multiple(size, page_bytes());
    char *mapped = map_zeros(kept + HUGE_PAGE_BYTES);
    if (mapped == NULL) {
        return NULL;
    }
    size_t lead = distance_to_multiple((uintptr_t)mapped, HUGE_PAGE_BYTES);
    if (lead > 0) {
        munmap(mapped, lead);
    }
    munmap(mapped + lead + kept, HUGE_PAGE_BYTES - lead);
    madvise(mapped + lead, kept, MADV_HUGEPAGE);
    return mapped + lead;
}
#endif

void *lc_os_pages_allocate(size_t size) {
#ifdef MADV_HUGEPAGE
    if (size >= HUGE_PAGE_BYTES) {
        return map_huge_zeros(size);
    }
#endif
    return map_zeros(size);
}

void lc_os_pages_free(void *pages, size_t size) {
    if (pages != NULL) {
        munmap(pages, size);
    }
}

void lc_os_file_evict(const void *start, size_t size) {
    size_t page = page_bytes();
    size_t lead = distance_to_multiple((uintptr_t)start, page);
    if (size >= lead + page) {
        madvise((char *)start + lead, (size - lead) / page * page, MADV_DONTNEED);
    }
}
