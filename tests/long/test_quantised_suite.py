"""The benchmark's int8 models, each layer judged alone against ONNX Runtime."""

import onnx
import pytest

from bench.quantised import INT8_CASES, quantised_model
from tests.onnx.test_quantized_models import assert_each_layer_agrees


@pytest.mark.parametrize("case", INT8_CASES, ids=lambda case: case.name)
def test_each_layer_agrees(case):
    assert_each_layer_agrees(onnx.load(quantised_model(case)), case.inputs.feeds(seed=0))
