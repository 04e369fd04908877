"""Choosing outputs, the errors of a run, and profiles."""

from types import MappingProxyType

import lichen
import numpy as np
import pytest

from .tiny_models import (
    arithmetic,
    arithmetic_feed,
    assert_arithmetic,
    assert_runs_as_onnxruntime,
    assert_same,
    build,
    matmul_chain,
    node,
    tensor_type,
)

FEED = arithmetic_feed()


@pytest.fixture
def session():
    return lichen.InferenceSession(arithmetic())


@pytest.mark.parametrize(
    "names",
    [None, [], ["negated"], ("sum",), ["sum", "negated"], ["negated", "sum"], ["sum"] * 3],
    ids=str,
)
def test_selects_outputs_as_onnxruntime(names):
    assert_runs_as_onnxruntime(arithmetic(), FEED, names)


def test_selections_take_turns(session):
    values = {"a": FEED["a"], "sum": FEED["a"] + FEED["b"], "product": FEED["a"] * FEED["b"]}
    selections = [[first, second] for first in values for second in values]
    for names in selections * 2:
        assert_same(session.run(names, FEED), [values[name] for name in names])
        assert_arithmetic(session.run(None, FEED), FEED)


def test_a_feed_is_any_mapping(session):
    assert_arithmetic(session.run(output_names=None, input_feed=MappingProxyType(FEED)), FEED)


def test_a_default_is_overridden_for_one_run_only():
    vector = tensor_type(shape=[2])
    ones = np.ones(2, np.float32)
    model = build(
        [node("Add", ["x", "w"], ["y"])], {"x": vector, "w": vector}, {"y": vector}, {"w": ones}
    )
    session = lichen.InferenceSession(model)
    assert [argument.name for argument in session.get_inputs()] == ["x"]
    assert [argument.name for argument in session.get_overridable_initializers()] == ["w"]
    assert_same(session.run(None, {"x": ones, "w": 5 * ones}), [6 * ones])
    assert_same(session.run(None, {"x": ones}), [2 * ones])


@pytest.mark.parametrize(
    ("names", "feed", "error", "message"),
    [
        (None, {"a": FEED["a"]}, lichen.InputError, "'b'"),
        (None, {**FEED, "stranger": FEED["a"]}, lichen.InputError, "stranger"),
        (None, {**FEED, "b": np.ones((2, 3))}, lichen.InputError, r"astype\(numpy.float32\)"),
        (None, {**FEED, "b": np.ones((2, 4), np.float32)}, lichen.InputError, "'b'.*4"),
        (None, {**FEED, "b": np.ones(3, np.float32)}, lichen.InputError, "'b'"),
        (None, {**FEED, "b": np.ones((5, 3), np.float32)}, lichen.InputError, "5"),
        (None, {**FEED, "b": np.full((2, 3), "1")}, lichen.InputError, "'b'.*float32"),
        (None, {**FEED, "b": None}, lichen.InputError, "'b'.*NoneType"),
        (None, {**FEED, "b": [[1, 2, 3], [4]]}, lichen.InputError, "'b'.*inhomogeneous"),
        (None, {**FEED, "b": [["x"] * 3] * 2}, lichen.InputError, "'b'.*'x'"),
        (None, {**FEED, "b\0": FEED["b"]}, ValueError, "null character"),
        (None, {**FEED, 0: FEED["b"]}, TypeError, "must be a str"),
        (None, FEED["a"], TypeError, "must be a dict"),
        (["stranger"], FEED, lichen.Error, "stranger"),
        ([0], FEED, TypeError, "must be a str"),
        ("sum", FEED, TypeError, r"\['sum'\]"),
    ],
)
def test_an_error_leaves_the_session_usable(session, names, feed, error, message):
    assert_arithmetic(session.run(None, FEED), FEED)
    with pytest.raises(error, match=message):
        session.run(names, feed)
    assert_arithmetic(session.run(None, FEED), FEED)


def test_a_profile_counts_the_work():
    session = lichen.InferenceSession(matmul_chain(3))
    steps = session.profile(None, {"x": np.eye(64, dtype=np.float32)})
    products = [step for step in steps if step.flops >= 64**3]
    assert [step.flops for step in products] == [2 * 64**3] * 3
    assert all(step.seconds > 0 and step.calls == 1 and step.device == "cpu" for step in products)
