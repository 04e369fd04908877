"""Models that DL4J's authors and users saved, from the folder that LICHEN_TEST_MODELS names."""

import json
import re

import lichen
import numpy as np
import pytest

from ..support import PUBLISHED, needs_published
from .archives import open_model, read_array, run, unpack

FOLDER = PUBLISHED / "dl4j"
pytestmark = needs_published

# The character LSTMs would pass at 1e-3 without their peepholes.
TOLERANCES = {"float64": 1e-12, "float32": 2e-6, "float16": 1e-3}

# Sizes that the file leaves out, has wrong, or gives only after a stride.
SIZES = {
    "050_ModelSerializer_Regression_CNN_1": {"height": 28, "width": 28},
    "071_ModelSerializer_Regression_CNN_1": {"height": 26, "width": 26},
    "080_ModelSerializer_Regression_CNN_1": {"height": 26, "width": 26},
    "Cnn3dSynthetic": {"depth": 8, "height": 8, "width": 8},
    "connect4_2021": {"height": 6, "width": 7},
}

MODELS = sorted(
    path
    for path in FOLDER.rglob("*.*")
    if path.is_file() and path.read_bytes().startswith(b"PK\x03\x04")
)


def example_of(path):
    """The files of a model's input and output, which need not exist."""
    if path.stem == "net":
        return path.with_stem("in"), path.with_stem("out")
    output = re.sub(r"_(?=100)", "_Output_", path.stem)
    given = output.replace("_Graph", "").replace("_Output_", "_Input_")
    return (path.with_stem(given), path.with_stem(output)) if output != path.stem else None


def cases(paths):
    return pytest.mark.parametrize("path", paths, ids=[path.stem for path in paths])


def custom_layer(node, x, parameters):
    """DL4J's example: a dense layer with another activation for the second half of its outputs."""
    inputs, outputs = node.attributes["nin"], node.attributes["nout"]
    assert "TanH" in str(json.loads(node.attributes["activationFn"]))
    assert "Sigmoid" in str(json.loads(node.attributes["secondActivationFunction"]))
    weights, bias = np.split(parameters, [inputs * outputs])
    first, second = np.split(x @ weights.reshape(outputs, inputs).T + bias, [outputs // 2], axis=1)
    return np.hstack([np.tanh(first), 1 / (1 + np.exp(-second))])


def open_published(path):
    options = lichen.SessionOptions()
    options.register_operator("", "CustomLayer", custom_layer)
    return lichen.InferenceSession(path, options)


def declared_feed(path, session):
    sizes = {"batch": 2, "time": 12} | SIZES.get(path.stem, {})
    (declared,) = session.get_inputs()
    shape = [sizes.get(size, size) for size in declared.shape]
    dtype = np.float64 if declared.type == "tensor(double)" else np.float32
    return {declared.name: np.random.default_rng(0).random(shape).astype(dtype)}


@cases([path for path in MODELS if example_of(path)])
def test_reproduces_the_saved_output(path):
    given, expected = (read_array(part.read_bytes()) for part in example_of(path))
    result = run(open_published(path), given)
    tolerance = TOLERANCES[expected.dtype.name] * max(float(np.abs(expected).max()), 1)
    np.testing.assert_allclose(result, expected, rtol=0, atol=tolerance, strict=True)


@cases([path for path in MODELS if not example_of(path)])
@pytest.mark.filterwarnings("error")
def test_runs_on_what_it_declares(path):
    session = open_published(path)
    results = session.run(None, declared_feed(path, session))
    for output, result in zip(session.get_outputs(), results, strict=True):
        assert np.isfinite(result).all()
        for size, found in zip(output.shape, result.shape, strict=True):
            assert size == found or isinstance(size, str)


@pytest.mark.parametrize(
    ("name", "releases"),
    [
        ("050/050_ModelSerializer_Regression_MLP_1.zip", "0.4.0 to 0.5.0"),
        ("060/060_ModelSerializer_Regression_MLP_1.zip", "0.6.0"),
        ("071/071_ModelSerializer_Regression_MLP_1.zip", "0.7.0 to 0.7.1"),
        ("080/080_ModelSerializer_Regression_MLP_1.zip", "0.7.2 to 0.8.0"),
        ("100a/CustomLayerExample_100a.bin", "1.0.0-alpha"),
        ("100b3/CustomLayerExample_100b3_float.bin", "1.0.0-beta3"),
        ("100b6/CustomLayerExample_100b6_float.bin", "1.0.0-beta4 to 1.0.0-beta6"),
    ],
)
def test_releases_are_deduced(name, releases):
    metadata = open_published(FOLDER / "regression" / name).get_modelmeta()
    assert metadata.format_metadata_map["dl4j_version"] == releases


def test_the_oldest_format_matches_numpy():
    path = FOLDER / "regression/050/050_ModelSerializer_Regression_MLP_1.zip"
    vector = read_array(unpack(path)["coefficients.bin"]).ravel()
    first, first_bias, second, second_bias = np.split(vector, [12, 16, 36])
    x = np.float32([[0.01, -0.72, 0.05], [-0.3, -0.2, -0.6]])
    logits = np.maximum(x @ first.reshape(4, 3).T + first_bias, 0) @ second.reshape(5, 4).T
    powers = np.exp(logits + second_bias - (logits + second_bias).max(axis=1, keepdims=True))
    expected = powers / powers.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(run(open_model(path), x), expected, rtol=1e-3, atol=1e-30)


def test_a_custom_class_is_named():
    with pytest.raises(
        lichen.UnsupportedError, match=r"customlayer100a\.CustomLayer.*custom operator"
    ):
        open_model(FOLDER / "regression/100b6/CustomLayerExample_100b6_float.bin")


def test_samediff_is_refused_as_such():
    with pytest.raises(lichen.UnsupportedError, match="SameDiff"):
        open_model(FOLDER / "not-modelserializer/MLPMoonSD.zip")


def test_a_bare_configuration_lacks_its_parameters():
    with pytest.raises(lichen.FormatError, match="without the parameters"):
        open_model(FOLDER / "regression/misc/legacy_frozen/configuration.json")
