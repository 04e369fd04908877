"""lichen run --labels and --top."""

from pathlib import Path

import numpy as np
import pytest

SCORES = np.array([[0.5, 3, np.nan, 3, -1, 2, 1]], np.float32)
LABELS = ["ant", "sea bee", "cat", "élan", "%s", "fox, red", "gnu"]
BEST = [1, 3, 5, 6, 0, 4, 2]


@pytest.fixture
def ranked(lichen, identity):
    """The arguments that rank SCORES by labels.txt."""
    np.save("x.npy", SCORES)
    Path("labels.txt").write_text("\n".join(LABELS), encoding="utf-8")
    return ["run", identity(), "-i", "x.npy", "--labels", "labels.txt"]


@pytest.mark.parametrize(
    ("start", "between", "end"),
    [
        ("", "\n", "\n"),
        ("", "\n", ""),
        ("\ufeff", "\r\n", "\r\n"),
        ("", "\r", "\r"),
        (" ", " \t\n", "\n\n \n"),
    ],
)
def test_label_files_as_people_save_them(lichen, ranked, start, between, end):
    Path("labels.txt").write_bytes((start + between.join(LABELS) + end).encode())
    (row,) = lichen.json(*ranked, "--top", 99)["outputs"][0]["top"]
    assert [(place["class"], place["label"]) for place in row] == [(i, LABELS[i]) for i in BEST]


def test_prints_five_by_default(lichen, ranked):
    lines = lichen.succeed(*ranked)[0].splitlines()
    assert [line.split(maxsplit=2) for line in lines[2:]] == [
        [f"{SCORES[0, i]:g}", str(i), LABELS[i]] for i in BEST[:5]
    ]


def test_ranks_each_row_without_labels(lichen, identity):
    scores = np.random.default_rng(2).standard_normal((3, 50, 1, 1), np.float32)
    np.save("x.npy", scores)
    rows = lichen.json("run", identity(), "-i", "x.npy", "--top", 2)["outputs"][0]["top"]
    expected = np.argsort(-scores.squeeze())[:, :2]
    assert [[place["class"] for place in row] for row in rows] == expected.tolist()


@pytest.mark.parametrize(
    ("content", "causes"),
    [
        ("\n".join(["background", *LABELS]).encode(), ["8 labels", "float32 [1, 7]"]),
        ("\n".join(LABELS).encode("utf-16"), ["UTF-16", "as UTF-8"]),
        ("\n".join(LABELS).encode("latin-1"), ["line 4", "as UTF-8"]),
        (b"\n", ["no labels"]),
    ],
    ids=["count", "utf-16", "latin-1", "empty"],
)
def test_unfit_labels_are_reported(lichen, ranked, content, causes):
    Path("labels.txt").write_bytes(content)
    message = lichen.fail(*ranked)
    assert all(cause in message for cause in ["labels.txt", *causes])
