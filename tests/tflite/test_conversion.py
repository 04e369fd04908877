"""Quantising and dequantising."""

import numpy as np
import pytest

from .graphs import check, codes, constant, fed, floats, options, result
from .operands import check_error, kinds, operand

CODES = [(np.uint8, 131), (np.int8, -7), (np.int16, 0)]


@pytest.mark.parametrize(("dtype", "zero_point"), CODES)
def test_quantize(dtype, zero_point):
    check("QUANTIZE", [fed(floats(5, 40))], [result(dtype, scale=0.013, zero_point=zero_point)])


@pytest.mark.parametrize(("dtype", "zero_point"), CODES)
def test_dequantize(dtype, zero_point):
    check("DEQUANTIZE", [fed(codes(dtype, 5, 40), scale=0.02, zero_point=zero_point)], [result()])


@pytest.mark.parametrize(
    ("source", "target"),
    [(np.uint8, np.int8), (np.int8, np.uint8), (np.int16, np.int8), (np.int16, np.int32)],
)
def test_quantize_from_other_codes(source, target):
    check("QUANTIZE", [fed(codes(source, 200), scale=0.02)], [result(target, scale=0.05)])


def test_dequantize_by_channel():
    weights = constant(codes(np.int8, 3, 4, 5), scale=[0.1, 0.2, 0.3, 0.4], axis=1)
    check("DEQUANTIZE", [weights], [result()])


def test_dequantize_float16():
    check("DEQUANTIZE", [constant(floats(4, 9).astype(np.float16))], [result()])


def test_dequantize_int4():
    check("DEQUANTIZE", [constant(codes(np.int8, 5, 7) >> 4, "int4", scale=0.5)], [result()])


CAST_KINDS = ["bool", "uint8", "int8", "int16", "uint32", "int32", "int64"]
CAST_KINDS += ["float16", "float32", "float64", "complex64"]


@kinds(*CAST_KINDS)
def test_cast(kind):
    for target in CAST_KINDS:
        check("CAST", [operand(kind, 3, 40)], [result(target)])


@kinds("uint8", "int8", "int16", "uint32", "int32", "int64")
def test_cast_saturates(kind):
    x = np.array([-0.9, 255.9, -129, 7e4, 3e9, -3e9, 1e30, np.inf, -np.inf, np.nan], np.float32)
    check("CAST", [fed(x)], [result(kind)])


def test_cast_ignores_scales():
    check("CAST", [operand("quint8", 50)], [result()])


@pytest.mark.parametrize(
    ("kind", "target"),
    [("float32", "int32"), ("int32", "uint8"), ("int16", "int64"), ("uint32", "int16")],
)
def test_bitcast(kind, target):
    check("BITCAST", [operand(kind, 3, 4)], [result(target)])


@pytest.mark.parametrize(("low", "high", "bits"), [(-1, 1, 8), (0, 6, 4), (-0.9, 0.4, 16)])
def test_fake_quant(low, high, bits):
    levels = options("FakeQuantOptions", min=low, max=high, numBits=bits)
    check("FAKE_QUANT", [fed(floats(500))], options=levels)


def test_invalid_conversions():
    x = operand("int16", 3)
    check_error("cannot read the bits", "BITCAST", [x], [result(np.int32)])
    check_error("cannot cast", "CAST", [x], [result("string")])
    check_error("expected 2 to 16", "FAKE_QUANT", [fed(floats(3))])
