"""Small files that stand for much more."""

import numpy as np
from onnx import helper, numpy_helper

from ..dl4j import archives
from ..tflite.flows import Flow
from ..tflite.graphs import serialize
from .capped import X, parse, refusal, result

FUNCTION = '<domain: "local", opset_import: ["": 21, "local": 1]>'


def doubling_functions(depth):
    """They expand to 2^depth sums."""
    functions = [
        f"{FUNCTION} F{i} (x) => (y) {{ t = local.F{i + 1}(x) y = local.F{i + 1}(t) }}"
        for i in range(depth)
    ]
    last = f"F{depth} (x) => (y) {{ one = Constant<value_float = 1.0>() y = Add(x, one) }}"
    return parse(
        "g (float[4] x) => (y) { y = local.F0(x) }", " ".join([*functions, FUNCTION, last])
    )


def doubling_calls(depth):
    """They expand to 2^depth negations."""
    subgraphs = []
    for level in range(depth):
        flow = Flow(X)
        middle = flow.composite(level + 1, flow.inputs, [X])
        subgraphs.append(flow.give(*flow.composite(level + 1, middle, [X])))
    last = Flow(X)
    negated = last.emit("NEG", last.inputs, Flow(X).inputs)
    return serialize(*subgraphs, last.give(*negated))


def test_functions_expand_no_further_than_the_limit(tmp_path):
    message = refusal(tmp_path, doubling_functions(60))
    assert (
        "limit of 4194304 nodes, names and attributes, which the option expansion_limit" in message
    )
    assert "limit of 100 " in refusal(tmp_path, doubling_functions(5), "--expansion-limit", "100")


def test_functions_may_expand_to_a_quarter_of_a_million_nodes(tmp_path):
    np.testing.assert_array_equal(result(tmp_path, doubling_functions(17)), X + 2**17)


def test_calls_expand_no_further_than_the_limit(tmp_path):
    message = refusal(tmp_path, doubling_calls(60))
    assert "plus 4194304 tensors and operators, which the option expansion_limit" in message
    assert "plus 100 " in refusal(tmp_path, doubling_calls(12), "--expansion-limit", "100")
    np.testing.assert_array_equal(result(tmp_path, doubling_calls(12)), X)


def sparse_model(rows):
    model = parse("g (float[4] x) => (y) { sum = Add(x, w) y = ReduceMax<keepdims = 0>(sum) }")
    values = numpy_helper.from_array(np.float32([10]), "w")
    indices = numpy_helper.from_array(np.int64([3]))
    model.graph.sparse_initializer.append(helper.make_sparse_tensor(values, indices, [rows, 4]))
    return model


def test_sparse_tensors_inflate_no_further_than_the_limit(tmp_path):
    assert "limit of 4 GiB, which the option inflation_limit" in refusal(
        tmp_path, sparse_model(2**36)
    )
    assert "limit of 1 KiB" in refusal(tmp_path, sparse_model(65), "--inflation-limit", "1K")
    assert result(tmp_path, sparse_model(64), "--inflation-limit", "1K") == 13


def test_with_that_limit_raised_the_one_on_memory_still_holds(tmp_path):
    assert "memory_limit" in refusal(tmp_path, sparse_model(2**40), "--inflation-limit", "100T")


def test_an_archive_inflates_no_further_than_the_limit(tmp_path):
    model = archives.model(archives.stack(archives.dense(4, 2**16)), np.zeros(5 * 2**16))
    message = refusal(tmp_path, model, "--inflation-limit", "1M", x=X[None])
    assert "limit of 1 MiB" in message
    assert "inflation_limit" in message
    output = result(tmp_path, model, "--inflation-limit", "2M", x=X[None])
    np.testing.assert_array_equal(output, np.zeros((1, 2**16)))


def reshaping(shape):
    nodes = f"size = Constant<value_ints = {shape}>() y = Expand(x, size)"
    return parse(f"g (float[4] x) => (y) {{ {nodes} }}")


def test_rank_and_elements_have_limits(tmp_path):
    assert result(tmp_path, reshaping([1] * 12)).shape == (1,) * 11 + (4,)
    assert "past the limit of 12" in refusal(tmp_path, reshaping([1] * 13))
    assert "past the limit of 2^48" in refusal(tmp_path, reshaping([2**47, 4]))
