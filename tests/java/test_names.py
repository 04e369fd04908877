"""A model's names pass through Java whole, and are made printable in messages."""

import numpy as np

from ..python.tiny_models import build, node, tensor_type
from .formats import values_of

NAME = "../\x1b[2J%n\"'\\\x9b\u202e木\U0001f600"


def test_odd_names(client, tmp_path):
    vector = tensor_type(shape=[1])
    model = build([node("Neg", [NAME], [f"{NAME}y"])], {NAME: vector}, {f"{NAME}y": vector})
    (tmp_path / "model.bin").write_bytes(model)
    np.save(tmp_path / "single.npy", np.array([2], ">f4"))
    assert values_of("output", client("Run", "model.bin", "single.npy")) == ["[-2.0]"]

    np.save(tmp_path / "double.npy", np.float64([2]))
    trace = client("Run", "model.bin", "double.npy", status=1, with_errors=True)
    message = trace.split("\n")[0]
    assert message.endswith("has type float64; expected float32, so convert it")
    assert "[2J%n" in message and message.isprintable()
