"""The benchmark's models on OpenCL: against ONNX Runtime, and with no step left to the CPU."""

import onnx
import onnxruntime
import pytest

from bench.agreement import require_agreement, require_sensitive
from bench.quantised import INT8_CASES, quantised_model
from bench.suite import CASES, EXPORTERS, MORE_CASES, exported_model
from tests.onnx.test_quantized_models import assert_each_layer_agrees
from tests.opencl.placement import OpenClSession, assert_runs_on_the_device, on_opencl  # noqa: F401


@pytest.mark.parametrize("exporter", EXPORTERS)
@pytest.mark.parametrize("case", CASES + MORE_CASES, ids=lambda case: case.name)
def test_case_agrees_and_runs_on_the_device(case, exporter):
    path = exported_model(case, exporter)
    runs = [case.inputs.feeds(seed=0), case.inputs.feeds(seed=1), case.inputs.feeds(2, batch=2)]
    oracle = onnxruntime.InferenceSession(path)
    expected = [oracle.run(None, feeds)[0] for feeds in runs]
    require_sensitive(case.name, *expected[:2])

    session = OpenClSession(path)
    for feeds, wanted in zip(runs, expected, strict=True):
        require_agreement(case.name, session.run(None, feeds)[0], wanted)
    assert_runs_on_the_device(session, runs[0])


@pytest.mark.usefixtures("on_opencl")
@pytest.mark.parametrize("case", INT8_CASES, ids=lambda case: case.name)
def test_each_quantised_layer_agrees_and_runs_on_the_device(case):
    path, feeds = quantised_model(case), case.inputs.feeds(seed=0)
    assert_each_layer_agrees(onnx.load(path), feeds)
    assert_runs_on_the_device(OpenClSession(path), feeds)
