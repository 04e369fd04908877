#include "pool.h"

#include "status.h"

#include <stdlib.h>
#include <string.h>

/* Selecting other outputs drops a session's plans, so a program that alternates between a few
 * selections gets a session for each. Past this many, the one idle for longest changes over. */
enum { MOST_SELECTIONS = 4 };

static OrtStatus *create_runner(lichen_model *model, Runner **out) {
    Runner *runner = calloc(1, sizeof *runner);
    if (runner == NULL) {
        return lc_ort_out_of_memory();
    }
    lichen_error error;
    runner->session = lichen_session_create(model, &error);
    if (runner->session == NULL) {
        free(runner);
        return lc_ort_status_of(&error);
    }
    *out = runner;
    return NULL;
}

OrtStatus *lc_ort_pool_init(Pool *pool, lichen_model *model) {
    *pool = (Pool){.model = model, .lock = lc_ort_lock_create()};
    return pool->lock != NULL ? NULL : lc_ort_out_of_memory();
}

void lc_ort_pool_destroy(Pool *pool) {
    while (pool->idle != NULL) {
        Runner *runner = pool->idle;
        pool->idle = runner->next;
        lichen_session_release(runner->session);
        free(runner);
    }
    lc_ort_lock_destroy(pool->lock);
    lichen_model_release(pool->model);
}

static bool has_outputs(const lichen_session *session, const char *const *names, size_t count) {
    bool matches = lichen_session_output_count(session) == count;
    for (size_t i = 0; i < count && matches; i++) {
        matches = strcmp(lichen_session_output_info(session, i)->name, names[i]) == 0;
    }
    return matches;
}

static Runner *take_idle(Pool *pool, const char *const *outputs, size_t count) {
    size_t seen = 0;
    for (Runner **link = &pool->idle; *link != NULL; link = &(*link)->next) {
        Runner *runner = *link;
        seen++;
        bool is_spare = runner->next == NULL && seen >= MOST_SELECTIONS;
        if (is_spare || has_outputs(runner->session, outputs, count)) {
            *link = runner->next;
            return runner;
        }
    }
    return NULL;
}

static bool is_output(const lichen_model *model, const char *name) {
    for (size_t i = 0; i < lichen_model_output_count(model); i++) {
        if (strcmp(lichen_model_output(model, i)->name, name) == 0) {
            return true;
        }
    }
    return false;
}

static OrtStatus *select_outputs(const Pool *pool, lichen_session *session,
                                 const char *const *names, size_t count) {
    if (has_outputs(session, names, count)) {
        return NULL;
    }
    /* lichen would also serve intermediate values, which ONNX Runtime refuses. */
    for (size_t i = 0; i < count; i++) {
        if (!is_output(pool->model, names[i])) {
            return lc_ort_fail(ORT_INVALID_ARGUMENT, "the model has no output named '%s'",
                               names[i]);
        }
    }
    lichen_error error;
    bool succeeded = lichen_session_select_outputs(session, names, count, &error) == LICHEN_OK;
    return succeeded ? NULL : lc_ort_status_of(&error);
}

OrtStatus *lc_ort_pool_take(Pool *pool, const char *const *outputs, size_t count, Runner **out) {
    lc_ort_lock(pool->lock);
    Runner *runner = take_idle(pool, outputs, count);
    lc_ort_unlock(pool->lock);
    OrtStatus *status = runner != NULL ? NULL : create_runner(pool->model, &runner);
    if (status != NULL) {
        return status;
    }
    status = select_outputs(pool, runner->session, outputs, count);
    if (status != NULL) {
        lc_ort_pool_return(pool, runner);
        return status;
    }
    *out = runner;
    return NULL;
}

void lc_ort_pool_return(Pool *pool, Runner *runner) {
    lichen_session_clear_inputs(runner->session);
    lc_ort_lock(pool->lock);
    runner->next = pool->idle;
    pool->idle = runner;
    lc_ort_unlock(pool->lock);
}
