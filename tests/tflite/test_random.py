"""Random numbers: LiteRT's own where there is a seed, and the right distribution otherwise."""

import lichen
import numpy as np
import pytest

from .graphs import (
    LiteRT,
    Node,
    Subgraph,
    assert_close,
    check,
    check_model,
    constant,
    fed,
    floats,
    ints,
    options,
    result,
    run,
    serialize,
)
from .schemes import assert_refused

SEEDED = options("RandomOptions", seed=2**40 + 17, seed2=-5)
DRAWS = ["RANDOM_UNIFORM", "RANDOM_STANDARD_NORMAL"]


def session_of(name, inputs, dtype=np.float32, chosen=None):
    output = result(dtype)
    return lichen.InferenceSession(
        serialize(Subgraph([Node(name, inputs, [output], chosen)], [output]))
    )


@pytest.mark.parametrize("name", DRAWS)
@pytest.mark.parametrize("shape", [(1,), (3, 7), (4, 50, 2)])
def test_seeded_draw(name, shape):
    check(name, [ints(*shape)], [result()], SEEDED, calls=3)


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_seeded_multinomial(dtype):
    logits = floats(3, 10)
    logits[1, 4] = -np.inf
    check("MULTINOMIAL", [fed(logits), constant(np.int32(21))], [result(dtype)], SEEDED, calls=3)


def test_each_node_has_its_own_stream():
    nodes = [Node(name, [ints(9)], [result()], SEEDED) for name in DRAWS * 2]
    check_model(Subgraph(nodes, [node.outputs[0] for node in nodes]), calls=2)


def test_stream_goes_on_only_in_the_branch_that_is_taken():
    """LiteRT restarts a branch's stream on each call, so it runs each branch as a model."""

    def arm(name):
        drawn = result(shape=(6,))
        return Subgraph([Node(name, [ints(6)], [drawn], SEEDED)], [drawn])

    arms, drawn = [arm(name) for name in DRAWS], result(shape=(6,))
    branches = options("IfOptions", thenSubgraphIndex=1, elseSubgraphIndex=2)
    choice = Subgraph([Node("IF", [fed([True])], [drawn], branches)], [drawn])
    session = lichen.InferenceSession(serialize(choice, *arms))
    streams = {True: LiteRT(serialize(arms[0])), False: LiteRT(serialize(arms[1]))}
    for condition in [True, False, False, True, True, False]:
        assert_close(*run(session, np.array([condition])), *streams[condition].run())


def test_reset_restarts_a_seeded_stream():
    session = session_of("RANDOM_UNIFORM", [ints(8)], chosen=SEEDED)
    first, second = run(session), run(session)
    session.reset_state()
    assert np.array_equal(run(session), first)
    assert not np.array_equal(second, first)


@pytest.mark.parametrize(("name", "mean", "variance"), [(DRAWS[0], 0.5, 1 / 12), (DRAWS[1], 0, 1)])
def test_unseeded_draw(name, mean, variance):
    session = session_of(name, [ints(400, 500)])
    [first], [second] = run(session), run(session)
    assert first.shape == (400, 500)
    assert not np.array_equal(first, second)
    assert (first.mean(), first.var()) == pytest.approx((mean, variance), abs=0.02)


def test_unseeded_multinomial():
    chances = np.float32([[0.1, 0.6, 0.3]])
    inputs = [constant(np.log(chances)), constant(np.int32(100_000))]
    [classes] = run(session_of("MULTINOMIAL", inputs, np.int64))
    assert np.bincount(classes[0]) / classes.size == pytest.approx(chances[0], abs=0.01)


@pytest.mark.parametrize(
    ("name", "inputs", "message"),
    [
        ("RANDOM_UNIFORM", [ints(3, -4)], "-4"),
        ("MULTINOMIAL", [fed(floats(3)), ints(2)], "expected rank 2"),
        ("MULTINOMIAL", [fed(floats(2, 3)), ints(-2)], "-2"),
        ("MULTINOMIAL", [fed(floats(2, 0)), ints(2)], "no classes"),
    ],
)
def test_invalid_draw(name, inputs, message):
    assert_refused(message, name, inputs, SEEDED, [result(np.int64)])
