"""The user's own OpenCL kernels, against NumPy and scipy.ndimage."""

import re

import lichen
import numpy as np
import pytest
from lichen.image import Chain, opencl
from scipy import ndimage

from ..support import ROOT
from .scenes import assert_tiles_change_nothing, in_each_type, scene

RANGE = (ROOT / "examples" / "filters" / "weighted_range.cl").read_text()
HEIGHTS = np.arange(25.0).reshape(5, 5) % 7
RANGE_PARAMETERS = {"heights": HEIGHTS, "gain": 0.5}

# One source, since each costs a compilation.
KERNELS = """\
\ufeff#define HERE (get_global_id(1) * width + get_global_id(0))\r
#define COUNT unsigned int\r
typedef ushort sample;\r
// __kernel void commented(int out) {}
/* double, kernel void hidden(int too) {} */
kernel void mix_bands(global const sample *in, global float *out, int width, int bands,
                      int output_bands, constant short *matrix);

kernel void mix_bands(global const sample *restrict in, global float *out, const int width,
                      int bands, int output_bands, constant short matrix[]) {
    for (int row = 0; row < output_bands; row++) {
        float sum = 0;
        for (int band = 0; band < bands; band++) {
            sum += matrix[row * bands + band] * in[HERE * bands + band];
        }
        out[HERE * output_bands + row] = sum;
    }
}

__kernel __attribute__((vec_type_hint(int))) void places(
    __global const float *in, __global int *out, __global const int *origin, COUNT image_width,
    long image_height
) {
    int x = get_global_id(0), y = get_global_id(1);
    out[y * get_global_size(0) + x] =
        ((origin[2] * image_height + origin[1] + y) * image_width) + origin[0] + x;
}

kernel void bright(global const uchar *in, global uchar *out, int width, uchar level) {
    if (in[HERE] >= level) {
        out[HERE] = 255;
    }
}

kernel void vectors(global const float4 *in, global float *out) {}
kernel void shares(global const float *in, global float *out, local float *room) {}
kernel void sizes_first(int width, global const float *in, global float *out) {}
kernel void no_arguments(void) {}
kernel void narrow_width(global const float *in, global float *out, uchar width) {}
"""

DOUBLES = """\
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void tiny(global const double *in, global double *out, double large, global double *terms) {
    int here = get_global_id(1) * get_global_size(0) + get_global_id(0);
    double2 both = (double2)(large + in[here], convert_double(terms[1]) * M_PI);
    out[here] = both.x - large + 1.0 * both.y;
}
"""


def weighted_range(image):
    heights = HEIGHTS.reshape(HEIGHTS.shape + (1,) * (image.ndim - 2))
    options = {"input": image.astype(float), "mode": "nearest"}
    dilated = ndimage.grey_dilation(structure=heights[::-1, ::-1], **options)
    return 0.5 * (dilated - ndimage.grey_erosion(structure=heights, **options))


@in_each_type
@pytest.mark.parametrize("shape", [(1, 1), (30, 40), (30, 40, 3)])
def test_the_example_on_any_type_and_on_each_band(dtype, shape):
    image = scene(shape, dtype)
    result = opencl(RANGE, image, halo=2, parameters=RANGE_PARAMETERS)
    assert result.dtype == np.float32
    np.testing.assert_allclose(result, weighted_range(image), 0, 1e-4)


def test_tiles_change_nothing():
    chain = Chain().filter("opencl", RANGE_PARAMETERS, source=RANGE, halo=2)
    assert_tiles_change_nothing(chain, "opencl", trials=2)


def test_the_result_in_another_type_and_with_no_data():
    image = scene((30, 40))
    image[10, 20] = 0
    expected = np.floor(weighted_range(image) + 0.5)
    expected[8:13, 18:23] = 0
    result = opencl(RANGE, image, halo=2, parameters=RANGE_PARAMETERS, dtype="uint8", no_data=0)
    np.testing.assert_array_equal(result, expected.astype(np.uint8), strict=True)


def test_a_kernel_that_takes_all_bands():
    image = scene((12, 16, 3))
    matrix = np.array([[1, -2, 3], [0, 5, -1]])
    result = opencl(KERNELS, image, kernel="mix_bands", bands=2, parameters={"matrix": matrix})
    np.testing.assert_array_equal(result, image @ matrix.T)


def test_a_kernel_knows_where_its_window_lies():
    result = opencl(KERNELS, scene((2, 12, 16)), kernel="places", stack=True, halo=1, tile=(6, 8))
    np.testing.assert_array_equal(result, np.arange(2 * 12 * 16).reshape(2, 12, 16))


