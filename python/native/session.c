/* The Session type: one of the library's sessions. */
#include "native.h"

#include <string.h>

typedef struct Session {
    PyObject ob_base;
    lichen_session *handle;
    Model *model;
    PyObject *tensor_types; /* The selected signature's, borrowed from the model; or NULL. */
    PyObject *convert;      /* Makes a Value of whatever is not a plain array. */
    const void *master;     /* Who may stop it. Only compared, under the interpreter's lock. */
    bool is_stopped;        /* By the master. */
    bool may_be_endless;
} Session;

/* A name that is not UTF-8 in the model holds surrogate escapes. Its bytes go on the list `kept`.
 */
static const char *name_text(PyObject *name, PyObject *kept) {
    if (!PyUnicode_Check(name)) {
        PyErr_Format(PyExc_TypeError, "the name of an input or output must be a str, not %R", name);
        return NULL;
    }
    Py_ssize_t size;
    const char *text = PyUnicode_AsUTF8AndSize(name, &size);
    if (text == NULL) {
        PyErr_Clear();
        PyObject *bytes = PyUnicode_AsEncodedString(name, "utf-8", "surrogateescape");
        if (!append_new(kept, bytes)) {
            return NULL;
        }
        text = PyBytes_AsString(bytes);
        size = PyBytes_Size(bytes);
    }
    if (strlen(text) != (size_t)size) {
        PyErr_Format(PyExc_ValueError, "the name %R holds a null character", name);
        return NULL;
    }
    return text;
}

static bool select_signature(lichen_session *session, PyObject *name, PyObject *kept) {
    const char *text = name != Py_None ? name_text(name, kept) : NULL;
    lichen_error error;
    return !PyErr_Occurred() &&
           (lichen_session_select_signature(session, text, &error) == LICHEN_OK ||
            raise_error(&error) != NULL);
}

static bool select_outputs(lichen_session *session, PyObject *names, PyObject *kept) {
    Py_ssize_t count = PyTuple_Size(names);
    const char **texts = (const char **)PyMem_Calloc((size_t)count, sizeof *texts);
    if (texts == NULL) {
        PyErr_NoMemory();
        return false;
    }
    for (Py_ssize_t i = 0; i < count && !PyErr_Occurred(); i++) {
        texts[i] = name_text(PyTuple_GetItem(names, i), kept);
    }
    lichen_error error;
    if (!PyErr_Occurred() &&
        lichen_session_select_outputs(session, texts, (size_t)count, &error) != LICHEN_OK) {
        raise_error(&error);
    }
    PyMem_Free((void *)texts);
    return !PyErr_Occurred();
}

static PyObject *session_select(PyObject *self, PyObject *arguments) {
    Session *session = (Session *)self;
    PyObject *signature;
    PyObject *outputs;
    PyObject *convert;
    if (!PyArg_ParseTuple(arguments, "OO!O", &signature, &PyTuple_Type, &outputs, &convert)) {
        return NULL;
    }
    session->tensor_types = NULL;
    PyObject *kept = PyList_New(0);
    bool is_selected = kept != NULL && select_signature(session->handle, signature, kept) &&
                       select_outputs(session->handle, outputs, kept);
    Py_XDECREF(kept);
    if (!is_selected) {
        return NULL;
    }
    Py_XDECREF(session->convert);
    session->convert = Py_NewRef(convert);
    session->tensor_types = PyDict_GetItem(session->model->tensor_types, signature);
    return Py_NewRef(Py_None);
}

/* Other models end by themselves, and are spared the system calls that listening for Ctrl-C takes.
 */
static bool has_loop(const lichen_model *model) {
    for (size_t i = 0; i < lichen_model_operator_count(model); i++) {
        const char *name = lichen_model_operator(model, i)->name;
        if (strcmp(name, "Loop") == 0 || strstr(name, "WHILE") != NULL) {
            return true;
        }
    }
    return false;
}

