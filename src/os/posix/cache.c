/* The folders and files of a user's cache. */
#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool join(char path[PATH_CAPACITY], const char *start, const char *end) {
    int length = snprintf(path, PATH_CAPACITY, "%s%s", start, end);
    return length >= 0 && length < PATH_CAPACITY;
}

/* A relative path would scatter caches over working folders. */
static bool folder_under(char path[PATH_CAPACITY], const char *variable, const char *rest) {
    const char *folder = getenv(variable);
    return folder != NULL && folder[0] == '/' && join(path, folder, rest);
}

bool lc_os_cache_folder(char path[PATH_CAPACITY]) {
#ifdef __APPLE__
    return folder_under(path, "HOME", "/Library/Caches");
#else
    return folder_under(path, "XDG_CACHE_HOME", "") || folder_under(path, "HOME", "/.cache");
#endif
}

void lc_os_folder_make(const char *path) {
    char folder[PATH_CAPACITY];
    if (!join(folder, path, "/")) {
        return;
    }
    for (char *slash = strchr(folder + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(folder, S_IRWXU);
        *slash = '/';
    }
}

bool lc_os_path_is_private(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && status.st_uid == geteuid() &&
           (status.st_mode & S_IWOTH) == 0;
}

static bool write_all(int descriptor, const char *bytes, size_t size) {
    while (size > 0) {
        ssize_t written = write(descriptor, bytes, size);
        if (written > 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (written == 0 || errno != EINTR) {
            return false;
        }
    }
    return true;
}

bool lc_os_file_replace(const char *path, const void *bytes, size_t size) {
    char draft[PATH_CAPACITY];
    int descriptor = join(draft, path, ".XXXXXX") ? mkostemp(draft, O_CLOEXEC) : -1;
    if (descriptor < 0) {
        return false;
    }
    bool is_written = write_all(descriptor, bytes, size);
    if (close(descriptor) == 0 && is_written && rename(draft, path) == 0) {
        return true;
    }
    unlink(draft);
    return false;
}
