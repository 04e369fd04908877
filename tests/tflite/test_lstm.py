"""LSTMs, over consecutive calls."""

import lichen
import numpy as np
import pytest

from .cells import ACTIVATIONS, CALLS, SCHEMES, Weights, quantized, state
from .graphs import (
    LiteRT,
    Node,
    Subgraph,
    assert_close,
    check,
    check_model,
    codes,
    constant,
    fed,
    floats,
    options,
    result,
    run,
    serialize,
)

BATCH, TIME, FEATURES, UNITS, PROJECTED = 3, 9, 11, 21, 13
SEQUENCE = "UNIDIRECTIONAL_SEQUENCE_LSTM"
DESIGNS = [
    "plain",
    "coupled",
    "peepholes",
    "coupled peepholes",
    "projection",
    "projection unbiased",
    "norm",
    "coupled peepholes norm",
    "coupled peepholes projection norm",
]


def width_of(design):
    return PROJECTED if "projection" in design else UNITS


def gates(design, make, *shape, count=4):
    return [
        None if "coupled" in design else make(*shape),
        *(make(*shape) for _ in range(count - 1)),
    ]


def weights_of(design, weights, features=FEATURES):
    width = width_of(design)
    has_projection = "projection" in design
    hidden = (weights.plain, UNITS) if "diagonal" in design else (weights.stored, UNITS, width)
    return [
        *gates(design, weights.stored, UNITS, features),
        *gates(design, *hidden),
        *(gates(design, weights.stored, UNITS, count=3) if "peepholes" in design else [None] * 3),
        *gates(design, weights.plain, UNITS),
        weights.stored(width, UNITS) if has_projection else None,
        weights.plain(width) if has_projection and "unbiased" not in design else None,
    ]


def states_of(design, batch=BATCH):
    return [state(batch, width_of(design)), state(batch, UNITS)]


def operands(design, weights, sequence, batch=BATCH):
    norms = gates(design, weights.plain, UNITS) if "norm" in design else [None] * 4
    return [fed(sequence), *weights_of(design, weights), *states_of(design, batch), *norms]


def sequence_options(activation="tanh", **fields):
    return options(
        "UnidirectionalSequenceLSTMOptions",
        fusedActivationFunction=ACTIVATIONS[activation],
        **fields,
    )


def one_node(name, inputs, output, chosen, intermediates=()):
    return serialize(
        Subgraph([Node(name, inputs, [output], chosen, list(intermediates))], [output])
    )


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("design", [*DESIGNS, "diagonal", "diagonal peepholes"])
def test_sequence_lstm(design, scheme):
    weights = Weights(scheme)
    chosen = sequence_options(
        cellClip=0.8,
        projClip=0.6,
        diagonalRecurrentTensors="diagonal" in design,
        **weights.options(),
    )
    inputs = operands(design, weights, floats(BATCH, TIME, FEATURES))
    check(SEQUENCE, inputs, options=chosen, **weights.checking())


# With no activation, LiteRT reads scratch memory that it has not written.
@pytest.mark.parametrize("activation", ["relu", "relu_n1_to_1", "relu6", "tanh"])
@pytest.mark.parametrize("design", ["plain", "coupled peepholes projection"])
def test_time_major_lstm_without_clips(design, activation):
    inputs = operands(design, Weights("float"), floats(TIME, BATCH, FEATURES))[:20]
    check(SEQUENCE, inputs, options=sequence_options(activation, timeMajor=True), calls=CALLS)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("design", DESIGNS)
def test_one_step_of_lstm(design, scheme):
    weights = Weights(scheme)
    chosen = options(
        "LSTMOptions", fusedActivationFunction=ACTIVATIONS["tanh"], **weights.options()
    )
    check(
        "LSTM",
        operands(design, weights, floats(BATCH, FEATURES)),
        options=chosen,
        **weights.checking(),
    )


def test_long_lstm_is_one_fast_step_and_resets():
    sequence = floats(1, 2000, FEATURES)
    inputs = operands("plain", Weights("float"), sequence, batch=1)
    content = one_node(SEQUENCE, inputs, result(), sequence_options(cellClip=10))
    session = lichen.InferenceSession(content)
    [first] = run(session, sequence)
    assert_close(first, *LiteRT(content).run(sequence))
    assert not np.array_equal(*run(session, sequence), first)
    session.reset_state()
    assert np.array_equal(*run(session, sequence), first)
    kernels = [step.kernel for step in session.profile(None, {"t0": sequence})]
    assert kernels.count("recurrent_cell") == 1
    assert len(kernels) < 10


def test_state_that_is_dequantised_from_a_constant_lasts():
    inputs = operands("plain", Weights("float"), floats(BATCH, TIME, FEATURES))
    fillers = [
        Node("DEQUANTIZE", [constant(floats(BATCH, UNITS).astype(np.float16))], [variable])
        for variable in inputs[18:20]
    ]
    layer = Node(SEQUENCE, inputs, [result()], sequence_options())
    check_model(Subgraph([*fillers, layer], layer.outputs), calls=CALLS)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("design", ["plain", "coupled peepholes projection"])
