/* Stands between the library and the system, by the linker's --wrap, to fail calls and to keep a
 * ledger of what is held. Where the build cannot wrap calls, there is no ledger. */
#define _GNU_SOURCE
#include "faults.h"

#ifdef LICHEN_WRAPS_CALLS

#include "base/arena.h"
#include "harness.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* tests/CMakeLists.txt finds the names in these lines. */
#define WRAP(name) __typeof__(name) __real_##name, __wrap_##name
/* NOLINTBEGIN(misc-use-internal-linkage) */
WRAP(lc_arena_allocate);
WRAP(malloc);
WRAP(free);
WRAP(mmap);
WRAP(mmap64);
WRAP(munmap);
WRAP(fopen);
WRAP(fclose);
WRAP(open64);
WRAP(mkostemp64);
WRAP(fstat64);
WRAP(read);
WRAP(close);
WRAP(pthread_create);
WRAP(pthread_join);
/* NOLINTEND(misc-use-internal-linkage) */

enum { MOST_BLOCKS = 1 << 16 };

/* Only the main thread takes anything in a trial. Blocks are listed and not just counted, since the
 * C library also hands out some that go to free(). */
static struct {
    bool is_open;
    int64_t pages;
    int64_t files;
    int64_t threads;
    size_t block_count;
    void *blocks[MOST_BLOCKS];
} ledger;

void open_ledger(void) {
    ledger.pages = ledger.files = ledger.threads = 0;
    ledger.block_count = 0;
    ledger.is_open = true;
}

void close_ledger(void) {
    ledger.is_open = false;
    CHECKF(ledger.block_count == 0, "%zu blocks leaked", ledger.block_count);
    CHECKF(ledger.pages == 0, "%lld pages stayed mapped", (long long)ledger.pages);
    CHECKF(ledger.files == 0, "%lld files stayed open", (long long)ledger.files);
    CHECKF(ledger.threads == 0, "%lld threads were not joined", (long long)ledger.threads);
}

static void enter(int64_t *account, int64_t change) {
    if (ledger.is_open) {
        *account += change;
    }
}

static bool fails_with(Fault kind, int code) {
    if (!is_doomed(kind)) {
        return false;
    }
    errno = code;
    return true;
}

/* ---- Memory --------------------------------------------------------------------------------- */

void *__wrap_lc_arena_allocate(Arena *arena, size_t size, size_t alignment) {
    return is_doomed(FAULT_ARENA) ? NULL : __real_lc_arena_allocate(arena, size, alignment);
}

void *__wrap_malloc(size_t size) {
    void *block = fails_with(FAULT_SYSTEM_MEMORY, ENOMEM) ? NULL : __real_malloc(size);
    if (ledger.is_open && block != NULL && CHECK(ledger.block_count < MOST_BLOCKS)) {
        ledger.blocks[ledger.block_count++] = block;
    }
    return block;
}

void __wrap_free(void *block) {
    for (size_t i = ledger.is_open ? ledger.block_count : 0; i > 0; i--) {
        if (ledger.blocks[i - 1] == block) {
            ledger.blocks[i - 1] = ledger.blocks[--ledger.block_count];
            break;
        }
    }
    __real_free(block);
}

static int64_t pages_in(size_t size) {
    int64_t page = sysconf(_SC_PAGESIZE);
    return ((int64_t)size + page - 1) / page;
}

void *__wrap_mmap64(void *start, size_t size, int access, int flags, int file, off64_t offset) {
    if (file < 0 ? fails_with(FAULT_SYSTEM_MEMORY, ENOMEM) : fails_with(FAULT_FILE, EIO)) {
        return MAP_FAILED;
    }
    void *pages = __real_mmap64(start, size, access, flags, file, offset);
    enter(&ledger.pages, pages == MAP_FAILED ? 0 : pages_in(size));
    return pages;
}

void *__wrap_mmap(void *start, size_t size, int access, int flags, int file, off_t offset) {
    return __wrap_mmap64(start, size, access, flags, file, offset);
}

int __wrap_munmap(void *start, size_t size) {
    enter(&ledger.pages, -pages_in(size));
    return __real_munmap(start, size);
}

/* ---- Files ---------------------------------------------------------------------------------- */

FILE *__wrap_fopen(const char *path, const char *mode) {
    FILE *file = fails_with(FAULT_FILE, EIO) ? NULL : __real_fopen(path, mode);
    enter(&ledger.files, file != NULL);
    return file;
}

int __wrap_fclose(FILE *file) {
    enter(&ledger.files, -1);
    return __real_fclose(file);
}

static bool fails_or_is_interrupted(void) {
    return fails_with(FAULT_FILE, EIO) || fails_with(FAULT_INTERRUPTION, EINTR);
}

int __wrap_open64(const char *path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = (flags & O_CREAT) != 0 ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    int file = fails_or_is_interrupted() ? -1 : __real_open64(path, flags, mode);
    enter(&ledger.files, file >= 0);
    return file;
}

int __wrap_mkostemp64(char *path, int flags) {
    int file = fails_with(FAULT_FILE, EIO) ? -1 : __real_mkostemp64(path, flags);
    enter(&ledger.files, file >= 0);
    return file;
}

int __wrap_fstat64(int file, struct stat64 *status) {
    return fails_with(FAULT_FILE, EIO) ? -1 : __real_fstat64(file, status);
}

ssize_t __wrap_read(int file, void *bytes, size_t size) {
    return fails_or_is_interrupted() ? -1 : __real_read(file, bytes, size);
}

int __wrap_close(int file) {
    enter(&ledger.files, -1);
    return __real_close(file);
}

/* ---- Threads -------------------------------------------------------------------------------- */

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*function)(void *), void *argument) {
    int status = is_doomed(FAULT_THREAD)
                     ? EAGAIN
                     : __real_pthread_create(thread, attributes, function, argument);
    enter(&ledger.threads, status == 0);
    return status;
}

int __wrap_pthread_join(pthread_t thread, void **result) {
    enter(&ledger.threads, -1);
    return __real_pthread_join(thread, result);
}

#else

void open_ledger(void) {
}

void close_ledger(void) {
}

#endif
