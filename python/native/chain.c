/* The Chain type: one of the library's chains. */
#include "native.h"

#include <string.h>

typedef struct Chain {
    PyObject ob_base;
    lichen_chain *handle;
    lichen_stage *latest;
    PyObject *kept; /* The models and functions that its stages borrow. */
} Chain;

static PyObject *none_unless_failed(lichen_status status, const lichen_error *error) {
    if (status == LICHEN_OK) {
        return Py_NewRef(Py_None);
    }
    /* A callback leaves its own exception. */
    return PyErr_Occurred() ? NULL : raise_error(error);
}

static lichen_chain *create_chain(long long threads, const char *device, lichen_error *error) {
    lichen_chain *chain = NULL;
    lichen_options *options = lichen_options_create(error);
    if (options != NULL &&
        lichen_options_set(options, LICHEN_OPTION_THREADS, threads, error) == LICHEN_OK &&
        lichen_options_set_text(options, LICHEN_OPTION_DEVICE, device, error) == LICHEN_OK) {
        chain = lichen_chain_create(options, error);
    }
    lichen_options_release(options);
    return chain;
}

static PyObject *chain_new(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords)) {
    long long threads;
    const char *device;
    if (!PyArg_ParseTuple(arguments, "Ls", &threads, &device)) {
        return NULL;
    }
    Chain *chain = (Chain *)PyType_GenericAlloc(type, 0);
    if (chain == NULL) {
        return NULL;
    }
    lichen_error error;
    chain->kept = PyList_New(0);
    chain->handle = chain->kept != NULL ? create_chain(threads, device, &error) : NULL;
    if (chain->handle == NULL) {
        Py_DECREF(chain);
        return none_unless_failed(LICHEN_ERROR_MEMORY, &error);
    }
    return (PyObject *)chain;
}

static void chain_dealloc(PyObject *object) {
    Chain *chain = (Chain *)object;
    lichen_chain_release(chain->handle);
    Py_XDECREF(chain->kept);
    free_object(object);
}

/* ---- Stages --------------------------------------------------------------------------------- */

static PyObject *adopt_stage(Chain *chain, lichen_stage *stage, const lichen_error *error) {
    chain->latest = stage;
    return stage != NULL ? Py_NewRef(Py_None) : raise_error(error);
}

static PyObject *chain_add_filter(PyObject *self, PyObject *arguments) {
    Chain *chain = (Chain *)self;
    const char *name;
    lichen_error error;
    if (!PyArg_ParseTuple(arguments, "s", &name)) {
        return NULL;
    }
    return adopt_stage(chain, lichen_chain_add_filter(chain->handle, name, &error), &error);
}

static PyObject *chain_add_model(PyObject *self, PyObject *arguments) {
    Chain *chain = (Chain *)self;
    Model *model;
    lichen_error error;
    if (!PyArg_ParseTuple(arguments, "O!", globals.model_type, &model) ||
        PyList_Append(chain->kept, (PyObject *)model) != 0) {
        return NULL;
    }
    return adopt_stage(chain, lichen_chain_add_model(chain->handle, model->handle, &error), &error);
}

static PyObject *chain_add_function(PyObject *self, PyObject *arguments) {
    Chain *chain = (Chain *)self;
    lichen_tile_function function = {.struct_size = sizeof function, .compute = call_tile_function};
    long long halo;
    long long bands;
    lichen_error error;
    if (!PyArg_ParseTuple(arguments, "OLO&L", &function.user_data, &halo, parse_type,
                          &function.output_type, &bands) ||
        PyList_Append(chain->kept, function.user_data) != 0) {
        return NULL;
    }
    function.halo = halo;
    function.output_bands = bands;
    return adopt_stage(chain, lichen_chain_add_function(chain->handle, &function, &error), &error);
}

static PyObject *chain_set_text(PyObject *self, PyObject *arguments) {
    const char *name;
    const char *text;
    lichen_error error;
    if (!PyArg_ParseTuple(arguments, "ss", &name, &text)) {
        return NULL;
    }
    return none_unless_failed(lichen_stage_set(((Chain *)self)->latest, name, text, &error),
                              &error);
}

static PyObject *chain_set_value(PyObject *self, PyObject *arguments) {
    lichen_stage *stage = ((Chain *)self)->latest;
    const char *name;
    const char *role;
    Value *value;
    if (!PyArg_ParseTuple(arguments, "ssO!", &name, &role, globals.value_type, &value)) {
        return NULL;
    }
    lichen_error error;
    lichen_status status;
    if (strcmp(role, "parameter") == 0) {
        status = lichen_stage_set_parameter(stage, name, value->handle, &error);
    } else if (strcmp(role, "numbers") == 0 && lichen_value_type(value->handle) == LICHEN_F64) {
        status = lichen_stage_set_numbers(stage, name, lichen_value_data(value->handle),
                                          lichen_value_count(value->handle), &error);
    } else {
        status = lichen_stage_set_tensor(stage, name, value->handle, &error);
    }
    return none_unless_failed(status, &error);
}

