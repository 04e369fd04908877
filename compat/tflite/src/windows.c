#include "system.h"

#define WIN32_LEAN_AND_MEAN
#include <stdlib.h>
#include <windows.h>

static HANDLE open_file(const char *path) {
    int length = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, NULL, 0);
    wchar_t *wide = length > 0 ? malloc((size_t)length * sizeof *wide) : NULL;
    if (wide == NULL) {
        return INVALID_HANDLE_VALUE;
    }
    MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, length);
    HANDLE file = CreateFileW(wide, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, NULL);
    free(wide);
    return file;
}

bool lc_tfl_map_file(const char *path, FileMapping *mapping) {
    HANDLE file = open_file(path);
    if (file == INVALID_HANDLE_VALUE) {
        return false;
    }
    LARGE_INTEGER size;
    HANDLE section = NULL;
    if (GetFileSizeEx(file, &size)) {
        section = CreateFileMappingW(file, NULL, PAGE_READONLY, 0, 0, NULL);
    }
    CloseHandle(file);
    if (section == NULL) {
        return false;
    }
    *mapping = (FileMapping){MapViewOfFile(section, FILE_MAP_READ, 0, 0, 0), (size_t)size.QuadPart};
    CloseHandle(section);
    return mapping->bytes != NULL;
}

void lc_tfl_unmap_file(FileMapping mapping) {
    if (mapping.bytes != NULL) {
        UnmapViewOfFile(mapping.bytes);
    }
}

struct Mutex {
    SRWLOCK lock;
};

Mutex *lc_tfl_mutex_create(void) {
    Mutex *mutex = malloc(sizeof *mutex);
    if (mutex != NULL) {
        InitializeSRWLock(&mutex->lock);
    }
    return mutex;
}

void lc_tfl_mutex_destroy(Mutex *mutex) {
    free(mutex);
}

void lc_tfl_mutex_lock(Mutex *mutex) {
    AcquireSRWLockExclusive(&mutex->lock);
}

void lc_tfl_mutex_unlock(Mutex *mutex) {
    ReleaseSRWLockExclusive(&mutex->lock);
}