@pytest.mark.parametrize(
    ("auxiliary", "is_time_major", "merges"),
    [
        (None, False, False),
        (None, True, True),
        ("weighted", True, False),
        ("weighted", True, True),
        ("backward", False, False),
    ],
)
def test_bidirectional_lstm(design, scheme, auxiliary, is_time_major, merges):
    weights = Weights(scheme)
    shape = (TIME, BATCH, FEATURES) if is_time_major else (BATCH, TIME, FEATURES)
    inputs = [fed(floats(*shape)), *weights_of(design, weights), *weights_of(design, weights)]
    inputs += [
        *states_of(design),
        *states_of(design),
        auxiliary and fed(3 * floats(*shape, seed=1)),
    ]
    for _ in range(2):
        inputs += (
            gates(design, weights.stored, UNITS, FEATURES)
            if auxiliary == "weighted"
            else [None] * 4
        )
    chosen = options(
        "BidirectionalSequenceLSTMOptions",
        fusedActivationFunction=ACTIVATIONS["tanh"],
        cellClip=1.5,
        timeMajor=is_time_major,
        mergeOutputs=merges,
        **weights.options(),
    )
    outputs = [result()] if merges else [result(), result()]
    check("BIDIRECTIONAL_SEQUENCE_LSTM", inputs, outputs, chosen, **weights.checking())


# ---- Integers ------------------------------------------------------------------------------------


def in_integers(reals, design, dtype=np.int8, memory_scale=2**-11):
    """The operands, output and intermediates that a converter would make of float operands."""
    is_narrow = dtype == np.int8
    step = 1 / np.iinfo(dtype).max
    sequence = reals[0].data
    hidden = {"scale": 2 * step if "projection" in design else step, "zero_point": 3 * is_narrow}
    gated = {"scale": step, "zero_point": 5 * is_narrow} if "projection" in design else hidden
    inputs = [None] * len(reals)
    inputs[0] = fed(
        quantized(sequence, dtype, 5 * step).data - dtype(9 * is_narrow),
        scale=5 * step,
        zero_point=-9 * is_narrow,
    )
    for places, stored in [((*range(1, 9), 16), np.int8), ((9, 10, 11, 20, 21, 22, 23), np.int16)]:
        for i in places:
            inputs[i] = reals[i] and quantized(reals[i].data, stored)
    bias_type = np.int32 if is_narrow else np.int64
    for gate in range(4):
        if reals[12 + gate]:
            norm = inputs[20 + gate]
            scale = norm.scale / 1024 if norm else inputs[0].scale * inputs[1 + gate].scale
            inputs[12 + gate] = quantized(reals[12 + gate].data, bias_type, scale)
    inputs[17] = reals[17] and quantized(reals[17].data, bias_type, step * inputs[16].scale)
    inputs[18] = state(*reals[18].shape, dtype=dtype, **hidden)
    inputs[19] = state(*reals[19].shape, dtype=np.int16, scale=memory_scale)
    sums = [result(np.int16, scale=0.0002 + 0.00003 * gate) for gate in range(4)]
    return inputs, result(dtype, **hidden), [*sums, result(dtype, **gated)]


def check_exactly(content, arrays, calls=CALLS):
    session, litert = lichen.InferenceSession(content), LiteRT(content)
    for call in range(calls):
        rolled = [np.roll(array, call) for array in arrays]
        for actual, expected in zip(run(session, *rolled), litert.run(*rolled), strict=True):
            assert len(np.unique(expected)) > 10
            assert_close(actual, expected)


# With both peepholes and a projection, LiteRT applies too few of the peepholes.
INTEGER_DESIGNS = [*DESIGNS[:-1], "coupled projection norm"]


@pytest.mark.parametrize("design", INTEGER_DESIGNS)
def test_integer_lstm_is_exact(design):
    reals = operands(design, Weights("float"), floats(BATCH, 100, FEATURES).clip(-4, 4))
    inputs, output, intermediates = in_integers(reals, design)
    chosen = sequence_options(cellClip=2, projClip=1)
    check_exactly(one_node(SEQUENCE, inputs, output, chosen, intermediates), [inputs[0].data])


@pytest.mark.parametrize("exponent", range(-15, -8))
def test_integer_lstm_with_each_scale_of_memory(exponent):
    reals = operands("plain", Weights("float"), floats(300, BATCH, FEATURES).clip(-4, 4))
    # Gates that stay open let the memory of some units fill its whole range.
    reals[13].data += 6
    inputs, output, intermediates = in_integers(reals, "plain", memory_scale=2.0**exponent)
    chosen = sequence_options(timeMajor=True)
    check_exactly(one_node(SEQUENCE, inputs, output, chosen, intermediates), [inputs[0].data])


@pytest.mark.parametrize("design", ["plain", "coupled projection norm"])
def test_one_step_of_integer_lstm(design):
    reals = operands(design, Weights("float"), floats(BATCH, FEATURES).clip(-4, 4))
    inputs, output, intermediates = in_integers(reals, design)
    chosen = options("LSTMOptions", fusedActivationFunction=ACTIVATIONS["tanh"])
    check_exactly(one_node("LSTM", inputs, output, chosen, intermediates), [inputs[0].data], 30)


