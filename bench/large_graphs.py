"""Graphs of any number of nodes, in the shapes that tend to make a planner quadratic.

Their tensors are tiny, and their sums exact, so each knows what its first output must be.
"""

import io
import json
import struct
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass

import flatbuffers
import numpy as np
import onnx
from ai_edge_litert import schema_py_generated as schema
from onnx import helper, numpy_helper

from bench.suite import Feeds, Tensor

WIDTH = 16
ROW = np.arange(WIDTH, dtype=np.float32)[np.newaxis]
ONES = np.ones_like(ROW)
ROTATION = np.roll(np.eye(WIDTH, dtype=np.float32), 1, axis=1)


@dataclass(frozen=True)
class Graph:
    content: bytes
    feeds: Feeds
    expected: Tensor


def declare(name: str, example: Tensor) -> onnx.ValueInfoProto:
    element = helper.np_dtype_to_tensor_dtype(example.dtype)
    return helper.make_tensor_value_info(name, element, example.shape)


def onnx_graph(
    nodes: Sequence[onnx.NodeProto], feeds: Feeds, weights: Feeds, outputs: Feeds
) -> Graph:
    graph = helper.make_graph(
        nodes,
        "large",
        [declare(name, tensor) for name, tensor in feeds.items()],
        [declare(name, tensor) for name, tensor in outputs.items()],
        [numpy_helper.from_array(tensor, name) for name, tensor in weights.items()],
    )
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)])
    return Graph(model.SerializeToString(), feeds, next(iter(outputs.values())))


def chain(operator: str, weight: Tensor, count: int, expected: Tensor) -> Graph:
    """Each node has an initializer of its own."""
    nodes = [helper.make_node(operator, [f"v{i}", f"w{i}"], [f"v{i + 1}"]) for i in range(count)]
    weights = {f"w{i}": weight for i in range(count)}
    return onnx_graph(nodes, {"v0": ROW}, weights, {f"v{count}": expected})


def chain_of_sums(count: int) -> Graph:
    return chain("Add", ONES, count, ROW + count)


def chain_of_products(count: int) -> Graph:
    return chain("MatMul", ROTATION, count, np.roll(ROW, count))


def fan(count: int) -> tuple[list[onnx.NodeProto], Feeds, list[str]]:
    """Rotates the input, and then adds each number to it: all results are alive at once."""
    nodes = [helper.make_node("MatMul", ["x", "rotation"], ["root"])]
    nodes += [helper.make_node("Add", ["root", f"w{i}"], [f"v{i}"]) for i in range(count)]
    weights = {"rotation": ROTATION} | {f"w{i}": ONES * i for i in range(count)}
    return nodes, weights, [f"v{i}" for i in range(count)]


def wide_fan(count: int) -> Graph:
    """Each branch is read twice, so that none can be fused away."""
    branches = count // 3
    nodes, weights, names = fan(branches)
    for i, name in enumerate(names * 2):
        nodes.append(helper.make_node("Max", [f"m{i}" if i else "root", name], [f"m{i + 1}"]))
    expected = np.roll(ROW, 1) + branches - 1
    return onnx_graph(nodes, {"x": ROW}, weights, {f"m{2 * branches}": expected})


def long_concatenation(count: int) -> Graph:
    nodes, weights, names = fan(count)
    nodes.append(helper.make_node("Concat", names, ["y"], axis=0))
    expected = np.roll(ROW, 1) + np.arange(count, dtype=np.float32)[:, np.newaxis]
    return onnx_graph(nodes, {"x": ROW}, weights, {"y": expected})


def many_inputs_and_outputs(count: int) -> Graph:
    nodes = [helper.make_node("Neg", [f"x{i}"], [f"y{i}"]) for i in range(count)]
    feeds = {f"x{i}": ROW for i in range(count)}
    return onnx_graph(nodes, feeds, {}, {f"y{i}": -ROW for i in range(count)})


def many_branches(count: int) -> Graph:
    """The data decides each If, so each begins a segment."""

    def arm(operator: str, i: int) -> onnx.GraphProto:
        node = helper.make_node(operator, [f"v{i}", "one"], [f"{operator}{i}"])
        return helper.make_graph([node], operator, [], [declare(node.output[0], ROW)])

    steps = count // 5
    nodes = []
    for i in range(steps):
        arms = {"then_branch": arm("Add", i), "else_branch": arm("Sub", i)}
        nodes += [
            helper.make_node("ReduceMax", [f"v{i}"], [f"most{i}"], keepdims=0),
            helper.make_node("Cast", [f"most{i}"], [f"c{i}"], to=onnx.TensorProto.BOOL),
            helper.make_node("If", [f"c{i}"], [f"v{i + 1}"], None, None, None, None, **arms),
        ]
    return onnx_graph(nodes, {"v0": ROW}, {"one": ONES}, {f"v{steps}": ROW + steps})


def tflite_chain(count: int) -> Graph:
    """Tensor 0 holds the weights, which all layers share."""
    tensors = [schema.TensorT(shape=[WIDTH, WIDTH], name="rotation", buffer=1)]
    tensors += [schema.TensorT(shape=[1, WIDTH], name=f"v{i}") for i in range(count + 1)]
    layers = [schema.OperatorT(inputs=[i + 1, 0, -1], outputs=[i + 2]) for i in range(count)]
    dense = schema.BuiltinOperator.FULLY_CONNECTED
    model = schema.ModelT(
        version=3,
        operatorCodes=[schema.OperatorCodeT(deprecatedBuiltinCode=dense, builtinCode=dense)],
        subgraphs=[schema.SubGraphT(tensors, [1], [count + 1], layers)],
        buffers=[schema.BufferT(), schema.BufferT(np.frombuffer(ROTATION.T.tobytes(), np.uint8))],
    )
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return Graph(bytes(builder.Output()), {"v0": ROW}, np.roll(ROW, count))


def dl4j_buffer(type_name: str, elements: Tensor) -> bytes:
    def word(text: str) -> bytes:
        return struct.pack(">H", len(text)) + text.encode()

    size = struct.pack(">q", elements.size)
    return word("MIXED_DATA_TYPES") + size + word(type_name) + elements.tobytes()


def dl4j_chain(count: int) -> Graph:
    layer = {
        "@class": "org.deeplearning4j.nn.conf.layers.DenseLayer",
        "activationFn": {"@class": "org.nd4j.linalg.activations.impl.ActivationReLU"},
        "nin": WIDTH,
        "nout": WIDTH,
    }
    configuration = json.dumps({"confs": [{"layer": layer}] * count}, separators=(",", ":"))
    parameters = np.tile(np.append(ROTATION.T, np.zeros(WIDTH)), count).astype(">f4")
    layout = np.array([2, 1, parameters.size, parameters.size, 1, 0, 1, ord("c")], ">i8")
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("configuration.json", configuration)
        vector = dl4j_buffer("LONG", layout) + dl4j_buffer("FLOAT", parameters)
        archive.writestr("coefficients.bin", vector)
    return Graph(content.getvalue(), {"input": ROW}, np.roll(ROW, count))
