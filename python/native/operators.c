/* Custom operators: the library's calls, passed on to a lichen._operators.Operator.
 *
 * The library calls back on the thread that called it, so an exception stays set in that thread's
 * state while the run fails, and the session raises it. Tensors are copied both ways, since Python
 * may keep an array for longer than the library lends it. */
#include "native.h"

#include <string.h>

static PyObject *array_from_view(const lichen_view *view) {
    lichen_error error;
    lichen_value *value =
        lichen_value_wrap(view->type, view->shape, view->rank, view->data, &error);
    if (value == NULL) {
        return raise_error(&error);
    }
    PyObject *array = object_from_value(value);
    lichen_value_release(value);
    return array;
}

static PyObject *type_from_view(const lichen_view *view) {
    PyObject *dtype = dtype_of(view->type);
    return dtype != NULL ? Py_BuildValue("ON", dtype, tuple_of_sizes(view->shape, view->rank))
                         : NULL;
}

static PyObject *describe_node(const lichen_call *call) {
    PyObject *attributes = PyList_New(0);
    for (size_t i = 0; attributes != NULL && i < lichen_call_attribute_count(call); i++) {
        const lichen_view *view = lichen_call_attribute(call, i);
        PyObject *array = array_from_view(view);
        if (array == NULL ||
            !append_new(attributes,
                        Py_BuildValue("NN", decode(view->name, strlen(view->name)), array))) {
            Py_CLEAR(attributes);
        }
    }
    if (attributes == NULL) {
        return NULL;
    }
    const char *name = lichen_call_node_name(call);
    return Py_BuildValue("NLnN", decode(name, strlen(name)), (long long)lichen_call_version(call),
                         (Py_ssize_t)lichen_call_output_count(call), attributes);
}

static PyObject *list_inputs(const lichen_call *call, PyObject *convert(const lichen_view *)) {
    PyObject *inputs = PyList_New(0);
    for (size_t i = 0; inputs != NULL && i < lichen_call_input_count(call); i++) {
        const lichen_view *input = lichen_call_input(call, i);
        if (!append_new(inputs, input != NULL ? convert(input) : Py_NewRef(Py_None))) {
            Py_CLEAR(inputs);
        }
    }
    return inputs;
}

static lichen_status declare_output(lichen_call *call, size_t index, PyObject *declared,
                                    lichen_error *error) {
    lichen_type type;
    Shape shape;
    if (!PyArg_ParseTuple(declared, "O&O&", parse_type, &type, parse_shape, &shape)) {
        return LICHEN_ERROR_ARGUMENT;
    }
    return lichen_call_declare_output(call, index, type, shape.sizes, shape.rank, error);
}

static lichen_status store_output(lichen_call *call, size_t index, PyObject *result,
                                  lichen_error *error) {
    const lichen_value *value = ((Value *)result)->handle;
    lichen_type type = lichen_value_type(value);
    size_t count = lichen_value_count(value);
    lichen_status status = lichen_call_declare_output(call, index, type, lichen_value_shape(value),
                                                      lichen_value_rank(value), error);
    if (type == LICHEN_STRING) {
        const lichen_string *strings = lichen_value_data(value);
        for (size_t i = 0; status == LICHEN_OK && i < count; i++) {
            status =
                lichen_call_set_string(call, index, i, strings[i].bytes, strings[i].size, error);
        }
    } else if (status == LICHEN_OK && count > 0) {
        memcpy(lichen_call_output_data(call, index), lichen_value_data(value),
               count * lichen_type_size(type));
    }
    return status;
}

/* How the shape function and the kernel differ. */
typedef struct Role {
    const char *method;
    PyObject *(*convert_input)(const lichen_view *input);
    lichen_status (*take_output)(lichen_call *call, size_t index, PyObject *output,
                                 lichen_error *error);
} Role;

static lichen_status take_outputs(const Role *role, lichen_call *call, PyObject *outputs,
                                  lichen_error *error) {
    lichen_status status = LICHEN_OK;
    for (size_t i = 0; status == LICHEN_OK && i < lichen_call_output_count(call); i++) {
        bool is_listed = (Py_ssize_t)i < PyList_Size(outputs);
        PyObject *output = is_listed ? PyList_GetItem(outputs, (Py_ssize_t)i) : Py_None;
        if (output != Py_None) {
            status = role->take_output(call, i, output, error);
        } else if (lichen_call_output(call, i) != NULL) {
            PyOS_snprintf(error->message, sizeof error->message,
                          "the kernel did not return output %zu, which was declared", i);
            status = LICHEN_ERROR_ARGUMENT;
        }
    }
    return status;
}

static lichen_status call_python(const Role *role, PyObject *handler, lichen_call *call,
                                 lichen_error *error) {
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *node = describe_node(call);
    PyObject *inputs = node != NULL ? list_inputs(call, role->convert_input) : NULL;
    PyObject *outputs =
        inputs != NULL ? PyObject_CallMethod(handler, role->method, "OO", node, inputs) : NULL;
    lichen_status status =
        outputs != NULL ? take_outputs(role, call, outputs, error) : LICHEN_ERROR_ARGUMENT;
    Py_XDECREF(outputs);
    Py_XDECREF(inputs);
    Py_XDECREF(node);
    PyGILState_Release(state);
    return status;
}

static lichen_status call_shape(void *handler, lichen_call *call, lichen_error *error) {
    static const Role role = {"declare", type_from_view, declare_output};
    return call_python(&role, handler, call, error);
}

static lichen_status call_kernel(void *handler, lichen_call *call, lichen_error *error) {
    static const Role role = {"compute", array_from_view, store_output};
    return call_python(&role, handler, call, error);
}

static lichen_status call_count(void *handler, lichen_call *call, lichen_error *error) {
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *node = describe_node(call);
    PyObject *result = node != NULL ? PyObject_CallMethod(handler, "count", "(O)", node) : NULL;
    long long count = result != NULL ? PyLong_AsLongLong(result) : 0;
    lichen_status status = PyErr_Occurred() == NULL
                               ? lichen_call_declare_parameter_count(call, count, error)
                               : LICHEN_ERROR_ARGUMENT;
    Py_XDECREF(result);
    Py_XDECREF(node);
    PyGILState_Release(state);
    return status;
}

bool add_operators(lichen_options *options, PyObject *operators) {
    for (Py_ssize_t i = 0; i < PyTuple_Size(operators); i++) {
        lichen_operator definition = {.struct_size = sizeof definition, .kernel = call_kernel};
        int has_shape;
        int has_count;
        PyObject *handler;
        if (!PyArg_ParseTuple(PyTuple_GetItem(operators, i), "ssppO", &definition.domain,
                              &definition.name, &has_shape, &has_count, &handler)) {
            return false;
        }
        definition.shape = has_shape ? call_shape : NULL;
        definition.count_parameters = has_count ? call_count : NULL;
        definition.user_data = handler;
        lichen_error error;
        if (lichen_options_add_operator(options, &definition, &error) != LICHEN_OK) {
            raise_error(&error);
            return false;
        }
    }
    return true;
}
