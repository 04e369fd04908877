"""A user's own classes, supplied as custom operators."""

import json

import lichen
import numpy as np
import pytest

from .archives import LAYERS, activation, dense, model, open_model, run, stack

X = np.float32([[1, 2], [3, 4]])
IDENTITY = [1, 0, 0, 1, 0, 0]


def shift(class_name="com.example.Shift", **fields):
    return {"@class": class_name} | fields


def add_parameters(node, x, parameters):
    return x + parameters


def same_shape(node, x, *others):
    return x


def open_with(content, name, kernel, **functions):
    options = lichen.SessionOptions()
    options.register_operator("any.domain", name, kernel, **functions)
    return lichen.InferenceSession(content, options)


@pytest.mark.parametrize("name", ["com.example.Shift", "Shift"])
@pytest.mark.parametrize("shape", [None, same_shape])
def test_a_layer_gets_the_parameters_that_are_left_over(name, shape):
    content = model(stack(dense(2, 2), shift(), dense(2, 1)), [*IDENTITY, 10, 20, 1, 1, 0.5])
    session = open_with(content, name, add_parameters, shape=shape)
    np.testing.assert_array_equal(run(session, X), [[33.5], [37.5]])


def test_a_layer_within_a_wrapper():
    frozen = {"@class": LAYERS + "misc.FrozenLayer", "layer": shift()}
    session = open_with(model(stack(frozen), [10, 20]), "Shift", add_parameters)
    np.testing.assert_array_equal(run(session, X), X + np.float32([10, 20]))


def test_fields_are_attributes():
    fields = {"size": 3, "rate": 0.1, "on": True, "mode": "Same", "kernel": [2, 3], "none": None}
    seen = {}

    def kernel(node, x, parameters):
        seen.update(node.attributes, name=node.name, count=parameters.size)
        return x

    layer = shift(layerName="mine", activationFn=activation("TanH"), **fields)
    run(open_with(model(stack(layer)), "Shift", kernel), X)
    assert json.loads(seen.pop("activationFn")) == activation("TanH")
    assert seen.pop("kernel").tolist() == [2, 3]
    assert seen == {
        "@class": "com.example.Shift",
        "layerName": "mine",
        "name": "mine",
        "count": 0,
        "size": 3,
        "rate": 0.1,
        "on": 1,
        "mode": "Same",
    }


TWO_LAYERS = model(stack(shift(size=1), shift(size=2)), [100, 10, 20])


def test_two_layers_count_their_parameters():
    session = open_with(
        TWO_LAYERS, "Shift", add_parameters, count_parameters=lambda node: node.attributes["size"]
    )
    np.testing.assert_array_equal(run(session, X), X + np.float32([110, 120]))


def test_two_layers_need_to_count():
    with pytest.raises(lichen.ArgumentError, match=r'"layer0" and "layer1" share 3 parameters'):
        open_with(TWO_LAYERS, "Shift", add_parameters)


@pytest.mark.parametrize(
    ("count", "error", "message"),
    [
        (lambda node: 1, lichen.FormatError, "holds 3 parameters, but the configuration needs 2"),
        (lambda node: -1, lichen.ArgumentError, "count of parameters is -1"),
        (lambda node: 1.5, TypeError, "integer"),
        (lambda node: node.attributes["absent"], KeyError, "absent"),
    ],
)
def test_a_wrong_count(count, error, message):
    with pytest.raises(error, match=message):
        open_with(TWO_LAYERS, "Shift", add_parameters, count_parameters=count)


def test_an_activation_and_a_preprocessor_have_no_parameters():
    doubling = shift("com.example.Twice")
    configuration = stack(dense(2, 2, activationFn=doubling), inputPreProcessors={"0": doubling})
    session = open_with(model(configuration, IDENTITY), "Twice", lambda node, x: 2 * x)
    np.testing.assert_array_equal(run(session, X), 4 * X)


def test_a_vertex_gets_all_its_inputs():
    configuration = {
        "networkInputs": ["a", "b"],
        "networkOutputs": ["mix"],
        "vertexInputs": {"mix": ["b", "a"]},
        "vertices": {"mix": shift("com.example.Outer$Mix")},
    }
    session = open_with(model(configuration, [3]), "Mix", lambda node, b, a, weight: b - weight * a)
    np.testing.assert_array_equal(session.run(None, {"a": X, "b": 10 * X})[0], 7 * X)


def test_all_missing_classes_are_named():
    layers = shift("com.example.DenseLayer"), dense(2, 2, activationFn=shift("org.mine.Wave"))
    with pytest.raises(lichen.UnsupportedError, match=r"com\.example\.DenseLayer, org\.mine\.Wave"):
        open_model(model(stack(*layers), IDENTITY))


def test_only_a_full_name_overrides_a_standard_class():
    content = model(stack(dense(2, 2)), IDENTITY)
    for name, expected in [("DenseLayer", X), (LAYERS + "DenseLayer", -X)]:
        np.testing.assert_array_equal(
            run(open_with(content, name, lambda n, x, p: -x), X), expected
        )


def test_a_recurrent_layer_refuses_a_custom_activation():
    layer = dense(1, 1, activationFn=shift()) | {"@class": LAYERS + "recurrent.SimpleRnn"}
    with pytest.raises(lichen.UnsupportedError, match=r"custom activation com\.example\.Shift"):
        open_with(model(stack(layer), [1, 1, 1]), "Shift", lambda node, x: x)
