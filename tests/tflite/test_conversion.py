"""Quantising and dequantising."""

import numpy as np
import pytest

from .graphs import check, codes, constant, fed, floats, result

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
