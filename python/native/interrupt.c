/* Lets Ctrl-C end a run. Python's handler only leaves a note for the interpreter, which a run that
 * never returns does not read. So for the length of a run another handler stands in for it, stops
 * the session, and passes the signal on afterwards. */
#include "native.h"

#include <signal.h>

static lichen_session *volatile watched;
static volatile sig_atomic_t has_come;
static volatile sig_atomic_t is_handling;

static void stop_watched(int number) {
    (void)number;
    is_handling = 1;
    has_come = 1;
    lichen_session_set_stopped(watched, 1);
    is_handling = 0;
}

#ifdef _WIN32
typedef PyOS_sighandler_t Handler;

static Handler save_handler(void) {
    return PyOS_getsig(SIGINT);
}

static void restore_handler(const Handler *handler) {
    PyOS_setsig(SIGINT, *handler);
}
#else
/* It may be another library's, with flags that Python's functions would drop. */
typedef struct sigaction Handler;

static Handler save_handler(void) {
    Handler handler;
    sigaction(SIGINT, NULL, &handler);
    return handler;
}

static void restore_handler(const Handler *handler) {
    sigaction(SIGINT, handler, NULL);
}
#endif

static bool is_main_thread(void) {
    PyObject *threading = PyImport_ImportModule("threading");
    PyObject *main = threading != NULL ? PyObject_CallMethod(threading, "main_thread", NULL) : NULL;
    PyObject *ident = main != NULL ? PyObject_GetAttrString(main, "ident") : NULL;
    bool is_main = ident != NULL && PyLong_AsUnsignedLong(ident) == PyThread_get_thread_ident();
    Py_XDECREF(ident);
    Py_XDECREF(main);
    Py_XDECREF(threading);
    PyErr_Clear();
    return is_main;
}

lichen_status run_unlocked(lichen_session *session, lichen_error *error) {
    PyThreadState *thread = PyEval_SaveThread();
    lichen_status status = lichen_session_run(session, error);
    PyEval_RestoreThread(thread);
    return status;
}

lichen_status run_until_interrupted(lichen_session *session, bool *is_interrupted,
                                    lichen_error *error) {
    *is_interrupted = false;
    PyOS_sighandler_t current = is_main_thread() ? PyOS_getsig(SIGINT) : SIG_IGN;
    if (current == SIG_IGN || current == SIG_DFL) {
        return run_unlocked(session, error);
    }
    Handler handler = save_handler();
    /* A custom operator may be running this from within another session. */
    lichen_session *outer = watched;
    watched = session;
    PyOS_setsig(SIGINT, stop_watched);
    lichen_status status = run_unlocked(session, error);
    watched = outer;
    restore_handler(&handler);
    while (is_handling) {
        /* The handler is on another thread, and the session must outlast it. */
    }
    *is_interrupted = has_come;
    has_come = 0;
    if (*is_interrupted) {
        (void)raise(SIGINT);
    }
    return status;
}
