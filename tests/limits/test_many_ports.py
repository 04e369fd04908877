"""Inputs and outputs are found through an index where there are many."""

import ctypes

import lichen
import numpy as np
import pytest

from .c_session import c_session, library, output_address, set_four_floats
from .capped import X, parse

COUNT = 100


@pytest.fixture
def content():
    inputs = ", ".join(f"float[4] x{i}" for i in range(COUNT))
    outputs = ", ".join(f"y{i}" for i in range(COUNT))
    nodes = " ".join(f"y{i} = Neg(x{i})" for i in range(COUNT))
    model = parse(f"g ({inputs}) => ({outputs}) {{ {nodes} }}")
    return model.SerializeToString()


def test_inputs_in_any_order(content):
    session = lichen.InferenceSession(content)
    outputs = session.run(None, {f"x{i}": X + i for i in reversed(range(COUNT))})
    np.testing.assert_array_equal(outputs, -(X + np.arange(COUNT)[:, None]))
    with pytest.raises(lichen.InputError, match="no input named 'x100'"):
        session.run(None, {"x100": X})


def test_outputs_that_are_fed_back_by_address_are_not_overwritten(content):
    expected = X + np.arange(COUNT, dtype=np.float32)[:, None]
    first = expected.copy()
    addresses = [row.ctypes.data for row in first]
    with c_session(content) as session:
        for _ in range(4):
            for i in range(COUNT):
                set_four_floats(session, f"x{i}".encode(), addresses[i - 1])
            assert library().lichen_session_run(session, None) == 0
            addresses = [output_address(session, i) for i in range(COUNT)]
            expected = -np.roll(expected, 1, axis=0)
            assert b"".join(ctypes.string_at(each, 16) for each in addresses) == expected.tobytes()
