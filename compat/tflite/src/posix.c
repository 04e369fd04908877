#define _POSIX_C_SOURCE 200809L

#include "system.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool lc_tfl_map_file(const char *path, FileMapping *mapping) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return false;
    }
    struct stat status;
    void *bytes = MAP_FAILED;
    if (fstat(file, &status) == 0) {
        bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    }
    close(file);
    if (bytes == MAP_FAILED) {
        return false;
    }
    *mapping = (FileMapping){bytes, (size_t)status.st_size};
    return true;
}

void lc_tfl_unmap_file(FileMapping mapping) {
    if (mapping.bytes != NULL) {
        munmap(mapping.bytes, mapping.size);
    }
}

struct Mutex {
    pthread_mutex_t lock;
};

Mutex *lc_tfl_mutex_create(void) {
    Mutex *mutex = malloc(sizeof *mutex);
    if (mutex != NULL && pthread_mutex_init(&mutex->lock, NULL) != 0) {
        free(mutex);
        return NULL;
    }
    return mutex;
}

void lc_tfl_mutex_destroy(Mutex *mutex) {
    pthread_mutex_destroy(&mutex->lock);
    free(mutex);
}

void lc_tfl_mutex_lock(Mutex *mutex) {
    pthread_mutex_lock(&mutex->lock);
}

void lc_tfl_mutex_unlock(Mutex *mutex) {
    pthread_mutex_unlock(&mutex->lock);
}
