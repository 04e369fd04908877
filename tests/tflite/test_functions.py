"""Functions of one operand: mathematics and activations."""

import numpy as np
import pytest

from .graphs import check, constant, fed, floats, options, result
from .operands import BYTES, QUANTIZED, XNNPACK, check_error, check_exactly, kinds, operand, outcome

FUNCTIONS = """ABS CEIL COS ELU EXP FLOOR HARD_SWISH LOG LOGISTIC NEG RELU RELU6 RELU_0_TO_1
RELU_N1_TO_1 ROUND RSQRT SIGN SIN SQRT SQUARE TANH"""


@pytest.mark.parametrize("name", FUNCTIONS.split())
def test_float(name):
    halves = np.arange(-8, 8, 0.5, dtype=np.float32)
    for x in (floats(3, 70) * 4, halves, np.float32(0.3), floats(0, 2)):
        check(name, [fed(np.abs(x) + 0.25 if name in ("LOG", "SQRT", "RSQRT") else x)])


@pytest.mark.parametrize(
    ("name", "kind"),
    [("ABS", "int32"), ("NEG", "int32"), ("NEG", "int64"), ("SIGN", "int32"), ("SIGN", "float64")],
)
def test_other_types(name, kind):
    check(name, [operand(kind, 99)])


@pytest.mark.parametrize(
    ("name", "listed"),
    [
        ("ABS", ["qint8", "qint16"]),
        ("ELU", ["qint8"]),
        ("EXP", ["qint8"]),
        ("HARD_SWISH", BYTES),
        ("RELU", QUANTIZED),
        ("RELU_0_TO_1", BYTES),
        ("RELU_N1_TO_1", BYTES),
    ],
)
def test_quantized(name, listed):
    for kind in listed:
        check(name, [operand(kind, 2000)], [outcome(kind, 11)])


@kinds(*QUANTIZED)
def test_relu6_quantized(kind):
    check("RELU6", [operand(kind, 2000, span=20)])


@pytest.mark.parametrize("name", ["LOG", "RSQRT", "SQRT"])
def test_quantized_of_positive_numbers(name):
    x = fed(np.arange(-127, 128, dtype=np.int8), scale=0.05, zero_point=-128)
    check(name, [x], [outcome("qint8", 10)])


def fixed_range(kind, low, high):
    """Some functions' outputs must have the scale that just covers their range."""
    dtype = QUANTIZED[kind][0]
    if kind == "qint16":
        return result(dtype, scale=2**-15)
    scale = (high - low) / 256
    zero_point = min(np.iinfo(dtype).min - low / scale, np.iinfo(dtype).max)
    return result(dtype, scale=scale, zero_point=int(zero_point))


@kinds(*QUANTIZED)
@pytest.mark.parametrize(("name", "low"), [("LOGISTIC", 0), ("TANH", -1)])
def test_squashing_quantized(name, low, kind):
    check(name, [operand(kind, 2000, span=16)], [fixed_range(kind, low, 1)])


@kinds("float32", *QUANTIZED)
@pytest.mark.parametrize("alpha", [0.2, 1.5])
def test_leaky_relu(kind, alpha):
    slope = options("LeakyReluOptions", alpha=alpha)
    check("LEAKY_RELU", [operand(kind, 500)], [outcome(kind, 10)], slope)


@kinds("float32", *BYTES)
@pytest.mark.parametrize("shape", [(1, 1, 5), (3, 4, 5), (5,), (3, 1, 1)])
def test_prelu(kind, shape):
    slopes = operand(kind, *shape, span=2)
    slopes.is_constant = True
    check("PRELU", [operand(kind, 2, 3, 4, 5), slopes], [outcome(kind, 9)])


@kinds("float32", *BYTES)
@pytest.mark.parametrize("approximate", [False, True])
def test_gelu(kind, approximate):
    check("GELU", [operand(kind, 500)], options=options("GeluOptions", approximate=approximate))


@kinds("float32", *QUANTIZED)
@pytest.mark.parametrize("beta", [1, 0.4])
def test_softmax(kind, beta):
    for shape in [(7,), (30, 10), (2, 3, 4, 5)]:
        outputs = [fixed_range(kind, 0, 1)] if kind in QUANTIZED else None
        check("SOFTMAX", [operand(kind, *shape)], outputs, options("SoftmaxOptions", beta=beta))


@kinds("float32", *BYTES)
def test_log_softmax(kind):
    outputs = [fixed_range(kind, -16, 0)] if kind in QUANTIZED else None
    check("LOG_SOFTMAX", [operand(kind, 4, 6, 10)], outputs)


@kinds("float32", *BYTES)
def test_l2_normalization(kind):
    x = operand(kind, 2, 5, 12)
    x.data[0, 0] = x.zero_point
    outputs = [fixed_range(kind, -1, 1)] if kind in QUANTIZED else None
    check("L2_NORMALIZATION", [x], outputs, options("L2NormOptions"))


SPANS = [(8, 8), (8 + 2**-12, 3), *np.random.default_rng(0).uniform(2, 30, (8, 2))]


def every_wide_code(span, lowest=-(2**15)):
    return fed(np.arange(lowest, 2**15, dtype=np.int16), scale=span / 2**16)


@pytest.mark.parametrize("name", ["EXP", "LOG", "RSQRT", "SQRT", "GELU"])
def test_every_wide_code(name):
    lowest = -(2**15) if name in ("EXP", "GELU") else 0
    table = options("GeluOptions") if name == "GELU" else None
    for span, output_span in SPANS:
        check(name, [every_wide_code(span, lowest)], [outcome("qint16", output_span)], table)


@pytest.mark.parametrize("name", ["LOGISTIC", "TANH"])
def test_squashing_every_wide_code(name):
    for span in (16, 16.0005, 32, 32.001, 0.3, 7.7, 55, 300):
        check_exactly(name, [every_wide_code(span)], [fixed_range("qint16", 0, 1)])


def test_softmax_of_wide_codes():
    for span, length in zip([1, 4, 9.9, 25, 80], [2, 3, 10, 100, 7], strict=True):
        inputs = [operand("qint16", 2000, length, span=span)]
        check_exactly(
            "SOFTMAX", inputs, [fixed_range("qint16", 0, 1)], options("SoftmaxOptions", beta=1)
        )


@pytest.mark.parametrize("name", ["RELU", "RELU6", "LEAKY_RELU", "QUANTIZE"])
@kinds(*QUANTIZED)
def test_rescaling_rounds_as_in_litert(name, kind):
    table = options("LeakyReluOptions", alpha=0.1) if name == "LEAKY_RELU" else None
    for span, output_span in SPANS:
        check_exactly(name, [operand(kind, 3000, span=span)], [outcome(kind, output_span)], table)


def test_l2_normalization_of_tiny_vectors():
    check("L2_NORMALIZATION", [fed(floats(3, 8) * 1e-8)], options=options("L2NormOptions"))


def test_prelu_as_xnnpack_runs_it():
    check("PRELU", [fed(floats(1, 4, 4, 8)), constant(floats(1, 1, 8))], kernels=XNNPACK)


def test_invalid_operands():
    check_error("expected a float type", "SOFTMAX", [operand("int32", 3)])
    check_error("expected a float type", "EXP", [operand("int32", 3)])
    check_error("out of range for rank 0", "L2_NORMALIZATION", [operand("float32")])
    check_error("do not broadcast", "PRELU", [operand("float32", 3), operand("float32", 2)])
