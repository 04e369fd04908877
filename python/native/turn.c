/* The Turn type: lets threads call into something one at a time, in the order that they came.
 *
 * Its fields change only under the interpreter's lock, so a thread that finds it free takes no
 * other. KeyboardInterrupt cannot come between taking a turn and the call that gives it back. */
#include "native.h"

typedef struct Turn {
    PyObject ob_base;
    bool is_taken;
    unsigned long holder; /* 0 while it passes from one thread to the next. */
    PyObject *waiting;    /* For each thread in line, the lock that it sleeps on. */
} Turn;

static PyObject *turn_new(PyTypeObject *type, PyObject *Py_UNUSED(arguments),
                          PyObject *Py_UNUSED(keywords)) {
    Turn *turn = (Turn *)PyType_GenericAlloc(type, 0);
    if (turn != NULL) {
        turn->waiting = PyList_New(0);
    }
    if (turn != NULL && turn->waiting == NULL) {
        Py_CLEAR(turn);
    }
    return (PyObject *)turn;
}

static void turn_dealloc(PyObject *object) {
    Py_XDECREF(((Turn *)object)->waiting);
    free_object(object);
}

static bool call_method(PyObject *lock, const char *name) {
    PyObject *result = PyObject_CallMethod(lock, name, NULL);
    Py_XDECREF(result);
    return result != NULL;
}

/* Takes the thread that sleeps on `lock` out of the line, or else ends the caller's turn. It leaves
 * any exception as it is. */
static void leave(Turn *turn, PyObject *lock) {
    PyObject *type;
    PyObject *value;
    PyObject *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    if (lock != NULL && PySequence_Contains(turn->waiting, lock) == 1) {
        PySequence_DelItem(turn->waiting, PySequence_Index(turn->waiting, lock));
    } else {
        turn->holder = 0;
        turn->is_taken = PyList_Size(turn->waiting) > 0;
        if (turn->is_taken) {
            call_method(PyList_GetItem(turn->waiting, 0), "release");
            PySequence_DelItem(turn->waiting, 0);
        }
    }
    PyErr_Restore(type, value, traceback);
}

/* The lock is Python's, since a signal can end the wait for one. */
static bool wait_in_line(Turn *turn) {
    PyObject *lock = PyObject_CallNoArgs(globals.allocate_lock);
    bool succeeded = lock != NULL && call_method(lock, "acquire");
    /* Making the lock may have run the collector, and with it other threads. */
    if (succeeded && turn->is_taken) {
        succeeded = PyList_Append(turn->waiting, lock) == 0;
        if (succeeded && !call_method(lock, "acquire")) {
            leave(turn, lock);
            succeeded = false;
        }
    }
    Py_XDECREF(lock);
    return succeeded;
}

static bool take(Turn *turn) {
    if (turn->is_taken && !wait_in_line(turn)) {
        return false;
    }
    turn->is_taken = true;
    turn->holder = PyThread_get_thread_ident();
    return true;
}

static bool is_held_by_caller(const Turn *turn) {
    return turn->holder == PyThread_get_thread_ident();
}

static PyObject *turn_call(PyObject *self, PyObject *const *arguments, Py_ssize_t count) {
    enum { MOST_ARGUMENTS = 4 };
    Turn *turn = (Turn *)self;
    if (count < 1 || count > MOST_ARGUMENTS) {
        return PyErr_Format(PyExc_TypeError, "expected a function and up to three arguments");
    }
    if (is_held_by_caller(turn)) {
        return raise_error(&(lichen_error){LICHEN_ERROR_ARGUMENT,
                                           "a session that has state cannot be used from "
                                           "inside its own run"});
    }
    if (!take(turn)) {
        return NULL;
    }
    PyObject *given[MOST_ARGUMENTS] = {NULL};
    for (Py_ssize_t i = 0; i < count; i++) {
        given[i] = arguments[i];
    }
    PyObject *result = PyObject_CallFunctionObjArgs(given[0], given[1], given[2], given[3], NULL);
    leave(turn, NULL);
    return result;
}

static PyObject *turn_hold(PyObject *self, PyObject *Py_UNUSED(none)) {
    Turn *turn = (Turn *)self;
    if (is_held_by_caller(turn)) {
        return Py_NewRef(Py_False);
    }
    return take(turn) ? Py_NewRef(Py_True) : NULL;
}

static PyObject *turn_release(PyObject *self, PyObject *Py_UNUSED(none)) {
    leave((Turn *)self, NULL);
    return Py_NewRef(Py_None);
}

static PyObject *turn_forget_line(PyObject *self, PyObject *Py_UNUSED(none)) {
    PyObject *waiting = ((Turn *)self)->waiting;
    return PyList_SetSlice(waiting, 0, PyList_Size(waiting), NULL) == 0 ? Py_NewRef(Py_None) : NULL;
}

static PyMethodDef turn_methods[] = {
    {"call", (PyCFunction)(void (*)(void))turn_call, METH_FASTCALL, NULL},
    {"hold", turn_hold, METH_NOARGS, NULL},
    {"release", turn_release, METH_NOARGS, NULL},
    {"forget_line", turn_forget_line, METH_NOARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyType_Slot turn_slots[] = {
    {Py_tp_new, turn_new},
    {Py_tp_dealloc, turn_dealloc},
    {Py_tp_methods, turn_methods},
    {0, NULL},
};

PyType_Spec turn_spec = {
    .name = "lichen._native.Turn",
    .basicsize = sizeof(Turn),
    .flags = Py_TPFLAGS_DEFAULT,
    .slots = turn_slots,
};
