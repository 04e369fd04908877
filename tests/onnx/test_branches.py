"""If: nested, with conditions that the data or a shape decides."""

import lichen
import numpy as np
import pytest

from .graphs import assert_agrees, assert_close, floats, graph, ints, model, node, open_model

WEIGHTS = {"zero": np.float32(0).reshape(()), "two": ints(2), "w": floats(40)}
FEED = {"x": floats(2, 40)}


def choice(condition, output, first, second):
    """Both arms call their result "result", and may share other names too."""
    arms = {"then_branch": graph(first, ["result"]), "else_branch": graph(second, ["result"])}
    return node("If", [condition], [output], **arms)


def apply(operator, *inputs):
    return [node(operator, inputs, ["t"]), node("Neg", ["t"], ["result"])]


def nested_nodes():
    by_shape = [
        node("Shape", ["x"], ["rows"], end=1),
        node("Equal", ["rows", "two"], ["has_two_rows"]),
        choice("has_two_rows", "inner", apply("Add", "exp", "w"), apply("Transpose", "x")),
        node("Abs", ["inner"], ["outer_result"]),
    ]
    return [
        node("Exp", ["x"], ["exp"]),
        node("ReduceSum", ["x"], ["sum"], keepdims=0),
        node("Greater", ["sum", "zero"], ["is_positive"]),
        node(
            "If",
            ["is_positive"],
            ["chosen"],
            then_branch=graph(by_shape, ["outer_result"]),
            else_branch=graph(apply("Mul", "x", "own"), ["result"], weights={"own": floats(40)}),
        ),
        node("Sub", ["chosen", "sum"], ["y"]),
    ]


def test_nested_choices_follow_each_run():
    feeds = [{"x": sign * np.abs(floats(rows, 40))} for sign in (1, -1) for rows in (2, 3)]
    assert_agrees(model(nested_nodes(), ["y", "exp"], FEED, WEIGHTS), *feeds, *feeds)


def test_sorting_sees_what_a_branch_reads():
    feed = {"x": np.abs(FEED["x"])}
    expected = open_model(model(nested_nodes(), ["y"], FEED, WEIGHTS)).run(None, feed)
    backwards = model(nested_nodes()[::-1], ["y"], FEED, WEIGHTS)
    assert_close(open_model(backwards).run(None, feed), expected, tolerance=0)


def test_the_arm_that_is_not_taken_may_not_fit_the_shapes():
    feed = {**FEED, "flag": np.array(True)}
    nodes = [choice("flag", "y", apply("Relu", "x"), apply("MatMul", "x", "x"))]
    session = open_model(model(nodes, ["y"], feed))
    with pytest.raises(lichen.InputError, match="MatMul"):
        session.run(None, {**feed, "flag": np.array(False)})
    assert_close(session.run(None, feed), [-np.maximum(FEED["x"], 0)])


def test_an_arm_may_return_an_outer_value_or_a_weight():
    feed = {**FEED, "flag": np.array(True)}
    arms = {"then_branch": graph([], ["x", "w"]), "else_branch": graph([], ["w", "w"])}
    nodes = [node("If", ["flag"], ["a", "b"], **arms)]
    session = open_model(model(nodes, ["a", "b"], feed, WEIGHTS))
    assert_close(session.run(None, feed), [FEED["x"], WEIGHTS["w"]])
    assert_close(session.run(None, {**feed, "flag": np.array(False)}), [WEIGHTS["w"]] * 2)


def test_an_arms_names_end_with_it():
    feed = {**FEED, "flag": np.array(True)}
    nodes = [
        choice("flag", "a", apply("Relu", "x"), apply("Abs", "x")),
        node("Add", ["a", "t"], ["y"]),
    ]
    with pytest.raises(lichen.FormatError, match='input "t" is undefined'):
        open_model(model(nodes, ["y"], feed))


def test_arms_must_give_as_many_outputs_as_the_node():
    arms = {"then_branch": graph([], ["flag"]), "else_branch": graph([], ["flag", "flag"])}
    proto = model([node("If", ["flag"], ["y"], **arms)], ["y"], {"flag": np.array(True)})
    with pytest.raises(lichen.FormatError, match='"else_branch" has 2 outputs; expected 1'):
        open_model(proto)
