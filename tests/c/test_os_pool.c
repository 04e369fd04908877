/* The thread pool. No test depends on speed: each waits for its condition, up to a long deadline.
 */
#define _GNU_SOURCE
#include "harness.h"
#include "os/atomic.h"
#include "os/os.h"
#include "os/pool.h"
#include "os/thread.h"

#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef _WIN32
#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

enum { DEADLINE_SECONDS = 30, MAX_TASKS = 1000 };

static bool keep_waiting(uint64_t start) {
    lc_os_thread_yield();
    return lc_os_nanoseconds() - start < DEADLINE_SECONDS * UINT64_C(1000000000);
}

/* ---- A job that counts its calls ------------------------------------------------------------ */

typedef struct Tally {
    int threads;
    int calls[MAX_TASKS]; /* Not atomic, so that ThreadSanitizer checks the pool's ordering. */
    Atomic running[POOL_MAX_THREADS];
    Atomic faults;
} Tally;

static void count_call(const void *context, int64_t index, int thread) {
    Tally *job = (Tally *)context;
    if (thread < 0 || thread >= job->threads || atomic_add(&job->running[thread], 1) != 0) {
        atomic_add(&job->faults, 1);
        return;
    }
    job->calls[index]++;
    atomic_add(&job->running[thread], -1);
}

/* True if each task ran once, under a thread number of its own that is below `threads`. */
static bool runs_each_once(Team *team, int count, int threads) {
    Tally job = {.threads = threads};
    lc_pool_run(team, count, count_call, &job);
    for (int i = 0; i < MAX_TASKS; i++) {
        if (job.calls[i] != (i < count ? 1 : 0)) {
            return false;
        }
    }
    return atomic_get(&job.faults) == 0;
}

/* ---- A job that no thread can finish until all have joined it -------------------------------- */

enum { MEETING_THREADS = 4, TASKS_PER_THREAD = 5 };

typedef struct Meeting {
    Atomic arrivals;
    struct {
        bool has_arrived;
        int64_t first_index;
        int rounding;
        bool blocks_interrupts;
    } threads[MEETING_THREADS];
} Meeting;

static bool blocks_interrupts(void) {
#ifdef _WIN32
    return false;
#else
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    return sigismember(&blocked, SIGINT) == 1;
#endif
}

static void meet(const void *context, int64_t index, int thread) {
    Meeting *job = (Meeting *)context;
    if (job->threads[thread].has_arrived) {
        return;
    }
    job->threads[thread].has_arrived = true;
    job->threads[thread].first_index = index;
    job->threads[thread].rounding = fegetround();
    job->threads[thread].blocks_interrupts = blocks_interrupts();
    atomic_add(&job->arrivals, 1);
    uint64_t start = lc_os_nanoseconds();
    while (atomic_get(&job->arrivals) < MEETING_THREADS && keep_waiting(start)) {
    }
}

static bool all_threads_meet(Team *team, Meeting *job) {
    memset(job, 0, sizeof *job);
    lc_pool_run(team, (int64_t)MEETING_THREADS * TASKS_PER_THREAD, meet, job);
    return atomic_get(&job->arrivals) == MEETING_THREADS;
}

/* ---- Tests for every system ----------------------------------------------------------------- */

static void every_task_runs_once(void) {
    lc_pool_retain();
    for (int run = 0; run < 100; run++) {
        Team team = {.threads = (int)random_between(1, 8)};
        for (int step = 0; step < 30; step++) {
            int count = (int)random_below(step % 2 == 0 ? 10 : MAX_TASKS);
            CHECKF(runs_each_once(&team, count, team.threads), "%d tasks", count);
        }
        lc_pool_dismiss(&team);
    }
    lc_pool_release();
}

static void a_team_may_ask_for_too_many_threads(void) {
    lc_pool_retain();
    Team team = {.threads = POOL_MAX_THREADS + 10};
    CHECK(runs_each_once(&team, MAX_TASKS, POOL_MAX_THREADS));
    lc_pool_dismiss(&team);
    lc_pool_release();
}

static void one_task_or_one_thread_needs_no_workers(void) {
    Team wide = {.threads = 4};
    CHECK(runs_each_once(&wide, 1, 1) && !wide.has_workers);
    Team narrow = {.threads = 1};
    CHECK(runs_each_once(&narrow, 100, 1) && !narrow.has_workers);
}

