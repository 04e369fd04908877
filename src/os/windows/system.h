/* The Windows API, as of Windows 7, and the text that it speaks. */
#ifndef LICHEN_OS_WINDOWS_SYSTEM_H
#define LICHEN_OS_WINDOWS_SYSTEM_H

#ifndef _WIN32_WINNT
#define _WIN32_WINNT 0x0601
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "os/os.h"

#include <stdlib.h>

/* Wide text for free() to release, or NULL with the reason left for GetLastError. */
static inline wchar_t *allocate_wide(size_t length) {
    wchar_t *wide = calloc(length + 1, sizeof(wchar_t));
    if (wide == NULL) {
        SetLastError(ERROR_NOT_ENOUGH_MEMORY);
    }
    return wide;
}

/* From UTF-8, with a result like allocate_wide's. */
static inline wchar_t *widen(const char *text) {
    int length = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0);
    wchar_t *wide = length == 0 ? NULL : allocate_wide((size_t)length);
    if (wide != NULL) {
        MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, length);
    }
    return wide;
}

/* To UTF-8. False if it does not fit. */
static inline bool narrow(const wchar_t *wide, char *text, size_t capacity) {
    return capacity > 0 &&
           WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, (int)capacity, NULL, NULL) > 0;
}

/* A UTF-8 path in the form that may have any length, with a result like allocate_wide's. */
wchar_t *lc_windows_path(const char *path);

/* Gives the system's words for an error code, and returns false. */
bool lc_windows_fail(Reason *reason, DWORD code);

#endif
