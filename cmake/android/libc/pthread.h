#pragma once
#include <sched.h>

typedef long pthread_t;
typedef int pthread_once_t;
#define PTHREAD_ONCE_INIT 0
typedef struct {
    long opaque[7];
} pthread_attr_t;
typedef struct {
    int opaque[10];
} pthread_mutex_t;
typedef struct {
    int opaque[12];
} pthread_cond_t;
#define PTHREAD_MUTEX_INITIALIZER {{0}}
#define PTHREAD_COND_INITIALIZER {{0}}

int pthread_attr_destroy(pthread_attr_t *);
int pthread_attr_init(pthread_attr_t *);
int pthread_attr_setstacksize(pthread_attr_t *, size_t);
int pthread_cond_destroy(pthread_cond_t *);
int pthread_cond_signal(pthread_cond_t *);
int pthread_cond_wait(pthread_cond_t *, pthread_mutex_t *);
int pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
int pthread_join(pthread_t, void **);
int pthread_mutex_destroy(pthread_mutex_t *);
int pthread_mutex_init(pthread_mutex_t *, const long *);
int pthread_mutex_lock(pthread_mutex_t *);
int pthread_mutex_unlock(pthread_mutex_t *);
int pthread_once(pthread_once_t *, void (*)(void));
int __register_atfork(void (*)(void), void (*)(void), void (*)(void), void *);

/* crtbegin_so.c defines it, as the NDK's does. */
extern int pthread_atfork(void (*)(void), void (*)(void), void (*)(void));
