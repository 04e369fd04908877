"""Each test runs the command at LICHEN_COMMAND, in an empty folder of its own."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper

os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def refuse_constant(name):
    raise ValueError(f"{name} is not JSON")


class Command:
    def __init__(self, path):
        self.path = path

    def start(self, *arguments, **options):
        options.setdefault("stdout", subprocess.PIPE)
        words = [self.path, *map(str, arguments)]
        return subprocess.run(words, stderr=subprocess.PIPE, timeout=60, **options)

    def succeed(self, *arguments, **options):
        """Returns the standard output and the standard error."""
        result = self.start(*arguments, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout.decode(), result.stderr.decode()

    def json(self, *arguments):
        return json.loads(self.succeed(*arguments, "--json")[0], parse_constant=refuse_constant)

    def fail(self, *arguments, status=1, **options):
        """Returns the message, which must be one line and all that was printed."""
        result = self.start(*arguments, **options)
        assert result.returncode == status, result.stderr
        assert not result.stdout
        (message,) = result.stderr.decode().splitlines()
        assert message.startswith("lichen: ")
        return message

    def output(self, *arguments, **options):
        """Runs a model, and returns its output "y"."""
        self.succeed("run", *arguments, "-o", "out", **options)
        return np.load("out/y.npy")


@pytest.fixture
def lichen(tmp_path, monkeypatch):
    if not os.environ.get("LICHEN_COMMAND"):
        pytest.fail("set LICHEN_COMMAND to the path of the lichen command")
    command = Command(Path(os.environ["LICHEN_COMMAND"]).absolute())
    monkeypatch.chdir(tmp_path)
    return command


@pytest.fixture
def save_model(tmp_path):
    """Saves a model. `inputs` maps names to (dtype, shape), and `outputs` lists names."""

    def save(nodes, inputs, outputs, weights=None, metadata=None):
        graph = helper.make_graph(
            nodes,
            "test",
            [
                helper.make_tensor_value_info(
                    name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape
                )
                for name, (dtype, shape) in inputs.items()
            ],
            [helper.make_empty_tensor_value_info(name) for name in outputs],
            [onnx.numpy_helper.from_array(array, name) for name, array in (weights or {}).items()],
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.example", 1)]
        if any(node.domain == "ai.onnx.ml" for node in nodes):
            opsets.append(helper.make_opsetid("ai.onnx.ml", 3))
        model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
        helper.set_model_props(model, metadata or {})
        onnx.save(model, tmp_path / "model.onnx")
        return "model.onnx"

    return save


@pytest.fixture
def identity(save_model):
    """Saves a model that gives its input "x" back under each name in `outputs`."""

    def save(dtype=np.float32, shape=None, outputs=("y",)):
        nodes = [helper.make_node("Identity", ["x"], [name]) for name in outputs]
        return save_model(nodes, {"x": (dtype, shape)}, outputs)

    return save


@pytest.fixture
def dense(save_model, tmp_path):
    """A model from x[batch, 4] through "hidden" to y[batch, 6], and x.npy for it."""
    random = np.random.default_rng(1)
    nodes = [
        helper.make_node("MatMul", ["x", "w"], ["hidden"], name="product"),
        helper.make_node("Softmax", ["hidden"], ["y"]),
    ]
    weights = {"w": random.standard_normal((4, 6), np.float32)}
    np.save(tmp_path / "x.npy", random.standard_normal((2, 4), np.float32))
    return save_model(nodes, {"x": (np.float32, ["batch", 4])}, ["y"], weights)


@pytest.fixture
def difference(save_model):
    """A model of y = a - b, for inputs of shape [batch, length]."""
    inputs = dict.fromkeys("ab", (np.float32, ["batch", "length"]))
    return save_model([helper.make_node("Sub", ["a", "b"], ["y"])], inputs, ["y"])
