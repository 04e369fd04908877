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

typedef BOOL WINAPI ReadSecurity(const wchar_t *path, DWORD parts, void *descriptor, DWORD capacity,
                                 DWORD *size);
typedef BOOL WINAPI ReadOwner(void *descriptor, PSID *owner, BOOL *is_default);
typedef BOOL WINAPI CheckMembership(HANDLE token, PSID group, BOOL *is_member);

/* Only the owner is judged. It may be a group of the user's, as with an administrator's files. */
bool lc_os_path_is_private(const char *path) {
    /* Found at run time, so that programs without a cache load only the C runtime. */
    Reason reason;
    SharedLibrary *library = lc_os_library_open("advapi32.dll", &reason);
    if (library == NULL) {
        return false;
    }
    ReadSecurity *read_security = (ReadSecurity *)lc_os_library_find(library, "GetFileSecurityW");
    ReadOwner *read_owner = (ReadOwner *)lc_os_library_find(library, "GetSecurityDescriptorOwner");
    CheckMembership *check = (CheckMembership *)lc_os_library_find(library, "CheckTokenMembership");

    wchar_t *wide = lc_windows_path(path);
    uint64_t descriptor[64];
    DWORD size = 0;
    PSID owner = NULL;
    BOOL is_default = FALSE;
    BOOL is_ours = FALSE;
    bool is_known =
        wide != NULL &&
        read_security(wide, OWNER_SECURITY_INFORMATION, descriptor, sizeof descriptor, &size) &&
        read_owner(descriptor, &owner, &is_default) && owner != NULL &&
        check(NULL, owner, &is_ours);
    free(wide);
    return is_known && is_ours;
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
