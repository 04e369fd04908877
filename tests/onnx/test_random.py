"""The random operators: their distributions, and when they repeat."""

import math

import lichen
import numpy as np
import pytest
from onnx import TensorProto
from onnx.reference import ReferenceEvaluator

from .graphs import assert_close, floats, ints, model, node, one_operator, open_model

COUNT = 1_000_000


def run(name, inputs, outputs=1, **attributes):
    proto, feed = one_operator(name, 22, inputs, outputs, **attributes)
    return open_model(proto).run(None, feed)


def assert_frequencies(counts, chances):
    """Pearson's test, which a true sample fails less than once in ten thousand."""
    expected = np.sum(counts) * np.asarray(chances)
    freedom = len(expected) - 1
    assert np.sum((counts - expected) ** 2 / expected) < freedom + 5 * math.sqrt(2 * freedom) + 8


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_normal_numbers_fit_the_curve_and_its_tails(dtype):
    [x] = run("RandomNormalLike", [np.zeros(4 * COUNT, dtype)], mean=3.0, scale=2.0, seed=1.0)
    edges = np.array([-np.inf, *np.linspace(-4.2, 4.2, 85), np.inf])
    chances = np.diff([math.erf(edge / math.sqrt(2)) / 2 for edge in edges])
    assert x.dtype == dtype
    assert_frequencies(np.histogram(x, 3 + 2 * edges)[0], chances)


@pytest.mark.parametrize("dtype", [TensorProto.FLOAT, TensorProto.DOUBLE])
@pytest.mark.parametrize("lag", [1, 8192, COUNT])
def test_uniform_numbers_are_independent_within_and_between_runs(dtype, lag):
    proto, _ = one_operator(
        "RandomUniform", 22, [], shape=[COUNT], low=-1.0, high=3.0, dtype=dtype, seed=0.0
    )
    session = open_model(proto)
    x = np.concatenate([session.run(None, {})[0] for _ in range(2)])
    assert x.min() >= -1 and x.max() < 3
    bins = np.floor((x[: len(x) - len(x) % (2 * lag)] + 1) * 4)
    first, second = bins.reshape(-1, 2, lag).swapaxes(0, 1)
    assert_frequencies(np.bincount((16 * first + second).astype(int).ravel()), [1 / 256] * 256)


def test_bernoulli():
    chances = np.tile(np.float32([0, 0.1, 1]), (COUNT // 10, 1))
    [hits] = run("Bernoulli", [chances], dtype=TensorProto.BOOL, seed=2.0)
    assert hits.dtype == bool
    assert not hits[:, 0].any()
    assert hits[:, 2].all()
    assert_frequencies(np.bincount(hits[:, 1]), [0.9, 0.1])


def test_multinomial():
    chances = np.array([[0.1, 0.2, 0.7], [0.5, 0.25, 0.25]])
    logits = np.insert(np.log(chances) + 1000, [0, 3], -np.inf, axis=1)
    [picks] = run("Multinomial", [logits], sample_size=COUNT // 10, seed=3.0)
    assert picks.dtype == np.int32
    for row, wanted in zip(picks, chances, strict=True):
        assert set(row) == {1, 2, 3}
        assert_frequencies(np.bincount(row - 1), wanted)


def test_seeded_dropout_first_draws_the_references_mask():
    inputs = [floats(50, 40), np.float32(0.3), np.array(True)]
    proto, feed = one_operator("Dropout", 22, inputs, 2, seed=7)
    session = open_model(proto)
    y, mask = ReferenceEvaluator(proto).run(None, feed)
    assert_close(session.run(None, feed), [y.astype(np.float32), mask])
    assert (session.run(None, feed)[1] != mask).any()


def open_seeded(proto, seed, threads=1):
    options = lichen.SessionOptions(seed=seed, intra_op_num_threads=threads)
    return lichen.InferenceSession(proto.SerializeToString(), options)


def test_dropout_scales_what_it_keeps():
    x = floats(300, 300)
    proto, feed = one_operator("Dropout", 22, [x, np.float32(0.75), np.array(True)], 2)
    y, mask = open_seeded(proto, 1).run(None, feed)
    np.testing.assert_array_equal(y, 4 * x * mask)
    assert_frequencies(np.bincount(mask.ravel()), [0.75, 0.25])


@pytest.mark.parametrize("count", [4, 50_000])
def test_only_a_seed_makes_numbers_repeat(count):
    def draws(option, threads=1, **attributes):
        nodes = [node("RandomNormalLike", ["w"], [name], **attributes) for name in "ab"]
        proto = model(nodes, ["a", "b"], weights={"w": floats(count)})
        session = open_seeded(proto, option, threads)
        return [result.tobytes() for _ in range(2) for result in session.run(None, {})]

    assert draws(5) == draws(5, threads=3)
    assert draws(5, seed=0.5) == draws(6, seed=0.5)
    assert len({*draws(5), *draws(6), *draws(0), *draws(0), *draws(0, seed=0.5)}) == 20


def test_a_random_shape_is_drawn_again_each_run():
    nodes = [
        node("RandomUniform", [], ["size"], shape=[1], high=1000.0, seed=1.0),
        node("Cast", ["size"], ["shape"], to=TensorProto.INT64),
        node("ConstantOfShape", ["shape"], ["y"]),
    ]
    session = open_model(model(nodes, ["size", "y"]))
    results = [session.run(None, {}) for _ in range(5)]
    assert all(y.shape == (int(size[0]),) for size, y in results)
    assert len({y.shape for _, y in results}) > 1


@pytest.mark.parametrize(
    ("name", "inputs", "attributes", "cause"),
    [
        ("RandomNormal", [], {}, "shape"),
        ("RandomUniform", [], {"shape": [-1]}, "-1"),
        ("RandomUniformLike", [ints(1)], {}, "int64"),
        ("Bernoulli", [ints(1)], {}, "int64"),
        ("Multinomial", [floats(3)], {}, "rank 2"),
        ("Multinomial", [floats(3, 0)], {}, "no classes"),
        ("Multinomial", [floats(1, 3)], {"sample_size": -2}, "-2"),
        ("Multinomial", [np.float32([[np.nan, -np.inf]])], {}, "no finite"),
        ("Dropout", [floats(3), np.float32(1), np.array(True)], {}, "ratio is 1"),
    ],
)
def test_bad_input_names_the_node(name, inputs, attributes, cause):
    with pytest.raises(lichen.Error, match=f"subject.*{cause}"):
        run(name, inputs, **attributes)