static void each_thread_starts_on_its_own_share(void) {
    lc_pool_retain();
    Team team = {.threads = MEETING_THREADS};
    Meeting job;
    CHECK(all_threads_meet(&team, &job));
    for (int64_t thread = 0; thread < MEETING_THREADS; thread++) {
        CHECK(job.threads[thread].first_index == thread * TASKS_PER_THREAD);
    }
    lc_pool_dismiss(&team);
    lc_pool_release();
}

typedef struct Stall {
    Atomic finished;
    bool timed_out;
} Stall;

static void stall_on_first_task(const void *context, int64_t index, int thread) {
    (void)thread;
    Stall *job = (Stall *)context;
    uint64_t start = lc_os_nanoseconds();
    while (index == 0 && atomic_get(&job->finished) < MAX_TASKS - 1 && !job->timed_out) {
        job->timed_out = !keep_waiting(start);
    }
    atomic_add(&job->finished, 1);
}

static void a_stalled_threads_share_is_taken_over(void) {
    lc_pool_retain();
    Team team = {.threads = 2};
    Stall job = {.timed_out = false};
    lc_pool_run(&team, MAX_TASKS, stall_on_first_task, &job);
    CHECK(!job.timed_out);
    lc_pool_dismiss(&team);
    lc_pool_release();
}

static void a_second_team_works_alone_until_the_first_leaves(void) {
    lc_pool_retain();
    Team first = {.threads = MEETING_THREADS};
    Team second = {.threads = MEETING_THREADS};
    Meeting job;
    CHECK(all_threads_meet(&first, &job));
    CHECK(runs_each_once(&second, MAX_TASKS, 1));
    lc_pool_dismiss(&second);
    CHECK(runs_each_once(&second, MAX_TASKS, 1));
    lc_pool_dismiss(&first);
    CHECK(all_threads_meet(&second, &job));
    lc_pool_dismiss(&second);
    lc_pool_release();
}

static void workers_inherit_no_rounding_and_take_no_signals(void) {
    lc_pool_retain();
    Team team = {.threads = MEETING_THREADS};
    Meeting job;
    fesetround(FE_UPWARD);
    CHECK(all_threads_meet(&team, &job));
    fesetround(FE_TONEAREST);
    for (int thread = 1; thread < MEETING_THREADS; thread++) {
        CHECK(job.threads[thread].rounding == FE_TONEAREST);
#ifndef _WIN32
        CHECK(job.threads[thread].blocks_interrupts && !blocks_interrupts());
#endif
    }
    lc_pool_dismiss(&team);
    lc_pool_release();
}

static void come_and_go(void *failures) {
    for (int visit = 0; visit < 100; visit++) {
        lc_pool_retain();
        Team team = {.threads = 2 + visit % 3};
        for (int step = 0; step < 5; step++) {
            atomic_add(failures, runs_each_once(&team, 50, team.threads) ? 0 : 1);
        }
        lc_pool_dismiss(&team);
        lc_pool_release();
    }
}

static void users_come_and_go_from_many_threads(void) {
    Atomic failures = {0};
    Thread users[4];
    size_t started = 0;
    while (started < COUNT_OF(users) &&
           CHECK(lc_os_thread_start(&users[started], come_and_go, &failures))) {
        started++;
    }
    for (size_t i = 0; i < started; i++) {
        lc_os_thread_join(&users[i]);
    }
    CHECK(atomic_get(&failures) == 0);
}

/* ---- Tests that watch the threads through /proc --------------------------------------------- */

#ifdef __linux__

static int count_threads(const char *status) {
    glob_t threads;
    if (!CHECK(glob("/proc/self/task/*/stat", 0, NULL, &threads) == 0)) {
        return -1;
    }
    int count = 0;
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        FILE *file = fopen(threads.gl_pathv[i], "r");
        if (file != NULL) {
            char line[100];
            count += fgets(line, sizeof line, file) != NULL && strstr(line, status) != NULL ? 1 : 0;
            fclose(file);
        }
    }
    globfree(&threads);
    return count;
}

static bool comes_to_have(int count, const char *status) {
    uint64_t start = lc_os_nanoseconds();
    while (count_threads(status) != count) {
        if (!keep_waiting(start)) {
            return false;
        }
    }
    return true;
}

