"""Models on a device that is small, or slow."""

import threading

import lichen
import numpy as np
import pytest
from onnx.helper import make_node

from ..onnx.graphs import assert_close, floats, model, open_oracle


def open_with_limits(monkeypatch, limits, proto):
    monkeypatch.setenv("LICHEN_OPENCL_LIMITS", limits)
    options = lichen.SessionOptions(device="opencl")
    return lichen.InferenceSession(proto.SerializeToString(), options)


def test_a_step_past_the_largest_allocation_stays_on_the_cpu(monkeypatch):
    nodes = [
        make_node("MatMul", ["x", "narrow"], ["first"]),
        make_node("MatMul", ["x", "wide"], ["second"]),
        make_node("MatMul", ["first", "last"], ["third"]),
        make_node("Concat", ["first", "second", "third"], ["y"], axis=1),
    ]
    feed = {"x": floats(3, 200)}
    weights = {"narrow": floats(200, 20), "wide": floats(200, 100), "last": floats(20, 30)}
    proto = model(nodes, ["y"], feed, weights)
    session = open_with_limits(monkeypatch, "largest_allocation=65536", proto)
    assert_close(session.run(None, feed), open_oracle(proto.SerializeToString()).run(None, feed))
    reasons = [step.reason for step in session.profile(None, feed) if step.kernel == "matmul"]
    assert sorted(map(bool, reasons)) == [False, False, True]
    assert "largest allocation" in next(filter(None, reasons))


def test_a_session_runs_on_after_a_long_step_is_cancelled(monkeypatch):
    small = {"x": floats(5, 1024)}
    proto = model([make_node("MatMul", ["x", "w"], ["y"])], ["y"], small, {"w": floats(1024, 1024)})
    session = open_with_limits(monkeypatch, "compute_units=1,megahertz=1", proto)
    expected = session.run(None, small)
    options = lichen.RunOptions()
    # Left alone, this would be tens of thousands of launches.
    large = {"x": np.ones((30000, 1024), np.float32)}
    threading.Timer(0.3, setattr, (options, "terminate", True)).start()
    with pytest.raises(lichen.CancelledError):
        session.run(None, large, options)
    assert_close(session.run(None, small), expected)
