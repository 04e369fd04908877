#include "os/os.h"
#include "os/windows/system.h"

#include <stdio.h>
#include <string.h>
#include <wchar.h>

enum { MAX_READ_BYTES = 1 << 30 };

static bool fail(Reason *reason, DWORD code) {
    wchar_t words[sizeof reason->text];
    DWORD flags =
        FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
    DWORD length = FormatMessageW(flags, NULL, code, 0, words, ARRAYSIZE(words), NULL);
    while (length > 0 && wcschr(L" .\r\n", words[length - 1]) != NULL) {
        length--;
    }
    words[length] = L'\0';
    if (length == 0 || !narrow(words, reason->text, sizeof reason->text)) {
        snprintf(reason->text, sizeof reason->text, "System error %lu", code);
    }
    return false;
}

/* Only a full path that starts with \\?\ may be longer than MAX_PATH. */
static wchar_t *unlimited_path(const wchar_t *path) {
    static const wchar_t drive_prefix[] = L"\\\\?\\";
    static const wchar_t server_prefix[] = L"\\\\?\\UNC\\";
    DWORD length = GetFullPathNameW(path, 0, NULL, NULL);
    wchar_t *result = length == 0 ? NULL : allocate_wide(ARRAYSIZE(server_prefix) + length);
    if (result == NULL) {
        return NULL;
    }
    GetFullPathNameW(path, length, result, NULL);
    bool is_on_server = wcsncmp(result, L"\\\\", 2) == 0;
    if (is_on_server && (result[2] == L'?' || result[2] == L'.')) {
        return result;
    }
    const wchar_t *prefix = is_on_server ? server_prefix : drive_prefix;
    const wchar_t *rest = is_on_server ? result + 2 : result;
    memmove(result + wcslen(prefix), rest, (wcslen(rest) + 1) * sizeof(wchar_t));
    memcpy(result, prefix, wcslen(prefix) * sizeof(wchar_t));
    return result;
}

static bool open_wide(File *file, const wchar_t *path, Reason *reason) {
    DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    HANDLE handle = CreateFileW(path, GENERIC_READ, sharing, NULL, OPEN_EXISTING, 0, NULL);
    if (handle == INVALID_HANDLE_VALUE) {
        fail(reason, GetLastError());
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
        fail(reason, GetLastError());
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
        return fail(reason, ERROR_PATH_NOT_FOUND);
    }
    wchar_t *wide = widen(path);
    wchar_t *full = wide == NULL ? NULL : unlimited_path(wide);
    bool opened = full == NULL ? fail(reason, GetLastError()) : open_wide(file, full, reason);
    free(full);
    free(wide);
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
            return GetLastError() == ERROR_BROKEN_PIPE || fail(reason, GetLastError());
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
        fail(reason, GetLastError());
        return NULL;
    }
    const void *mapping = MapViewOfFile(section, FILE_MAP_READ, 0, 0, 0);
    if (mapping == NULL) {
        fail(reason, GetLastError());
    }
    CloseHandle(section);
    return mapping;
}

void lc_os_file_unmap(const void *mapping, size_t size) {
    (void)size;
    UnmapViewOfFile(mapping);
}
