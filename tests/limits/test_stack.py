"""Models as long and as deep as is allowed, on a small stack and in little time."""

import numpy as np
import pytest
from onnx import numpy_helper

from ..dl4j import archives
from ..tflite.flows import Flow, number
from ..tflite.graphs import serialize
from .capped import X, parse, refusal, result
from .test_bombs import FUNCTION

LENGTH = 30_000


def chain(step, first="v0 = Identity(x)", last="y = Identity({end})"):
    nodes = "\n".join(f"v{i + 1} = " + step.format(f"v{i}") for i in range(LENGTH))
    model = parse(f"g (float[4] x) => (y) {{ {first} {nodes} {last.format(end=f'v{LENGTH}')} }}")
    weights = {
        "one": np.ones(4, np.float32),
        "rotation": np.roll(np.eye(4, dtype=np.float32), 1, axis=1),
        "table": np.ones((4, 64), np.float32),
        "sizes": np.full(2000, 4),
        "zero": np.int64([0]),
        "last": np.int64([-1]),
        "before": np.int64([-5]),
    }
    model.graph.initializer.extend(numpy_helper.from_array(v, k) for k, v in weights.items())
    return model


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        pytest.param(["Add({}, one)"], X + LENGTH, id="maps"),
        pytest.param(["MatMul({}, rotation)"], X, id="products"),
        pytest.param(["Slice({}, last, before, zero, last)"], X, id="views"),
        pytest.param(["Concat<axis = 0>({})"], X, id="concatenations"),
        pytest.param(
            ["Neg({})", "v0 = Identity(table)", "y = MatMul(x, {end})"],
            np.full(64, 6),
            id="weights",
        ),
        pytest.param(
            ["Abs({})", "v0 = Identity(sizes)", "n = ReduceMax({end}) y = Reshape(x, n)"],
            X,
            id="a shape",
        ),
        pytest.param(
            [
                "SequenceInsert({}, x)",
                "v0 = SequenceEmpty()",
                "y = ConcatFromSequence<axis = 0>({end})",
            ],
            np.tile(X, LENGTH),
            id="a sequence",
        ),
    ],
)
def test_a_long_chain(tmp_path, parts, expected):
    np.testing.assert_array_equal(result(tmp_path, chain(*parts)), expected)


def test_a_long_chain_in_reverse_order(tmp_path):
    model = chain("Add({}, one)")
    model.graph.node.reverse()
    np.testing.assert_array_equal(result(tmp_path, model), X + LENGTH)


def test_a_long_chain_of_weights_that_are_all_read(tmp_path):
    steps = " ".join(f"w{i + 1} = Neg(w{i}) v{i + 1} = MatMul(v{i}, w{i})" for i in range(LENGTH))
    model = parse(f"g (float[16] v0) => (v{LENGTH}) {{ {steps} }}")
    projection = np.pad(np.eye(4, dtype=np.float32), (0, 12))
    model.graph.initializer.append(numpy_helper.from_array(projection, "w0"))
    x = np.pad(X, (0, 12))
    np.testing.assert_array_equal(result(tmp_path, model, x=x), x)


def test_a_value_that_is_concatenated_many_times(tmp_path):
    """CumSum keeps it from moving into the result."""
    model = parse(f"""g (float[N] x) => (y) {{
        axis = Constant<value_int = 0>()
        a = Neg(x)
        b = CumSum(a, axis)
        y = Concat<axis = 0>({"a, " * LENGTH} b)
    }}""")
    np.testing.assert_array_equal(result(tmp_path, model), [*np.tile(-X, LENGTH), *-X.cumsum()])


def nested_ifs(depth):
    nodes = "y0 = Neg(x)"
    for i in range(depth):
        deeper = f"then_branch = t () => (y{i}) {{ {nodes} }}"
        nodes = f"y{i + 1} = If(c) <{deeper}, else_branch = e () => (z) {{ z = Abs(x) }}>"
    return f"most = ReduceMax(x) c = Cast<to = 9>(most) {nodes} y = Identity(y{depth})"


def test_subgraphs_nested_as_deep_as_a_file_can(tmp_path):
    model = parse(f"g (float[4] x) => (y) {{ {nested_ifs(32)} }}")
    np.testing.assert_array_equal(result(tmp_path, model), -X)


