"""lichen check, on folders that the onnx package writes."""

import json
import re
import textwrap
from pathlib import Path

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

X = np.float32([[1, 2, 3], [4, 5, 6]])


def to_proto(value, declared, name):
    if declared.HasField("sequence_type"):
        return numpy_helper.from_list(value, name)
    if declared.HasField("optional_type"):
        return numpy_helper.from_optional(value, name)
    if declared.HasField("map_type"):
        return numpy_helper.from_dict(value, name)
    return numpy_helper.from_array(value, name)


def save_case(folder, *data_sets, operator="Identity", declared=None, names=("", "")):
    """Each data set is an input and the output that it should give."""
    if declared is None:
        element_type = helper.np_dtype_to_tensor_dtype(data_sets[0][0].dtype)
        declared = helper.make_tensor_type_proto(element_type, None)
    x, y = (helper.make_value_info(name, declared) for name in "xy")
    graph = helper.make_graph([helper.make_node(operator, ["x"], ["y"])], "case", [x], [y])
    Path(folder).mkdir(parents=True)
    onnx.save(helper.make_model(graph), f"{folder}/model.onnx")
    for index, values in enumerate(data_sets):
        data_set = Path(folder, f"test_data_set_{index}")
        data_set.mkdir()
        for role, value, name in zip(["input", "output"], values, names, strict=True):
            proto = to_proto(value, declared, name)
            (data_set / f"{role}_0.pb").write_bytes(proto.SerializeToString())


def check(lichen, *arguments):
    result = lichen.start("check", *arguments, "--json")
    report = json.loads(result.stdout)
    assert result.returncode == (1 if report["failed"] else 0), result.stderr
    assert report["passed"] + report["failed"] == len(report["cases"])
    return report["cases"]


def test_reports_each_case_below_a_folder_and_goes_on_after_an_error(lichen):
    wrong = -X
    wrong[1, 0] += 0.5
    save_case("all/a", (X, X), operator="Nonsense")
    save_case("all/b/deep", (X, -X), (X, wrong), operator="Neg")
    save_case("all/c", (X, X + 2**-11), names=("x", "y"))
    save_case("other", (X, X))
    Path("all/loop").symlink_to(".")
    result = lichen.start("check", "all/", "other")
    assert result.returncode == 1
    lines = [" ".join(line.split()) for line in result.stdout.decode().splitlines()]
    assert lines[1] == "error - all/a" and "unsupported operator: Nonsense" in lines[2]
    assert lines[3:] == [
        "fail 0.5 all/b/deep",
        "test_data_set_1: y[1, 0] is -4; expected -3.5 (1 of 6 differ)",
        "pass 0.000488 all/c",
        "pass 0 other",
        "2 of 4 passed",
    ]


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ([], "fail"),
        (["--rtol", 0.21], "pass"),
        (["--atol", 0.25], "pass"),
        (["--atol", 0.2], "fail"),
    ],
)
def test_tolerances(lichen, options, status):
    save_case("case", (X, X + 0.25))
    (case,) = check(lichen, "case", *options)
    assert (case["status"], case["difference"], case["data_sets"]) == (status, 0.25, 1)


@pytest.mark.parametrize(
    ("given", "other", "words"),
    [
        (np.float32([np.nan, np.inf]), np.float32([1, np.inf]), "[0] is nan; expected 1"),
        (np.float64([1, -np.inf]), np.float64([1, np.inf]), "[1] is -inf; expected inf"),
        (np.int64([2**62]), np.int64([2**62 + 1]), f"is {2**62}; expected {2**62 + 1}"),
        (np.int32([100000]), np.int32([100001]), "expected 100001"),
        (np.array([True]), np.array([False]), "is true; expected false"),
        (np.array(["", "é"], object), np.array(["", "e"], object), '[1] is "é"; expected "e"'),
        (np.complex64([1 + 2j]), np.complex64([1 + 3j]), "[0, 1] is 2; expected 3"),
        (np.zeros(1000, np.float16), np.float16(np.arange(1000) == 999), "[999] is 0"),
        *(
            (np.array([1, -2], dtype), np.array([1, -1], dtype), "[1] is -2; expected -1")
            for dtype in (ml_dtypes.bfloat16, ml_dtypes.float8_e5m2, ml_dtypes.int4)
        ),
        (X, X.T, "is float32 [2, 3]; expected float32 [3, 2]"),
        (X, np.float64(X), "expected float64"),
    ],
)
def test_elements_of_every_class(lichen, given, other, words):
    save_case("same", (given, given))
    save_case("other", (given, other))
    same, different = check(lichen, "same", "other")
    assert (same["status"], same["difference"], different["status"]) == ("pass", 0, "fail")
    assert words in different["message"]


