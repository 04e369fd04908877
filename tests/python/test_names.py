"""A model's names come through whole, and are made printable in messages."""

import lichen
import numpy as np
import pytest

from .tiny_models import build, node, tensor_type

# The @@ stands for two bytes that are not UTF-8.
WRITTEN = "../\x1b[2J%n{0}\"'\\\x9b\u202e@@木"
NAME = WRITTEN.replace("@@", "\udcff\udcc3")


@pytest.fixture
def session():
    declared = tensor_type(shape=[WRITTEN])
    nodes = [node("Neg", [WRITTEN], [f"{WRITTEN}y"], name=WRITTEN)]
    model = build(nodes, {WRITTEN: declared}, {f"{WRITTEN}y": declared}, producer_name=WRITTEN)
    return lichen.InferenceSession(model.replace(b"@@", b"\xff\xc3"))


def test_odd_names_come_through_whole(session):
    (argument,) = session.get_inputs()
    assert argument.name == argument.shape[0] == session.get_modelmeta().producer_name == NAME
    feed = {NAME: np.float32([2])}
    assert session.run([f"{NAME}y"], feed) == [-2]
    assert [step.name for step in session.profile(None, feed)] == [NAME]


@pytest.mark.parametrize(
    "feed", [{}, {"other": [1]}, {NAME: np.float64([2])}, {NAME: np.float32([[2]])}], ids=range(4)
)
def test_odd_names_are_printable_in_errors(session, feed):
    with pytest.raises(lichen.InputError, match=r"\[2J%n\{0\}") as caught:
        session.run(None, feed)
    assert str(caught.value).isprintable()
