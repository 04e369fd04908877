/* Whoever holds `pool.owner` may start, use and stop the workers; there is no other lock.
 *
 * The owner talks to each worker through one word, the worker's state:
 *
 *     IDLE    -> OFFERED   the owner has a job
 *     ASLEEP  -> OFFERED   likewise, and it wakes the worker
 *     OFFERED -> WORKING   the worker accepts, and only now may read the job
 *     OFFERED -> IDLE      the owner withdraws, as the job was finished without the worker
 *     WORKING -> IDLE      the worker found nothing more to do
 *     IDLE    -> ASLEEP    the worker tired of spinning
 *
 * So the owner waits only for workers that are running, never for one to wake. */
#include "os/pool.h"

#include "os/atomic.h"
#include "os/os.h"
#include "os/spin.h"
#include "os/thread.h"

/* Two lines of 64 bytes, since x86 fetches them in pairs; and one line on Apple's processors. */
#define OWN_CACHE_LINE _Alignas(128)

/* Waking a sleeper takes tens of microseconds, so a worker outlasts the serial steps of a run, and
 * the gap between runs that come back to back. */
enum { SPIN_IN_RUN_NANOSECONDS = 1000000, SPIN_AFTER_RUN_NANOSECONDS = 50000 };

enum { IDLE, ASLEEP, OFFERED, WORKING, TOLD_TO_QUIT };

enum { NO_OWNER = 0, OWNED_FOR_STOPPING = 1 }; /* Any other owner is a team's address. */

typedef struct Worker {
    OWN_CACHE_LINE Atomic state;
    int index; /* The owner is thread 0. */
    Thread thread;
} Worker;

/* The indices that a thread takes first. Consecutive layers of a model divide alike, so the thread
 * finds its input in its own cache. */
typedef struct Share {
    OWN_CACHE_LINE Atomic next;
    int64_t end;
} Share;

typedef struct PoolJob {
    OWN_CACHE_LINE PoolTask *task;
    const void *context;
    int threads;
} PoolJob;

static struct {
    Atomic users;
    Atomic owner;
    Atomic is_fork_safe;
    int worker_count;
    PoolJob job;
    Share shares[POOL_MAX_THREADS];
    Worker workers[POOL_MAX_THREADS - 1];
} pool;

/* ---- Jobs ----------------------------------------------------------------------------------- */

static void post_job(int threads, int64_t count, PoolTask *task, const void *context) {
    pool.job.task = task;
    pool.job.context = context;
    pool.job.threads = threads;
    int64_t start = 0;
    for (int thread = 0; thread < threads; thread++) {
        /* Plain stores overlap their cache misses. The offers that follow publish them. */
        pool.shares[thread].next.value = start;
        start += count / threads + (thread < count % threads ? 1 : 0);
        pool.shares[thread].end = start;
    }
}

static void drain_share(Share *share, int thread) {
    /* Looking first spares the line's holder a write once the share is empty. */
    while (atomic_get(&share->next) < share->end) {
        int64_t index = atomic_add(&share->next, 1);
        if (index < share->end) {
            pool.job.task(pool.job.context, index, thread);
        }
    }
}

static void work_on_job(int thread) {
    for (int turn = 0; turn < pool.job.threads; turn++) {
        drain_share(&pool.shares[(thread + turn) % pool.job.threads], thread);
    }
}

/* ---- The worker's side ---------------------------------------------------------------------- */

/* Returns the state that ended the wait. */
static int64_t wait_while_idle(Worker *worker) {
    SpinWait wait = {0};
    for (;;) {
        int64_t state = atomic_get(&worker->state);
        if (state != IDLE) {
            return state;
        }
        uint64_t waited = spin_once(&wait);
        bool is_tired = waited > SPIN_IN_RUN_NANOSECONDS || (waited > SPIN_AFTER_RUN_NANOSECONDS &&
                                                             atomic_get(&pool.owner) == NO_OWNER);
        if (is_tired && atomic_replace(&worker->state, IDLE, ASLEEP)) {
            lc_os_thread_sleep(&worker->thread);
            wait = (SpinWait){0};
        }
    }
}

