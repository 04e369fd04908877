/* All that lichen asks of the operating system. Nothing here allocates through lichen's heaps or
 * formats an error: this is the lowest layer. */
#ifndef LICHEN_OS_OS_H
#define LICHEN_OS_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* ---- Files ---------------------------------------------------------------------------------- */

typedef struct File {
    intptr_t handle;
    uint64_t size;
    bool is_stream; /* A pipe or the like: it has no size and cannot be mapped. */
} File;

/* The system's words for why a call failed, such as "No such file or directory". */
typedef struct Reason {
    char text[160];
} Reason;

/* Opens a file for reading, by its UTF-8 path. A folder is refused. */
bool lc_os_file_open(File *file, const char *path, Reason *reason);
void lc_os_file_close(File *file);

/* Reads until `capacity` bytes or the end of the file, and stores how many were read. */
bool lc_os_file_read(File *file, void *bytes, size_t capacity, size_t *size, Reason *reason);

/* Maps a whole file that is not empty, read-only. The mapping outlives the open file. */
const void *lc_os_file_map(const File *file, Reason *reason);
void lc_os_file_unmap(const void *mapping, size_t size);

/* Gives back the whole pages within part of a file mapping. They are read again if touched. */
void lc_os_file_evict(const void *start, size_t size);

/* ---- Caches --------------------------------------------------------------------------------- */

enum { PATH_CAPACITY = 4096 };

/* The folder where the user's programs keep their caches. It may not exist yet. */
bool lc_os_cache_folder(char path[PATH_CAPACITY]);

/* Makes a folder and those above it, for this user alone, as far as they are missing. */
void lc_os_folder_make(const char *path);

/* Whether a file or folder is this user's, and not one that everybody may write to. */
bool lc_os_path_is_private(const char *path);

/* Writes a file for this user alone. A reader finds the whole of the old one or of the new. */
bool lc_os_file_replace(const char *path, const void *bytes, size_t size);

/* ---- Shared libraries ----------------------------------------------------------------------- */

typedef struct SharedLibrary SharedLibrary;
typedef void AnyFunction(void);

/* A name without a folder is sought only where the system keeps libraries. The library stays loaded
 * until the process ends. NULL on failure. */
SharedLibrary *lc_os_library_open(const char *path, Reason *reason);

/* NULL if the library lacks it. */
AnyFunction *lc_os_library_find(SharedLibrary *library, const char *name);

/* The names that this system gives to OpenCL's loader, the usual one first and NULL last. */
extern const char *const lc_os_opencl_libraries[];

/* How to get OpenCL on this system. */
extern const char lc_os_opencl_advice[];

/* ---- Memory --------------------------------------------------------------------------------- */

/* Zeroed pages straight from the system, which get back to it when freed. Large blocks use huge
 * pages where the system gives them on request. NULL on failure. */
void *lc_os_pages_allocate(size_t size);
void lc_os_pages_free(void *pages, size_t size);

/* ---- The process ---------------------------------------------------------------------------- */

/* A monotonic clock. */
uint64_t lc_os_nanoseconds(void);

/* Copies an environment variable. False if it is unset, empty or too long. */
bool lc_os_environment(const char *name, char *text, size_t capacity);

/* True for an empty one too. */
bool lc_os_environment_has(const char *name);

/* Has `handler` called in the child of every later fork. False if it could not be arranged. */
bool lc_os_call_in_forked_children(void (*handler)(void));

/* ---- Processors ----------------------------------------------------------------------------- */

enum {
    CPU_HAS_SSE2 = 1 << 0,
    CPU_HAS_AVX2 = 1 << 1,   /* With FMA, and a system that saves the registers. */
    CPU_HAS_AVX512 = 1 << 2, /* F, BW, DQ and VL, and a system that saves the registers. */
    CPU_HAS_NEON = 1 << 3,
    /* Each of these comes with the set that it extends. */
    CPU_HAS_AVX_VNNI = 1 << 4,
    CPU_HAS_AVX512_VNNI = 1 << 5,
    CPU_HAS_NEON_DOT = 1 << 6
};

unsigned lc_os_cpu_features(void);

/* The bytes in one core's second-level cache, or a cautious guess. */
size_t lc_os_cpu_l2_bytes(void);

/* How many processors the affinity mask and the cgroup quotas (v1 and v2) allow; at least 1. */
int lc_os_cpu_count(void);

/* Sets round-to-nearest with exceptions masked and denormals kept, whatever the caller had, and
 * returns the caller's mode for lc_os_float_mode_restore. */
uint64_t lc_os_float_mode_enter(void);
void lc_os_float_mode_restore(uint64_t mode);

/* Within that mode, takes denormals for zero or keeps them again. It does so only on x86, where
 * some processors take a hundred times as long over them. */
void lc_os_flush_denormals(bool flushes);

/* ---- Locks ---------------------------------------------------------------------------------- */

/* Room for the system's mutex, so that this header needs none of the system's. */
typedef struct Mutex {
    uint64_t storage[8];
} Mutex;

void lc_os_mutex_init(Mutex *mutex);
void lc_os_mutex_destroy(Mutex *mutex);
void lc_os_mutex_lock(Mutex *mutex);
void lc_os_mutex_unlock(Mutex *mutex);

/* One mutex for the whole process, which needs no setting up. */
void lc_os_process_lock(void);
void lc_os_process_unlock(void);

#endif
