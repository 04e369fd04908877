"""RNN, GRU and LSTM against ONNX Runtime, as one step and as many."""

import lichen
import numpy as np
import pytest

from .graphs import assert_agrees, floats, one_operator, open_model

GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}
BATCH, FEATURES, UNITS = 3, 5, 19


def layer(name, steps, direction="forward", lengths=None, peepholes=False, bare=False, **extra):
    count = 2 if direction == "bidirectional" else 1
    rows = GATES[name] * UNITS
    inputs = [
        floats(steps, BATCH, FEATURES),
        floats(count, rows, FEATURES) / 3,
        floats(count, rows, UNITS) / 5,
        floats(count, 2 * rows) / 3,
        None if lengths is None else np.array(lengths, np.int32),
        floats(count, BATCH, UNITS, seed=1),
    ]
    if name == "LSTM":
        inputs += [
            floats(count, BATCH, UNITS, seed=2),
            floats(count, 3 * UNITS) if peepholes else None,
        ]
    outputs = 3 if name == "LSTM" else 2
    inputs = inputs[:3] if bare else inputs
    return one_operator(name, 14, inputs, outputs, hidden_size=UNITS, direction=direction, **extra)


@pytest.mark.parametrize("name", GATES)
@pytest.mark.parametrize("steps", [1, 6])
@pytest.mark.parametrize("direction", ["forward", "reverse", "bidirectional"])
@pytest.mark.parametrize("bare", [False, True])
def test_directions(name, steps, direction, bare):
    assert_agrees(*layer(name, steps, direction, bare=bare))


@pytest.mark.parametrize("name", GATES)
def test_sequences_of_different_lengths(name):
    assert_agrees(*layer(name, 6, "bidirectional", lengths=[6, 0, 2]))


@pytest.mark.parametrize("steps", [1, 4])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("RNN", {"activations": ["Relu"]}),
        ("RNN", {"clip": 0.5}),
        ("GRU", {"linear_before_reset": 1}),
        ("GRU", {"clip": 0.5, "activations": ["Sigmoid", "Softsign"]}),
        ("LSTM", {"peepholes": True}),
        ("LSTM", {"input_forget": 1}),
        ("LSTM", {"clip": 0.5}),
        (
            "LSTM",
            {
                "direction": "bidirectional",
                "activations": [
                    "HardSigmoid",
                    "Softplus",
                    "LeakyRelu",
                    "Sigmoid",
                    "ScaledTanh",
                    "Elu",
                ],
                "activation_alpha": [0.3, 0.1, 1.5, 0.7],
                "activation_beta": [0.4, 0.6],
            },
        ),
    ],
)
def test_variants(name, options, steps):
    assert_agrees(*layer(name, steps, **options))


def test_a_longer_sequence_takes_no_more_steps_to_run():
    def step_count(steps):
        proto, feed = layer("LSTM", steps)
        return len(open_model(proto).profile(None, feed))

    assert step_count(500) == step_count(5)


@pytest.mark.parametrize("length", [-1, 7])
def test_a_length_out_of_range_is_an_error(length):
    proto, feed = layer("GRU", 6, lengths=[6, length, 2])
    with pytest.raises(lichen.InputError, match=f"length is {length}; expected 0 to 6"):
        open_model(proto).run(None, feed)
