"""lichen bench: what it reports and which inputs it makes up, never how fast anything is."""

import numpy as np
import pytest
from onnx import helper


def test_reports_times_and_memory(lichen, dense):
    report = lichen.json("bench", dense, "--runs", 7, "--threads", 2)
    assert (report["runs"], report["threads"]) == (7, 2)
    assert 0 < report["min_seconds"] <= report["median_seconds"] <= report["p90_seconds"]
    positive = ["load_seconds", "first_run_seconds", "plan_seconds", "model_bytes", "session_bytes"]
    assert all(report[key] > 0 for key in positive)
    assert "steps" not in report


def test_profile_adds_up(lichen, dense):
    arguments = ["bench", dense, "--runs", 3, "--shape", "8x4", "--profile"]
    report = lichen.json(*arguments)
    (product,) = (step for step in report["steps"] if step["name"] == "product")
    assert product["flops"] == 2 * 8 * 4 * 6
    assert sum(step["share"] for step in report["steps"]) == pytest.approx(1)
    for total in report["kernels"]:
        seconds = [step["seconds"] for step in report["steps"] if step["kernel"] == total["kernel"]]
        assert (total["steps"], total["seconds"]) == (len(seconds), pytest.approx(sum(seconds)))
    text, notes = lichen.succeed(*arguments)
    assert all(word in text for word in ["median", "GFLOP/s", "product", product["kernel"]])
    assert not notes


@pytest.mark.parametrize(
    ("options", "shape", "assumed"),
    [
        ("", [1, 1], "batch, length"),
        ("--shape a=2x128", [2, 128], None),
        ("--shape b=[2,128]", [2, 128], None),
        ("--shape length=9", [1, 9], "batch"),
        ("--shape length=9 batch=4", [4, 9], None),
        ("-i a=a.npy", [3, 5], None),
    ],
)
def test_shapes_follow_named_dimensions(lichen, difference, options, shape, assumed):
    np.save("a.npy", np.zeros((3, 5), np.float32))
    arguments = ["bench", difference, "--runs", 1, *options.split()]
    assert [entry["shape"] for entry in lichen.json(*arguments)["inputs"]] == [shape, shape]
    note = f"lichen: note: taking {assumed} as 1; set other sizes with --shape\n"
    assert lichen.succeed(*arguments)[1] == (note if assumed else "")


def test_made_up_integers_are_valid_indices(lichen, save_model):
    nodes = [helper.make_node("Gather", ["table", "ids"], ["y"])]
    weights = {"table": np.zeros((2, 3), np.float32)}
    model = save_model(nodes, {"ids": (np.int64, [1, 500])}, ["y"], weights)
    assert lichen.json("bench", model, "--runs", 1)["inputs"][0]["type"] == "int64"


def test_bad_shapes(lichen, difference):
    assert "NAME=1x128" in lichen.fail("bench", difference, "--shape", "a=1x-2", status=2)
    assert "'a', 'b'" in lichen.fail("bench", difference, "--shape", "c=1x2")
    assert "NAME=1x2" in lichen.fail("bench", difference, "--shape", "1x2")
    assert "[batch, length]" in lichen.fail("bench", difference, "--shape", "a=1x2x3")


def test_unknown_rank_needs_a_shape(lichen, identity):
    assert "--shape" in lichen.fail("bench", identity())