@pytest.mark.parametrize(
    ("design", "exponent"), [("plain", -11), (DESIGNS[-1], -11), ("plain", -8), ("plain", -17)]
)
def test_int16x8_lstm_follows_the_float_one(design, exponent):
    """LiteRT has no kernel for these activations or the outer scales, so it runs floats."""
    reals = operands(design, Weights("float"), floats(BATCH, TIME, FEATURES).clip(-4, 4))
    inputs, output, intermediates = in_integers(reals, design, np.int16, 2.0**exponent)
    for real, integer in zip(reals, inputs, strict=True):
        if real and real.data is not None:
            real.data = (integer.data * integer.scale).astype(np.float32)
    chosen = sequence_options(cellClip=2.0 ** (exponent + 15), projClip=2)
    session = lichen.InferenceSession(one_node(SEQUENCE, inputs, output, chosen, intermediates))
    litert = LiteRT(one_node(SEQUENCE, reals, result(), chosen))
    for _ in range(CALLS):
        [actual], [expected] = run(session, inputs[0].data), litert.run(reals[0].data)
        assert np.abs(actual * output.scale - expected).max() < np.ptp(expected) / 255


# ---- The basic kernel ----------------------------------------------------------------------------

BASIC = options("LSTMOptions", fusedActivationFunction=ACTIVATIONS["tanh"], kernelType=1)


def basic_model(inputs, outputs):
    return serialize(Subgraph([Node("LSTM", inputs, outputs, BASIC)], outputs[:2]))


def test_basic_lstm():
    weights = Weights("float")
    inputs = [
        fed(floats(BATCH, FEATURES)),
        state(BATCH, UNITS),
        weights.plain(4 * UNITS, FEATURES + UNITS),
        weights.plain(4 * UNITS),
        state(BATCH, UNITS),
    ]
    check("LSTM", inputs, [result() for _ in range(4)], BASIC, calls=CALLS)


def test_basic_lstm_in_uint8_is_exact():
    unit_range = {"dtype": np.uint8, "scale": 1 / 128, "zero_point": 128}
    memory = {"dtype": np.int16, "scale": 2**-11}
    inputs = [
        fed(codes(np.uint8, BATCH, FEATURES), scale=1 / 128, zero_point=128),
        state(BATCH, UNITS, **unit_range),
        constant(codes(np.uint8, 4 * UNITS, FEATURES + UNITS), scale=0.006, zero_point=124),
        constant(codes(np.int16, 4 * UNITS).astype(np.int32), scale=0.006 / 128),
        state(BATCH, UNITS, **memory),
    ]
    outputs = [
        result(**unit_range),
        result(**memory),
        result(**unit_range),
        result(np.int16, scale=2**-12),
    ]
    check_exactly(basic_model(inputs, outputs), [inputs[0].data], 30)


# ---- Invalid layers ------------------------------------------------------------------------------


@pytest.mark.parametrize(
    ("place", "replacement", "message"),
    [
        (0, fed(floats(BATCH, TIME, 5)), "the input weights"),
        (0, fed(floats(BATCH + 1, TIME, FEATURES)), "for each of a batch of 4"),
        (0, fed(floats(FEATURES)), "expected rank 2 to 3"),
        (3, None, "input 3 is left out"),
        (4, constant(floats(UNITS + 1, FEATURES)), "a gate's weight"),
        (7, constant(floats(2, 2, 2)), "expected rank 1 to 2"),
        (10, constant(floats(UNITS)), "input 9 is left out"),
        (14, constant(np.zeros(UNITS, np.int32)), "expected float32"),
        (16, constant(floats(5, UNITS)), "the hidden weights"),
        (18, None, "input 18 is left out"),
    ],
)
def test_invalid_lstm(place, replacement, message):
    inputs = operands("plain", Weights("float"), floats(BATCH, TIME, FEATURES))
    inputs[place] = replacement
    with pytest.raises(lichen.Error, match=message):
        run(
            lichen.InferenceSession(one_node(SEQUENCE, inputs, result(), sequence_options())),
            inputs[0].data,
        )


@pytest.mark.parametrize(
    ("intermediate_count", "memory_scale", "message"),
    [
        (0, 2**-11, "scales of 5 intermediates"),
        (12, 2**-11, "8x8_8"),
        (5, 0.0003, "power of two"),
        (5, 4, "power of two"),
        (5, -1e-30, "lacks one positive scale"),
    ],
)
def test_invalid_integer_lstm(intermediate_count, memory_scale, message):
    reals = operands("plain", Weights("float"), floats(BATCH, TIME, FEATURES))
    inputs, output, _ = in_integers(reals, "plain", memory_scale=memory_scale)
    intermediates = [result(np.int8, scale=0.01) for _ in range(intermediate_count)]
    content = one_node(SEQUENCE, inputs, output, sequence_options(), intermediates)
    with pytest.raises(lichen.Error, match=message):
        run(lichen.InferenceSession(content), inputs[0].data)
