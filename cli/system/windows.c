#include "system.h"

#include "allocate.h"

#include <windows.h>

#include <direct.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <shellapi.h>
#include <sys/stat.h>

static const wchar_t *widen(const char *text) {
    int length = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *wide = ALLOCATE(wchar_t, (size_t)length + 1);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, length);
    return wide;
}

static char *narrow(const wchar_t *wide) {
    int length = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *text = ALLOCATE(char, (size_t)length + 1);
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, length, NULL, NULL);
    return text;
}

void system_start(int *argc, char ***argv) {
    SetConsoleOutputCP(CP_UTF8);
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), argc);
    if (wide == NULL) {
        return;
    }
    *argv = ALLOCATE(char *, (size_t)*argc + 1);
    for (int i = 0; i < *argc; i++) {
        (*argv)[i] = narrow(wide[i]);
    }
    LocalFree(wide);
}

double system_seconds(void) {
    LARGE_INTEGER ticks;
    LARGE_INTEGER frequency;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&frequency);
    return (double)ticks.QuadPart / (double)frequency.QuadPart;
}

long system_process_id(void) {
    return (long)GetCurrentProcessId();
}

bool system_exists(const char *path) {
    return GetFileAttributesW(widen(path)) != INVALID_FILE_ATTRIBUTES;
}

bool system_is_folder(const char *path) {
    DWORD attributes = GetFileAttributesW(widen(path));
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
}

bool system_is_link(const char *path) {
    DWORD attributes = GetFileAttributesW(widen(path));
    return attributes != INVALID_FILE_ATTRIBUTES &&
           (attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0;
}

bool system_list_folder(const char *path, void take(const char *name, void *context),
                        void *context) {
    _WDIR *folder = _wopendir(widen(path));
    if (folder == NULL) {
        return false;
    }
    for (struct _wdirent *entry = _wreaddir(folder); entry != NULL; entry = _wreaddir(folder)) {
        take(narrow(entry->d_name), context);
    }
    return _wclosedir(folder) == 0;
}

bool system_is_separator(char character) {
    return character == '/' || character == '\\';
}

FILE *system_open(const char *path) {
    return _wfopen(widen(path), L"rb");
}

FILE *system_create(const char *path) {
    int flags = _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY;
    int descriptor = _wopen(widen(path), flags, _S_IREAD | _S_IWRITE);
    return descriptor < 0 ? NULL : _fdopen(descriptor, "wb");
}

bool system_make_folder(const char *path) {
    return _wmkdir(widen(path)) == 0;
}

bool system_replace(const char *from, const char *to) {
    if (MoveFileExW(widen(from), widen(to), MOVEFILE_REPLACE_EXISTING)) {
        return true;
    }
    errno = EACCES;
    return false;
}

void system_remove(const char *path) {
    DeleteFileW(widen(path));
}
