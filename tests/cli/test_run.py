"""lichen run: which file feeds which input, and what is printed and written."""

import os
import resource
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import helper

A = np.array([[5, 7, 9]], np.float32)
B = np.array([[1, 2, 3]], np.float32)


def test_agrees_with_onnxruntime(lichen, dense):
    (expected,) = onnxruntime.InferenceSession(dense).run(None, {"x": np.load("x.npy")})
    np.testing.assert_allclose(lichen.output(dense, "-i", "x.npy"), expected, atol=1e-6)


def test_selects_an_intermediate_value(lichen, dense):
    lichen.succeed("run", dense, "-i", "x.npy", "--select", "hidden", "-o", "deep/er/")
    assert os.listdir("deep/er") == ["hidden.npy"]
    weights = onnx.numpy_helper.to_array(onnx.load(dense).graph.initializer[0])
    np.testing.assert_allclose(np.load("deep/er/hidden.npy"), np.load("x.npy") @ weights, atol=1e-5)


@pytest.mark.parametrize(
    "inputs",
    [
        "-i a=a.npy -i b=b.npy",
        "-i b=b.npy a=a.npy",
        "--input=a=a.npy --input b=b.npy",
        "-i both.npz",
        "-i a=both.npz b=both.npz",
        "-i a.pb b=b.npy",
        "-i a=run=1/a=b.npy b=b.npy",
        "-i b=both.npz a=lone.npz",
    ],
)
def test_ways_to_name_inputs(lichen, difference, inputs):
    os.mkdir("run=1")
    np.save("a.npy", A)
    np.save("run=1/a=b.npy", A)
    np.save("b.npy", B)
    np.savez("both.npz", b=B, y=np.zeros(1), a=A)
    np.savez("lone.npz", A)
    onnx.save_tensor(onnx.numpy_helper.from_array(A, "a"), "a.pb")
    np.testing.assert_array_equal(lichen.output(difference, *inputs.split()), A - B)


@pytest.mark.parametrize("path", ["lr=0.1.npy", "x=1.npy", "no extension", "misleading.png"])
def test_any_path_feeds_the_only_input(lichen, identity, path):
    with open(path, "wb") as file:
        np.save(file, A)
    np.testing.assert_array_equal(lichen.output("-i", path, identity()), A)


def test_reads_a_pipe(lichen, identity):
    np.save("a.npy", A)
    piped = Path("a.npy").read_bytes()
    np.testing.assert_array_equal(lichen.output(identity(), "-i", "/dev/stdin", input=piped), A)


def test_summary(lichen, identity):
    np.save("x.npy", np.array([np.nan, *range(-3, 9)], np.float32))
    assert lichen.succeed("run", identity(), "-i", "x.npy")[0].splitlines() == [
        "y: float32 [13]",
        "  nan -3 -2 -1 0 1 2 3 4 5 ...",
        "  min -3, max 8, mean 2.5, 1 NaN",
    ]
    assert sorted(os.listdir()) == ["model.onnx", "x.npy"]


@pytest.mark.parametrize(
    ("array", "first"),
    [
        (np.array([np.nan, -np.inf, 0.1], np.float32), [None, None, float(np.float32(0.1))]),
        (np.array([6e-8, -65504, np.inf], np.float16), [2.0**-24, -65504, None]),
        (np.array([-(2**63), 2**63 - 1]), [-(2**63), 2**63 - 1]),
        (np.array([-128, 127], np.int8), [-128, 127]),
        (np.array([2**64 - 1], np.uint64), [2**64 - 1]),
        (np.array(True), [True]),
        (np.array(['"\x1b\0木']), ['"\x1b\0木']),
        (np.zeros((0, 3), np.float32), []),
    ],
)
def test_json_is_exact(lichen, identity, array, first):
    np.save("x.npy", array)
    model = identity(object if array.dtype.kind == "U" else array.dtype)
    (output,) = lichen.json("run", model, "-i", "x.npy")["outputs"]
    assert (output["shape"], output["first"]) == (list(array.shape), first)


