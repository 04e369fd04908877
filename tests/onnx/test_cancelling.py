"""A broadcast takes no memory, so a tiny model can ask one operator for years of work."""

import threading

import lichen
import numpy as np
import pytest

from .graphs import floats, ints, model, node, open_model

SIDE = 2**20
READERS = {
    "sum of all": (node("ReduceSum", ["huge"], ["y"]), {}),
    "sum of rows": (node("ReduceSum", ["huge", "axes"], ["y"]), {"axes": ints(1, 2)}),
    "top": (node("TopK", ["flat", "k"], ["y", "places"], axis=1), {"k": ints(1)}),
    "pool": (node("MaxPool", ["image"], ["y"], kernel_shape=[SIDE, SIDE]), {}),
}


def assert_can_be_cancelled(session, feed):
    options = lichen.RunOptions()
    threading.Timer(0.05, setattr, (options, "terminate", True)).start()
    with pytest.raises(lichen.CancelledError):
        session.run(None, feed, options)


@pytest.mark.parametrize("is_weight", [False, True], ids=["while running", "while planning"])
@pytest.mark.parametrize("name", READERS)
def test_an_operator_that_reads_a_huge_broadcast_can_be_cancelled(name, is_weight):
    reader, lists = READERS[name]
    nodes = [
        node("Expand", ["x", "shape"], ["huge"]),
        node("Reshape", ["huge", "flat_shape"], ["flat"]),
        node("Transpose", ["huge"], ["image"], perm=[0, 3, 1, 2]),
        reader,
    ]
    lists = {**lists, "shape": ints(1, SIDE, SIDE, 4), "flat_shape": ints(1, -1, 4)}
    source = {"x": floats(1, 1, 1, 4)}
    feed, weights = ({}, lists | source) if is_weight else (source, lists)
    session = open_model(model(nodes, ["y"], feed, weights))
    # The second run would end at once if the first had kept its unfinished weight.
    for _ in range(2):
        assert_can_be_cancelled(session, feed)


def test_roi_align_with_a_huge_grid_can_be_cancelled():
    grid = {"sampling_ratio": 256, "output_height": 2000, "output_width": 2000}
    nodes = [node("RoiAlign", ["x", "boxes", "images"], ["y"], mode="max", **grid)]
    feed = {"x": floats(1, 1, 4, 4)}
    weights = {"boxes": np.float32([[0, 0, 3, 3]]), "images": ints(0)}
    assert_can_be_cancelled(open_model(model(nodes, ["y"], feed, weights)), feed)


def test_planning_does_not_read_through_broadcast_indices():
    nodes = [node("Expand", ["zero", "shape"], ["picks"]), node("Gather", ["x", "picks"], ["y"])]
    feed = {"x": np.ones(1, np.float32)}
    session = open_model(model(nodes, ["y"], feed, {"zero": ints(0), "shape": ints(2**47)}))
    with pytest.raises(lichen.Error, match="memory"):
        session.run(None, feed)
