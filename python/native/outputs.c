/* Makes Python objects from the library's values. */
#include "native.h"

#include <string.h>

/* Below this size a copy takes no longer than taking over the memory, which the session can then
 * reuse. Far above it, a copy takes about as long as a whole elementwise step. */
enum { ADOPT_BYTES = 16 * 1024 };

/* The base of an array whose elements stay where the library wrote them. */
typedef struct Memory {
    PyObject ob_base;
    lichen_value *handle;
    void *data;
    size_t size;
} Memory;

static int memory_get_buffer(PyObject *object, Py_buffer *view, int flags) {
    Memory *memory = (Memory *)object;
    return PyBuffer_FillInfo(view, object, memory->data, (Py_ssize_t)memory->size, 0, flags);
}

static void memory_dealloc(PyObject *object) {
    lichen_value_release(((Memory *)object)->handle);
    free_object(object);
}

static PyType_Slot memory_slots[] = {
    {Py_bf_getbuffer, memory_get_buffer},
    {Py_tp_dealloc, memory_dealloc},
    {0, NULL},
};

PyType_Spec memory_spec = {
    .name = "lichen._native.Memory",
    .basicsize = sizeof(Memory),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .slots = memory_slots,
};

/* An array of the tensor's type and shape, over `memory` or, if that is NULL, over its own. */
static PyObject *array_like(const lichen_value *tensor, PyObject *memory) {
    PyObject *dtype = dtype_of(lichen_value_type(tensor));
    PyObject *shape = dtype != NULL
                          ? tuple_of_sizes(lichen_value_shape(tensor), lichen_value_rank(tensor))
                          : NULL;
    if (shape == NULL) {
        return NULL;
    }
    PyObject *array = PyObject_CallFunctionObjArgs(globals.ndarray, shape, dtype, memory, NULL);
    Py_DECREF(shape);
    return array;
}

static PyObject *copy_numbers(const lichen_value *tensor, size_t size) {
    PyObject *array = array_like(tensor, NULL);
    if (array == NULL || size == 0) {
        return array;
    }
    Py_buffer view;
    if (PyObject_GetBuffer(array, &view, PyBUF_WRITABLE) != 0) {
        Py_DECREF(array);
        return NULL;
    }
    memcpy(view.buf, lichen_value_data(tensor), size);
    PyBuffer_Release(&view);
    return array;
}

static PyObject *adopt_numbers(const lichen_value *tensor, void *data, size_t size) {
    Memory *memory = (Memory *)PyType_GenericAlloc(globals.memory_type, 0);
    if (memory == NULL) {
        return NULL;
    }
    memory->handle = lichen_value_retain(tensor);
    memory->data = data;
    memory->size = size;
    PyObject *array = array_like(tensor, (PyObject *)memory);
    Py_DECREF(memory);
    return array;
}

static PyObject *array_of_numbers(const lichen_value *tensor, bool may_adopt) {
    size_t size = lichen_value_count(tensor) * lichen_type_size(lichen_value_type(tensor));
    if (may_adopt && size >= ADOPT_BYTES) {
        /* This refuses a tensor with a second holder, such as an input or a constant. */
        void *data = lichen_value_writable_data((lichen_value *)tensor);
        if (data != NULL) {
            return adopt_numbers(tensor, data, size);
        }
    }
    return copy_numbers(tensor, size);
}

static PyObject *list_of_strings(const lichen_value *tensor) {
    const lichen_string *strings = lichen_value_data(tensor);
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list != NULL && i < lichen_value_count(tensor); i++) {
        if (!append_new(list, decode(strings[i].bytes, strings[i].size))) {
            Py_CLEAR(list);
        }
    }
    return list;
}

static PyObject *array_of_strings(const lichen_value *tensor) {
    PyObject *strings = list_of_strings(tensor);
    PyObject *array = strings != NULL ? array_like(tensor, NULL) : NULL;
    if (array != NULL && PyObject_SetAttrString(array, "flat", strings) != 0) {
        Py_CLEAR(array);
    }
    Py_XDECREF(strings);
    return array;
}

static PyObject *list_of_floats(const lichen_value *vector) {
    const char *bytes = lichen_value_data(vector);
    Py_ssize_t count = (Py_ssize_t)lichen_value_count(vector);
    PyObject *list = PyList_New(count);
    for (Py_ssize_t i = 0; list != NULL && i < count; i++) {
        float element;
        memcpy(&element, bytes + i * sizeof element, sizeof element);
        PyObject *number = PyFloat_FromDouble(element);
        if (number == NULL || PyList_SetItem(list, i, number) != 0) {
            Py_CLEAR(list);
        }
    }
    return list;
}

static PyObject *list_of_elements(const lichen_value *vector) {
    if (lichen_value_type(vector) == LICHEN_STRING) {
        return list_of_strings(vector);
    }
    if (lichen_value_type(vector) == LICHEN_F32) {
        return list_of_floats(vector);
    }
    PyObject *array = array_of_numbers(vector, false);
    PyObject *list = array != NULL ? PyObject_CallMethod(array, "tolist", NULL) : NULL;
    Py_XDECREF(array);
    return list;
}

/* A classifier gives a map for each row, all with the same keys, which are converted once. */
typedef struct LastKeys {
    const lichen_value *tensor;
    PyObject *list;
} LastKeys;

static PyObject *dict_from_map(const lichen_value *map, LastKeys *keys) {
    if (keys->tensor != lichen_value_item(map, 0)) {
        Py_XDECREF(keys->list);
        keys->tensor = lichen_value_item(map, 0);
        keys->list = list_of_elements(keys->tensor);
    }
    PyObject *values = keys->list != NULL ? list_of_elements(lichen_value_item(map, 1)) : NULL;
    PyObject *dict = values != NULL ? PyDict_New() : NULL;
    for (Py_ssize_t i = 0; dict != NULL && i < PyList_Size(keys->list); i++) {
        PyObject *value = PyList_GetItem(values, i);
        if (value == NULL || PyDict_SetItem(dict, PyList_GetItem(keys->list, i), value) != 0) {
            Py_CLEAR(dict);
        }
    }
    Py_XDECREF(values);
    return dict;
}

/* A container's items are never adopted: whoever else holds the container can read them. */
static PyObject *convert(const lichen_value *value, bool may_adopt, LastKeys *keys) {
    size_t count = lichen_value_count(value);
    switch (lichen_value_kind(value)) {
    case LICHEN_SEQUENCE: {
        PyObject *list = PyList_New(0);
        for (size_t i = 0; list != NULL && i < count; i++) {
            if (!append_new(list, convert(lichen_value_item(value, i), false, keys))) {
                Py_CLEAR(list);
            }
        }
        return list;
    }
    case LICHEN_MAP:
        return dict_from_map(value, keys);
    case LICHEN_OPTIONAL:
        return count > 0 ? convert(lichen_value_item(value, 0), false, keys) : Py_NewRef(Py_None);
    default:
        return lichen_value_type(value) == LICHEN_STRING ? array_of_strings(value)
                                                         : array_of_numbers(value, may_adopt);
    }
}

PyObject *object_from_value(const lichen_value *value) {
    LastKeys keys = {0};
    PyObject *object = convert(value, true, &keys);
    Py_XDECREF(keys.list);
    return object;
}
