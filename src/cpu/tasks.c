#include "cpu/choice.h"

/* A task should take a few microseconds, well above the cost of handing it to another core. A few
 * for each thread let one that is delayed be helped out. */
enum { LEAST_TASK_INSTRUCTIONS = 12000, TASKS_PER_THREAD = 4 };

typedef struct Job {
    const Tasks *tasks;
    const Call *call;
} Job;

static void run_task(const void *context, int64_t index, int thread) {
    const Job *job = context;
    const Call *call = job->call;
    if (!call_is_cancelled(call)) {
        char *scratch =
            call->scratch_pitch > 0 ? call->scratch + thread * call->scratch_pitch : NULL;
        job->tasks->run(job->tasks, call, index, scratch);
    }
}

static bool run_tasks(const void *parameters, const Call *call) {
    Job job = {parameters, call};
    lc_pool_run(call->team, job.tasks->count, run_task, &job);
    return true;
}

Kernel lc_tasks_kernel(const char *name, const Tasks *tasks, size_t scratch_bytes) {
    return (Kernel){
        .name = name, .run = run_tasks, .parameters = tasks, .scratch_bytes = scratch_bytes};
}

int64_t lc_task_count(const CpuDevice *cpu, double instructions) {
    int threads = cpu->device.threads;
    double worthwhile = instructions / LEAST_TASK_INSTRUCTIONS;
    if (threads == 1 || worthwhile < 2) {
        return 1;
    }
    if (worthwhile >= threads * TASKS_PER_THREAD) {
        return (int64_t)threads * TASKS_PER_THREAD;
    }
    int count = (int)worthwhile;
    return count < threads ? count : count - count % threads;
}
