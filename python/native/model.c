/* The Model type: opens a model and describes it. */
#include "native.h"

typedef struct Request {
    const char *source; /* A path, or the model's own bytes. */
    Py_ssize_t size;
    int is_path;
    long long threads;
    int rewrites;
    int map_files;
    int winograd;
    long long seed;
    int normalize;
    int stream;
    const char *dl4j_version;
    const char *device;
    int falls_back;
    long long memory_limit;
    long long inflation_limit;
    long long expansion_limit;
    PyObject *operators;
} Request;

static bool set_option(lichen_options *options, lichen_option option, int64_t value) {
    lichen_error error;
    return lichen_options_set(options, option, value, &error) == LICHEN_OK ||
           raise_error(&error) != NULL;
}

static bool set_text_option(lichen_options *options, lichen_option option, const char *value) {
    lichen_error error;
    return lichen_options_set_text(options, option, value, &error) == LICHEN_OK ||
           raise_error(&error) != NULL;
}

static bool fill_options(lichen_options *options, const Request *request) {
    return set_option(options, LICHEN_OPTION_THREADS, request->threads) &&
           set_option(options, LICHEN_OPTION_REWRITES, request->rewrites) &&
           set_option(options, LICHEN_OPTION_MAP_FILES, request->map_files) &&
           set_option(options, LICHEN_OPTION_WINOGRAD, request->winograd) &&
           set_option(options, LICHEN_OPTION_SEED, request->seed) &&
           set_option(options, LICHEN_OPTION_NORMALIZE, request->normalize) &&
           set_option(options, LICHEN_OPTION_STREAM, request->stream) &&
           set_text_option(options, LICHEN_OPTION_DL4J_VERSION, request->dl4j_version) &&
           set_text_option(options, LICHEN_OPTION_DEVICE, request->device) &&
           set_option(options, LICHEN_OPTION_DEVICE_FALLBACK, request->falls_back) &&
           set_option(options, LICHEN_OPTION_MEMORY_LIMIT, request->memory_limit) &&
           set_option(options, LICHEN_OPTION_INFLATION_LIMIT, request->inflation_limit) &&
           set_option(options, LICHEN_OPTION_EXPANSION_LIMIT, request->expansion_limit) &&
           add_operators(options, request->operators);
}

static lichen_model *open_model(const Request *request) {
    lichen_error error;
    lichen_model *model = NULL;
    lichen_options *options = lichen_options_create(&error);
    if (options != NULL && fill_options(options, request)) {
        PyThreadState *thread = PyEval_SaveThread();
        model = request->is_path ? lichen_model_open(request->source, options, &error)
                                 : lichen_model_open_memory(request->source, (size_t)request->size,
                                                            LICHEN_BORROW, options, &error);
        PyEval_RestoreThread(thread);
    }
    lichen_options_release(options);
    if (model == NULL && !PyErr_Occurred()) {
        raise_error(&error);
    }
    return model;
}

/* Gives up the reference to `value`. A NULL value is a failure passed on. */
static bool set_new(PyObject *dict, const char *key, PyObject *value) {
    PyObject *name = value != NULL ? text_or_none(key) : NULL;
    bool is_set = name != NULL && PyDict_SetItem(dict, name, value) == 0;
    Py_XDECREF(name);
    Py_XDECREF(value);
    return is_set;
}

static bool add_tensor_type(PyObject *types, const lichen_value_info *input) {
    if (input->kind != LICHEN_TENSOR || input->type == LICHEN_TYPE_UNKNOWN ||
        input->type == LICHEN_STRING) {
        return true;
    }
    return set_new(types, input->name, PyLong_FromLong(input->type)) &&
           (input->alias == NULL || set_new(types, input->alias, PyLong_FromLong(input->type)));
}

/* A NULL signature is the one that a session starts with. */
static PyObject *tensor_types_of(const lichen_model *model, const lichen_signature *signature) {
    size_t count = signature != NULL ? signature->input_count : lichen_model_input_count(model);
    PyObject *types = PyDict_New();
    for (size_t i = 0; types != NULL && i < count; i++) {
        if (!add_tensor_type(types, signature != NULL ? signature->inputs[i]
                                                      : lichen_model_input(model, i))) {
            Py_CLEAR(types);
        }
    }
    return types;
}

