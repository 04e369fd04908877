#include "os/os.h"
#include "os/windows/system.h"

enum { PAGE_BYTES = 4096 };

/* Large pages need a privilege that processes seldom have. */
void *lc_os_pages_allocate(size_t size) {
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void lc_os_pages_free(void *pages, size_t size) {
    (void)size;
    if (pages != NULL) {
        VirtualFree(pages, 0, MEM_RELEASE);
    }
}

/* Unlocking pages that are not locked takes them out of the working set. */
void lc_os_file_evict(const void *start, size_t size) {
    size_t lead = (PAGE_BYTES - (uintptr_t)start % PAGE_BYTES) % PAGE_BYTES;
    if (size >= lead + PAGE_BYTES) {
        VirtualUnlock((char *)start + lead, (size - lead) / PAGE_BYTES * PAGE_BYTES);
    }
}
