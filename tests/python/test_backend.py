"""lichen.backend, beyond what ONNX's runner asks of it in tests/onnx/test_node_cases.py."""

import subprocess
import sys

import lichen
import numpy as np
import onnx
import pytest
from lichen import backend

from .tiny_models import arithmetic, arithmetic_feed, assert_arithmetic, assert_same, node


def test_inputs_and_outputs_go_by_position_or_by_name():
    model, feed = onnx.load_from_string(arithmetic()), arithmetic_feed()
    by_name = backend.prepare(model).run(feed)
    assert_arithmetic([by_name["sum"], by_name["negated"]], feed)
    assert_arithmetic(list(backend.run_model(model, [feed["a"], feed["b"]])), feed)
    with pytest.raises(lichen.InputError, match="found 1 inputs, but expected 2"):
        backend.run_model(model, feed["a"])


def test_run_node_skips_omitted_inputs_and_takes_an_opset():
    x = np.float32([-2, 0, 2])
    (clipped,) = backend.run_node(node("Clip", ["x", "", "high"], ["y"]), [x, np.float32(1)])
    assert_same(clipped, np.float32([-2, 0, 1]))
    (clipped,) = backend.run_node(node("Clip", ["x"], ["y"], min=-1.0), [x], opset_version=6)
    assert_same(clipped, np.float32([-1, 0, 2]))


def test_run_node_takes_sequences_and_a_repeated_input():
    items = [np.int32([1, 2]), np.int32([3])]
    assert_same(backend.run_node(node("Identity", ["x"], ["y"]), [items])[0], items)
    doubled = backend.run_node(node("Add", ["x", "x"], ["y"]), [items[0], items[0]])
    assert_same(doubled[0], np.int32([2, 4]))


def test_only_the_cpu_is_a_device():
    assert backend.supports_device("CPU") and not backend.supports_device("CUDA:0")
    with pytest.raises(lichen.ArgumentError, match="expected 'CPU'"):
        backend.prepare(onnx.load_from_string(arithmetic()), "CUDA")


def test_importing_lichen_does_not_import_onnx():
    program = "import lichen, sys; sys.exit('onnx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.parametrize(
    ("name", "domain", "reason"),
    [("ImageDecoder", "", "no picture codecs"), ("Adam", "ai.onnx.preview.training", "not train")],
)
def test_refused_operators_come_with_their_reason(name, domain, reason):
    with pytest.raises(lichen.UnsupportedError, match=f"{name} .*{reason}"):
        backend.run_node(node(name, ["x"], ["y"], domain=domain), [np.uint8([0])])