static PyObject *list_tensor_types(const lichen_model *model) {
    PyObject *all = PyDict_New();
    bool is_listed = all != NULL && set_new(all, NULL, tensor_types_of(model, NULL));
    for (size_t i = 0; is_listed && i < lichen_model_signature_count(model); i++) {
        const lichen_signature *signature = lichen_model_signature(model, i);
        is_listed = set_new(all, signature->name, tensor_types_of(model, signature));
    }
    if (!is_listed) {
        Py_CLEAR(all);
    }
    return all;
}

static PyObject *model_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    static char *names[] = {
        "source",    "is_path",    "threads",      "rewrites",        "map_files",
        "winograd",  "seed",       "normalize",    "stream",          "dl4j_version",
        "device",    "falls_back", "memory_limit", "inflation_limit", "expansion_limit",
        "operators", NULL};
    PyObject *source;
    Request request;
    if (!PyArg_ParseTupleAndKeywords(
            arguments, keywords, "SpLpppLppzspLLLO!", names, &source, &request.is_path,
            &request.threads, &request.rewrites, &request.map_files, &request.winograd,
            &request.seed, &request.normalize, &request.stream, &request.dl4j_version,
            &request.device, &request.falls_back, &request.memory_limit, &request.inflation_limit,
            &request.expansion_limit, &PyTuple_Type, &request.operators)) {
        return NULL;
    }
    request.source = PyBytes_AsString(source);
    request.size = PyBytes_Size(source);

    Model *model = (Model *)PyType_GenericAlloc(type, 0);
    if (model == NULL) {
        return NULL;
    }
    model->source = Py_NewRef(source);
    model->operators = Py_NewRef(request.operators);
    model->handle = open_model(&request);
    model->tensor_types = model->handle != NULL ? list_tensor_types(model->handle) : NULL;
    if (model->tensor_types == NULL) {
        Py_CLEAR(model);
    }
    return (PyObject *)model;
}

static void model_dealloc(PyObject *object) {
    Model *model = (Model *)object;
    lichen_model_release(model->handle);
    Py_XDECREF(model->source);
    Py_XDECREF(model->operators);
    Py_XDECREF(model->tensor_types);
    free_object(object);
}

static PyObject *describe_shape(const lichen_value_info *info) {
    if (info->rank == LICHEN_UNKNOWN) {
        return Py_NewRef(Py_None);
    }
    PyObject *shape = PyList_New(0);
    for (int32_t axis = 0; shape != NULL && axis < info->rank; axis++) {
        const lichen_dimension *dimension = &info->dimensions[axis];
        bool is_known = dimension->size != LICHEN_UNKNOWN;
        if (!append_new(shape, is_known ? PyLong_FromLongLong(dimension->size)
                                        : text_or_none(dimension->name))) {
            Py_CLEAR(shape);
        }
    }
    return shape;
}

static PyObject *describe_value(const lichen_value_info *info) {
    if (info == NULL) {
        return Py_NewRef(Py_None);
    }
    PyObject *saved_shape = info->saved_shape != NULL && info->rank != LICHEN_UNKNOWN
                                ? tuple_of_sizes(info->saved_shape, info->rank)
                                : Py_NewRef(Py_None);
    return Py_BuildValue("NssNNdLNN", text_or_none(info->name), kind_name(info->kind),
                         lichen_type_name(info->type), describe_shape(info),
                         describe_value(info->item), info->scale, (long long)info->zero_point,
                         text_or_none(info->alias), saved_shape);
}

static PyObject *describe_values(const lichen_value_info *const *infos, size_t count) {
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list != NULL && i < count; i++) {
        if (!append_new(list, describe_value(infos[i]))) {
            Py_CLEAR(list);
        }
    }
    return list;
}

static PyObject *describe_signature(const lichen_model *model, size_t index) {
    const lichen_signature *signature = lichen_model_signature(model, index);
    return Py_BuildValue("NNN", text_or_none(signature->name),
                         describe_values(signature->inputs, signature->input_count),
                         describe_values(signature->outputs, signature->output_count));
}

