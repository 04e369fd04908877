/* The process's one pool of worker threads.
 *
 * It starts when a team first needs it, is joined when its last user leaves, and starts afresh in a
 * forked child. One team at a time has the workers; any other works alone meanwhile. */
#ifndef LICHEN_OS_POOL_H
#define LICHEN_OS_POOL_H

#include <stdbool.h>
#include <stdint.h>

enum { POOL_MAX_THREADS = 256 };

/* Each open model is a user. */
void lc_pool_retain(void);
void lc_pool_release(void);

/* The threads of one run: the caller, and workers once there is something to share out. */
typedef struct Team {
    int threads;      /* At most this many, the caller included. */
    bool has_workers; /* Start it as false. */
} Team;

/* `thread` is below the team's `threads`, and no two tasks that run at once have the same. */
typedef void PoolTask(const void *context, int64_t index, int thread);

/* Runs the task for each index below `count`, and returns when all are done. It cannot fail: if
 * workers cannot be had, the caller does everything. Between calls the workers stay awake. */
void lc_pool_run(Team *team, int64_t count, PoolTask *task, const void *context);

/* Lets the workers go to sleep, or to another team. */
void lc_pool_dismiss(Team *team);

#endif
