"""Every test of the published models' results again, on OpenCL."""

# pytest collects what is imported.
# ruff: noqa: F401

import pytest

from tests.dl4j.test_dl4j_published import test_reproduces_the_saved_output
from tests.onnx.test_ml_trees import test_published_forest
from tests.onnx.test_published import (
    models,
    test_agrees_with_onnx_runtime,
    test_an_ir_1_model_agrees_with_its_layers_in_numpy,
    test_detectors_logits_agree,
    test_stored_reference_outputs,
    test_voice_activity_over_synthesised_speech,
)
from tests.onnx.test_quantized_models import (
    test_a_published_lstm_gives_its_stored_reference,
    test_published_models,
)
from tests.opencl.placement import on_opencl
from tests.tflite.test_published import (
    test_published_model_agrees_with_litert,
    test_published_reference_output,
)

pytestmark = pytest.mark.usefixtures("published_models", "on_opencl")
