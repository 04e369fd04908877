"""Whole quantised models: published ones, and what ONNX Runtime's quantiser makes of two small
networks. Roundings that flip add up through a network, so each layer is also judged alone."""

import copy

import lichen
import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import helper
from onnxruntime import quantization
from onnxruntime.quantization import QuantFormat, QuantType
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

from ..support import published_folder
from .graphs import assert_close, floats, ints, model, node, open_model
from .test_quantized import assert_within_a_step


def open_exact_oracle(proto):
    """The exact mode is one of the extended rewrites."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    options.add_session_config_entry("session.x64quantprecision", "1")
    return onnxruntime.InferenceSession(proto.SerializeToString(), options)


def trace(proto, feed):
    """The oracle's value of each tensor that the data decides."""
    names = list(feed)
    for step in proto.graph.node:
        if set(step.input) & set(names):
            names += step.output
    names = names[len(feed) :]
    exposed = copy.deepcopy(proto)
    del exposed.graph.output[:]
    exposed.graph.output.extend(map(helper.make_empty_tensor_value_info, names))
    return dict(zip(names, open_exact_oracle(exposed).run(None, feed), strict=True))


def assert_each_layer_agrees(proto, feed):
    """Cuts the graph at each tensor of codes, and feeds the oracle's value to its readers."""
    values = trace(proto, feed)
    cuts = {name: value for name, value in values.items() if value.dtype.itemsize == 1}
    layers = copy.deepcopy(proto)
    for step in layers.graph.node:
        step.input[:] = [f"given {name}" if name in cuts else name for name in step.input]
    for name, value in cuts.items():
        element_type = helper.np_dtype_to_tensor_dtype(value.dtype)
        layers.graph.input.append(
            helper.make_tensor_value_info(f"given {name}", element_type, None)
        )
    ends = {declared.name for declared in proto.graph.output}
    layers.graph.output.extend(
        helper.make_empty_tensor_value_info(n) for n in cuts if n not in ends
    )
    names = [declared.name for declared in layers.graph.output]
    given = feed | {f"given {name}": value for name, value in cuts.items()}
    for name, result in zip(names, open_model(layers).run(None, given), strict=True):
        if name in cuts:
            assert_within_a_step(result, values[name])
        else:
            assert_close([result], [values[name]])


def assert_model_agrees(proto, feed, other_feed):
    assert_each_layer_agrees(proto, feed)
    oracle = open_exact_oracle(proto)
    expected, other = oracle.run(None, feed)[0], oracle.run(None, other_feed)[0]
    result = open_model(proto).run(None, feed)[0]
    assert np.linalg.norm(result - expected) < 0.1 * np.linalg.norm(other - expected)


def convolutional_network():
    shapes = {"w1": (16, 3, 3, 3), "b1": (16,), "w2": (16, 1, 3, 3), "w3": (24, 32, 1, 1)}
    shapes |= {"w4": (10, 24), "b4": (10,)}
    weights = {name: 0.3 * floats(*shape) for name, shape in shapes.items()}
    nodes = [
        node("Conv", ["x", "w1", "b1"], ["a"], pads=[1] * 4),
        node("Relu", ["a"], ["b"]),
        node("MaxPool", ["b"], ["c"], kernel_shape=[2, 2], strides=[2, 2]),
        node("Conv", ["c", "w2"], ["d"], pads=[1] * 4, group=16),
        node("Sigmoid", ["d"], ["e"]),
        node("Mul", ["d", "e"], ["f"]),
        node("Add", ["f", "c"], ["g"]),
        node("LeakyRelu", ["d"], ["h"], alpha=0.1),
        node("Concat", ["g", "h"], ["i"], axis=1),
        node("Resize", ["i", "", "twice"], ["j"]),
        node("Pad", ["j", "margins"], ["k"]),
        node("AveragePool", ["k"], ["l"], kernel_shape=[3, 3], strides=[2, 2]),
        node("Conv", ["l", "w3"], ["m"]),
        node("GlobalAveragePool", ["m"], ["n"]),
        node("Reshape", ["n", "rows"], ["o"]),
        node("Gemm", ["o", "w4", "b4"], ["y"], transB=1),
    ]
    weights |= {"twice": np.float32([1, 1, 2, 2]), "margins": ints(0, 0, 1, 1, 0, 0, 1, 1)}
    feeds = [{"x": floats(2, 3, 16, 16, seed=i) + floats(2, 3, 1, 1, seed=i)} for i in range(4)]
    return model(nodes, ["y"], feeds[0], weights | {"rows": ints(-1, 24)}), feeds