def test_what_a_kernel_leaves_unwritten_is_zero():
    image = scene((24, 32))
    result = opencl(KERNELS, image, kernel="bright", parameters={"level": 128}, tile=8)
    np.testing.assert_array_equal(result, (image >= 128) * np.uint8(255), strict=True)


def test_doubles_stay_doubles():
    image = scene((8, 8))
    parameters = {"large": 2.0**40, "terms": [0, 2]}
    result = opencl(DOUBLES, image, parameters=parameters)
    np.testing.assert_allclose(result, image + 2 * np.pi, 1e-7)


def test_doubles_become_floats_with_a_warning(monkeypatch):
    monkeypatch.setenv("LICHEN_OPENCL_LIMITS", "has_double=0")
    image = scene((8, 8))
    parameters = {"large": 2.0**40, "terms": [0, 2]}
    with pytest.warns(lichen.ImageWarning, match="the kernel's doubles are floats"):
        result = opencl(DOUBLES, image, parameters=parameters)
    np.testing.assert_allclose(result, np.full(image.shape, 2 * np.pi), 1e-7)
    with pytest.warns(lichen.ImageWarning):
        result = opencl(DOUBLES, image, parameters={**parameters, "large": 16})
    np.testing.assert_allclose(result, image + 2 * np.pi, 1e-6)


def test_a_compile_error_has_the_users_line_and_harms_nothing():
    broken = RANGE.replace("value - lift", "value - lyft")
    line = 1 + broken[: broken.index("lyft")].count("\n")
    image = scene((30, 40), "float32")
    for _ in range(2):
        with pytest.raises(lichen.ArgumentError, match=f"does not compile: .*source:{line}:.*lyft"):
            opencl(broken, image, halo=2, parameters=RANGE_PARAMETERS)
    result = opencl(RANGE, image, halo=2, parameters=RANGE_PARAMETERS)
    np.testing.assert_allclose(result, weighted_range(image), 0, 1e-4)


def test_the_cpu_cannot_run_a_kernel():
    with pytest.raises(lichen.DeviceError, match="a kernel needs an OpenCL device"):
        opencl(RANGE, scene((4, 4)), device="cpu")


@pytest.mark.parametrize(
    ("kernel", "settings", "message"),
    [
        (None, {}, "kernels, which are mix_bands, places, bright, vectors,"),
        ("hidden", {}, "'kernel' must name exactly one"),
        ("bright", {}, "the kernel's argument 'level' needs a parameter"),
        ("bright", {"parameters": {"level": 1, "lvl": 2}}, "no argument for the parameter 'lvl'"),
        ("bright", {"parameters": {"level": 1, "width": 2}}, "lichen sets 'width' itself"),
        ("bright", {"parameters": {"level": [1, 2]}}, "has 2 numbers, but the kernel takes one"),
        ("bright", {"parameters": {"level": 256}}, "declared as uint8, which cannot hold 256"),
        ("bright", {"parameters": {"level": 1}}, "as uint8, which cannot hold the image's uint16"),
        ("mix_bands", {"parameters": {"matrix": [1, 0.5]}}, "int16, which cannot hold 0.5"),
        ("places", {"bands": 1}, "the kernel needs the argument 'int bands'"),
        ("vectors", {}, "cannot pass the argument 'global const float4 *in'"),
        ("shares", {}, "cannot pass the argument 'local float *room'"),
        ("sizes_first", {}, "must begin with two pointers"),
        ("no_arguments", {}, "must begin with two pointers"),
        ("narrow_width", {}, "must declare 'width' as int"),
        ("places", {"halo": -1}, "'halo' is -1"),
    ],
)
def test_errors_name_the_cause(kernel, settings, message):
    with pytest.raises(lichen.ArgumentError, match=re.escape(message)):
        opencl(KERNELS, scene((4, 4, 2), "uint16"), kernel=kernel, **settings)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("int helper(void) { return 1; }", "has no __kernel function"),
        ("#if 0\nkernel void cut(global\n#endif", "cannot pass the argument"),
        pytest.param(" " * (1 << 20) + RANGE, "the limit is 1048576", id="length"),
        (
            "#if 1\ntypedef float real;\n#else\ntypedef int real;\n#endif\n"
            "kernel void k(global real *in, global real *out) {}",
            "the type 'real' has several definitions",
        ),
    ],
)
def test_sources_that_cannot_be_called(source, message):
    with pytest.raises(lichen.ArgumentError, match=message):
        opencl(source, scene((4, 4)))
