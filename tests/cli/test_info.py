"""lichen info."""

from pathlib import Path

import numpy as np
from onnx import helper


def test_describes_a_model(lichen, dense):
    info = lichen.json("info", dense)
    assert info["format"] == "onnx"
    assert info["file_bytes"] == Path(dense).stat().st_size
    assert info["parameters"] == 24
    assert info["inputs"] == [
        {"name": "x", "kind": "tensor", "type": "float32", "shape": ["batch", 4]}
    ]
    assert [output["name"] for output in info["outputs"]] == ["y"]
    assert [(use["name"], use["count"]) for use in info["operators"]] == [
        ("MatMul", 1),
        ("Softmax", 1),
    ]
    text, _ = lichen.succeed("info", dense)
    assert "x  float32 [batch, 4]" in text
    assert "Unsupported" not in text


def test_lists_unsupported_operators(lichen, save_model):
    nodes = [
        helper.make_node("Relu", ["x"], ["h"]),
        helper.make_node("Juggle", ["h"], ["y"], domain="com.example"),
    ]
    model = save_model(nodes, {"x": (np.float32, [None])}, ["y"])
    supported = {use["name"]: use["supported"] for use in lichen.json("info", model)["operators"]}
    assert supported == {"Relu": True, "Juggle": False}
    text, _ = lichen.succeed("info", model)
    assert text.split("Unsupported operators:")[1].split() == ["com.example.Juggle", "1"]