FLOATS = helper.make_tensor_type_proto(onnx.TensorProto.FLOAT, None)
SEQUENCE = helper.make_sequence_type_proto(FLOATS)
CONTAINERS = {
    "sequence": (SEQUENCE, [X, X[0]], [X, X[1]]),
    "empty sequence": (SEQUENCE, [], [X]),
    "optional": (helper.make_optional_type_proto(FLOATS), X, None),
    "empty optional": (helper.make_optional_type_proto(FLOATS), None, X),
    "optional sequence": (helper.make_optional_type_proto(SEQUENCE), [X], [-X]),
    "map": (
        helper.make_map_type_proto(onnx.TensorProto.INT64, FLOATS),
        {7: np.array(X[0, 0]), 8: np.array(X[0, 1])},
        {7: np.array(X[0, 0]), 8: np.array(X[0, 2])},
    ),
}


@pytest.mark.parametrize("kind", CONTAINERS)
def test_containers(lichen, kind):
    declared, given, other = CONTAINERS[kind]
    save_case("same", (given, given), declared=declared)
    save_case("other", (given, other), declared=declared)
    assert [case["status"] for case in check(lichen, "same", "other")] == ["pass", "fail"]


def test_run_reads_prints_and_saves_containers(lichen):
    for kind in ("sequence", "map"):
        declared, given, _ = CONTAINERS[kind]
        save_case(kind, (given, given), declared=declared)
        arguments = ["run", f"{kind}/model.onnx", "-i", f"{kind}/test_data_set_0/input_0.pb"]
        assert lichen.succeed(*arguments)[0].startswith(f"y: {kind} of 2\n")
        lichen.succeed(*arguments, "-o", "out")
    saved = {"0": X, "1": X[0], "keys": np.int64([7, 8]), "values": X[0, :2]}
    for name, array in saved.items():
        np.testing.assert_array_equal(np.load(f"out/y@{name}.npy"), array, strict=True)


def test_container_that_is_cut_short_anywhere_does_not_pass(lichen):
    declared, given, _ = CONTAINERS["map"]
    content = to_proto(given, declared, "").SerializeToString()
    for size in range(len(content)):
        save_case(f"cut/{size}", (given, given), declared=declared)
        Path(f"cut/{size}/test_data_set_0/output_0.pb").write_bytes(content[:size])
    assert {case["status"] for case in check(lichen, "cut")} == {"error", "fail"}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("test_data_set_0/output_0.pb", "gone", "it has 0 output_*.pb; expected 1"),
        ("test_data_set_0/input_0.pb", "gone", "'x'"),
        ("test_data_set_0/input_0.pb", "test_data_set_0/input_1.pb", "input_0.pb"),
        ("test_data_set_0", "gone", "no test_data_set_*"),
        ("model.onnx", "gone", "no model.onnx"),
    ],
)
def test_incomplete_case_is_an_error(lichen, old, new, words):
    save_case("case", (X, X))
    Path("case", old).rename(Path("case", new))
    (case,) = check(lichen, "case")
    assert case["status"] == "error" and words in case["message"]


def test_model_may_have_another_name(lichen):
    save_case("case", (X, X))
    Path("case/model.onnx").rename("case/resnet.onnx")
    assert check(lichen, "case")[0]["status"] == "pass"


def test_folder_without_cases_fails(lichen):
    assert "holds no test case" in lichen.fail("check", ".")


def test_swish_example_for_contributors(lichen):
    page = (Path(__file__).parents[2] / "CONTRIBUTING.md").read_text()
    exec(textwrap.dedent(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]), {})
    assert check(lichen, "build/swish")[0]["status"] == "pass"
