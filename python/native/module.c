/* The module itself: its functions, its types and what it imports. */
#include "native.h"

#include <string.h>

Globals globals;

PyObject *raise_error(const lichen_error *error) {
    PyObject *exception = PyObject_CallFunction(globals.error_for, "iN", error->code,
                                                decode(error->message, strlen(error->message)));
    if (exception != NULL) {
        PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
        Py_DECREF(exception);
    }
    return NULL;
}

void free_object(PyObject *object) {
    PyObject *type = (PyObject *)Py_TYPE(object);
    PyObject_Free(object);
    Py_DECREF(type);
}

bool append_new(PyObject *list, PyObject *item) {
    bool appended = item != NULL && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return appended;
}

static PyObject *native_instruction_set(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    return PyUnicode_FromString(lichen_cpu_instruction_set());
}

static PyMethodDef functions[] = {
    {"instruction_set", native_instruction_set, METH_NOARGS, NULL},
    {"devices", native_devices, METH_NOARGS, NULL},
    {"tensor", native_tensor, METH_VARARGS, NULL},
    {"strings", native_strings, METH_VARARGS, NULL},
    {"container", native_container, METH_VARARGS, NULL},
    {"picture_to_tensor", (PyCFunction)(void (*)(void))native_picture_to_tensor,
     METH_VARARGS | METH_KEYWORDS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {
    .m_base = PyModuleDef_HEAD_INIT,
    .m_name = "lichen._native",
    .m_size = -1,
    .m_methods = functions,
};

static bool import_from(const char *module_name, const char *name, PyObject **imported) {
    PyObject *module = PyImport_ImportModule(module_name);
    *imported = module != NULL ? PyObject_GetAttrString(module, name) : NULL;
    Py_XDECREF(module);
    return *imported != NULL;
}

static bool add_type(PyObject *module, PyType_Spec *spec, PyTypeObject **type) {
    *type = (PyTypeObject *)PyType_FromSpec(spec);
    return *type != NULL && PyModule_AddType(module, *type) == 0;
}

static bool fill_module(PyObject *module) {
    globals.dtype_text = PyUnicode_InternFromString("dtype");
    return globals.dtype_text != NULL && import_from("numpy", "ndarray", &globals.ndarray) &&
           import_from("lichen._dtypes", "dtype_named", &globals.dtype_named) &&
           import_from("lichen._errors", "error_for", &globals.error_for) &&
           import_from("_thread", "allocate_lock", &globals.allocate_lock) &&
           add_type(module, &turn_spec, &globals.turn_type) &&
           add_type(module, &chain_spec, &globals.chain_type) &&
           add_type(module, &model_spec, &globals.model_type) &&
           add_type(module, &session_spec, &globals.session_type) &&
           add_type(module, &value_spec, &globals.value_type) &&
           add_type(module, &memory_spec, &globals.memory_type) &&
           PyModule_AddStringConstant(module, "VERSION", lichen_version()) == 0;
}

PyMODINIT_FUNC PyInit__native(void) {
    PyObject *module = PyModule_Create(&definition);
    if (module != NULL && !fill_module(module)) {
        Py_CLEAR(module);
    }
    return module;
}
