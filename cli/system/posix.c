#define _POSIX_C_SOURCE 200809L
#include "system.h"

#include <dirent.h>
#include <signal.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

void system_start(int *argc, char ***argv) {
    (void)argc;
    (void)argv;
    /* A write past the limit on file sizes then fails like any other. */
    signal(SIGXFSZ, SIG_IGN);
}

double system_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

long system_process_id(void) {
    return (long)getpid();
}

bool system_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool system_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool system_is_link(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

bool system_list_folder(const char *path, void take(const char *name, void *context),
                        void *context) {
    DIR *folder = opendir(path);
    if (folder == NULL) {
        return false;
    }
    for (struct dirent *entry = readdir(folder); entry != NULL; entry = readdir(folder)) {
        take(entry->d_name, context);
    }
    return closedir(folder) == 0;
}

bool system_is_separator(char character) {
    return character == '/';
}

FILE *system_open(const char *path) {
    return fopen(path, "rb");
}

FILE *system_create(const char *path) {
    return fopen(path, "wbx");
}

bool system_make_folder(const char *path) {
    return mkdir(path, 0777) == 0;
}

bool system_replace(const char *from, const char *to) {
    return rename(from, to) == 0;
}

void system_remove(const char *path) {
    unlink(path);
}
