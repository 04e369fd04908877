/* The folders and files of a user's cache. They inherit their permissions, which within a profile
 * admit no other user. */
#include "os/os.h"
#include "os/windows/system.h"

#include <stdio.h>
#include <wchar.h>

bool lc_os_cache_folder(char path[PATH_CAPACITY]) {
    return lc_os_environment("LOCALAPPDATA", path, PATH_CAPACITY);
}

void lc_os_folder_make(const char *path) {
    wchar_t *folder = lc_windows_path(path);
    if (folder == NULL) {
        return;
    }
    for (wchar_t *slash = wcschr(folder, L'\\'); slash != NULL; slash = wcschr(slash + 1, L'\\')) {
        *slash = L'\0';
        CreateDirectoryW(folder, NULL);
        *slash = L'\\';
    }
    CreateDirectoryW(folder, NULL);
    free(folder);
}

/* Found at run time, so that a program without a cache loads only the C runtime. */
typedef struct Security {
    BOOL(WINAPI *read_file)(const wchar_t *path, DWORD parts, void *descriptor, DWORD capacity,
                            DWORD *size);
    BOOL(WINAPI *find_owner)(void *descriptor, PSID *owner, BOOL *is_default);
    BOOL(WINAPI *open_token)(HANDLE process, DWORD access, HANDLE *token);
    BOOL(WINAPI *read_token)(HANDLE token, TOKEN_INFORMATION_CLASS part, void *value,
                             DWORD capacity, DWORD *size);
    BOOL(WINAPI *are_equal)(PSID first, PSID second);
} Security;

static bool load_security(Security *security) {
    Reason reason;
    SharedLibrary *library = lc_os_library_open("advapi32.dll", &reason);
    if (library == NULL) {
        return false;
    }
    *security = (Security){(void *)lc_os_library_find(library, "GetFileSecurityW"),
                           (void *)lc_os_library_find(library, "GetSecurityDescriptorOwner"),
                           (void *)lc_os_library_find(library, "OpenProcessToken"),
                           (void *)lc_os_library_find(library, "GetTokenInformation"),
                           (void *)lc_os_library_find(library, "EqualSid")};
    return true;
}

/* What an administrator's process makes belongs to the token's owner, which is a group. */
static bool is_this_user(const Security *security, PSID owner) {
    static const TOKEN_INFORMATION_CLASS parts[] = {TokenUser, TokenOwner};
    HANDLE token = NULL;
    if (!security->open_token(GetCurrentProcess(), TOKEN_QUERY, &token)) {
        return false;
    }
    bool is_same = false;
    for (size_t i = 0; i < ARRAYSIZE(parts) && !is_same; i++) {
        PSID answer[64]; /* Both begin with a pointer to the identifier that follows. */
        DWORD size = 0;
        is_same = security->read_token(token, parts[i], (void *)answer, sizeof answer, &size) &&
                  security->are_equal(answer[0], owner);
    }
    CloseHandle(token);
    return is_same;
}

/* Only the owner is judged. */
bool lc_os_path_is_private(const char *path) {
    Security security;
    wchar_t *wide = lc_windows_path(path);
    uint64_t descriptor[64];
    DWORD size = 0;
    PSID owner = NULL;
    BOOL is_default = FALSE;
    bool has_owner = wide != NULL && load_security(&security) &&
                     security.read_file(wide, OWNER_SECURITY_INFORMATION, descriptor,
                                        sizeof descriptor, &size) &&
                     security.find_owner(descriptor, &owner, &is_default) && owner != NULL;
    free(wide);
    return has_owner && is_this_user(&security, owner);
}

static bool write_file(const wchar_t *path, const void *bytes, size_t size) {
    HANDLE file = CreateFileW(path, GENERIC_WRITE, 0, NULL, CREATE_NEW, 0, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        return false;
    }
    DWORD written = 0;
    bool is_written = WriteFile(file, bytes, (DWORD)size, &written, NULL) && written == size;
    return CloseHandle(file) && is_written;
}

bool lc_os_file_replace(const char *path, const void *bytes, size_t size) {
    /* No two threads that are alive have the same number, even in different processes. */
    char draft_path[PATH_CAPACITY];
    int length = snprintf(draft_path, PATH_CAPACITY, "%s.%lu", path, GetCurrentThreadId());
    wchar_t *draft = length > 0 && length < PATH_CAPACITY ? lc_windows_path(draft_path) : NULL;
    wchar_t *target = lc_windows_path(path);
    bool is_replaced = draft != NULL && target != NULL && write_file(draft, bytes, size) &&
                       MoveFileExW(draft, target, MOVEFILE_REPLACE_EXISTING);
    if (draft != NULL && !is_replaced) {
        DeleteFileW(draft);
    }
    free(target);
    free(draft);
    return is_replaced;
}