static void serve(void *argument) {
    Worker *worker = argument;
    lc_os_float_mode_enter();
    while (wait_while_idle(worker) != TOLD_TO_QUIT) {
        if (atomic_replace(&worker->state, OFFERED, WORKING)) {
            work_on_job(worker->index);
            atomic_set(&worker->state, IDLE);
        }
    }
}

/* ---- The owner's side ----------------------------------------------------------------------- */

static void tell(Worker *worker, int64_t state) {
    if (!atomic_replace(&worker->state, IDLE, state)) {
        atomic_set(&worker->state, state);
        lc_os_thread_wake(&worker->thread);
    }
}

static void withdraw_or_await(Worker *worker) {
    if (atomic_get(&worker->state) == OFFERED && atomic_replace(&worker->state, OFFERED, IDLE)) {
        return;
    }
    SpinWait wait = {0};
    while (atomic_get(&worker->state) == WORKING) {
        spin_once(&wait);
    }
}

static void start_workers(int count) {
    while (pool.worker_count < count && pool.worker_count < POOL_MAX_THREADS - 1) {
        Worker *worker = &pool.workers[pool.worker_count];
        worker->index = pool.worker_count + 1;
        atomic_set(&worker->state, IDLE);
        if (!lc_os_thread_start(&worker->thread, serve, worker)) {
            return;
        }
        pool.worker_count++;
    }
}

static void stop_workers(void) {
    for (int i = 0; i < pool.worker_count; i++) {
        tell(&pool.workers[i], TOLD_TO_QUIT);
    }
    for (int i = 0; i < pool.worker_count; i++) {
        lc_os_thread_join(&pool.workers[i].thread);
    }
    pool.worker_count = 0;
}

/* A forked child has no workers, and perhaps not the thread that owned them. Starting a worker and
 * posting a job overwrite all else, so it does not matter what the fork interrupted. */
static void forget_workers(void) {
    pool.worker_count = 0;
    atomic_set(&pool.owner, NO_OWNER);
}

/* Two threads may race to add the handler. That does no harm, where a lock could be left held. */
static bool make_fork_safe(void) {
    if (atomic_get(&pool.is_fork_safe) == 0 && lc_os_call_in_forked_children(forget_workers)) {
        atomic_set(&pool.is_fork_safe, 1);
    }
    return atomic_get(&pool.is_fork_safe) == 1;
}

static bool claim_workers(Team *team) {
    int64_t owner = atomic_get(&pool.owner);
    if (owner == (intptr_t)team) {
        return true;
    }
    if (owner != NO_OWNER || !make_fork_safe() ||
        !atomic_replace(&pool.owner, NO_OWNER, (intptr_t)team)) {
        return false;
    }
    team->has_workers = true;
    start_workers(team->threads - 1);
    return true;
}

static int threads_for_job(Team *team, int64_t count) {
    if (count <= 1 || team->threads <= 1 || !claim_workers(team)) {
        return 1;
    }
    int threads = team->threads <= pool.worker_count ? team->threads : pool.worker_count + 1;
    return count < threads ? (int)count : threads;
}

void lc_pool_run(Team *team, int64_t count, PoolTask *task, const void *context) {
    int threads = threads_for_job(team, count);
    if (threads == 1) {
        for (int64_t index = 0; index < count; index++) {
            task(context, index, 0);
        }
        return;
    }
    post_job(threads, count, task, context);
    for (int i = 0; i < threads - 1; i++) {
        tell(&pool.workers[i], OFFERED);
    }
    work_on_job(0);
    for (int i = 0; i < threads - 1; i++) {
        withdraw_or_await(&pool.workers[i]);
    }
}

void lc_pool_dismiss(Team *team) {
    if (team->has_workers) {
        team->has_workers = false;
        atomic_replace(&pool.owner, (intptr_t)team, NO_OWNER);
    }
}

void lc_pool_retain(void) {
    atomic_add(&pool.users, 1);
}

void lc_pool_release(void) {
    if (atomic_add(&pool.users, -1) != 1 || atomic_get(&pool.is_fork_safe) == 0) {
        return;
    }
    /* If the pool has an owner, that is a newer user, whose own release will stop the workers. */
    if (atomic_replace(&pool.owner, NO_OWNER, OWNED_FOR_STOPPING)) {
        stop_workers();
        atomic_set(&pool.owner, NO_OWNER);
    }
}
