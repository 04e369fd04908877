"""Plain recurrent layers and SVDF, over consecutive calls."""

import numpy as np
import pytest

from .cells import ACTIVATIONS, SCHEMES, Weights, quantized, state
from .graphs import check, codes, constant, fed, floats, options, result
from .schemes import assert_refused

BATCH, TIME, FEATURES, UNITS = 3, 7, 11, 18


def layer(weights):
    return [
        weights.stored(UNITS, FEATURES),
        weights.stored(UNITS, UNITS),
        weights.plain(UNITS),
        state(BATCH, UNITS),
    ]


def sequence_shape(is_time_major, features=FEATURES):
    return (TIME, BATCH, features) if is_time_major else (BATCH, TIME, features)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("activation", ACTIVATIONS.values())
def test_rnn(activation, scheme):
    weights = Weights(scheme)
    chosen = options("RNNOptions", fusedActivationFunction=activation, **weights.options())
    check(
        "RNN", [fed(floats(BATCH, FEATURES)), *layer(weights)], options=chosen, **weights.checking()
    )


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize(("activation", "is_time_major"), [("tanh", False), ("relu", True)])
def test_sequence_rnn(activation, is_time_major, scheme):
    weights = Weights(scheme)
    chosen = options(
        "SequenceRNNOptions",
        timeMajor=is_time_major,
        fusedActivationFunction=ACTIVATIONS[activation],
        **weights.options(),
    )
    inputs = [fed(floats(*sequence_shape(is_time_major))), *layer(weights)]
    check("UNIDIRECTIONAL_SEQUENCE_RNN", inputs, options=chosen, **weights.checking())


# LiteRT is no judge of the rest: with the batch first it ignores a sequence for the backward
# direction, and with time first and 8-bit weights it runs the whole sequence once for each step.
@pytest.mark.parametrize("merges", [False, True])
@pytest.mark.parametrize(
    ("scheme", "auxiliary", "is_time_major"),
    [
        *((scheme, auxiliary, False) for scheme in SCHEMES for auxiliary in (None, "weighted")),
        *(("float", auxiliary, True) for auxiliary in (None, "weighted", "backward")),
    ],
)
def test_bidirectional_rnn(scheme, auxiliary, is_time_major, merges):
    weights = Weights(scheme)
    shape = sequence_shape(is_time_major)
    inputs = [
        fed(floats(*shape)),
        *layer(weights),
        *layer(weights),
        auxiliary and fed(floats(*shape, seed=1)),
    ]
    inputs += [
        weights.stored(UNITS, FEATURES) if auxiliary == "weighted" else None for _ in range(2)
    ]
    chosen = options(
        "BidirectionalSequenceRNNOptions",
        timeMajor=is_time_major,
        mergeOutputs=merges,
        fusedActivationFunction=ACTIVATIONS["tanh"],
        **weights.options(),
    )
    outputs = [result()] if merges else [result(), result()]
    check("BIDIRECTIONAL_SEQUENCE_RNN", inputs, outputs, chosen, **weights.checking())


def svdf_operands(weights, rank, time=TIME):
    filters = UNITS * rank
    return [
        fed(floats(BATCH, FEATURES)),
        weights.stored(filters, FEATURES),
        weights.stored(filters, time),
        weights.plain(UNITS),
        state(BATCH, filters * time),
    ]


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize(
    ("rank", "time", "activation", "has_bias"),
    [(1, 7, "relu", True), (3, 4, "none", False), (2, 1, "tanh", True)],
)
def test_svdf(scheme, rank, time, activation, has_bias):
    weights = Weights(scheme)
    inputs = svdf_operands(weights, rank, time)
    inputs[3] = inputs[3] if has_bias else None
    chosen = options(
        "SVDFOptions",
        rank=rank,
        fusedActivationFunction=ACTIVATIONS[activation],
        **weights.options(),
    )
    check("SVDF", inputs, options=chosen, **weights.checking() | {"calls": 12})


@pytest.mark.parametrize("rank", [1, 2])
def test_integer_svdf(rank):
    weights = Weights("float")
    filters = quantized(weights.reals(UNITS * rank, TIME), np.int16, 0.003)
    inputs = [
        fed(codes(np.int8, BATCH, FEATURES), scale=0.02, zero_point=-11),
        quantized(weights.reals(UNITS * rank, FEATURES), np.int8),
        filters,
        quantized(weights.reals(UNITS), np.int32, 0.003 * 0.002),
        state(BATCH, filters.data.size, dtype=np.int16, scale=0.002),
    ]
    chosen = options("SVDFOptions", rank=rank, fusedActivationFunction=ACTIVATIONS["relu"])
    check("SVDF", inputs, [result(np.int8, scale=0.03, zero_point=-20)], chosen, calls=12)


@pytest.mark.parametrize(
    ("place", "replacement", "rank", "message"),
    [
        (3, None, 0, "the rank is 0"),
        (3, None, 5, "a divisor of the 18 filters"),
        (1, constant(floats(UNITS, 4)), 1, "the feature weights"),
        (2, constant(floats(UNITS, 0)), 1, "span no time"),
        (3, constant(floats(4)), 1, "the bias"),
        (4, state(BATCH, 5), 1, "expected 126 elements for each of a batch of 3"),
    ],
)
def test_invalid_svdf(place, replacement, rank, message):
    inputs = svdf_operands(Weights("float"), 1)
    inputs[place] = replacement
    assert_refused(message, "SVDF", inputs, options("SVDFOptions", rank=rank))


@pytest.mark.parametrize(("activation", "message"), [(5, "SIGN_BIT is not supported"), (9, "is 9")])
def test_invalid_activation_of_rnn(activation, message):
    inputs = [fed(floats(BATCH, FEATURES)), *layer(Weights("float"))]
    assert_refused(
        message, "RNN", inputs, options("RNNOptions", fusedActivationFunction=activation)
    )
