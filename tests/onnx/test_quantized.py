"""Quantised operators, one at a time, against ONNX Runtime."""

import copy

import lichen
import ml_dtypes
import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from .graphs import assert_close, floats, ints, model, node, one_operator, open_model, open_oracle

U8, I8 = np.uint8, np.int8
PAIRS = [(U8, I8), (U8, U8), (I8, I8)]
PRODUCTS = {
    "DynamicQuantizeLSTM",
    "DynamicQuantizeMatMul",
    "MatMulInteger",
    "MatMulIntegerToFloat",
    "QAttention",
    "QGemm",
    "QLinearConv",
    "QLinearMatMul",
}


def run_oracle(proto, feed):
    """ONNX Runtime's uint8 by int8 products may saturate, even in its exact mode where that misses
    an operator. So it gets the same weights as uint8, which is what that mode does."""
    twin = copy.deepcopy(proto)
    if twin.graph.node[0].op_type in PRODUCTS and feed["x0"].dtype != I8:
        for weight in twin.graph.initializer:
            if weight.data_type == TensorProto.INT8:
                moved = np.asarray(numpy_helper.to_array(weight).view(U8) ^ 128)
                weight.CopyFrom(numpy_helper.from_array(moved, weight.name))
    return open_oracle(twin.SerializeToString()).run(None, feed)


def codes(dtype, *shape, seed=0):
    limits = ml_dtypes.iinfo(dtype)
    generator = np.random.default_rng([seed, *shape])
    return generator.integers(limits.min, limits.max, shape, endpoint=True).astype(dtype)


def scales(*shape, size=0.02):
    return np.asarray(size * (1 + np.abs(floats(*shape))), np.float32)


def quantized(dtype, *shape, seed=0):
    """Codes, a scale and a zero point."""
    zero = dtype(seed + (120 if dtype == U8 else -7))
    return [codes(dtype, *shape, seed=seed), np.float32(0.03 + 0.007 * seed), zero]


def standard(name, inputs, opset=21, **keywords):
    return one_operator(name, opset, inputs, **keywords)


def contrib(name, inputs, **keywords):
    proto, feed = one_operator(name, 21, inputs, domain="com.microsoft", **keywords)
    proto.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    return proto, feed


def assert_within_a_step(result, expected):
    """Ties may round the other way, but they are rare."""
    assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
    steps = np.abs(result.astype(int) - expected)
    assert steps.max() <= 1
    assert steps.sum() <= 1 + 0.05 * steps.size


def check_exact(proto, feed, tolerance=0):
    expected = run_oracle(proto, feed)
    assert_close(open_model(proto).run(None, feed), expected, tolerance)


