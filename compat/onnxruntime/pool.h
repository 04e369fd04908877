/* Any number of threads run one OrtSession, but a lichen session serves one at a time. So each run
 * borrows one from a pool. They share the model's weights. */
#ifndef LICHEN_ORT_POOL_H
#define LICHEN_ORT_POOL_H

#include "system.h"

typedef struct Runner {
    struct Runner *next;
    lichen_session *session;
} Runner;

typedef struct Pool {
    lichen_model *model;
    Lock *lock;
    Runner *idle; /* The one used last comes first. */
} Pool;

/* Takes over the model. The pool must be destroyed even if this fails. */
OrtStatus *lc_ort_pool_init(Pool *pool, lichen_model *model);
void lc_ort_pool_destroy(Pool *pool);

/* Lends a session that has no inputs, and exactly the named outputs. */
OrtStatus *lc_ort_pool_take(Pool *pool, const char *const *outputs, size_t count, Runner **out);
void lc_ort_pool_return(Pool *pool, Runner *runner);

#endif