static PyObject *session_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    static char *names[] = {"model", NULL};
    PyObject *model;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O!", names, globals.model_type,
                                     &model)) {
        return NULL;
    }
    Session *session = (Session *)PyType_GenericAlloc(type, 0);
    if (session == NULL) {
        return NULL;
    }
    session->model = (Model *)Py_NewRef(model);
    session->may_be_endless = has_loop(session->model->handle);

    lichen_error error;
    session->handle = lichen_session_create(session->model->handle, &error);
    if (session->handle == NULL) {
        Py_DECREF(session);
        return raise_error(&error);
    }
    return (PyObject *)session;
}

static void session_dealloc(PyObject *object) {
    Session *session = (Session *)object;
    lichen_session_release(session->handle);
    Py_XDECREF((PyObject *)session->model);
    Py_XDECREF(session->convert);
    free_object(object);
}

/* The usual case: an array of the declared type, which the library can read where it lies. */
static PyObject *borrow_plain_array(const Session *session, PyObject *name, PyObject *given) {
    PyObject *declared = PyDict_GetItemWithError(session->tensor_types, name);
    if (declared == NULL || !Py_IS_TYPE(given, (PyTypeObject *)globals.ndarray)) {
        return NULL;
    }
    lichen_type type = (lichen_type)PyLong_AsLong(declared);
    PyObject *expected = dtype_of(type);
    PyObject *found = expected != NULL ? PyObject_GetAttr(given, globals.dtype_text) : NULL;
    bool matches = found != NULL && PyObject_RichCompareBool(found, expected, Py_EQ) == 1;
    Py_XDECREF(found);
    return matches ? value_from_array(type, given) : NULL;
}

/* Sets an input, and returns the Value that keeps its memory alive. */
static PyObject *set_input(const Session *session, PyObject *name, PyObject *given,
                           PyObject *kept) {
    const char *text = name_text(name, kept);
    if (text == NULL) {
        return NULL;
    }
    PyObject *value = borrow_plain_array(session, name, given);
    if (value == NULL) {
        /* The conversion mends whatever went wrong, or explains it better. */
        PyErr_Clear();
        value = PyObject_CallFunctionObjArgs(session->convert, name, given, NULL);
    }
    if (value == NULL) {
        return NULL;
    }
    lichen_error error;
    const lichen_value *handle = ((Value *)value)->handle;
    if (lichen_session_set_input_value(session->handle, text, handle, &error) != LICHEN_OK) {
        Py_DECREF(value);
        return raise_error(&error);
    }
    return value;
}

static bool set_inputs(const Session *session, PyObject *feed, PyObject *values) {
    Py_ssize_t position = 0;
    PyObject *name;
    PyObject *given;
    while (PyDict_Next(feed, &position, &name, &given)) {
        if (!append_new(values, set_input(session, name, given, values))) {
            return false;
        }
    }
    return true;
}

/* A cancelled run changes no state, so it begins again if Python's handler raises nothing. */
static lichen_status run_interruptibly(const Session *session, lichen_error *error) {
    for (;;) {
        bool is_interrupted;
        lichen_status status = run_until_interrupted(session->handle, &is_interrupted, error);
        if (!is_interrupted) {
            return status;
        }
        lichen_session_set_stopped(session->handle, session->is_stopped);
        if (status != LICHEN_ERROR_CANCELLED || PyErr_Occurred() || PyErr_CheckSignals() != 0) {
            return status;
        }
    }
}

static PyObject *run_and_collect(const Session *owner) {
    lichen_session *session = owner->handle;
    lichen_error error;
    lichen_status status =
        owner->may_be_endless ? run_interruptibly(owner, &error) : run_unlocked(session, &error);
    if (status != LICHEN_OK) {
        /* A custom operator or a signal's handler leaves its own exception. */
        return PyErr_Occurred() ? NULL : raise_error(&error);
    }
    PyObject *outputs = PyList_New(0);
    for (size_t i = 0; outputs != NULL && i < lichen_session_output_count(session); i++) {
        if (!append_new(outputs, object_from_value(lichen_session_output(session, i)))) {
            Py_CLEAR(outputs);
        }
    }
    return outputs;
}

