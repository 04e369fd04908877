"""The dl4j preset makes the tensors that NativeImageLoader and ImagePreProcessingScaler made."""

import os
import subprocess
from pathlib import Path

import lichen
import numpy as np
import onnx.parser
import pytest
from PIL import Image

FOLDER = Path(__file__).parent / "fixtures" / "1.0.0-M2.1"
KINDS = ["colour", "grey", "alpha", "palette", "deep"]


def picture_path(kind):
    return FOLDER / f"picture_{kind}.png"


def pixels(kind):
    picture = Image.open(picture_path(kind))
    return np.asarray(picture.convert("RGB") if picture.mode == "P" else picture)


def loaded_by_dl4j(kind):
    return np.load(picture_path(kind).with_suffix(".npz"))


def identity(*shape):
    dimensions = ", ".join(map(str, shape))
    return onnx.parser.parse_model(f"""
        <ir_version: 8, opset_import: ["": 17]>
        identity (float[{dimensions}] x) => (float[{dimensions}] y) {{ y = Identity(x) }}
    """).SerializeToString()


def convert(picture, *shape, **changes):
    (declared,) = lichen.InferenceSession(identity(*shape)).get_inputs()
    return lichen.picture_to_tensor(picture, declared, "dl4j", **changes)


@pytest.fixture
def command(tmp_path):
    """Gives the tensor that the command makes for an input of some shape, and its notes."""

    def run(kind, shape, *options):
        model = tmp_path / "model.onnx"
        model.write_bytes(identity(*shape))
        words = ["run", model, "-i", picture_path(kind), "--preset", "dl4j", "-o", tmp_path]
        result = subprocess.run(
            [os.environ["LICHEN_COMMAND"], *words, *options], capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr
        return np.load(tmp_path / "y.npy"), result.stderr

    return run


@pytest.mark.parametrize(
    ("kind", "size"), [(kind, size) for kind in KINDS for size in loaded_by_dl4j(kind)]
)
def test_dl4j_preset_is_exact(command, kind, size):
    expected = loaded_by_dl4j(kind)[size]
    from_python = convert(pixels(kind), *expected.shape, layout="nchw")
    from_command, _ = command(kind, expected.shape, "--layout", "nchw")
    np.testing.assert_array_equal(from_python, expected, strict=True)
    np.testing.assert_array_equal(from_command, expected, strict=True)


def test_dl4j_preset_with_the_channels_last():
    expected = loaded_by_dl4j("colour")["3x7x5"].transpose(0, 2, 3, 1)
    np.testing.assert_array_equal(convert(pixels("colour"), "n", 7, 5, 3), expected)


def test_dl4j_preset_yields_to_other_channels():
    expected = loaded_by_dl4j("colour")["3x7x5"][:, ::-1]
    np.testing.assert_array_equal(convert(pixels("colour"), 1, 3, 7, 5, channels="rgb"), expected)


def test_dl4j_resampling_serves_without_the_preset():
    tensor = lichen.picture_to_tensor(pixels("colour"), width=5, height=7, resampling="opencv")
    np.testing.assert_array_equal(tensor, loaded_by_dl4j("colour")["3x7x5"][:, ::-1])


def test_dl4j_resampling_crops_what_it_resized():
    tensor = convert(pixels("colour"), 1, 3, 9, 9, fit="crop")
    np.testing.assert_array_equal(tensor, loaded_by_dl4j("colour")["3x9x13"][..., 2:11])


@pytest.mark.parametrize("channels", [1, 3])
def test_dl4j_preset_takes_a_flat_input_for_a_square(channels):
    square = convert(pixels("colour"), 1, channels, 6, 6)
    flat = convert(pixels("colour"), "n", square.size)
    np.testing.assert_array_equal(flat, square.reshape(1, -1), strict=True)


def test_dl4j_preset_keeps_a_picture_that_fits_a_flat_input():
    oblong = pixels("grey")[:4, :9]
    expected = (oblong / np.float32(255)).reshape(1, 36)
    np.testing.assert_array_equal(convert(oblong, "n", 36), expected, strict=True)


def test_dl4j_preset_asks_for_the_size_of_a_flat_input_that_is_no_square():
    with pytest.raises(lichen.InputError, match="set the size"):
        convert(pixels("colour"), "n", 105)
    flat = convert(pixels("colour"), "n", 105, width=5, height=7)
    np.testing.assert_array_equal(flat, loaded_by_dl4j("colour")["3x7x5"].reshape(1, -1))


@pytest.mark.parametrize(("shape", "size"), [(("n", 3, "h", "w"), "26x18"), (("n", 784), "28x28")])
def test_dl4j_preset_says_which_size_it_assumed(command, shape, size):
    _, notes = command("colour", shape)
    assert size in notes
    assert "--size" in notes


def test_dl4j_preset_is_silent_once_the_size_is_given(command):
    tensor, notes = command("colour", ("n", 3, "h", "w"), "--size", "5x7")
    np.testing.assert_array_equal(tensor, loaded_by_dl4j("colour")["3x7x5"])
    assert not notes
