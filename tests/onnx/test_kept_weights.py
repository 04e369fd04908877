"""What the model keeps must not grow with the number of input shapes that it has seen."""

import pytest

from .graphs import assert_agrees, floats, ints, one_operator, open_model

# The first input for a batch of any size, and the others, which are weights.
CASES = {
    "LSTM": (lambda n: floats(2, n, 4), [floats(1, 32, 4), floats(1, 32, 8)], {"hidden_size": 8}),
    "GRU": (lambda n: floats(2, n, 4), [floats(1, 24, 4), floats(1, 24, 8)], {"hidden_size": 8}),
    "MatMul": (lambda n: floats(n, 2, 3, 16), [floats(2, 16, 16)], {}),
    "Gemm": (lambda n: floats(n, 16), [floats(16, 16), floats(16)], {"beta": 2.0}),
    "Pad": (lambda n: floats(n, 16), [ints(0, 5, 0, 5)], {}),
    "ConvTranspose": (lambda n: floats(1, 4, n), [floats(4, 4, 3)], {"strides": [2]}),
}


@pytest.mark.parametrize("name", CASES)
def test_memory_does_not_follow_the_batch_sizes(name):
    first_input, weights, attributes = CASES[name]
    proto, _ = one_operator(name, 21, [first_input(1), *weights], **attributes)
    session = open_model(proto)
    # The largest size comes first, and the rest of the first round fills the cache of plans.
    held = []
    for sizes in (range(400, 340, -1), range(340, 200, -1)):
        for size in sizes:
            session.run(None, {"x0": first_input(size)})
        held.append(session.held_bytes())
    assert held[1] <= 1.05 * held[0]
    assert_agrees(proto, *({"x0": first_input(size)} for size in (100, 3, 100)))
