"""Einsum and determinants against NumPy, and the losses against ONNX Runtime."""

from itertools import product

import lichen
import numpy as np
import pytest

from .graphs import assert_agrees, assert_close, floats, ints, one_operator, open_model


def run(name, inputs, stored=False, **attributes):
    proto, feed = one_operator(name, 21, inputs, stored=stored, **attributes)
    return open_model(proto).run(None, feed)


def random_einsum(rng):
    sizes = dict(zip("abcdeB", rng.choice([0, 1, 2, 3, 4, 5, 5, 7, 7, 9], 6), strict=True))
    terms, operands = [], []
    has_ellipsis = rng.random() < 0.3
    for _ in range(rng.integers(1, 5)):
        term = "".join(rng.choice(list(sizes), rng.integers(0, 5)))
        broadcast = rng.choice(list(sizes)) if rng.random() < 0.2 else None
        shape = [1 if label == broadcast else sizes[label] for label in term]
        if has_ellipsis:
            place = rng.integers(len(term) + 1)
            term = f"{term[:place]}...{term[place:]}"
            shape[place:place] = [rng.choice([1, 2]), 3][rng.integers(3) :]
        terms.append(term)
        operands.append(rng.integers(-3, 4, shape))
    equation = ",".join(terms)
    if rng.random() < 0.7:
        labels = [label for label in sizes if label in equation and rng.random() < 0.5]
        equation += " -> " + "".join(rng.permutation(labels + ["..."] * has_ellipsis))
    return equation, operands


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int32])
def test_einsum_of_random_equations(dtype):
    rng = np.random.default_rng(0)
    for count in range(300):
        equation, operands = random_einsum(rng)
        operands = [operand.astype(dtype) for operand in operands]
        results = run("Einsum", operands, stored=count % 2, equation=equation)
        assert_close(results, [np.asarray(np.einsum(equation, *operands))], 0)


def test_einsum_multiplies_in_an_order_that_fits_in_memory():
    a, b, c = floats(1_000_000, 2), floats(2, 1_000_000), floats(1_000_000)
    expected = a @ (b.astype(np.float64) @ c)
    assert_close(run("Einsum", [a, b, c], equation="ij,jk,k"), [expected.astype(np.float32)], 1e-4)


def test_einsum_of_many_operands():
    turn = np.roll(np.eye(5, dtype=np.float32), 1, 0)
    labels = "abcdefghijklmnopqrstuvw"
    equation = ",".join(labels[i : i + 2] for i in range(22))
    assert_close(run("Einsum", [turn] * 22, equation=equation), [turn @ turn])


@pytest.mark.parametrize("shape", [(1, 1), (3, 2, 4, 4), (2, 17, 17), (0, 3, 3), (2, 0, 0)])
def test_det(shape):
    x = floats(*shape)
    assert_close(run("Det", [x]), [np.asarray(np.linalg.det(x))])


def test_det_of_a_singular_matrix():
    assert run("Det", [np.array([[0, 1, 2], [0, 3, 4], [0, 5, 7]], np.float32)])[0] == 0


@pytest.mark.parametrize(
    ("reduction", "shape"), list(product(["mean", "sum", "none"], [(), (2, 3)]))
)
def test_losses(reduction, shape):
    scores, weights = -np.abs(floats(6, 4, *shape)), np.abs(floats(4))
    labels = np.random.default_rng(0).integers(0, 4, (6, *shape))
    for name, outputs in [("NegativeLogLikelihoodLoss", 1), ("SoftmaxCrossEntropyLoss", 2)]:
        assert_agrees(*one_operator(name, 13, [scores, labels], outputs, reduction=reduction))
        inputs = [scores, np.where(labels == 2, -100, labels), weights]
        attributes = {"reduction": reduction, "ignore_index": -100}
        assert_agrees(*one_operator(name, 13, inputs, outputs, **attributes))


@pytest.mark.parametrize(
    ("name", "inputs", "equation", "message"),
    [
        ("Einsum", [floats(2, 3)], "ij->k", "label k"),
        ("Einsum", [floats(2, 3)], "ij->ii", "label i"),
        ("Einsum", [floats(2, 3)], "i.j", "cannot be read"),
        ("Einsum", [floats(2, 3)], "...i...", "cannot be read"),
        ("Einsum", [floats(2, 3)], "ij,jk", "2 operands"),
        ("Einsum", [floats(2, 3)], "ijk...", "3 axes"),
        ("Einsum", [floats(2, 3)], "ii", "size 2"),
        ("Einsum", [floats(2, 3), floats(2, 3)], "ij,jk", "size 3"),
        ("Einsum", [floats(2, 3)], "abcdefghijklm", "more than 12"),
        ("Det", [floats(2, 3)], None, "square"),
        ("NegativeLogLikelihoodLoss", [floats(2, 3), ints(0, 3)], None, "index 3"),
        ("SoftmaxCrossEntropyLoss", [floats(2, 3), ints(0)], None, "labels"),
    ],
)
def test_bad_input_names_the_node(name, inputs, equation, message):
    with pytest.raises(lichen.Error, match=f"subject.*{message}"):
        run(name, inputs, equation=equation)
