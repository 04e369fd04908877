#include "os/os.h"
#include "os/windows/system.h"

#include <stdio.h>
#include <string.h>

/* Windows' own search would try the current folder, where anybody may have left a library. */
static bool locate(const char *path, wchar_t full[PATH_CAPACITY]) {
    wchar_t *wide = widen(path);
    if (wide == NULL) {
        return false;
    }
    int length = 0;
    if (strpbrk(path, "/\\") != NULL) {
        length = (int)GetFullPathNameW(wide, PATH_CAPACITY, full, NULL);
    } else {
        wchar_t system[MAX_PATH] = {0};
        GetSystemDirectoryW(system, MAX_PATH);
        length = swprintf(full, PATH_CAPACITY, L"%ls\\%ls", system, wide);
    }
    free(wide);
    SetLastError(ERROR_BAD_PATHNAME);
    return length > 0 && length < PATH_CAPACITY;
}

SharedLibrary *lc_os_library_open(const char *path, Reason *reason) {
    wchar_t full[PATH_CAPACITY];
    if (!locate(path, full)) {
        lc_windows_fail(reason, GetLastError());
        return NULL;
    }
    /* Otherwise a damaged library brings up a dialog. */
    DWORD callers_mode = 0;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &callers_mode);
    HMODULE library = LoadLibraryExW(full, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
    if (library == NULL) {
        lc_windows_fail(reason, GetLastError());
    }
    SetThreadErrorMode(callers_mode, NULL);
    return (SharedLibrary *)library;
}

AnyFunction *lc_os_library_find(SharedLibrary *library, const char *name) {
    return (AnyFunction *)GetProcAddress((HMODULE)library, name);
}
