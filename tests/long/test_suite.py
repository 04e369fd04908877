"""Every case of the benchmark, from both of PyTorch's exporters, against ONNX Runtime."""

import lichen
import numpy as np
import onnxruntime
import pytest

from bench.agreement import require_agreement, require_sensitive
from bench.suite import CASES, EXPORTERS, MORE_CASES, Sentences, exported_model


def other_shapes(case):
    if isinstance(case.inputs, Sentences):
        odd_length = case.inputs.tokens // 2 + 3
        return [Sentences(odd_length).feeds(seed=2, batch=3), Sentences(1).feeds(seed=3)]
    return [case.inputs.feeds(seed=2, batch=3)]


def open_session(path, threads):
    options = lichen.SessionOptions()
    options.intra_op_num_threads = threads
    return lichen.InferenceSession(path, options)


@pytest.mark.parametrize("exporter", EXPORTERS)
@pytest.mark.parametrize("case", CASES + MORE_CASES, ids=lambda case: case.name)
def test_case_agrees_at_changing_shapes(case, exporter):
    path = str(exported_model(case, exporter))
    # The last run returns to the first shape, so it uses a cached plan.
    runs = [case.inputs.feeds(seed=0), *other_shapes(case), case.inputs.feeds(seed=1)]
    oracle = onnxruntime.InferenceSession(path)
    expected = [oracle.run(None, feeds)[0] for feeds in runs]
    require_sensitive(case.name, expected[0], expected[-1])

    serial, parallel = open_session(path, threads=1), open_session(path, threads=2)
    for feeds, wanted in zip(runs, expected, strict=True):
        (actual,) = serial.run(None, feeds)
        shapes = [tensor.shape for tensor in feeds.values()]
        require_agreement(f"{case.name} at {shapes}", actual, wanted)
        np.testing.assert_array_equal(
            parallel.run(None, feeds)[0], actual, err_msg="the thread count changes the result"
        )
