"""A few published models of each format on OpenCL. tests/long runs all of them."""

import numpy as np
import pytest

from ..dl4j import test_dl4j_published as dl4j
from ..onnx import test_published as onnx
from ..onnx import test_quantized_models as quantised_onnx
from ..support import PUBLISHED, needs_published
from ..tflite import test_published as tflite
from .placement import OpenClSession, assert_runs_on_the_device, on_opencl  # noqa: F401

pytestmark = [
    pytest.mark.usefixtures("on_opencl"),
    needs_published,
]


def test_an_onnx_model_gives_its_stored_output():
    onnx.test_stored_reference_outputs(PUBLISHED / "onnx", "mnist_8")


def test_a_convolutional_model_leaves_nothing_to_the_cpu():
    session = OpenClSession(PUBLISHED / "onnx" / "mnist_8.onnx")
    assert_runs_on_the_device(session, {"Input3": np.ones((1, 1, 28, 28), np.float32)})


def test_a_recurrent_onnx_model_agrees_with_onnx_runtime():
    onnx.test_agrees_with_onnx_runtime(PUBLISHED / "onnx", "dtln_1", None)


def test_a_quantised_onnx_model_agrees_with_onnx_runtime():
    quantised_onnx.test_published_models(PUBLISHED / "onnx", "mnist_convinteger", 1, 28)


@pytest.mark.parametrize("name", ["mlperf_resnet8_f32", "mlperf_resnet8_int8"])
def test_a_tflite_model_agrees_with_litert(name):
    path = PUBLISHED / "tflite" / f"{name}.tflite"
    tflite.test_published_model_agrees_with_litert(path, tflite.waves)


def test_a_dl4j_model_gives_its_saved_output():
    path = PUBLISHED / "dl4j" / "regression" / "100b6" / "SyntheticCNN_100b6.bin"
    dl4j.test_reproduces_the_saved_output(path)
