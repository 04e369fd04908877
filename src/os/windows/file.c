#include "os/os.h"
#include "os/windows/system.h"

#include <stdio.h>

enum { MAX_READ_BYTES = 1 << 30 };

static bool open_wide(File *file, const wchar_t *path, Reason *reason) {
    DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    HANDLE handle = CreateFileW(path, GENERIC_READ, sharing, NULL, OPEN_EXISTING, 0, NULL);
    if (handle == INVALID_HANDLE_VALUE) {
        lc_windows_fail(reason, GetLastError());
        /* The system's words for a folder are "Access is denied". */
        DWORD attributes = GetFileAttributesW(path);
        if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0) {
            snprintf(reason->text, sizeof reason->text, "Is a directory");
        }
        return false;
    }
    LARGE_INTEGER size = {0};
    bool is_stream = GetFileType(handle) != FILE_TYPE_DISK;
    if (!is_stream && !GetFileSizeEx(handle, &size)) {
        lc_windows_fail(reason, GetLastError());
        CloseHandle(handle);
        return false;
    }
    file->handle = (intptr_t)handle;
    file->size = (uint64_t)size.QuadPart;
    file->is_stream = is_stream;
    return true;
}

bool lc_os_file_open(File *file, const char *path, Reason *reason) {
    if (path[0] == '\0') {
        return lc_windows_fail(reason, ERROR_PATH_NOT_FOUND);
    }
    wchar_t *full = lc_windows_path(path);
    bool opened =
        full == NULL ? lc_windows_fail(reason, GetLastError()) : open_wide(file, full, reason);
    free(full);
    return opened;
}

void lc_os_file_close(File *file) {
    CloseHandle((HANDLE)file->handle);
    file->handle = 0;
}

bool lc_os_file_read(File *file, void *bytes, size_t capacity, size_t *size, Reason *reason) {
    *size = 0;
    while (*size < capacity) {
        size_t wanted = capacity - *size < MAX_READ_BYTES ? capacity - *size : MAX_READ_BYTES;
        DWORD received = 0;
        if (!ReadFile((HANDLE)file->handle, (char *)bytes + *size, (DWORD)wanted, &received,
                      NULL)) {
            /* That is how a pipe ends. */
            return GetLastError() == ERROR_BROKEN_PIPE || lc_windows_fail(reason, GetLastError());
        }
        if (received == 0) {
            break;
        }
        *size += received;
    }
    return true;
}

const void *lc_os_file_map(const File *file, Reason *reason) {
    HANDLE section = CreateFileMappingW((HANDLE)file->handle, NULL, PAGE_READONLY, 0, 0, NULL);
    if (section == NULL) {
        lc_windows_fail(reason, GetLastError());
        return NULL;
    }
    const void *mapping = MapViewOfFile(section, FILE_MAP_READ, 0, 0, 0);
    if (mapping == NULL) {
        lc_windows_fail(reason, GetLastError());
    }
    CloseHandle(section);
    return mapping;
}

void lc_os_file_unmap(const void *mapping, size_t size) {
    (void)size;
    UnmapViewOfFile(mapping);
}
