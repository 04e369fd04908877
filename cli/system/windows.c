#include "system.h"

#include "allocate.h"

#include <windows.h>

#include <direct.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <shellapi.h>
#include <stdatomic.h>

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

static const wchar_t *_Atomic unfinished_path;

void system_set_unfinished(const char *path) {
    unfinished_path = path != NULL ? widen(path) : NULL;
}

void system_remove_unfinished(void) {
    const wchar_t *path = unfinished_path;
    if (path != NULL) {
        DeleteFileW(path);
    }
}

/* It leaves the event to the system, which ends the process. */
static BOOL WINAPI note_interruption(DWORD event) {
    (void)event;
    system_remove_unfinished();
    fprintf(stderr, "%slichen: interrupted\n", system_has_terminal() ? "\n" : "");
    return FALSE;
}

bool system_has_terminal(void) {
    DWORD mode;
    return GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode) != 0;
}

void system_start(int *argc, char ***argv) {
    SetConsoleCtrlHandler(note_interruption, TRUE);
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

bool system_is_plain_file(const char *path) {
    return system_exists(path) && !system_is_folder(path);
}

bool system_is_link(const char *path) {
    DWORD attributes = GetFileAttributesW(widen(path));
    return attributes != INVALID_FILE_ATTRIBUTES &&
           (attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0;
}

uint64_t system_file_number(const char *path) {
    DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    HANDLE file = CreateFileW(widen(path), 0, sharing, NULL, OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        return 0;
    }
    BY_HANDLE_FILE_INFORMATION facts;
    bool is_known = GetFileInformationByHandle(file, &facts);
    CloseHandle(file);
    return is_known ? (uint64_t)facts.nFileIndexHigh << 32 | facts.nFileIndexLow : 0;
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
    HANDLE file = CreateFileW(widen(path), GENERIC_READ | GENERIC_WRITE, FILE_SHARE_DELETE, NULL,
                              CREATE_NEW, FILE_ATTRIBUTE_NORMAL, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        errno = GetLastError() == ERROR_PATH_NOT_FOUND ? ENOENT : EACCES;
        return NULL;
    }
    int descriptor = _open_osfhandle((intptr_t)file, _O_RDWR | _O_BINARY);
    return descriptor < 0 ? NULL : _fdopen(descriptor, "w+b");
}

bool system_seek(FILE *stream, uint64_t offset) {
    return _fseeki64(stream, (int64_t)offset, SEEK_SET) == 0;
}

uint64_t system_file_size(FILE *stream) {
    int64_t size = _filelengthi64(_fileno(stream));
    return size > 0 ? (uint64_t)size : 0;
}

void *system_map(FILE *stream, size_t size) {
    HANDLE file = (HANDLE)_get_osfhandle(_fileno(stream));
    HANDLE mapping = CreateFileMappingW(file, NULL, PAGE_READONLY, 0, 0, NULL);
    if (mapping == NULL) {
        return NULL;
    }
    void *view = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, size);
    CloseHandle(mapping);
    return view;
}

/* Pages that were never locked leave the working set. */
void system_trim(void *view, size_t size) {
    VirtualUnlock(view, size);
}

void system_unmap(void *view, size_t size) {
    (void)size;
    UnmapViewOfFile(view);
}

const char *system_follow_links(const char *path) {
    return path;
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
