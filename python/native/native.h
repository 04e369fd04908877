/* What the files of the extension module lichen._native share. _native.pyi documents the module.
 *
 * As in Python's own interface, a function that fails sets an exception and returns NULL or false,
 * and a returned object is a new reference unless its function says otherwise. */
#ifndef LICHEN_PYTHON_NATIVE_H
#define LICHEN_PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#define Py_LIMITED_API 0x030B0000
#include <Python.h>

/* The headers of 3.12 take None for immortal here, which in 3.11 it is not. */
#undef Py_RETURN_NONE

#include <lichen_image.h>
#include <stdbool.h>

/* ---- module.c ------------------------------------------------------------------------------- */

/* Set when the module is imported, and kept for the life of the process. */
typedef struct Globals {
    PyTypeObject *model_type;
    PyTypeObject *session_type;
    PyTypeObject *value_type;
    PyTypeObject *memory_type;
    PyTypeObject *turn_type;
    PyTypeObject *chain_type;
    PyObject *allocate_lock; /* _thread.allocate_lock */
    PyObject *ndarray;       /* numpy.ndarray */
    PyObject *dtype_named;   /* lichen._dtypes.dtype_named */
    PyObject *error_for;     /* lichen._errors.error_for */
    PyObject *dtype_text;    /* "dtype" */
} Globals;

extern Globals globals;

/* Python derives this name from the module's. */
PyMODINIT_FUNC PyInit__native(void);

/* Raises the exception that stands for `error`, and returns NULL. */
PyObject *raise_error(const lichen_error *error);

/* The last step of a deallocator. */
void free_object(PyObject *object);

/* Appends `item` and gives up the reference to it. A NULL item is a failure passed on. */
bool append_new(PyObject *list, PyObject *item);

/* ---- interrupt.c ---------------------------------------------------------------------------- */

/* Runs without the interpreter's lock. It sets no exception. */
lichen_status run_unlocked(lichen_session *session, lichen_error *error);

/* The same, but in the main thread SIGINT stops the session, and is then left for Python to handle.
 */
lichen_status run_until_interrupted(lichen_session *session, bool *is_interrupted,
                                    lichen_error *error);

/* ---- names.c -------------------------------------------------------------------------------- */

/* Converters for the "O&" format, from a name such as "float32" or "sequence". */
int parse_type(PyObject *name, void *type);
int parse_kind(PyObject *name, void *kind);

/* Converts a tuple of integers, for the "O&" format. */
typedef struct Shape {
    int32_t rank;
    int64_t sizes[PyBUF_MAX_NDIM];
} Shape;

int parse_shape(PyObject *sizes, void *shape);

PyObject *tuple_of_sizes(const int64_t *sizes, int32_t rank);

const char *kind_name(lichen_kind kind);

/* NumPy's type for an element type. The reference is borrowed. */
PyObject *dtype_of(lichen_type type);

/* Decodes UTF-8 so that any bytes survive the way back. */
PyObject *decode(const char *bytes, size_t size);

/* The same for a terminated text, or None for NULL. */
PyObject *text_or_none(const char *bytes);

/* ---- inputs.c ------------------------------------------------------------------------------- */

/* A value on its way into the library, with the Python objects whose memory it borrows. */
typedef struct Value {
    PyObject ob_base;
    lichen_value *handle;
    Py_buffer elements; /* Of a numeric tensor. */
    PyObject *items;    /* Of a container. */
} Value;

extern PyType_Spec value_spec;

/* Borrows an array's elements. Fails if they are not contiguous and aligned. */
PyObject *value_from_array(lichen_type type, PyObject *array);

PyObject *native_tensor(PyObject *module, PyObject *arguments);
PyObject *native_strings(PyObject *module, PyObject *arguments);
PyObject *native_container(PyObject *module, PyObject *arguments);

/* ---- outputs.c ------------------------------------------------------------------------------ */

extern PyType_Spec memory_spec;

/* An array, list, dict or None that the caller may change, and that no later run changes. */
PyObject *object_from_value(const lichen_value *value);

/* ---- operators.c ---------------------------------------------------------------------------- */

/* The options borrow from the tuple, which _native.pyi describes. */
bool add_operators(lichen_options *options, PyObject *operators);

/* ---- images.c, chain.c ---------------------------------------------------------------------- */

typedef struct Image {
    lichen_image image;
    Py_buffer view;     /* For the caller to release. */
    PyObject *transfer; /* Borrowed. */
} Image;

/* From the tuple that _native.pyi describes. `parsed` begins as zeros, and must not move. */
bool parse_image(PyObject *description, bool is_written, Image *parsed);

/* Their first argument is a Python function, or for progress perhaps None. */
lichen_status call_tile_function(void *function, const lichen_tile *tile, lichen_error *error);
int32_t call_progress(void *function, double fraction);

extern PyType_Spec chain_spec;

/* ---- model.c, session.c, turn.c, picture.c, devices.c --------------------------------------- */

typedef struct Model {
    PyObject ob_base;
    lichen_model *handle;
    PyObject *source;    /* The bytes that the model may borrow. */
    PyObject *operators; /* Likewise. */
    /* For each signature's name, and None: from each numeric tensor input's to its lichen_type. */
    PyObject *tensor_types;
} Model;

extern PyType_Spec model_spec;
extern PyType_Spec session_spec;
extern PyType_Spec turn_spec;

PyObject *native_picture_to_tensor(PyObject *module, PyObject *arguments, PyObject *changes);
PyObject *native_devices(PyObject *module, PyObject *none);

#endif
