#define _XOPEN_SOURCE 700
#include "fixture.h"

#include "os/os.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

lichen_error error;

typedef FakeDriver *FindState(void);

FakeDriver *reset_fake(void) {
    setenv("LICHEN_OPENCL_LIBRARY", FAKE_DRIVER_PATH, 1);
    unsetenv("LICHEN_OPENCL_LIMITS");
    Reason reason;
    SharedLibrary *library = lc_os_library_open(FAKE_DRIVER_PATH, &reason);
    if (library == NULL) {
        printf("%s: %s\n", FAKE_DRIVER_PATH, reason.text);
        exit(EXIT_FAILURE);
    }
    FakeDriver *fake = ((FindState *)lc_os_library_find(library, "fake_driver_state"))();
    *fake = (FakeDriver){.devices = {{.platform = "Fake", .product = "Card", .type = FAKE_GPU}},
                         .driver_version = "1.0",
                         .live_objects = fake->live_objects};
    return fake;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

const char *use_empty_cache(const char *name) {
    enum { OPEN_FOLDERS = 8 };
    static char path[PATH_CAPACITY];
    snprintf(path, sizeof path, "%s/%s", SCRATCH_FOLDER, name);
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    setenv("LICHEN_OPENCL_CACHE", path, 1);
    return path;
}

bool holds_in_child(bool (*function)(void)) {
    enum { PATIENCE_SECONDS = 60 };
    pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        _exit(function() ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = -1;
    return waitpid(child, &status, 0) == child && status == 0;
}
