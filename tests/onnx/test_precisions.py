"""Whole networks in float16 and float64, against ONNX's reference evaluator in float64."""

import numpy as np
import onnx
import pytest
from onnx import numpy_helper
from onnx.reference import ReferenceEvaluator

from .graphs import assert_close, floats, open_model

CONVOLUTIONAL = """
(T[2, 3, 12, 12] x) => (T[2, 10] y)
{
    stem = Conv<pads = [1, 1, 1, 1]>(x, w_16_3_3_3, a_16)
    variance = Abs(b_16)
    normal = BatchNormalization<epsilon = 0.5>(stem, c_16, d_16, e_16, variance)
    active = Softplus(normal)
    small = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(active)
    spatial = Conv<group = 16, pads = [1, 1, 1, 1]>(small, w_16_1_3_3)
    gate = Sigmoid(spatial)
    gated = Mul(small, gate)
    large = ConvTranspose<strides = [2, 2]>(gated, w_16_16_2_2)
    joined = Concat<axis = 1>(large, active)
    pooled = GlobalAveragePool(joined)
    flat = Flatten(pooled)
    y = Gemm<transB = 1>(flat, w_10_32, f_10)
}
"""

# The evaluator computes LayerNormalization in float32, whatever its type.
TRANSFORMER = """
(T[2, 9, 32] x) => (T[2, 9, 32] y)
<int64[4] split = {0, 0, 4, 8}, int64[3] merged = {0, 0, 32}>
{
    normal = InstanceNormalization(x, a_9, b_9)
    projected = MatMul(normal, p_32_32)
    heads = Reshape(projected, split)
    queries = Transpose<perm = [0, 2, 1, 3]>(heads)
    keys = Transpose<perm = [0, 2, 3, 1]>(heads)
    scores = MatMul(queries, keys)
    masked = Add(scores, m_9_9)
    attention = Softmax(masked)
    mixed = MatMul(attention, queries)
    turned = Transpose<perm = [0, 2, 1, 3]>(mixed)
    context = Reshape(turned, merged)
    residual = Add(x, context)
    wide = MatMul(residual, u_32_64)
    active = Tanh(wide)
    y = MatMul(active, d_64_32)
}
"""


def build(text, dtype, stored_as):
    """A weight's name gives its shape. Its elements are the same in every type."""
    spelling = {np.float16: "float16", np.float64: "double"}[dtype]
    header = '<ir_version: 10, opset_import: ["" : 21]> network'
    proto = onnx.parser.parse_model(header + text.replace("T[", f"{spelling}["))
    names = sorted({name for each in proto.graph.node for name in each.input if "_" in name})
    for seed, name in enumerate(names):
        shape = [int(size) for size in name.split("_")[1:]]
        weights = (floats(*shape, seed=seed).astype(np.float64) / 3).astype(stored_as)
        proto.graph.initializer.append(numpy_helper.from_array(weights.astype(dtype), name))
    return proto


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float16, 3e-3), (np.float64, 1e-12)])
@pytest.mark.parametrize("text", [CONVOLUTIONAL, TRANSFORMER], ids=["convolutional", "transformer"])
def test_a_network_keeps_the_precision_of_its_type(text, dtype, tolerance):
    session = open_model(build(text, dtype, dtype))
    x = floats(*session.get_inputs()[0].shape).astype(dtype)
    exact = ReferenceEvaluator(build(text, np.float64, dtype))
    (expected,) = exact.run(None, {"x": x.astype(np.float64)})
    assert_close(session.run(None, {"x": x}), [expected.astype(dtype)], tolerance)