def check_steps(proto, feed):
    (expected,) = run_oracle(proto, feed)
    assert len(np.unique(expected)) > min(8, expected.size // 4)
    assert_within_a_step(open_model(proto).run(None, feed)[0], expected)


def check_reference(proto, feed):
    (expected,) = ReferenceEvaluator(proto).run(None, feed)
    (result,) = open_model(proto).run(None, feed)
    assert result.dtype == expected.dtype
    np.testing.assert_array_equal(result, expected, strict=True)


@pytest.mark.parametrize("stored", [True, False])
@pytest.mark.parametrize("dtype", [U8, I8, np.uint16, np.int16])
@pytest.mark.parametrize(
    ("shape", "attributes"),
    [
        ((), {}),
        ((1,), {}),
        ((10,), {}),
        ((37,), {"axis": -1}),
        ((3, 3, 37), {"block_size": 4}),
        ((3, 10, 2), {"axis": 2, "block_size": 32}),
    ],
)
def test_quantize_and_dequantize(shape, attributes, dtype, stored):
    parameters = [scales(*shape), codes(dtype, *shape)]
    x, y = floats(3, 10, 37), codes(dtype, 3, 10, 37)
    check_exact(*standard("QuantizeLinear", [x, *parameters], stored=stored, **attributes))
    check_exact(*standard("DequantizeLinear", [y, *parameters], stored=stored, **attributes))
    if "block_size" not in attributes:
        check_exact(*contrib("QuantizeLinear", [x, *parameters], **attributes))
        check_exact(*contrib("DequantizeLinear", [y, *parameters], **attributes))


@pytest.mark.parametrize("dtype", [U8, I8])
def test_a_round_trip_that_skips_the_codes_equals_one_that_stores_them(dtype):
    x = np.tile(np.float32([np.nan, np.inf, -np.inf, -0.2, 0.5, 1.5, 2.5, 300, -300]), 9)
    nodes = [
        node("QuantizeLinear", ["x", "scale", "zero"], ["q"]),
        node("DequantizeLinear", ["q", "scale", "zero"], ["y"]),
    ]
    weights = {"scale": np.array(1, np.float32), "zero": np.array(0, dtype)}
    proto = model(nodes, ["q", "y"], {"x": x}, weights)
    q, y = open_model(proto).run(None, {"x": x})
    assert y.tobytes() == q.astype(np.float32).tobytes()
    check_exact(proto, {"x": x})


@pytest.mark.parametrize(
    "dtype",
    [
        "int2",
        "uint2",
        "int4",
        "uint4",
        "float4_e2m1fn",
        "float6_e2m3fn",
        "float6_e3m2fn",
        "float8_e4m3fn",
        "float8_e5m2",
        "float8_e4m3fnuz",
        "float8_e5m2fnuz",
    ],
)
def test_narrow_types(dtype):
    x = floats(6, 50) * np.float32(10.0) ** np.arange(-2, 4, dtype=np.float32)[:, None]
    weights = {"scale": scales(6, 7), "zero": np.zeros((6, 7), getattr(ml_dtypes, dtype))}
    nodes = [
        node("QuantizeLinear", ["x", "scale", "zero"], ["q"], block_size=8),
        node("DequantizeLinear", ["q", "scale", "zero"], ["y"], block_size=8),
    ]
    check_reference(model(nodes, ["y"], {"x": x}, weights, opset=28), {"x": x})


@pytest.mark.parametrize(
    "x", [floats(7, 33), np.abs(floats(50)), -np.abs(floats(50)), np.zeros((4, 20), np.float32)]
)
def test_dynamic_quantize(x):
    check_exact(*standard("DynamicQuantizeLinear", [x], outputs=3))


@pytest.mark.parametrize("stored", [True, False])
@pytest.mark.parametrize(("left", "right"), PAIRS)
@pytest.mark.parametrize(
    ("a", "b"),
    [
        ((5, 40), (40, 19)),
        ((2, 7, 900), (900, 20)),
        ((2, 3, 3000), (2, 3000, 9)),
        ((700,), (700, 5)),
    ],
)
def test_matmul_integer(a, b, left, right, stored):
    zeros = [codes(left), codes(right, b[-1]) if len(b) == 2 else codes(right)]
    inputs = [codes(left, *a), codes(right, *b), *zeros]
    expected = run_oracle(*standard("MatMulInteger", inputs))
    proto, feed = standard("MatMulInteger", inputs, stored=stored)
    assert_close(open_model(proto).run(None, feed), expected)


@pytest.mark.parametrize("depth", [257, 259, 515, 30001])
def test_sums_past_the_precision_of_float32_are_exact(depth):
    a, b = codes(U8, 9, depth) | 249, codes(U8, depth, 17) | 249
    zero = codes(U8, 9) % 3
    expected = (a.astype(int) - zero[:, None]) @ b.astype(int)
    nodes = [
        node("MatMulInteger", ["a", "b", "zero"], ["sums"]),
        node("Cast", ["sums"], ["reals"], to=TensorProto.FLOAT),
    ]
    proto = model(nodes, ["sums", "reals"], {"a": a}, {"b": b, "zero": zero})
    results = open_model(proto).run(None, {"a": a})
    assert_close(results, [expected.astype(np.int32), expected.astype(np.float32)], 0)


CONVOLUTIONS = [
    ((1, 3, 9, 9), (8, 3, 3, 3), {"pads": [1, 0, 2, 1], "strides": [2, 1]}),
    ((1, 32, 28, 28), (32, 32, 3, 3), {"pads": [1] * 4}),
    ((2, 200, 6, 6), (10, 200, 3, 3), {"auto_pad": "SAME_UPPER"}),
    ((1, 260, 6, 6), (6, 130, 3, 3), {"group": 2, "pads": [1] * 4}),
    ((1, 24, 8, 8), (24, 1, 3, 3), {"group": 24, "dilations": [2, 2]}),
    ((1, 2, 33, 33), (4, 1, 31, 31), {"group": 2, "pads": [3, 4, 5, 6], "strides": [2, 3]}),
    ((1, 2, 1300), (3, 2, 600), {"pads": [5, 9], "dilations": [2], "strides": [3]}),
]


@pytest.mark.parametrize(("x", "w", "attributes"), CONVOLUTIONS)
def test_conv_integer(x, w, attributes):
    inputs = [codes(U8, *x) | 192, codes(U8, *w) | 192, U8(3), U8(1)]
    check_exact(*standard("ConvInteger", inputs, **attributes))


@pytest.mark.parametrize(("left", "right"), PAIRS)
@pytest.mark.parametrize(("x", "w", "attributes"), CONVOLUTIONS)
def test_qlinear_conv(x, w, attributes, left, right):
    weights = [codes(right, *w), scales(w[0]), np.full(w[0], 128 * (right == U8), right)]
    output = [np.float32(0.2 * np.sqrt(np.prod(w[1:]))), quantized(left)[2]]
    bias = codes(np.int16, w[0]).astype(np.int32)
    inputs = [*quantized(left, *x), *weights, *output, bias]
    check_steps(*standard("QLinearConv", inputs, **attributes))
    inputs[0] = np.ascontiguousarray(np.moveaxis(inputs[0], 1, -1))
    check_steps(*contrib("QLinearConv", inputs, channels_last=1, **attributes))


@pytest.mark.parametrize(("left", "right"), PAIRS)
@pytest.mark.parametrize("columns", [(), (21,)])
@pytest.mark.parametrize("depth", [30, 1600])
def test_scaled_products(depth, columns, left, right):
    a, a_scale, a_zero = quantized(left, 6, depth)
    b, b_scale, b_zero = codes(right, depth, 21), scales(*columns), codes(right, *columns) // 8
    output = [np.float32(0.5 * np.sqrt(depth)), quantized(left)[2]]
    operands = [a, a_scale, a_zero, b, b_scale, b_zero]
    check_steps(*standard("QLinearMatMul", operands + output))
    check_steps(*contrib("QGemm", [*operands, codes(np.int32, 21) >> 14, *output], alpha=0.7))
    transposed = [a.T.copy(), a_scale, a_zero, b.T.copy(), b_scale, b_zero]
    bias = codes(np.int32, 6, 21) >> 4
    check_exact(*contrib("QGemm", [*transposed, bias], transA=1, transB=1), 1e-6)
    inputs = [a, b, a_scale, b_scale, a_zero, b_zero, floats(21)]
    check_exact(*contrib("MatMulIntegerToFloat", inputs), 1e-6)
    inputs = [floats(2, 3, depth), b, b_scale, b_zero, floats(21)]
    check_exact(*contrib("DynamicQuantizeMatMul", inputs), 1e-6)


@pytest.mark.parametrize("dtype", [U8, I8])
@pytest.mark.parametrize(
    ("name", "scale", "attributes"),
    [
        ("Sigmoid", 0.008, {}),
        ("LeakyRelu", 0.031, {"alpha": 0.2}),
        ("GlobalAveragePool", 0.011, {}),
        ("GlobalAveragePool", 0.011, {"channels_last": 1}),
        ("AveragePool", 0.021, {"kernel_shape": [3, 2], "pads": [1] * 4, "count_include_pad": 1}),
        ("AveragePool", 0.021, {"kernel_shape": [3, 3], "strides": [2, 2], "ceil_mode": 1}),
        ("AveragePool", 0.021, {"kernel_shape": [2, 2], "pads": [1] * 4, "channels_last": 1}),
        ("Softmax", 1 / 256, {"opset": 13, "axis": 1}),
        ("Softmax", 1 / 256, {"opset": 11, "axis": 2}),
        ("Softmax", 1 / 256, {"opset": 11}),
    ],
)
def test_qlinear_unary(name, scale, attributes, dtype):
    inputs = [*quantized(dtype, 2, 9, 6, 8), np.float32(scale), quantized(dtype, seed=3)[2]]
    proto, feed = contrib("QLinear" + name, inputs)
    proto.graph.node[0].attribute.extend(helper.make_attribute(*a) for a in attributes.items())
    check_steps(proto, feed)


def test_qlinear_reduce_mean():
    """ONNX Runtime has no kernel for it."""
    x, scale, zero = quantized(U8, 4, 9, 20)
    inputs = [x, scale, zero, np.float32(0.011), U8(100)]
    proto, feed = contrib("QLinearReduceMean", inputs, axes=[1], keepdims=0)
    expected = np.rint(((x - np.float64(zero)) * scale).mean(1) / 0.011) + 100
    assert_within_a_step(open_model(proto).run(None, feed)[0], expected.clip(0, 255).astype(U8))


@pytest.mark.parametrize("dtype", [U8, I8])
def test_qlinear_operators_of_several_tensors(dtype):
    a, b = quantized(dtype, 3, 5, 20), quantized(dtype, 3, 1, 20, seed=1)
    output = quantized(dtype, seed=4)[1:]
    check_steps(*contrib("QLinearAdd", a + b + output))
    check_steps(*contrib("QLinearMul", a + b + output))
    check_steps(*contrib("QLinearWhere", [floats(5, 20) > 0, *a, *b, *output]))
    check_steps(*contrib("QLinearConcat", output + a + b, axis=-2, stored=False))


@pytest.mark.parametrize("dtype", [U8, I8])
def test_max_pool_of_codes(dtype):
    x = codes(dtype, 2, 7, 9, 20)
    attributes = {"kernel_shape": [2, 3], "pads": [1] * 4, "strides": [2, 1]}
    check_exact(*standard("MaxPool", [x], **attributes))
    check_exact(*contrib("NhwcMaxPool", [x], **attributes))


@pytest.mark.parametrize("bits", [2, 4, 8])
@pytest.mark.parametrize("depth", [96, 70])
@pytest.mark.parametrize("zeros", ["none", "packed", "flat"])
def test_matmul_n_bits(bits, depth, zeros):
    packed = codes(U8, 19, -(-3 * bits // 8))
    zero = {"none": None, "packed": packed, "flat": packed.ravel()}[zeros]
    inputs = [
        floats(2, 3, depth),
        codes(U8, 19, 3, 4 * bits),
        scales(19, 3),
        zero,
        None,
        floats(19),
    ]
    check_exact(*contrib("MatMulNBits", inputs, K=depth, N=19, bits=bits, block_size=32), 1e-5)


def test_matmul_n_bits_variants():
    sizes = {"K": 96, "N": 19, "block_size": 32}
    a, b, scale = floats(5, 96), codes(U8, 19, 3, 16), scales(19, 3)
    order = np.random.default_rng(0).permutation(96).astype(np.int32) // 32
    check_exact(*contrib("MatMulNBits", [a, b, scale, None, order], **sizes), 1e-5)
    # With g_idx, ONNX Runtime ignores zero points that are packed, so it gets them as floats.
    packed = codes(U8, 19, 2)
    zeros = np.stack([packed & 15, packed >> 4], -1).reshape(19, 4)[:, :3].astype(np.float32)
    expected = run_oracle(*contrib("MatMulNBits", [a, b, scale, zeros, order], **sizes))
    proto, feed = contrib("MatMulNBits", [a, b, scale, packed, order], **sizes)
    assert_close(open_model(proto).run(None, feed), expected)
    check_exact(*contrib("MatMulNBits", [a, b, scale, 8 + floats(19, 3)], **sizes), 1e-5)
    check_exact(*contrib("MatMulNBits", [a, b[:0], scale, None, None, floats(19)], **sizes))
    halves = [a.astype(np.float16), b, scale.astype(np.float16)]
    check_exact(*contrib("MatMulNBits", halves, **sizes), 2e-3)


def gather_blocks(data, scale, zero, indices, **attributes):
    weights = {"data": data, "scale": scale} | ({} if zero is None else {"zero": zero})
    names = ["data", "indices", *list(weights)[1:]]
    gather = node("GatherBlockQuantized", names, ["y"], domain="com.microsoft", **attributes)
    proto = model([gather], ["y"], {"indices": indices}, weights)
    proto.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    return proto, {"indices": indices}


@pytest.mark.parametrize("has_zero", [True, False])
def test_gather_block_quantized(has_zero):
    indices = ints(3, -1, 0, 17, 3, 8).reshape(2, 3)
    for dtype in (ml_dtypes.int4, ml_dtypes.uint4):
        for gather_axis, quantize_axis in [(0, 1), (1, 0), (0, 0)]:
            shape = (20, 3) if quantize_axis == 1 else (2, 40)
            zero = codes(dtype, *shape) if has_zero else None
            axes = {"gather_axis": gather_axis, "quantize_axis": quantize_axis}
            table = [codes(dtype, 20, 40), scales(*shape), zero]
            check_exact(*gather_blocks(*table, indices, block_size=16, **axes))
    for bits in (2, 4, 8):
        zero = codes(U8, 20, -(-3 * bits // 8)) if has_zero else None
        table = [codes(U8, 20, 6 * bits), scales(20, 3), zero]
        check_exact(*gather_blocks(*table, indices, block_size=16, bits=bits))


@pytest.mark.parametrize(
    ("shape", "attributes"),
    [((), {}), ((600,), {"axis": 0}), ((128,), {}), ((600, 4), {"block_size": 32})],
)
@pytest.mark.parametrize("axis", [0, 1])
def test_gather_from_a_dequantized_table(axis, shape, attributes):
    weights = {"table": codes(I8, 600, 128), "scale": scales(*shape), "zero": codes(I8, *shape)}
    nodes = [
        node("DequantizeLinear", list(weights), ["reals"], **attributes),
        node("Gather", ["reals", "indices"], ["y"], "lookup", axis=axis),
    ]
    feed = {"indices": ints(5, -1, 77, 5).reshape(2, 2)}
    proto = model(nodes, ["y"], feed, weights)
    check_exact(proto, feed)
    if axis == 0:
        session = open_model(proto)
        assert sum(step.flops for step in session.profile(None, feed)) < weights["table"].size / 10
        assert session.held_bytes() < 4 * weights["table"].size
    with pytest.raises(lichen.Error, match=r"lookup.*out of range"):
        open_model(proto).run(None, {"indices": feed["indices"] + 600})


@pytest.mark.parametrize("shape", [(2,), (2, 32)])
def test_dynamic_lstm_is_within_the_noise_of_quantised_activations(shape):
    parameters = [scales(*shape, size=0.002), np.zeros(shape, I8)]
    inputs = [floats(5, 3, 12), codes(I8, 2, 12, 32), codes(I8, 2, 8, 32), floats(2, 64)]
    inputs += [None] * 4 + parameters * 2
    attributes = {"hidden_size": 8, "direction": "bidirectional"}
    check_exact(*contrib("DynamicQuantizeLSTM", inputs, outputs=3, **attributes), 0.02)


@pytest.mark.parametrize("columns", [(), (48,)])
@pytest.mark.parametrize("dtype", [U8, I8])
def test_attention(dtype, columns):
    x, x_scale, x_zero = quantized(U8, 2, 5, 16)
    inputs = [x, codes(dtype, 16, 48), floats(48), x_scale, scales(*columns, size=0.001)]
    inputs += [
        np.int32([7, 5]),
        x_zero,
        np.full(columns, quantized(dtype)[2]),
        floats(2, 2, 4, 3, 4),
    ]
    check_exact(*contrib("QAttention", inputs, outputs=2, num_heads=4, unidirectional=1), 1e-5)


@pytest.mark.parametrize("has_segments", [True, False])
def test_embed_layer_norm(has_segments):
    shapes = [(900, 32), (8, 32), (2, 32), (32,), (32,)]
    tables = [quantized(U8, *shape, seed=seed) for seed, shape in enumerate(shapes)]
    ids = codes(U8, 2, 6).astype(np.int32)
    if not has_segments:
        tables[2] = [None] * 3
    values, steps, zeros = zip(*tables, strict=True)
    mask = np.int32([[1] * 6, [1] * 4 + [0] * 2])
    inputs = [ids, ids % 2 if has_segments else None, *values, mask, *steps, *zeros]
    check_exact(*contrib("QEmbedLayerNormalization", inputs, outputs=2), 1e-5)


@pytest.mark.parametrize("word", [TensorProto.UINT8, TensorProto.UINT32])
@pytest.mark.parametrize(
    "packing",
    [{"bits": bits} for bits in (1, 3, 4, 7, 8)]
    + [{"radix": r, "group_size": g} for r, g in [(3, 5), (3, 39), (256, 7), (5, 1), (2, 62)]],
)
def test_pack_and_unpack(packing, word):
    radix = packing.get("radix") or 2 ** packing["bits"]
    x = (codes(np.uint16, 3, 83, 2) % radix).astype(U8)
    proto, feed = standard("Pack", [x], 29, axis=1, output_type=word, **packing)
    check_reference(proto, feed)
    (words,) = open_model(proto).run(None, feed)
    proto, feed = standard("Unpack", [words, np.int64(83)], 29, axis=1, **packing)
    assert_close(open_model(proto).run(None, feed), [x])


BLOCKS = {
    32: {
        "q4_0": 18,
        "q4_1": 20,
        "q5_0": 22,
        "q5_1": 24,
        "q8_0": 34,
        "q8_1": 36,
        "iq4_nl": 18,
        "mxfp4": 17,
    },
    64: {"nvfp4": 36, "q2_0": 18},
    128: {"q1_0": 18},
    256: {
        "q2_k": 84,
        "q3_k": 110,
        "q4_k": 144,
        "q5_k": 176,
        "q6_k": 210,
        "q8_k": 292,
        "iq4_xs": 136,
        "tq1_0": 54,
        "tq2_0": 66,
    },
}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("name", "elements", "size"),
    [(name, elements, size) for elements, sizes in BLOCKS.items() for name, size in sizes.items()],
)
def test_gguf_blocks(name, elements, size):
    attributes = {"format": f"gguf:{name}", "shape": [100, 3 * elements]}
    check_reference(*standard("DequantizePacked", [codes(U8, 300 * size)], 29, **attributes))


X, ONE = floats(4, 6), np.float32(1)
A, B = quantized(U8, 4, 6), quantized(I8, 6, 5)
IMAGE, KERNEL = codes(U8, 1, 2, 4, 4), codes(I8, 3, 2, 1, 1)
N_BITS = [floats(2, 32), codes(U8, 3, 1, 16), scales(3)]
SIZES = {"K": 32, "N": 3, "block_size": 32}


@pytest.mark.parametrize(
    ("case", "message"),
    [
        (standard("QuantizeLinear", [X, scales(5)]), "or 6 for axis 1"),
        (standard("QuantizeLinear", [X, scales(6)], axis=2), "axis"),
        (standard("QuantizeLinear", [X, scales(4, 3)], block_size=4), "blocks of 4"),
        (standard("QuantizeLinear", [X, scales(4, 3)], block_size=-2), "block_size"),
        (standard("QuantizeLinear", [X, ONE, np.int64(0)]), "quantise to int64"),
        (standard("QuantizeLinear", [X, ONE, U8(0)], output_dtype=3), "output_dtype"),
        (standard("DequantizeLinear", [A[0], ONE, I8(0)]), "int8"),
        (standard("MatMulInteger", [X, B[0]]), "up to 8 bits"),
        (standard("MatMulInteger", [A[0], A[0]]), "inner sizes"),
        (standard("MatMulInteger", [A[0], B[0], None, codes(I8, 4)]), "broadcast"),
        (standard("ConvInteger", [IMAGE, KERNEL], group=2), "groups"),
        (standard("ConvInteger", [IMAGE, KERNEL, codes(U8, 2)]), "one element"),
        (standard("Pack", [A[0]], 29), "either"),
        (standard("Pack", [A[0]], 29, bits=9), "1 to 8"),
        (standard("Pack", [A[0]], 29, radix=2, group_size=63), "63 bits"),
        (standard("Unpack", [A[0], np.int64(99)], 29, bits=4), "expected 50"),
        (standard("Unpack", [A[0], np.int64(-1)], 29, bits=4), "-1"),
        (standard("DequantizePacked", [A[0]], 29, format="gguf:iq1_s", shape=[256]), "iq1_s"),
        (standard("DequantizePacked", [A[0]], 29, format="gguf:q4_0", shape=[32]), r"\[18\]"),
        (standard("DequantizePacked", [A[0]], 29, format="gguf:q4_0", shape=[30]), "multiple"),
        (contrib("QGemm", [*A, *B, floats(5)]), "expected int32"),
        (contrib("QLinearConcat", [*A[1:], *A, A[0]], axis=0), "3 for each"),
        (contrib("MatMulNBits", N_BITS, **SIZES | {"N": 4}), "reshape"),
        (contrib("MatMulNBits", N_BITS, **SIZES | {"block_size": 0}), "block_size"),
        (contrib("MatMulNBits", [*N_BITS, None, np.ones(32, np.int32)], **SIZES), "out of range"),
        (contrib("GatherBlockQuantized", [A[0], ints(0), scales(4, 2)]), "blocks of 128"),
    ],
)
def test_bad_input_names_the_node(case, message):
    proto, feed = case
    with pytest.raises(lichen.Error, match=f"subject.*{message}"):
        open_model(proto).run(None, feed)
