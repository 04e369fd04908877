"""Fourier transforms and complex numbers."""

import lichen
import numpy as np
import pytest

from .graphs import (
    Node,
    Subgraph,
    assert_close,
    check,
    codes,
    fed,
    floats,
    ints,
    result,
    run,
    serialize,
)
from .schemes import assert_refused


@pytest.mark.parametrize(
    ("shape", "lengths"),
    [
        ((4, 8), (4, 8)),
        ((3, 1, 400), (1, 512)),
        ((2, 3, 5, 20), (8, 16)),
        ((9, 3), (2, 4)),
        ((4, 8), (1, 8)),
    ],
)
def test_rfft2d(shape, lengths):
    check("RFFT2D", [fed(floats(*shape)), ints(*lengths)], [result(np.complex64)])


def test_rfft2d_with_fed_lengths():
    check("RFFT2D", [fed(floats(6, 10)), fed(np.int32([4, 16]))], [result(np.complex64)], calls=2)


def test_rfft2d_of_any_length():
    """LiteRT takes only powers of two."""
    signal, spectrum = fed(floats(2, 6, 10)), result(np.complex64)
    node = Node("RFFT2D", [signal, ints(5, 14)], [spectrum])
    [actual] = run(lichen.InferenceSession(serialize(Subgraph([node], [spectrum]))), signal.data)
    assert_close(actual, np.fft.rfft2(signal.data, (5, 14)))


@pytest.mark.parametrize("name", ["REAL", "IMAG", "COMPLEX_ABS"])
@pytest.mark.parametrize(
    ("dtype", "part"), [(np.complex64, np.float32), (np.complex128, np.float64)]
)
@pytest.mark.parametrize("size", [1e-30, 1, 1e30])
def test_parts_of_complex_numbers(name, dtype, part, size):
    numbers = size * (floats(5, 9) + 1j * floats(5, 9, seed=1)).astype(dtype)
    numbers[0, :3] = [0, size * 1j, size * (1 - 1j)]
    check(name, [fed(numbers)], [result(part)])


@pytest.mark.parametrize(
    ("name", "inputs", "message"),
    [
        ("RFFT2D", [fed(floats(8)), ints(1, 8)], "expected rank 2"),
        ("RFFT2D", [fed(floats(2, 8)), ints(8)], "with 1 lengths"),
        ("RFFT2D", [fed(floats(2, 8)), ints(-2, 8)], "length -2"),
        ("RFFT2D", [fed(floats(2, 8)), ints(2, 2**30)], "expected 1 to 2"),
        ("RFFT2D", [fed(codes(np.int32, 2, 8)), ints(2, 8)], "found int32"),
        ("REAL", [fed(floats(4))], "expected a complex type"),
    ],
)
def test_invalid_signal(name, inputs, message):
    assert_refused(message, name, inputs, None, [result(np.complex64)])
