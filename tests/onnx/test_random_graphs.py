"""Random valid graphs against ONNX's reference evaluator, with the rewrites on and off.

LICHEN_TEST_GRAPHS sets how many. A failure names its seed, and prints its graph.
"""

import os
from collections import Counter
from functools import lru_cache

import lichen
import numpy as np
import onnx
import pytest

from .random_graphs.graph import RUNS
from .random_graphs.growth import random_graph

USUAL_COUNT = 600
COUNT = int(os.environ.get("LICHEN_TEST_GRAPHS", USUAL_COUNT))
# Of the largest number on the way to a value.
TOLERANCE = 2e-5

generated = lru_cache(maxsize=USUAL_COUNT)(random_graph)


def open_session(proto, rewrites):
    options = lichen.SessionOptions(intra_op_num_threads=2)
    if not rewrites:
        options.graph_optimization_level = lichen.GraphOptimizationLevel.ORT_DISABLE_ALL
    return lichen.InferenceSession(proto.SerializeToString(), options)


def assert_matches(results, values, run, subject):
    for result, value in zip(results, values, strict=True):
        allowed = 0 if value.is_exact else TOLERANCE * value.scale
        label = f"{value.name} in run {run}, {subject}"
        np.testing.assert_allclose(
            result, value.arrays[run], rtol=0, atol=allowed, err_msg=label, strict=True
        )


@pytest.mark.parametrize("seed", range(COUNT))
def test_random_graph(seed):
    graph, outputs = generated(seed)
    proto = graph.model(outputs)
    try:
        for rewrites in (False, True):
            session = open_session(proto, rewrites)
            # All runs come first, since a later one must leave the earlier results alone.
            results = [session.run(None, graph.feed(run)) for run in range(RUNS)]
            for run in range(RUNS):
                assert_matches(results[run], outputs, run, f"{rewrites=}")
        # Another selection has plans of its own, over the weights that the first ones kept.
        chosen = graph.values[seed % 5 :: 5]
        if chosen:
            results = session.run([value.name for value in chosen], graph.feed(1))
            assert_matches(results, chosen, 1, "selected by name")
    except (AssertionError, lichen.Error) as error:
        error.add_note(onnx.printer.to_text(proto)[-20_000:])
        raise


def test_random_graphs_trigger_each_rewrite():
    """Counts the kernels that ran with elementwise work fused into them."""
    fused, steps = Counter(), Counter()
    for seed in range(USUAL_COUNT):
        graph, outputs = generated(seed)
        proto = graph.model(outputs)
        for rewrites in (False, True):
            for step in open_session(proto, rewrites).profile(None, graph.feed(0)):
                steps[rewrites] += 1
                is_one_map = step.kernel == "map" and "(1 elementwise)" in step.detail
                fused[rewrites, step.kernel] += "elementwise" in step.detail and not is_one_map
    for kernel in ("map", "matmul", "conv_gemm", "conv_depthwise", "softmax", "layer_norm"):
        assert fused[True, kernel] >= 3, kernel
        assert fused[False, kernel] == 0, kernel
    assert fused[True, "max_pool"] + fused[True, "average_pool"] >= 3
    assert steps[True] < 0.75 * steps[False]