static void workers_sleep_wake_and_end(void) {
    lc_pool_retain();
    lc_pool_retain();
    CHECK(comes_to_have(0, "(lichen)"));
    Team team = {.threads = MEETING_THREADS};
    Meeting job;
    CHECK(all_threads_meet(&team, &job));
    CHECK(comes_to_have(MEETING_THREADS - 1, "(lichen) S"));
    CHECK(all_threads_meet(&team, &job));
    lc_pool_dismiss(&team);
    lc_pool_release();
    CHECK(comes_to_have(MEETING_THREADS - 1, "(lichen) S"));
    lc_pool_release();
    CHECK(comes_to_have(0, "(lichen)"));
}

#endif

/* ---- Tests in forked children ---------------------------------------------------------------- */

#ifndef _WIN32

static bool can_fork(void) {
    if (getenv("LICHEN_TEST_INSTRUMENTED") == NULL) {
        return true;
    }
    skip_test("qemu and the sanitizers fail when a threaded program's child starts threads");
    return false;
}

static bool holds_in_child(bool (*test)(Team *team), Team *team) {
    pid_t child = fork();
    if (child == 0) {
        alarm(2 * DEADLINE_SECONDS);
        _exit(test(team) ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static bool gets_workers_and_stops_them(Team *team) {
    Meeting job;
    bool met = all_threads_meet(team, &job);
    lc_pool_dismiss(team);
    lc_pool_release();
    return met;
}

static void a_team_goes_on_in_a_forked_child(void) {
    if (!can_fork()) {
        return;
    }
    lc_pool_retain();
    Team team = {.threads = MEETING_THREADS};
    Meeting job;
    CHECK(all_threads_meet(&team, &job));
    CHECK(holds_in_child(gets_workers_and_stops_them, &team));
    CHECK(gets_workers_and_stops_them(&team));
}

typedef struct BackgroundRun {
    Atomic steps;
    Atomic should_stop;
    bool failed;
} BackgroundRun;

static void run_until_stopped(void *argument) {
    BackgroundRun *run = argument;
    Team team = {.threads = 3};
    while (atomic_get(&run->should_stop) == 0) {
        run->failed = !runs_each_once(&team, MAX_TASKS, team.threads) || run->failed;
        atomic_add(&run->steps, 1);
    }
    lc_pool_dismiss(&team);
}

static void a_child_forked_during_a_run_gets_a_fresh_pool(void) {
    if (!can_fork()) {
        return;
    }
    lc_pool_retain();
    BackgroundRun run = {.failed = false};
    Thread runner;
    if (CHECK(lc_os_thread_start(&runner, run_until_stopped, &run))) {
        while (atomic_get(&run.steps) == 0) {
            lc_os_thread_yield();
        }
        for (int child = 0; child < 20; child++) {
            Team team = {.threads = MEETING_THREADS};
            CHECK(holds_in_child(gets_workers_and_stops_them, &team));
        }
        atomic_set(&run.should_stop, 1);
        lc_os_thread_join(&runner);
        CHECK(!run.failed);
    }
    lc_pool_release();
}

/* With no address space, only as many threads start as the C library has stacks cached for. */
static bool runs_without_room_for_stacks(Team *team) {
    const struct rlimit none = {0, 0};
    return setrlimit(RLIMIT_AS, &none) == 0 && runs_each_once(team, MAX_TASKS, team->threads);
}

static void a_run_survives_threads_that_do_not_start(void) {
    if (!can_fork()) {
        return;
    }
    Team team = {.threads = 64};
    CHECK(holds_in_child(runs_without_room_for_stacks, &team));
}

#endif

int main(int argc, char **argv) {
    static const TestCase tests[] = {
        TEST(every_task_runs_once),
        TEST(a_team_may_ask_for_too_many_threads),
        TEST(one_task_or_one_thread_needs_no_workers),
        TEST(each_thread_starts_on_its_own_share),
        TEST(a_stalled_threads_share_is_taken_over),
        TEST(a_second_team_works_alone_until_the_first_leaves),
        TEST(workers_inherit_no_rounding_and_take_no_signals),
        TEST(users_come_and_go_from_many_threads),
#ifdef __linux__
        TEST(workers_sleep_wake_and_end),
#endif
#ifndef _WIN32
        TEST(a_team_goes_on_in_a_forked_child),
        TEST(a_child_forked_during_a_run_gets_a_fresh_pool),
        TEST(a_run_survives_threads_that_do_not_start),
#endif
    };
    return run_tests(argc, argv, tests, COUNT_OF(tests));
}
