"""Whole models, as ONNX Runtime's two optimisers rewrite them."""

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.transformers import optimizer

from .graphs import assert_close, floats, ints, open_model, open_oracle

HEADS, WIDTH, LENGTH = 2, 32, 7


class Network:
    """Appends nodes one call at a time. Arrays and numbers among the inputs become weights."""

    def __init__(self):
        self.nodes, self.weights = [], []

    def __call__(self, operator, *inputs, **attributes):
        output = f"value{len(self.nodes)}"
        names = [x if isinstance(x, str) else self.store(x) for x in inputs]
        self.nodes.append(helper.make_node(operator, names, [output], output, **attributes))
        return output

    def store(self, x):
        array = np.array(x, np.float32) if isinstance(x, float) else x
        self.weights.append(numpy_helper.from_array(array, f"weight{len(self.weights)}"))
        return self.weights[-1].name

    def random(self, *shape):
        return floats(*shape, seed=len(self.weights) + len(self.nodes)) / 4

    def linear(self, x, rows=WIDTH, columns=WIDTH):
        return self("Add", self("MatMul", x, self.random(rows, columns)), self.random(columns))

    def divide_by_rms(self, x):
        energy = self("ReduceMean", self("Pow", x, 2.0), axes=[-1])
        return self("Div", x, self("Sqrt", self("Add", energy, 1e-5)))

    def layer_norm(self, x):
        normal = self.divide_by_rms(self("Sub", x, self("ReduceMean", x, axes=[-1])))
        return self("Add", self("Mul", normal, self.random(WIDTH) + 1), self.random(WIDTH))

    def gelu(self, x):
        gate = self("Add", self("Erf", self("Div", x, 2**0.5)), 1.0)
        return self("Mul", self("Mul", x, gate), 0.5)

    def heads(self, x, order):
        split = self("Reshape", self.linear(x), ints(0, 0, HEADS, WIDTH // HEADS))
        return self("Transpose", split, perm=order)

    def finish(self, output, shape, feed):
        inputs = [
            helper.make_tensor_value_info(
                name, helper.np_dtype_to_tensor_dtype(x.dtype), ["batch", *x.shape[1:]]
            )
            for name, x in feed.items()
        ]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, ["batch", *shape])]
        graph = helper.make_graph(self.nodes, "network", inputs, outputs, self.weights)
        opsets = [helper.make_opsetid("", 14)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8), feed


def encoder():
    net = Network()
    ids = np.arange(2 * LENGTH).reshape(2, LENGTH)
    feed = {"ids": ids, "segments": ids % 2, "mask": (ids < 2 * LENGTH - 3).astype(np.int64)}
    places = net("Gather", net.random(20, WIDTH), ids[:1])
    x = net("Add", net("Gather", net.random(30, WIDTH), "ids"), places)
    x = net.layer_norm(net("Add", x, net("Gather", net.random(2, WIDTH), "segments")))
    mask = net("Unsqueeze", net("Unsqueeze", "mask", ints(1)), ints(2))
    bias = net("Mul", net("Sub", 1.0, net("Cast", mask, to=TensorProto.FLOAT)), -10000.0)
    for _ in range(2):
        scores = net("MatMul", net.heads(x, [0, 2, 1, 3]), net.heads(x, [0, 2, 3, 1]))
        weights = net("Softmax", net("Add", net("Div", scores, 4.0), bias), axis=3)
        blend = net(
            "Transpose", net("MatMul", weights, net.heads(x, [0, 2, 1, 3])), perm=[0, 2, 1, 3]
        )
        x = net.layer_norm(net("Add", net.linear(net("Reshape", blend, ints(0, 0, WIDTH))), x))
        hidden = net.gelu(net.linear(x, columns=48))
        x = net.layer_norm(net("Add", net.linear(hidden, rows=48), x))
    return net.finish(x, [LENGTH, WIDTH], feed)


def gated_block():
    net = Network()
    x = net("Mul", net.divide_by_rms("x"), net.random(WIDTH))
    gate = net.linear(x)
    x = net("Mul", net("Mul", gate, net("Sigmoid", gate)), net.linear(x))
    scores = net("Mul", net("MatMul", x, net("Transpose", "x", perm=[0, 2, 1])), 0.25)
    return net.finish(scores, [LENGTH, LENGTH], {"x": floats(2, LENGTH, WIDTH)})


def classifier():
    net = Network()
    x = net("Relu", net("Conv", "x", net.random(6, 3, 3, 3), net.random(6)))
    x = net("Clip", net("Conv", x, net.random(6, 1, 3, 3), group=6), 0.0, 0.5)
    x = net("Flatten", net("GlobalAveragePool", x))
    x = net("LeakyRelu", net("Gemm", x, net.random(6, 9), net.random(9)), alpha=0.3)
    return net.finish(net("Softmax", x), [9], {"x": floats(1, 3, 12, 12)})


def assert_rewritten_agrees(original, rewritten, feed, operators):
    assert operators <= {node.op_type for node in rewritten.graph.node}
    expected = open_oracle(original.SerializeToString()).run(None, feed)
    kinds = {
        declared.name: helper.tensor_dtype_to_np_dtype(declared.type.tensor_type.elem_type)
        for declared in rewritten.graph.input
    }
    converted = {name: feed[name].astype(kind) for name, kind in kinds.items()}
    assert_close(open_model(rewritten).run(None, converted), expected)


@pytest.mark.parametrize(
    ("build", "operators"),
    [
        (encoder, {"FusedMatMul", "BiasGelu", "SkipLayerNormalization"}),
        (gated_block, {"FusedMatMul", "QuickGelu", "SimplifiedLayerNormalization"}),
        (classifier, {"FusedConv", "FusedGemm"}),
    ],
)
def test_session_optimiser(build, operators, tmp_path):
    proto, feed = build()
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(tmp_path / "optimised.onnx")
    onnxruntime.InferenceSession(proto.SerializeToString(), options)
    assert_rewritten_agrees(proto, onnx.load(options.optimized_model_filepath), feed, operators)


def test_transformer_optimiser():
    proto, feed = encoder()
    rewritten = optimizer.optimize_by_fusion(encoder()[0], "bert", HEADS, WIDTH).model
    operators = {"Attention", "BiasGelu", "EmbedLayerNormalization", "SkipLayerNormalization"}
    assert_rewritten_agrees(proto, rewritten, feed, operators)
