/* Lists the devices. */
#include "native.h"

static PyObject *integer(uint64_t number) {
    return PyLong_FromUnsignedLongLong(number);
}

static PyObject *describe_device(const lichen_device_info *info) {
    /* clang-format off */
    return Py_BuildValue("{sNsNsNsNsNsNsNsNsNsNsNsNsNsNsNsN}",
                         "name", text_or_none(info->name),
                         "kind", text_or_none(info->kind),
                         "product", text_or_none(info->product),
                         "vendor", text_or_none(info->vendor),
                         "driver", text_or_none(info->driver),
                         "version", text_or_none(info->version),
                         "instruction_set", text_or_none(info->instruction_set),
                         "threads", PyLong_FromLong(info->threads),
                         "has_double", PyBool_FromLong(info->has_double),
                         "has_half", PyBool_FromLong(info->has_half),
                         "compute_units", integer(info->compute_units),
                         "megahertz", integer(info->megahertz),
                         "memory_bytes", integer(info->memory_bytes),
                         "largest_allocation", integer(info->largest_allocation),
                         "local_bytes", integer(info->local_bytes),
                         "largest_group", integer(info->largest_group));
    /* clang-format on */
}

PyObject *native_devices(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
    lichen_error error;
    PyThreadState *thread = PyEval_SaveThread();
    lichen_devices *devices = lichen_devices_list(&error);
    PyEval_RestoreThread(thread);
    if (devices == NULL) {
        return raise_error(&error);
    }
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list != NULL && i < lichen_devices_count(devices); i++) {
        if (!append_new(list, describe_device(lichen_devices_get(devices, i)))) {
            Py_CLEAR(list);
        }
    }
    lichen_devices_release(devices);
    return list;
}
