/* What the drop-in needs from the operating system. */
#ifndef LICHEN_TFLITE_SYSTEM_H
#define LICHEN_TFLITE_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>

typedef struct FileMapping {
    void *bytes;
    size_t size;
} FileMapping;

bool lc_tfl_map_file(const char *path, FileMapping *mapping);

/* It does nothing if `bytes` is NULL. */
void lc_tfl_unmap_file(FileMapping mapping);

typedef struct Mutex Mutex;

Mutex *lc_tfl_mutex_create(void);
void lc_tfl_mutex_destroy(Mutex *mutex);
void lc_tfl_mutex_lock(Mutex *mutex);
void lc_tfl_mutex_unlock(Mutex *mutex);

#endif
