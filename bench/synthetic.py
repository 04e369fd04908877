"""Models of a few nodes, for the parts that measure one thing about lichen."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from bench.results import FOLDER
from bench.suite import Tensor


def normal(rows: int, columns: int, seed: int) -> Tensor:
    """Scaled so that multiplying by it keeps the size of the values."""
    return np.random.default_rng(seed).normal(0, rows**-0.5, (rows, columns)).astype(np.float32)


def write_model(
    name: str, shape: Sequence[int], nodes: list[onnx.NodeProto], weights: Mapping[str, Tensor]
) -> Path:
    """The nodes lead from "input" to "output", which both have `shape`."""
    graph = helper.make_graph(
        nodes,
        name,
        [helper.make_tensor_value_info("input", onnx.TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("output", onnx.TensorProto.FLOAT, shape)],
        [numpy_helper.from_array(tensor, key) for key, tensor in weights.items()],
    )
    FOLDER.mkdir(parents=True, exist_ok=True)
    path = FOLDER / f"{name}.onnx"
    onnx.save(
        helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)]), path
    )
    return path


def relu(shape: Sequence[int]) -> Path:
    return write_model("relu", shape, [helper.make_node("Relu", ["input"], ["output"])], {})


def products(name: str, rows: int, matrices: Sequence[Tensor]) -> Path:
    """Multiplies its input by each square matrix in turn."""
    weights = {f"weights {index}": matrix for index, matrix in enumerate(matrices)}
    values = ["input", *(f"product {index}" for index in range(len(matrices) - 1)), "output"]
    nodes = [
        helper.make_node("MatMul", [values[index], key], [values[index + 1]])
        for index, key in enumerate(weights)
    ]
    return write_model(name, (rows, len(matrices[0])), nodes, weights)
