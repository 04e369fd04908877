#include "os/windows/system.h"

#include <stdio.h>
#include <string.h>
#include <wchar.h>

bool lc_windows_fail(Reason *reason, DWORD code) {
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

wchar_t *lc_windows_path(const char *path) {
    wchar_t *wide = widen(path);
    wchar_t *full = wide == NULL ? NULL : unlimited_path(wide);
    free(wide);
    return full;
}
