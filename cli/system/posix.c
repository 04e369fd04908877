#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#include "system.h"

#include "text.h"

#include <dirent.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const char *_Atomic unfinished_path;

void system_set_unfinished(const char *path) {
    unfinished_path = path;
}

void system_remove_unfinished(void) {
    const char *path = unfinished_path;
    if (path != NULL) {
        unlink(path);
    }
}

static void write_error(const char *text) {
    ssize_t written = write(STDERR_FILENO, text, strlen(text));
    (void)written;
}

/* The process dies of the signal itself, which tells a shell to stop its loop too. */
static void end_by_signal(int number) {
    static atomic_flag is_ending = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&is_ending)) {
        return;
    }
    system_remove_unfinished();
    write_error(system_has_terminal() ? "\n" : "");
    write_error(number == SIGBUS ? "lichen: a file became unreadable while it was in use\n"
                                 : "lichen: interrupted\n");
    signal(number, SIG_DFL);
    raise(number);
}

/* One that is ignored stays so, as nohup expects. */
static void catch_signal(int number) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN) {
        action = (struct sigaction){.sa_flags = SA_RESTART};
        action.sa_handler = end_by_signal;
        sigaction(number, &action, NULL);
    }
}

void system_start(int *argc, char ***argv) {
    (void)argc;
    (void)argv;
    /* A write past the limit on file sizes then fails like any other. */
    signal(SIGXFSZ, SIG_IGN);
    catch_signal(SIGINT);
    catch_signal(SIGTERM);
    catch_signal(SIGHUP);
}

bool system_has_terminal(void) {
    return isatty(STDERR_FILENO) == 1;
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

bool system_is_plain_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool system_is_link(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

uint64_t system_file_number(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? (uint64_t)status.st_ino : 0;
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
    return fopen(path, "w+bx");
}

bool system_seek(FILE *stream, uint64_t offset) {
    return fseeko(stream, (off_t)offset, SEEK_SET) == 0;
}

uint64_t system_file_size(FILE *stream) {
    struct stat status;
    return fstat(fileno(stream), &status) == 0 ? (uint64_t)status.st_size : 0;
}

void *system_map(FILE *stream, size_t size) {
    catch_signal(SIGBUS);
    void *view = mmap(NULL, size, PROT_READ, MAP_SHARED, fileno(stream), 0);
    return view != MAP_FAILED ? view : NULL;
}

void system_trim(void *view, size_t size) {
    madvise(view, size, MADV_DONTNEED);
}

void system_unmap(void *view, size_t size) {
    munmap(view, size);
}

const char *system_follow_links(const char *path) {
    char *found = system_is_link(path) ? realpath(path, NULL) : NULL;
    const char *target = format_text("%s", found != NULL ? found : path);
    free(found);
    return target;
}

bool system_make_folder(const char *path) {
    return mkdir(path, 0777) == 0;
}

bool system_replace(const char *from, const char *to) {
    struct stat earlier;
    if (stat(to, &earlier) == 0) {
        chmod(from, earlier.st_mode & 0777);
    }
    return rename(from, to) == 0;
}

void system_remove(const char *path) {
    unlink(path);
}
