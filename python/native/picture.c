/* Turns an array of pixels into a model's input. */
#include "native.h"

static bool change_recipe(lichen_picture_recipe *recipe, PyObject *changes) {
    static char *names[] = {"width",    "height", "crop_fraction", "fit",  "resampling",
                            "channels", "layout", "scale",         "mean", "deviation",
                            NULL};
    long long width = recipe->width;
    long long height = recipe->height;
    double *mean = recipe->mean;
    double *deviation = recipe->deviation;
    PyObject *nothing = PyTuple_New(0);
    bool parsed = nothing != NULL &&
                  PyArg_ParseTupleAndKeywords(
                      nothing, changes, "|LLdiiiid(dddd)(dddd)", names, &width, &height,
                      &recipe->crop_fraction, &recipe->fit, &recipe->resampling, &recipe->channels,
                      &recipe->layout, &recipe->scale, &mean[0], &mean[1], &mean[2], &mean[3],
                      &deviation[0], &deviation[1], &deviation[2], &deviation[3]);
    Py_XDECREF(nothing);
    recipe->width = width;
    recipe->height = height;
    return parsed;
}

static PyObject *make_tensor(const lichen_picture *picture, const lichen_picture_recipe *recipe,
                             const lichen_value_info *input) {
    lichen_error error;
    PyThreadState *thread = PyEval_SaveThread();
    lichen_value *tensor = lichen_picture_to_tensor(picture, recipe, input, &error);
    PyEval_RestoreThread(thread);
    if (tensor == NULL) {
        return raise_error(&error);
    }
    PyObject *array = object_from_value(tensor);
    lichen_value_release(tensor);
    return array;
}

/* Fills `input` and its `dimensions` from a name, a kind, an element type, a shape or None, a scale
 * and a zero point. */
static bool parse_input(PyObject *fields, lichen_value_info *input, lichen_dimension *dimensions) {
    PyObject *sizes;
    long long zero_point;
    Shape shape = {.rank = LICHEN_UNKNOWN};
    if (!PyArg_ParseTuple(fields, "sO&O&OdL", &input->name, parse_kind, &input->kind, parse_type,
                          &input->type, &sizes, &input->scale, &zero_point) ||
        (sizes != Py_None && !parse_shape(sizes, &shape))) {
        return false;
    }
    for (int32_t axis = 0; axis < shape.rank; axis++) {
        dimensions[axis] = (lichen_dimension){.size = shape.sizes[axis]};
    }
    input->zero_point = zero_point;
    input->rank = shape.rank;
    input->dimensions = dimensions;
    return true;
}

PyObject *native_picture_to_tensor(PyObject *Py_UNUSED(module), PyObject *arguments,
                                   PyObject *changes) {
    lichen_picture picture = {.struct_size = sizeof picture};
    Value *pixels;
    PyObject *fields;
    const char *preset;
    if (!PyArg_ParseTuple(arguments, "O!iOz", globals.value_type, &pixels, &picture.channels,
                          &fields, &preset)) {
        return NULL;
    }
    if (lichen_value_rank(pixels->handle) != 3) {
        return PyErr_Format(PyExc_ValueError, "the pixels need three dimensions");
    }
    picture.pixels = lichen_value_data(pixels->handle);
    picture.type = lichen_value_type(pixels->handle);
    picture.height = lichen_value_shape(pixels->handle)[0];
    picture.width = lichen_value_shape(pixels->handle)[1];

    lichen_error error;
    lichen_picture_recipe recipe;
    if (lichen_picture_recipe_init(&recipe, sizeof recipe, preset, &error) != LICHEN_OK) {
        return raise_error(&error);
    }
    lichen_value_info input = {0};
    lichen_dimension dimensions[PyBUF_MAX_NDIM];
    bool has_input = fields != Py_None;
    if (!change_recipe(&recipe, changes) ||
        (has_input && !parse_input(fields, &input, dimensions))) {
        return NULL;
    }
    return make_tensor(&picture, &recipe, has_input ? &input : NULL);
}
