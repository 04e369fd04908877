/* A chain's images, and its calls back into Python. Those come on the thread that runs the chain,
 * so an exception stays set until that returns. */
#include "native.h"

static PyObject *region_shape(const lichen_region *region, int64_t bands) {
    return tuple_of_sizes((const int64_t[]){region->depth, region->height, region->width, bands},
                          4);
}

/* The corner, and an array over the pixels that must not outlive the call. */
static PyObject *lend_pixels(const lichen_region *region, lichen_type type, int64_t bands,
                             const void *pixels) {
    int64_t count = region->depth * region->height * region->width * bands;
    PyObject *memory = PyMemoryView_FromMemory(
        (char *)pixels, (Py_ssize_t)count * (Py_ssize_t)lichen_type_size(type), PyBUF_WRITE);
    PyObject *array =
        memory != NULL ? PyObject_CallFunction(globals.ndarray, "NsN", region_shape(region, bands),
                                               lichen_type_name(type), memory)
                       : NULL;
    const int64_t corner[] = {region->z, region->y, region->x};
    return array != NULL ? Py_BuildValue("NN", tuple_of_sizes(corner, 3), array) : NULL;
}

static lichen_status finish_call(PyObject *result, PyGILState_STATE state) {
    lichen_status status = result != NULL ? LICHEN_OK : LICHEN_ERROR_CANCELLED;
    Py_XDECREF(result);
    PyGILState_Release(state);
    return status;
}

static lichen_status call_transfer(void *user_data, const lichen_region *region, void *pixels,
                                   lichen_error *Py_UNUSED(error)) {
    const Image *image = user_data;
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *lent = lend_pixels(region, image->image.type, image->image.bands, pixels);
    PyObject *result = lent != NULL ? PyObject_CallObject(image->transfer, lent) : NULL;
    Py_XDECREF(lent);
    return finish_call(result, state);
}

lichen_status call_tile_function(void *function, const lichen_tile *tile,
                                 lichen_error *Py_UNUSED(error)) {
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *input =
        lend_pixels(&tile->input_region, tile->input_type, tile->input_bands, tile->input);
    PyObject *output = input != NULL ? lend_pixels(&tile->output_region, tile->output_type,
                                                   tile->output_bands, tile->output)
                                     : NULL;
    PyObject *result =
        output != NULL ? PyObject_CallFunctionObjArgs(function, input, output, NULL) : NULL;
    Py_XDECREF(input);
    Py_XDECREF(output);
    return finish_call(result, state);
}

int32_t call_progress(void *function, double fraction) {
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *result = NULL;
    if (PyErr_CheckSignals() == 0) {
        result = function != Py_None ? PyObject_CallFunction(function, "d", fraction)
                                     : Py_NewRef(Py_None);
    }
    return finish_call(result, state);
}

bool parse_image(PyObject *description, bool is_written, Image *parsed) {
    lichen_image *image = &parsed->image;
    Shape shape;
    PyObject *no_data;
    PyObject *pixels;
    if (!PyArg_ParseTuple(description, "O&O&OO", parse_type, &image->type, parse_shape, &shape,
                          &no_data, &pixels)) {
        return false;
    }
    image->struct_size = sizeof *image;
    image->depth = shape.sizes[0];
    image->height = shape.sizes[1];
    image->width = shape.sizes[2];
    image->bands = shape.sizes[3];
    image->has_no_data = no_data != Py_None;
    image->no_data = image->has_no_data ? PyFloat_AsDouble(no_data) : 0;
    if (PyErr_Occurred()) {
        return false;
    }
    if (PyCallable_Check(pixels)) {
        parsed->transfer = pixels;
        image->transfer = call_transfer;
        image->user_data = parsed;
        return true;
    }
    if (PyObject_GetBuffer(pixels, &parsed->view,
                           PyBUF_STRIDES | (is_written ? PyBUF_WRITABLE : 0)) != 0) {
        return false;
    }
    image->pixels = parsed->view.buf;
    image->slice_bytes = image->depth > 1 ? parsed->view.strides[0] : 0;
    image->row_bytes = image->height > 1 ? parsed->view.strides[1] : 0;
    return true;
}
