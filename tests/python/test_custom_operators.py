"""Operators written in Python, and the examples of docs/custom-operators.md."""

import gc
import os
import re
import subprocess
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import lichen
import numpy as np
import onnx.parser
import pytest
from onnx import helper, numpy_helper

from .tiny_models import assert_same, build, node, tensor_type

X = np.float32([1, -2, 3])


def custom(inputs, outputs, name="Mine", **attributes):
    return node(name, inputs, outputs, name="mine", domain="com.example", **attributes)


def model_of(nodes, outputs=("y",), dtype=np.float32, weights=None):
    declared = dict.fromkeys(outputs, onnx.TypeProto())
    model = onnx.load_from_string(build(nodes, {"x": tensor_type(dtype)}, declared, weights))
    model.opset_import.append(helper.make_opsetid("com.example", 7))
    return model.SerializeToString()


def open_with(kernel, shape, model=None, name=("com.example", "Mine")):
    options = lichen.SessionOptions()
    options.register_operator(*name, kernel, shape)
    return lichen.InferenceSession(model or model_of([custom(["x"], ["y"])]), options)


def like_input(node, x, *others):
    return x


either_way = pytest.mark.parametrize("shape", [like_input, None], ids=["planned", "data_sized"])


@either_way
def test_runs_between_standard_operators_on_a_transposed_input(shape):
    nodes = [node("Transpose", ["x"], ["t"]), custom(["t"], ["c"]), node("Neg", ["c"], ["y"])]
    session = open_with(lambda node, x: x.cumsum(1), shape, model_of(nodes))
    for rows in (2, 50, 2):
        x = np.arange(rows * 3, dtype=np.float32).reshape(rows, 3)
        assert_same(session.run(None, {"x": x}), [-x.T.cumsum(1)])


def test_shape_function_runs_once_for_each_plan():
    seen = []
    session = open_with(like_input, lambda node, x: seen.append(x) or x)
    for x in (X, X, X[:2], X):
        session.run(None, {"x": x})
    assert seen == [lichen.TensorType(np.float32, (3,)), lichen.TensorType("float32", (2,))]


def test_node_has_every_kind_of_attribute():
    table = np.arange(6, dtype=np.int16).reshape(2, 3)
    lists = {"reals": [0.5, 2.0], "integers": [1, 2**40], "words": ["a", "é"]}
    mine = custom(["x"], ["y"], real=0.25, integer=-3, word="hi", **lists)
    mine.attribute.append(helper.make_attribute("table", numpy_helper.from_array(table)))
    mine.attribute.append(helper.make_attribute("none", [], attr_type=onnx.AttributeProto.INTS))
    seen = []
    open_with(lambda node, x: seen.append(node) or x, None, model_of([mine])).run(None, {"x": X})
    assert (seen[0].name, seen[0].version, seen[0].output_count) == ("mine", 7, 1)
    expected = {"real": 0.25, "integer": -3, "word": "hi", "table": table, "none": np.int64([])}
    expected |= {"reals": np.float32([0.5, 2]), "integers": np.int64([1, 2**40])}
    expected |= {"words": np.array(["a", "é"], object)}
    assert seen[0].attributes.keys() == expected.keys()
    for name, value in expected.items():
        assert_same(seen[0].attributes[name], value)


@pytest.mark.parametrize("has_shape", [True, False])
def test_inputs_and_outputs_may_be_left_out(has_shape):
    def kernel(node, x, nothing, weight):
        assert nothing is None
        return x + weight, None, x.argmax(), "past the node's outputs"

    def shape(node, x, nothing, weight):
        return x, None, lichen.TensorType(np.int64, ())

    model = model_of([custom(["x", "", "w"], ["y", "", "z"])], "yz", weights={"w": X * 2})
    session = open_with(kernel, shape if has_shape else None, model)
    assert_same(session.run(None, {"x": X}), [X * 3, np.array(2)])


def test_data_decides_the_size_without_a_shape_function():
    model = model_of([custom(["x"], ["c"]), node("Neg", ["c"], ["y"])])
    session = open_with(lambda node, x: x[x > 0], None, model)
    for x in (X, -X, X * 0):
        assert_same(session.run(None, {"x": x}), [-x[x > 0]])


@either_way
def test_strings_go_in_and_out(shape):
    model = model_of([custom(["x"], ["c"]), custom(["c"], ["y"])], dtype=object)
    session = open_with(lambda node, x: x + x, shape, model)
    words = np.array(["", "é", "long" * 999], object)
    assert_same(session.run(None, {"x": words}), [words * 4])


@either_way
def test_kernel_on_constants_runs_every_time(shape):
    counter = iter(range(3))
    model = model_of([custom(["w"], ["c"]), node("Add", ["x", "c"], ["y"])], weights={"w": X})
    session = open_with(lambda node, w: w * next(counter), shape, model)
    assert [session.run(None, {"x": X})[0][0] for _ in range(3)] == [1, 2, 3]