static PyObject *chain_set_option(PyObject *self, PyObject *arguments) {
    int option;
    long long value;
    lichen_error error;
    if (!PyArg_ParseTuple(arguments, "iL", &option, &value)) {
        return NULL;
    }
    return none_unless_failed(lichen_chain_set(((Chain *)self)->handle, option, value, &error),
                              &error);
}

/* ---- Running -------------------------------------------------------------------------------- */

static PyObject *chain_plan(PyObject *self, PyObject *description) {
    Image input = {0};
    lichen_image output = {.struct_size = sizeof output};
    lichen_error error;
    if (!parse_image(description, false, &input)) {
        return NULL;
    }
    PyThreadState *thread = PyEval_SaveThread();
    lichen_status status =
        lichen_chain_plan(((Chain *)self)->handle, &input.image, &output, &error);
    PyEval_RestoreThread(thread);
    PyBuffer_Release(&input.view);
    if (status != LICHEN_OK) {
        return none_unless_failed(status, &error);
    }
    const int64_t shape[] = {output.depth, output.height, output.width, output.bands};
    return Py_BuildValue("sNN", lichen_type_name(output.type), tuple_of_sizes(shape, 4),
                         output.has_no_data ? PyFloat_FromDouble(output.no_data)
                                            : Py_NewRef(Py_None));
}

static PyObject *chain_run(PyObject *self, PyObject *arguments) {
    lichen_chain *chain = ((Chain *)self)->handle;
    PyObject *descriptions[2];
    PyObject *progress;
    Image input = {0};
    Image output = {0};
    PyObject *result = NULL;
    if (PyArg_ParseTuple(arguments, "OOO", &descriptions[0], &descriptions[1], &progress) &&
        parse_image(descriptions[0], false, &input) &&
        parse_image(descriptions[1], true, &output)) {
        lichen_error error;
        lichen_chain_set_progress(chain, call_progress, progress);
        PyThreadState *thread = PyEval_SaveThread();
        lichen_status status = lichen_chain_run(chain, &input.image, &output.image, &error);
        PyEval_RestoreThread(thread);
        result = none_unless_failed(status, &error);
    }
    PyBuffer_Release(&input.view);
    PyBuffer_Release(&output.view);
    return result;
}

static PyObject *chain_report(PyObject *self, PyObject *Py_UNUSED(none)) {
    const lichen_chain *chain = ((Chain *)self)->handle;
    const lichen_tiling *tiling = lichen_chain_tiling(chain);
    if (tiling == NULL) {
        return PyErr_Format(PyExc_RuntimeError, "nothing has been planned");
    }
    PyObject *warnings = PyList_New(0);
    for (size_t i = 0; warnings != NULL && i < lichen_chain_warning_count(chain); i++) {
        if (!append_new(warnings, text_or_none(lichen_chain_warning(chain, i)))) {
            Py_CLEAR(warnings);
        }
    }
    const int64_t tile[] = {tiling->tile_depth, tiling->tile_height, tiling->tile_width};
    return Py_BuildValue("(NLKKNs)N", tuple_of_sizes(tile, 3), (long long)tiling->tile_count,
                         (unsigned long long)tiling->planned_bytes,
                         (unsigned long long)tiling->peak_bytes, PyBool_FromLong(tiling->is_exact),
                         tiling->device, warnings);
}

static PyMethodDef chain_methods[] = {
    {"add_filter", chain_add_filter, METH_VARARGS, NULL},
    {"add_model", chain_add_model, METH_VARARGS, NULL},
    {"add_function", chain_add_function, METH_VARARGS, NULL},
    {"set_text", chain_set_text, METH_VARARGS, NULL},
    {"set_value", chain_set_value, METH_VARARGS, NULL},
    {"set_option", chain_set_option, METH_VARARGS, NULL},
    {"plan", chain_plan, METH_O, NULL},
    {"run", chain_run, METH_VARARGS, NULL},
    {"report", chain_report, METH_NOARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyType_Slot chain_slots[] = {
    {Py_tp_new, chain_new},
    {Py_tp_dealloc, chain_dealloc},
    {Py_tp_methods, chain_methods},
    {0, NULL},
};

PyType_Spec chain_spec = {
    .name = "lichen._native.Chain",
    .basicsize = sizeof(Chain),
    .flags = Py_TPFLAGS_DEFAULT,
    .slots = chain_slots,
};
