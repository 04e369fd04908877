"""A model's own functions."""

import lichen
import numpy as np
import pytest

from .bodies import assert_each_output_agrees, count, parse
from .graphs import assert_close, floats, open_model

FEED = {"x": floats(2, 3, 4)}


def function(text, opset=21, overload=""):
    imports = f'opset_import: ["": {opset}, "local": 1]'
    return f'<domain: "local", overload: "{overload}", {imports}> {text}'


def calling(nodes, *functions, outputs="float[?, ?, ?] y"):
    return parse(f"g (float[2, 3, 4] x) => ({outputs}) {{ {nodes} }}" + "".join(functions))


LEAKY = function("""Leaky <slope, gain: float = 3.0> (x) => (y) {
    t = LeakyRelu<alpha: float = @slope>(x)
    k = Constant<value_float: float = @gain>()
    y = Mul(t, k)
}""")


def test_attributes_are_given_defaulted_left_out_and_handed_on():
    twice = function("""Twice <a> (t) => (x) {
        y = local.Leaky<slope: float = @a>(t)
        x = local.Leaky<gain: float = @a>(y)
    }""")
    nodes = """
        t = local.Leaky<slope = 0.5, gain = -2.0>(x)
        k = local.Twice<a = 0.25>(t)
        y = local.Leaky(k)"""
    assert_each_output_agrees(calling(nodes, LEAKY, twice), FEED)


def test_overloads_are_told_apart():
    versions = [function(f"F (x) => (y) {{ y = {op}(x) }}", overload=op) for op in ("Sin", "Abs")]
    assert_each_output_agrees(calling("t = local.F:Abs(x) y = local.F:Sin(t)", *versions), FEED)


def test_inputs_and_outputs_may_be_left_out():
    clip = function("F (x, low, high) => (y, z) { y = Clip(x, low, high) z = Neg(y) }")
    nodes = """
        k = Constant<value_float = 0.5>()
        "", t = local.F(x, "", k)
        u = local.F(t)
        y = local.F(u, k)"""
    expected = np.maximum(-np.minimum(FEED["x"], 0.5), 0.5)
    assert_close(open_model(calling(nodes, clip)).run(None, FEED), [expected])


def test_an_output_may_be_an_input_or_another_output():
    repeat = function("F (x) => (x, t, t) { t = Neg(x) }")
    session = open_model(calling("a, b, c = local.F(x)", repeat, outputs="a, b, c"))
    assert_close(session.run(None, FEED), [FEED["x"], -FEED["x"], -FEED["x"]])


def test_a_function_has_its_own_opset():
    body = "(x) => (y) { y = Softmax<axis = 1>(x) }"
    nodes = "y = Softmax<axis = 1>(x) z = local.F(x)"
    session = open_model(calling(nodes, function(f"F {body}", opset=11), outputs="y, z"))
    e = np.exp(FEED["x"])
    expected = [e / e.sum(axes, keepdims=True) for axes in (1, (1, 2))]
    assert_close(session.run(None, FEED), expected)


def test_an_operator_that_a_functions_opset_lacks_is_unsupported():
    old = function("F (x) => (y) { y = Gelu(x) }", opset=19)
    with pytest.raises(lichen.UnsupportedError, match=r"Gelu \(ai.onnx, opset 19\)"):
        open_model(calling("t = Gelu(x) y = local.F(t)", old))


def test_subgraphs_and_calls_hold_each_other():
    repeat = function("""Repeat <a> (n, x) => (y) {
        t = Cos(x)
        y = Loop(n, "", x) <body = b (int64 i, bool c, float[3] s) => (bool d, float[3] next)
            <float w = {0.5}> {
            d = Identity(c)
            u = local.Leaky<slope: float = @a>(s)
            v = Mul(u, w)
            next = Sub(t, v)
        }>
    }""")
    main = """g (int64 n, float[3] s) => (float[3] t) {
        u = local.Repeat<a = 0.5>(n, s)
        t = local.Repeat<a = 0.1>(n, u)
    }"""
    feeds = [{"n": count(n), "s": floats(3)} for n in (0, 3)]
    assert_each_output_agrees(parse(main + repeat + LEAKY), *feeds)


def test_a_graph_that_is_passed_sees_the_functions_names():
    choose = function("""Choose <arm> (t) => (y) {
        u = Neg(t)
        c = Constant<value = bool {1}>()
        z = If(c) <then_branch: graph = @arm, else_branch: graph = @arm>
        y = Add(z, u)
    }""")
    nodes = "u = Cos(x) y = local.Choose<arm = a () => (float[2, 3, 4] e) { e = Mul(u, u) }>(u)"
    assert_each_output_agrees(calling(nodes, choose), FEED)


def chain(depth, calls):
    """Each function calls the next so many times."""
    for level in range(depth):
        nodes = " ".join(f"t{i + 1} = local.F{level + 1}(t{i})" for i in range(calls))
        yield function(f"F{level} (t0) => (t{calls}) {{ {nodes} }}")
    yield function(f"F{depth} (x) => (y) {{ y = Neg(x) }}")


def test_calls_may_multiply():
    session = open_model(calling("y = local.F0(x)", *chain(7, 3)))
    assert_close(session.run(None, FEED), [-FEED["x"]])


@pytest.mark.parametrize(("depth", "calls", "limit"), [(60, 2, "4194304"), (101, 1, "100")])
def test_expansion_has_limits(depth, calls, limit):
    with pytest.raises(lichen.LimitError, match=f'node "y".*limit of {limit}'):
        open_model(calling("y = local.F0(x)", *chain(depth, calls)))


@pytest.mark.parametrize(
    ("nodes", "functions", "message"),
    [
        (
            "y = local.F(x)",
            ["F (x) => (y) { y = local.G(x) }", "G (x) => (y) { y = local.F(x) }"],
            "calls itself",
        ),
        ("y = local.F(x, x)", ["F (x) => (y) { y = Neg(x) }"], "has 2 inputs"),
        ("y = local.F<k = 1>(x)", ["F (x) => (y) { y = Neg(x) }"], 'no attribute "k"'),
        ("y = local.F(x)", ["F (t) => (y) { y = Add(t, x) }"], 'input "x .*is undefined'),
        ("y = local.F(x)", ["F (a, b) => (t) { t = Add(a, b) }"], '"y/t".*input 1 is left out'),
        ("y = local.F(x)", ["F (x) => (y) { y = Neg(x) }"] * 2, "defined twice"),
        ("y = Elu<alpha: float = @a>(x)", [], "in no function's body"),
    ],
)
def test_a_bad_function_is_refused(nodes, functions, message):
    with pytest.raises(lichen.FormatError, match=message):
        open_model(calling(nodes, *map(function, functions)))