@pytest.mark.parametrize("domain", ["", "ai.onnx"])
def test_override_holds_only_for_its_own_options(domain):
    model = model_of([node("Relu", ["x"], ["y"])])
    overridden = open_with(lambda node, x: -x, like_input, model, (domain, "Relu"))
    assert_same(overridden.run(None, {"x": X}), [-X])
    assert_same(lichen.InferenceSession(model).run(None, {"x": X}), [X.clip(0)])


def test_comes_before_a_function_and_runs_in_a_loop():
    text = """
        <ir_version: 10, opset_import: ["": 21, "com.example": 1]>
        main (float[3] x) => (float[3] y) <int64 trips = {3}> {
            y = Loop(trips, "", x) <body = body (int64 i, bool on, float[3] a) => (bool b, c) {
                b = Identity(on)
                c = com.example.Mine(a)
            }>
        }
        <domain: "com.example", opset_import: ["": 21]>
        Mine (a) => (b) { b = Neg(a) }
    """
    model = onnx.parser.parse_model(text).SerializeToString()
    assert_same(lichen.InferenceSession(model).run(None, {"x": X}), [-X])
    for shape in (like_input, None):
        assert_same(open_with(lambda node, x: x * 2, shape, model).run(None, {"x": X}), [X * 8])


@pytest.mark.parametrize("failing", ["shape", "kernel", "kernel alone"])
def test_exception_carries_through_and_the_session_goes_on(failing):
    problems = [KeyError("lost")]

    def fail_once(node, x):
        if problems:
            raise problems.pop()
        return x

    functions = {
        "shape": (like_input, fail_once),
        "kernel": (fail_once, like_input),
        "kernel alone": (fail_once, None),
    }
    session = open_with(*functions[failing])
    with pytest.raises(KeyError, match="lost") as raised:
        session.run(None, {"x": X})
    assert raised.value.__notes__ == ["in the custom operator Mine, at node 'mine'"]
    assert_same(session.run(None, {"x": X}), [X])


@pytest.mark.parametrize(
    ("kernel", "shape", "kind", "words"),
    [
        (lambda node, x: x[:2], like_input, lichen.Error, r"mine.*\[2\], but was declared.*\[3\]"),
        (lambda node, x: x.astype(float), like_input, lichen.Error, "is float64"),
        (lambda node, x: (), like_input, lichen.Error, "did not return output 0"),
        (lambda node, x: (), None, lichen.Error, "did not declare output 0"),
        (lambda node, x: None, None, TypeError, "returned None"),
        (lambda node, x: np.zeros([1] * 13), None, lichen.LimitError, "rank"),
        (like_input, lambda node, x: x.shape, TypeError, "expected a lichen.TensorType"),
        (like_input, lambda node, x: lichen.TensorType(int, (-1,)), lichen.Error, "-1"),
    ],
)
def test_wrong_result_is_an_error(kernel, shape, kind, words):
    with pytest.raises(kind, match=words):
        open_with(kernel, shape).run(None, {"x": X})


def test_graph_attribute_is_refused_by_name():
    model = model_of([custom(["x"], ["y"], body=helper.make_graph([], "body", [], []))])
    with pytest.raises(lichen.UnsupportedError, match='attribute "body"'):
        open_with(like_input, None, model)


@either_way
def test_threads_keep_their_own_results_and_exceptions(shape):
    def kernel(node, x):
        if x[0] % 3 == 0:
            raise ValueError(int(x[0]))
        return -x

    def run(number):
        try:
            return -session.run(None, {"x": np.full(9999, number, np.float32)})[0][-1]
        except ValueError as error:
            return error.args[0]

    session = open_with(kernel, shape)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, range(200))) == list(range(200))


def test_kernel_may_run_its_own_session_and_is_collected_with_it():
    class Countdown:
        def __init__(self):
            self.session = open_with(self.kernel, like_input)

        def kernel(self, node, x):
            return self.session.run(None, {"x": x - 1})[0] if x[0] > 0 else x

    countdown = Countdown()
    gc.collect()
    assert_same(countdown.session.run(None, {"x": X + 2}), [X - 1])
    alive = weakref.ref(countdown)
    del countdown
    gc.collect()
    assert alive() is None


@pytest.fixture
def scale_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("model.onnx").write_bytes(model_of([custom(["x"], ["y"], "Scale", factor=2.5)]))


def test_python_example_of_the_manual(scale_model, capsys):
    page = (Path(__file__).parents[2] / "docs/custom-operators.md").read_text()
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert capsys.readouterr().out == f"{[np.float32([2.5, 5, 7.5])]}\n"


def test_c_example_of_the_manual(scale_model):
    program = Path(os.environ["LICHEN_COMMAND"]).with_name("custom_operator")
    assert subprocess.check_output([program, "model.onnx"], text=True) == "2.5\n5\n7.5\n"