static PyObject *session_run(PyObject *self, PyObject *feed) {
    const Session *session = (Session *)self;
    if (!PyDict_Check(feed)) {
        return PyErr_Format(PyExc_TypeError, "the feed must be a dict");
    }
    if (session->tensor_types == NULL) {
        return PyErr_Format(PyExc_RuntimeError, "nothing has been selected");
    }
    PyObject *values = PyList_New(0);
    if (values == NULL) {
        return NULL;
    }
    PyObject *outputs = set_inputs(session, feed, values) ? run_and_collect(session) : NULL;
    lichen_session_clear_inputs(session->handle);
    Py_DECREF(values);
    return outputs;
}

static PyObject *list_steps(const lichen_session *session) {
    PyObject *steps = PyList_New(0);
    for (size_t i = 0; steps != NULL && i < lichen_session_step_count(session); i++) {
        const lichen_step *step = lichen_session_step(session, i);
        PyObject *row = Py_BuildValue("NsssKddN", text_or_none(step->name), step->kernel,
                                      step->device, step->detail, (unsigned long long)step->calls,
                                      step->seconds, step->flops, text_or_none(step->reason));
        if (!append_new(steps, row)) {
            Py_CLEAR(steps);
        }
    }
    return steps;
}

static PyObject *session_profile(PyObject *self, PyObject *feed) {
    lichen_session *session = ((Session *)self)->handle;
    lichen_session_set_profiling(session, 1);
    PyObject *outputs = session_run(self, feed);
    PyObject *steps = outputs != NULL ? list_steps(session) : NULL;
    lichen_session_set_profiling(session, 0);
    Py_XDECREF(outputs);
    return steps;
}

static PyObject *session_device(PyObject *self, PyObject *Py_UNUSED(none)) {
    const lichen_session *session = ((Session *)self)->handle;
    return Py_BuildValue("sN", lichen_session_device(session),
                         text_or_none(lichen_session_device_note(session)));
}

static PyObject *session_obey(PyObject *self, PyObject *master) {
    Session *session = (Session *)self;
    session->master = master;
    session->is_stopped = false;
    lichen_session_set_stopped(session->handle, 0);
    return Py_NewRef(Py_None);
}

/* A stop that comes after its own run has ended must not hit someone else's. */
static PyObject *session_stop(PyObject *self, PyObject *master) {
    Session *session = (Session *)self;
    if (session->master == master) {
        session->is_stopped = true;
        lichen_session_set_stopped(session->handle, 1);
    }
    return Py_NewRef(Py_None);
}

static PyObject *session_reset_state(PyObject *self, PyObject *Py_UNUSED(none)) {
    lichen_session_reset_state(((Session *)self)->handle);
    return Py_NewRef(Py_None);
}

static PyObject *session_held_bytes(PyObject *self, PyObject *Py_UNUSED(none)) {
    return PyLong_FromUnsignedLongLong(lichen_session_held_bytes(((Session *)self)->handle));
}

static PyMethodDef session_methods[] = {
    {"select", session_select, METH_VARARGS, NULL},
    {"run", session_run, METH_O, NULL},
    {"profile", session_profile, METH_O, NULL},
    {"device", session_device, METH_NOARGS, NULL},
    {"obey", session_obey, METH_O, NULL},
    {"stop", session_stop, METH_O, NULL},
    {"reset_state", session_reset_state, METH_NOARGS, NULL},
    {"held_bytes", session_held_bytes, METH_NOARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyType_Slot session_slots[] = {
    {Py_tp_new, session_new},
    {Py_tp_dealloc, session_dealloc},
    {Py_tp_methods, session_methods},
    {0, NULL},
};

PyType_Spec session_spec = {
    .name = "lichen._native.Session",
    .basicsize = sizeof(Session),
    .flags = Py_TPFLAGS_DEFAULT,
    .slots = session_slots,
};
