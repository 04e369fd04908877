"""Patterns that become fewer steps: each must do so, and agree with ONNX Runtime."""

import lichen
import numpy as np
import pytest
from onnx.helper import make_node

from .graphs import assert_close, floats, ints, model, open_model, open_oracle


def kernels_of(nodes, feed, weights, outputs=("y",)):
    """Checks the results, and returns the kernels of the steps."""
    proto = model(nodes, outputs, feed, weights)
    session = open_model(proto)
    assert_close(session.run(None, feed), open_oracle(proto.SerializeToString()).run(None, feed))
    return [step.kernel for step in session.profile(None, feed)]


def norm_nodes(centres, multiplies, squared="d"):
    nodes = [
        make_node("ReduceMean", ["x", "axes"], ["mean"]),
        make_node("Sub", ["x", "mean"], ["d"]) if centres else make_node("Identity", ["x"], ["d"]),
        make_node("Pow", [squared, "two"], ["square"]),
        make_node("ReduceMean", ["square", "axes"], ["variance"]),
        make_node("Add", ["variance", "epsilon"], ["padded"]),
        make_node("Sqrt", ["padded"], ["deviation"]),
    ]
    if multiplies:
        nodes.append(make_node("Reciprocal", ["deviation"], ["factor"]))
        nodes.append(make_node("Mul", ["d", "factor"], ["normal"]))
    else:
        nodes.append(make_node("Div", ["d", "deviation"], ["normal"]))
    nodes.append(make_node("Mul", ["gain", "normal"], ["scaled"]))
    return [*nodes, make_node("Add", ["scaled", "shift"], ["y"])]


def norm_weights(axis):
    numbers = {"two": np.array(2, np.float32), "epsilon": np.array(0.25, np.float32)}
    return {"axes": ints(axis), "gain": floats(40), "shift": floats(40, seed=1), **numbers}


@pytest.mark.parametrize("multiplies", [False, True])
@pytest.mark.parametrize("kernel", ["layer_norm", "rms_norm"])
def test_a_norm_that_is_written_out_is_one_step(kernel, multiplies):
    nodes = norm_nodes(kernel == "layer_norm", multiplies)
    assert kernels_of(nodes, {"x": floats(2, 7, 40) + 1}, norm_weights(-1)) == [kernel]


@pytest.mark.parametrize(("axis", "squared"), [(1, "d"), (-1, "x")])
def test_what_only_looks_like_a_norm_is_left_alone(axis, squared):
    nodes = norm_nodes(centres=True, multiplies=False, squared=squared)
    assert "reduce" in kernels_of(nodes, {"x": floats(2, 40, 40) + 1}, norm_weights(axis))


@pytest.mark.parametrize("returns_weights", [False, True])
def test_attention_is_one_step_unless_its_weights_are_wanted(returns_weights):
    nodes = [
        make_node("Transpose", ["k"], ["turned"], perm=[0, 1, 3, 2]),
        make_node("MatMul", ["q", "turned"], ["scores"]),
        make_node("Div", ["scores", "root"], ["scaled"]),
        make_node("Add", ["scaled", "mask"], ["masked"]),
        make_node("Softmax", ["masked"], ["soft"]),
        make_node("IsNaN", ["soft"], ["is_blind"]),
        make_node("Where", ["is_blind", "zero", "soft"], ["weights"]),
        make_node("MatMul", ["weights", "v"], ["y"]),
    ]
    feed = {name: floats(2, 3, 70, 12, seed=seed) for seed, name in enumerate("qkv")}
    # The first query sees no key.
    feed["mask"] = np.triu(np.full((70, 70), -np.inf, np.float32))
    weights = {"root": np.array(12**0.5, np.float32), "zero": np.array(0, np.float32)}
    kernels = kernels_of(nodes, feed, weights, ["y", "weights"] if returns_weights else ["y"])
    assert ("attention" in kernels, "softmax" in kernels) == (not returns_weights, returns_weights)


def test_producers_write_into_a_concatenation():
    nodes = [
        make_node("Conv", ["x", "w0"], ["first"]),
        make_node("Conv", ["first", "w1"], ["second"], pads=[1] * 4),
        make_node("Concat", ["first", "second"], ["both"], axis=1),
        make_node("Conv", ["both", "w2"], ["third"]),
        make_node("Concat", ["first", "second", "third"], ["all"], axis=1),
        make_node("Conv", ["all", "w3"], ["y"]),
    ]
    shapes = [(16, 3, 1, 1), (24, 16, 3, 3), (20, 40, 1, 1), (5, 60, 1, 1)]
    weights = {f"w{i}": floats(*shape) for i, shape in enumerate(shapes)}
    assert "concat" not in kernels_of(nodes, {"x": floats(2, 3, 9, 11)}, weights)


def test_a_part_that_is_an_output_keeps_its_own_memory():
    nodes = [
        make_node("MatMul", ["x", "w"], ["first"]),
        make_node("Relu", ["x"], ["second"]),
        make_node("Concat", ["first", "second"], ["y"], axis=1),
    ]
    assert "concat" in kernels_of(
        nodes, {"x": floats(9, 20)}, {"w": floats(20, 30)}, ["y", "first"]
    )


@pytest.mark.parametrize("stride", [1, 2])
@pytest.mark.parametrize(("inputs", "outputs"), [(2, 2), (4, 4), (3, 1), (2, 3), (1, 2)])
def test_narrow_groups(inputs, outputs, stride):
    node = make_node("Conv", ["x", "w"], ["y"], group=12, pads=[1] * 4, strides=[stride] * 2)
    weights = {"w": floats(12 * outputs, inputs, 3, 3)}
    kernels = kernels_of([node], {"x": floats(1, 12 * inputs, 17, 20)}, weights)
    assert "convolve" not in kernels


def test_without_winograd_a_nan_stays_in_its_own_group():
    feed = {"x": floats(1, 8, 6, 6)}
    feed["x"][0, 0, 2, 2] = np.nan
    proto = model(
        [make_node("Conv", ["x", "w"], ["y"], group=4)], ["y"], feed, {"w": floats(8, 2, 1, 1)}
    )
    session = lichen.InferenceSession(
        proto.SerializeToString(), lichen.SessionOptions(winograd=False)
    )
    assert np.isnan(session.run(None, feed)[0]).sum() == 2
