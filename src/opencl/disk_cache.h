/* Compiled programs on disk, one to a file. Drivers crash on bad binaries, so a file holds its
 * whole key and a checksum. Nothing here fails: what goes wrong is a miss. */
#ifndef LICHEN_OPENCL_DISK_CACHE_H
#define LICHEN_OPENCL_DISK_CACHE_H

#include "base/file_content.h"
#include "os/os.h"

/* The device and driver, the compiler's options, and the source. */
enum { CL_KEY_PARTS = 3 };

typedef struct ClCacheSlot {
    lichen_string key[CL_KEY_PARTS];
    char path[PATH_CAPACITY];
} ClCacheSlot;

/* Fills in the path from the key, making the folder if need be. False if there is no cache. */
bool lc_cl_cache_locate(ClCacheSlot *slot);

/* On a hit, `binary` points into `file`, which the caller releases. */
bool lc_cl_cache_read(const ClCacheSlot *slot, FileContent *file, lichen_string *binary);

void lc_cl_cache_write(const ClCacheSlot *slot, lichen_string binary);

#endif