def test_output_names_become_safe_and_distinct_files(lichen, save_model):
    names = ["a/b", "a_b", "a:b", "A_B", "../up", "/tmp/abs", "..", "nul", "-rf", "\x1b[0m%n"]
    names += ["木" * 200, "木" * 200 + "2", "a_b~0", "conv.1", "..\\up", "C:\\x", "a\u202egpj"]
    names += ["COM1.x", "lpt\u00b9", "CONIN$", "Aux .1"]
    nodes = [helper.make_node("Add", ["x", f"w{i}"], [name]) for i, name in enumerate(names)]
    weights = {f"w{i}": np.array(i, np.float32) for i in range(len(names))}
    model = save_model(nodes, {"x": (np.float32, [])}, names, weights)
    np.save("x.npy", np.float32(0))

    outputs = lichen.json("run", model, "-i", "x.npy", "-o", "out")["outputs"]
    files = {output["name"]: Path(output["file"]) for output in outputs}
    assert [np.load(files[name]) for name in names] == list(range(len(names)))
    assert sorted(Path("out").iterdir()) == sorted(files.values())
    assert len({path.name.lower() for path in files.values()}) == len(names)
    assert all(path.name.isprintable() and path.name[0] not in ".-" for path in files.values())
    assert [files[name].name for name in ("a_b", "conv.1", "nul")] == [
        "a_b.npy",
        "conv.1.npy",
        "_nul.npy",
    ]
    assert all(files[name].name == f"_{name}.npy" for name in ("COM1.x", "lpt\u00b9", "Aux .1"))


def test_two_names_of_one_file_lose_no_output(lichen, save_model):
    """A link stands in for a file system that ignores case beyond ASCII."""
    nodes = [helper.make_node("Abs", ["x"], ["É"]), helper.make_node("Neg", ["x"], ["é"])]
    model = save_model(nodes, {"x": (np.float32, None)}, ["É", "é"])
    np.save("x.npy", A)
    os.mkdir("out")
    os.symlink("É.npy", "out/é.npy")
    for _ in range(2):
        outputs = lichen.json("run", model, "-i", "x.npy", "-o", "out")["outputs"]
        assert [output["file"] for output in outputs] == ["out/É.npy", "out/é~.npy"]
        np.testing.assert_array_equal([np.load(output["file"]) for output in outputs], [A, -A])


def test_failed_write_keeps_the_earlier_file(lichen, identity):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    np.save("small.npy", A)
    np.save("large.npy", np.ones(300, np.float32))
    lichen.output(identity(), "-i", "small.npy")
    arguments = ["run", identity(), "-i", "large.npy", "-o", "out"]
    assert "cannot write 'out/y.npy'" in lichen.fail(*arguments, preexec_fn=limit_file_size)
    assert os.listdir("out") == ["y.npy"]
    np.testing.assert_array_equal(np.load("out/y.npy"), A)


def test_other_write_errors(lichen, dense):
    arguments = ["run", dense, "-i", "x.npy"]
    assert "cannot create the folder 'x.npy/out'" in lichen.fail(*arguments, "-o", "x.npy/out")
    with open("/dev/full", "wb") as full:
        assert "standard output" in lichen.fail(*arguments, stdout=full)


def test_seed_makes_random_operators_repeatable(lichen, save_model):
    model = save_model([helper.make_node("RandomUniform", [], ["y"], shape=[8])], {}, ["y"])
    first, again, other = (lichen.output(model, "--seed", seed) for seed in (5, 5, 6))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_sequence_of_maps_is_printed_and_saved(lichen, save_model):
    zipped = helper.make_node(
        "ZipMap", ["x"], ["y"], domain="ai.onnx.ml", classlabels_strings=["cat", "dog"]
    )
    model = save_model([zipped], {"x": (np.float32, [2, 2])}, ["y"])
    np.save("x.npy", np.float32([[0.25, 0.75], [1, 0]]))
    text, _ = lichen.succeed("run", model, "-i", "x.npy")
    assert text.startswith("y: sequence of 2\n  0: map of 2\n")
    assert '"cat" "dog"' in text and "0.25 0.75" in text
    lichen.succeed("run", model, "-i", "x.npy", "-o", "out")
    assert np.load("out/y@1@keys.npy").tolist() == ["cat", "dog"]
    assert np.load("out/y@1@values.npy").tolist() == [1, 0]


def test_a_model_with_very_many_inputs_and_outputs(lichen, save_model):
    numbers = range(20_000)
    nodes = [helper.make_node("Neg", [f"x{i}"], [f"y{i}"]) for i in numbers]
    inputs = {f"x{i}": (np.int32, [f"length of x{i}"]) for i in numbers}
    model = save_model(nodes, inputs, [f"y{i}" for i in numbers])
    np.savez("all.npz", **{f"x{i}": np.int32([i]) for i in numbers})
    lichen.succeed("run", model, "-i", "all.npz", "-o", "out")
    assert len(os.listdir("out")) == len(numbers)
    assert [np.load(f"out/y{i}.npy")[0] for i in numbers[::97]] == [-i for i in numbers[::97]]

    _, note = lichen.succeed("bench", model, "--runs", 1)
    assert "length of x23 as 1, and so on;" in note