static PyObject *describe_input(const lichen_model *model, size_t index) {
    return describe_value(lichen_model_input(model, index));
}

static PyObject *describe_default_input(const lichen_model *model, size_t index) {
    return describe_value(lichen_model_default_input(model, index));
}

static PyObject *describe_output(const lichen_model *model, size_t index) {
    return describe_value(lichen_model_output(model, index));
}

static PyObject *describe_metadata(const lichen_model *model, size_t index) {
    const lichen_metadata *entry = lichen_model_metadata(model, index);
    return Py_BuildValue("NNN", text_or_none(entry->key), text_or_none(entry->value),
                         PyBool_FromLong(entry->custom));
}

static PyObject *describe_warning(const lichen_model *model, size_t index) {
    return text_or_none(lichen_model_warning(model, index));
}

static PyObject *describe_all(PyObject *self, size_t count(const lichen_model *),
                              PyObject *describe(const lichen_model *, size_t)) {
    const lichen_model *model = ((Model *)self)->handle;
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list != NULL && i < count(model); i++) {
        if (!append_new(list, describe(model, i))) {
            Py_CLEAR(list);
        }
    }
    return list;
}

static PyObject *model_inputs(PyObject *self, PyObject *Py_UNUSED(none)) {
    return describe_all(self, lichen_model_input_count, describe_input);
}

static PyObject *model_default_inputs(PyObject *self, PyObject *Py_UNUSED(none)) {
    return describe_all(self, lichen_model_default_input_count, describe_default_input);
}

static PyObject *model_outputs(PyObject *self, PyObject *Py_UNUSED(none)) {
    return describe_all(self, lichen_model_output_count, describe_output);
}

static PyObject *model_signatures(PyObject *self, PyObject *Py_UNUSED(none)) {
    return describe_all(self, lichen_model_signature_count, describe_signature);
}

static PyObject *model_format(PyObject *self, PyObject *Py_UNUSED(none)) {
    return text_or_none(lichen_model_format(((Model *)self)->handle));
}

static PyObject *model_variable_count(PyObject *self, PyObject *Py_UNUSED(none)) {
    const lichen_model *model = ((Model *)self)->handle;
    return PyLong_FromUnsignedLongLong(lichen_model_measure(model, LICHEN_MODEL_VARIABLES));
}

static PyObject *model_metadata(PyObject *self, PyObject *Py_UNUSED(none)) {
    return describe_all(self, lichen_model_metadata_count, describe_metadata);
}

static PyObject *model_warnings(PyObject *self, PyObject *Py_UNUSED(none)) {
    return describe_all(self, lichen_model_warning_count, describe_warning);
}

static PyObject *model_held_bytes(PyObject *self, PyObject *Py_UNUSED(none)) {
    const lichen_model *model = ((Model *)self)->handle;
    return PyLong_FromUnsignedLongLong(lichen_model_measure(model, LICHEN_MODEL_HELD_BYTES));
}

static PyMethodDef model_methods[] = {
    {"inputs", model_inputs, METH_NOARGS, NULL},
    {"default_inputs", model_default_inputs, METH_NOARGS, NULL},
    {"outputs", model_outputs, METH_NOARGS, NULL},
    {"signatures", model_signatures, METH_NOARGS, NULL},
    {"format", model_format, METH_NOARGS, NULL},
    {"variable_count", model_variable_count, METH_NOARGS, NULL},
    {"metadata", model_metadata, METH_NOARGS, NULL},
    {"warnings", model_warnings, METH_NOARGS, NULL},
    {"held_bytes", model_held_bytes, METH_NOARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyType_Slot model_slots[] = {
    {Py_tp_new, model_new},
    {Py_tp_dealloc, model_dealloc},
    {Py_tp_methods, model_methods},
    {0, NULL},
};

PyType_Spec model_spec = {
    .name = "lichen._native.Model",
    .basicsize = sizeof(Model),
    .flags = Py_TPFLAGS_DEFAULT,
    .slots = model_slots,
};
