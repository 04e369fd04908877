#pragma once
enum { SIGILL = 4, SIGTRAP = 5, SIGBUS = 7, SIGFPE = 8, SIGSEGV = 11, SIGSYS = 31 };
enum { SIG_BLOCK = 0, SIG_SETMASK = 2 };

typedef struct {
    unsigned long bits;
} sigset_t;

int pthread_sigmask(int, const sigset_t *, sigset_t *);
int sigdelset(sigset_t *, int);
int sigfillset(sigset_t *);