def loops_in_functions(depth):
    """Each level is a function, and a subgraph within it."""
    body = "b (int64 i, bool c, float[4] s) => (d, t) {{ d = Identity(c) t = local.F{}(s) }}"
    functions = [
        f"""{FUNCTION} F{i} (x) => (y) {{
            once = Constant<value_int = 1>()
            y = Loop(once, "", x) <body = {body.format(i + 1)}>
        }}"""
        for i in range(depth)
    ]
    functions.append(f"{FUNCTION} F{depth} (x) => (y) {{ y = Neg(x) }}")
    return parse("g (float[4] x) => (y) { y = local.F0(x) }", " ".join(functions))


def test_functions_and_subgraphs_nested_up_to_the_limit(tmp_path):
    np.testing.assert_array_equal(result(tmp_path, loops_in_functions(49)), -X)
    assert "nested past the limit of 100" in refusal(tmp_path, loops_in_functions(50))


def nested_calls(depth):
    subgraphs = []
    for level in range(depth):
        flow = Flow(X)
        subgraphs.append(flow.give(*flow.composite(level + 1, flow.inputs, [X])))
    last = Flow(X)
    return serialize(*subgraphs, last.give(last.add(*last.inputs * 2)))


def test_tflite_calls_nested_up_to_the_limit(tmp_path):
    np.testing.assert_array_equal(result(tmp_path, nested_calls(64)), 2 * X)
    assert "nested past the limit of 64" in refusal(tmp_path, nested_calls(65))


def test_tflite_loops_nested_up_to_the_limit(tmp_path):
    """All share one condition, and the innermost ends them all."""
    subgraphs = []
    for level in range(64):
        flow = Flow(X[:1])
        subgraphs.append(flow.give(*flow.loop(65, level + 1, *flow.inputs)))
    body, condition = Flow(X[:1]), Flow(X[:1])
    subgraphs.append(body.give(body.add(*body.inputs, number(1))))
    subgraphs.append(condition.give(condition.less(*condition.inputs, number(3))))
    assert result(tmp_path, serialize(*subgraphs), x=X[:1]) == 3


def test_dl4j_wrappers_nested_up_to_the_limit(tmp_path):
    def wrapped(depth):
        layer = archives.dense(4, 4)
        for _ in range(depth):
            layer = {"@class": archives.LAYERS + "misc.FrozenLayer", "layer": layer}
        return archives.model(archives.stack(layer), np.append(np.eye(4), np.ones(4)))

    np.testing.assert_array_equal(result(tmp_path, wrapped(59), x=X[None]), X[None] + 1)
    assert "limit of 64 levels" in refusal(tmp_path, wrapped(60), x=X[None])


def test_regular_expression_nested_up_to_the_limit(tmp_path):
    def matching(depth):
        pattern = "(" * depth + "[12].*" + ")" * depth
        nodes = f'text = Cast<to = 8>(x) y = RegexFullMatch<pattern = "{pattern}">(text)'
        return parse(f"g (float[4] x) => (y) {{ {nodes} }}")

    np.testing.assert_array_equal(result(tmp_path, matching(100)), [False, True, True, False])
    assert "past the limit of 100" in refusal(tmp_path, matching(101))


def test_a_long_dl4j_stack(tmp_path):
    parameters = np.tile(np.append(np.eye(4), np.ones(4)), LENGTH)
    model = archives.model(archives.stack(*[archives.dense(4, 4)] * LENGTH), parameters)
    np.testing.assert_array_equal(result(tmp_path, model, x=X[None]), X[None] + LENGTH)


def test_a_long_dl4j_graph_in_reverse_order(tmp_path):
    scale = {"@class": "org.deeplearning4j.nn.conf.graph.ShiftVertex", "shiftFactor": 1}
    levels = range(LENGTH, 0, -1)
    configuration = {
        "networkInputs": ["v0"],
        "networkOutputs": [f"v{LENGTH}"],
        "vertices": {f"v{i}": scale for i in levels},
        "vertexInputs": {f"v{i}": [f"v{i - 1}"] for i in levels},
    }
    output = result(tmp_path, archives.model(configuration), x=X[None])
    np.testing.assert_array_equal(output, X[None] + LENGTH)
