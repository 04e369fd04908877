/* Makes the library's values from Python objects. */
#include "native.h"

static void value_dealloc(PyObject *object) {
    Value *value = (Value *)object;
    lichen_value_release(value->handle);
    PyBuffer_Release(&value->elements);
    Py_XDECREF(value->items);
    free_object(object);
}

static PyType_Slot value_slots[] = {{Py_tp_dealloc, value_dealloc}, {0, NULL}};

PyType_Spec value_spec = {
    .name = "lichen._native.Value",
    .basicsize = sizeof(Value),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .slots = value_slots,
};

static Value *allocate_value(void) {
    return (Value *)PyType_GenericAlloc(globals.value_type, 0);
}

/* Returns the value if it got its handle. */
static PyObject *finish(Value *value, const lichen_error *error) {
    if (value->handle != NULL) {
        return (PyObject *)value;
    }
    Py_DECREF(value);
    return PyErr_Occurred() ? NULL : raise_error(error);
}

static lichen_value *wrap_elements(lichen_type type, const Py_buffer *view, lichen_error *error) {
    if ((size_t)view->itemsize != lichen_type_size(type) || type == LICHEN_STRING) {
        PyErr_Format(PyExc_TypeError, "the array does not hold %s", lichen_type_name(type));
        return NULL;
    }
    int64_t shape[PyBUF_MAX_NDIM];
    for (int axis = 0; axis < view->ndim; axis++) {
        shape[axis] = view->shape[axis];
    }
    /* NumPy calls an empty array aligned, whatever its address. */
    if (view->len == 0) {
        return lichen_value_create(type, shape, view->ndim, NULL, error);
    }
    return lichen_value_wrap(type, shape, view->ndim, view->buf, error);
}

PyObject *value_from_array(lichen_type type, PyObject *array) {
    lichen_error error;
    Value *value = allocate_value();
    if (value == NULL) {
        return NULL;
    }
    /* Asking for no format is faster, and works for the types that a format cannot spell. */
    if (PyObject_GetBuffer(array, &value->elements, PyBUF_ND) == 0) {
        value->handle = wrap_elements(type, &value->elements, &error);
    }
    return finish(value, &error);
}

PyObject *native_tensor(PyObject *Py_UNUSED(module), PyObject *arguments) {
    lichen_type type;
    PyObject *array;
    if (!PyArg_ParseTuple(arguments, "O&O", parse_type, &type, &array)) {
        return NULL;
    }
    return value_from_array(type, array);
}

static bool point_at_strings(PyObject *elements, lichen_string *strings) {
    for (Py_ssize_t i = 0; i < PyTuple_Size(elements); i++) {
        char *bytes;
        Py_ssize_t size;
        if (PyBytes_AsStringAndSize(PyTuple_GetItem(elements, i), &bytes, &size) != 0) {
            return false;
        }
        strings[i] = (lichen_string){bytes, (size_t)size};
    }
    return true;
}

PyObject *native_strings(PyObject *Py_UNUSED(module), PyObject *arguments) {
    Shape shape;
    PyObject *elements;
    if (!PyArg_ParseTuple(arguments, "O&O!", parse_shape, &shape, &PyTuple_Type, &elements)) {
        return NULL;
    }
    lichen_error error;
    Value *value = allocate_value();
    if (value == NULL) {
        return NULL;
    }
    lichen_string *strings = PyMem_Calloc((size_t)PyTuple_Size(elements), sizeof *strings);
    if (strings == NULL) {
        PyErr_NoMemory();
    } else if (point_at_strings(elements, strings)) {
        value->handle =
            lichen_value_create(LICHEN_STRING, shape.sizes, shape.rank, strings, &error);
    }
    PyMem_Free(strings);
    return finish(value, &error);
}

static bool point_at_handles(PyObject *items, const lichen_value **handles) {
    for (Py_ssize_t i = 0; i < PyTuple_Size(items); i++) {
        Value *item;
        if (!PyArg_Parse(PyTuple_GetItem(items, i), "O!", globals.value_type, &item)) {
            return false;
        }
        handles[i] = item->handle;
    }
    return true;
}

PyObject *native_container(PyObject *Py_UNUSED(module), PyObject *arguments) {
    lichen_kind kind;
    PyObject *items;
    if (!PyArg_ParseTuple(arguments, "O&O!", parse_kind, &kind, &PyTuple_Type, &items)) {
        return NULL;
    }
    lichen_error error;
    Value *value = allocate_value();
    if (value == NULL) {
        return NULL;
    }
    value->items = Py_NewRef(items);
    size_t count = (size_t)PyTuple_Size(items);
    const lichen_value **handles = (const lichen_value **)PyMem_Calloc(count, sizeof *handles);
    if (handles == NULL) {
        PyErr_NoMemory();
    } else if (point_at_handles(items, handles)) {
        value->handle = lichen_value_create_container(kind, handles, count, &error);
    }
    PyMem_Free((void *)handles);
    return finish(value, &error);
}
