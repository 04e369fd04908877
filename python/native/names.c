/* Element types, kinds, shapes and text, as the Python side spells them. */
#include "native.h"

#include <string.h>

/* Above every element type, with room for those that ONNX will add. */
enum { TYPE_LIMIT = 64 };

static const char *const KIND_NAMES[] = {
    [LICHEN_KIND_UNKNOWN] = "unknown", [LICHEN_TENSOR] = "tensor",
    [LICHEN_SEQUENCE] = "sequence",    [LICHEN_MAP] = "map",
    [LICHEN_OPTIONAL] = "optional",
};

enum { KIND_LIMIT = sizeof KIND_NAMES / sizeof *KIND_NAMES };

const char *kind_name(lichen_kind kind) {
    return KIND_NAMES[kind > 0 && kind < KIND_LIMIT ? kind : LICHEN_KIND_UNKNOWN];
}

static int find_name(PyObject *name, const char *name_of(int32_t), int32_t limit, int32_t *found) {
    for (int32_t number = 0; number < limit && PyUnicode_Check(name); number++) {
        if (PyUnicode_CompareWithASCIIString(name, name_of(number)) == 0) {
            *found = number;
            return 1;
        }
    }
    PyErr_Format(PyExc_ValueError, "lichen has no values of type %R", name);
    return 0;
}

int parse_type(PyObject *name, void *type) {
    return find_name(name, lichen_type_name, TYPE_LIMIT, type);
}

int parse_kind(PyObject *name, void *kind) {
    return find_name(name, kind_name, KIND_LIMIT, kind);
}

int parse_shape(PyObject *sizes, void *shape) {
    Shape *parsed = shape;
    Py_ssize_t rank = PyTuple_Size(sizes);
    if (rank > PyBUF_MAX_NDIM) {
        PyErr_Format(PyExc_ValueError, "a shape has %zd dimensions, too many for an array", rank);
        return 0;
    }
    parsed->rank = (int32_t)rank;
    for (Py_ssize_t axis = 0; axis < rank && !PyErr_Occurred(); axis++) {
        parsed->sizes[axis] = PyLong_AsLongLong(PyTuple_GetItem(sizes, axis));
    }
    return !PyErr_Occurred();
}

PyObject *tuple_of_sizes(const int64_t *sizes, int32_t rank) {
    PyObject *shape = PyTuple_New(rank);
    for (int32_t axis = 0; shape != NULL && axis < rank; axis++) {
        PyObject *size = PyLong_FromLongLong(sizes[axis]);
        if (size == NULL || PyTuple_SetItem(shape, axis, size) != 0) {
            Py_CLEAR(shape);
        }
    }
    return shape;
}

PyObject *dtype_of(lichen_type type) {
    static PyObject *dtypes[TYPE_LIMIT];
    lichen_type index = type > 0 && type < TYPE_LIMIT ? type : LICHEN_TYPE_UNKNOWN;
    if (dtypes[index] == NULL) {
        dtypes[index] = PyObject_CallFunction(globals.dtype_named, "s", lichen_type_name(index));
    }
    return dtypes[index];
}

PyObject *decode(const char *bytes, size_t size) {
    return PyUnicode_DecodeUTF8(size > 0 ? bytes : "", (Py_ssize_t)size, "surrogateescape");
}

PyObject *text_or_none(const char *bytes) {
    return bytes != NULL ? decode(bytes, strlen(bytes)) : Py_NewRef(Py_None);
}