def transformer():
    shapes = {"table": (600, 32), "qkv": (32, 96), "up": (32, 640), "down": (640, 32)}
    weights = {name: 0.15 * floats(*shape) for name, shape in shapes.items()}
    weights |= {"gain": 1 + 0.1 * floats(32), "bias": floats(640)}
    weights["causal"] = 9 * np.tri(12, dtype=np.float32) - 9
    nodes = [
        node("Gather", ["table", "ids"], ["a"]),
        node("LayerNormalization", ["a", "gain"], ["b"]),
        node("MatMul", ["b", "qkv"], ["c"]),
        node("Split", ["c"], ["q", "k", "v"], axis=-1, num_outputs=3),
        node("Transpose", ["k"], ["d"], perm=[0, 2, 1]),
        node("MatMul", ["q", "d"], ["e"]),
        node("Add", ["e", "causal"], ["f"]),
        node("Softmax", ["f"], ["g"], axis=-1),
        node("MatMul", ["g", "v"], ["h"]),
        node("Add", ["h", "b"], ["i"]),
        node("MatMul", ["i", "up"], ["j"]),
        node("Add", ["j", "bias"], ["l"]),
        node("Gelu", ["l"], ["m"]),
        node("MatMul", ["m", "down"], ["y"]),
    ]
    feeds = [{"ids": np.random.default_rng(seed).integers(0, 600, (2, 12))} for seed in range(4)]
    return model(nodes, ["y"], feeds[0], weights), feeds


class Samples(quantization.CalibrationDataReader):
    def __init__(self, feeds):
        self.feeds = iter(feeds)

    def get_next(self):
        return next(self.feeds, None)


def typed(network):
    proto, feeds = network()
    proto.graph.output[0].type.tensor_type.elem_type = onnx.TensorProto.FLOAT
    return onnx.shape_inference.infer_shapes(proto), feeds


@pytest.mark.parametrize("network", [convolutional_network, transformer])
@pytest.mark.parametrize(
    "settings",
    [
        {"quant_format": QuantFormat.QDQ, "per_channel": True},
        {"quant_format": QuantFormat.QDQ, "activation_type": QuantType.QUInt8},
        # The exact mode misses a QLinearMatMul with a zero point for each column: 7 bits are safe.
        {
            "quant_format": QuantFormat.QOperator,
            "activation_type": QuantType.QUInt8,
            "per_channel": True,
            "reduce_range": True,
        },
        {
            "quant_format": QuantFormat.QOperator,
            "activation_type": QuantType.QUInt8,
            "weight_type": QuantType.QUInt8,
        },
    ],
)
def test_static_quantisation(network, settings, tmp_path):
    proto, feeds = typed(network)
    quantization.quantize_static(proto, tmp_path / "model.onnx", Samples(feeds), **settings)
    assert_model_agrees(onnx.load(tmp_path / "model.onnx"), *feeds[:2])


@pytest.mark.parametrize(
    ("network", "weight_type"),
    [(convolutional_network, QuantType.QUInt8), (transformer, QuantType.QInt8)],
)
def test_dynamic_quantisation(network, weight_type, tmp_path):
    proto, feeds = typed(network)
    quantization.quantize_dynamic(proto, tmp_path / "model.onnx", weight_type=weight_type)
    assert_model_agrees(onnx.load(tmp_path / "model.onnx"), *feeds[:2])


@pytest.mark.parametrize("is_symmetric", [True, False])
def test_four_bit_weights(is_symmetric):
    proto, feeds = typed(transformer)
    quantizer = MatMulNBitsQuantizer(
        proto, block_size=16, is_symmetric=is_symmetric, op_types_to_quantize=("MatMul", "Gather")
    )
    quantizer.process()
    proto = quantizer.model.model
    assert {"MatMulNBits", "GatherBlockQuantized"} <= {step.op_type for step in proto.graph.node}
    expected = open_exact_oracle(proto).run(None, feeds[0])
    assert_close(open_model(proto).run(None, feeds[0]), expected)


@pytest.fixture
def models():
    return published_folder() / "onnx"


def blobs(channels, size, seed):
    """Patches of colour from 0 to 1, which move a network's output more than noise does."""
    coarse = np.random.default_rng(seed).random((1, channels, 4, 4), np.float32)
    return coarse.repeat(size // 4, 2).repeat(size // 4, 3)


@pytest.mark.parametrize(
    ("name", "channels", "size"),
    [("cinecla_qdq", 3, 96), ("person_qlinear", 3, 96), ("mnist_convinteger", 1, 28)],
)
def test_published_models(models, name, channels, size):
    proto = onnx.load(models / f"{name}.onnx")
    feeds = [{proto.graph.input[0].name: blobs(channels, size, seed)} for seed in range(2)]
    assert_model_agrees(proto, *feeds)


def test_a_published_lstm_gives_its_stored_reference(models):
    stored = np.load(models / "qlstm_3-2-3_T3_S1.io.npz")
    session = lichen.InferenceSession(models / "qlstm_3-2-3_T3_S1.onnx")
    assert_close(session.run(None, {"input": stored["input"]}), [stored["output"]])
