/* Forks at each stage of the library's life. Every child runs its parent's model. */
#define _GNU_SOURCE
#include "host.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 25, HUNG_AFTER_SECONDS = 30 };

static atomic_bool keeps_running;

static int64_t microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Without a model, the child does nothing but run the handlers that are left. */
static void fork_and_run(lichen_model *model, const char *label) {
    pid_t child = fork();
    require(child >= 0, "fork failed");
    if (child == 0) {
        alarm(HUNG_AFTER_SECONDS);
        if (model != NULL) {
            host_run(model, label);
            host_close(model);
        }
        exit(0);
    }
    int status = 0;
    require(waitpid(child, &status, 0) == child && status == 0, label);
}

static void *run_until_told(void *model) {
    do {
        host_run(model, NULL);
    } while (atomic_load(&keeps_running));
    return NULL;
}

static void fork_during_runs(lichen_model *model, int64_t delay, const char *label) {
    pthread_t thread;
    atomic_store(&keeps_running, true);
    require(pthread_create(&thread, NULL, run_until_told, model) == 0, "no thread");
    usleep((useconds_t)delay);
    fork_and_run(model, label);
    atomic_store(&keeps_running, false);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv) {
    host_start(argc, argv);
    host_load();
    lichen_model *model = host_open();
    fork_and_run(model, "child before any run");

    int64_t start = microseconds();
    host_run(model, "parent");
    int64_t first_run = microseconds() - start;
    fork_and_run(model, "child of idle threads");
    for (int round = 0; round < ROUNDS; round++) {
        fork_during_runs(model, first_run * round / ROUNDS, "child of running threads");
    }
    host_close(model);

    /* A first run packs the weights, under a lock. The delays spread the forks over it. */
    for (int round = 0; round < ROUNDS; round++) {
        model = host_open();
        fork_during_runs(model, first_run * round / ROUNDS, "child of a first run");
        host_run(model, "parent");
        host_close(model);
    }

    host_unload();
    fork_and_run(NULL, "child after unloading");
    return 0;
}
