"""Pretrained ResNet-50 labels photographs through `lichen run` as ONNX Runtime does."""

import re
import subprocess
from importlib.resources import files

import numpy as np
import onnx
import onnxruntime
import pytest
from PIL import Image

from bench.agreement import require_agreement
from bench.suite import IMAGENET_LABELS, PRETRAINED_RESNET, export_if_missing

PHOTOGRAPHS = [
    files("sklearn.datasets.images") / "china.jpg",
    files("sklearn.datasets.images") / "flower.jpg",
    files("skimage.data") / "rocket.jpg",
    files("skimage.data") / "chelsea.png",
    files("skimage.data") / "coffee.png",
    files("skimage.data") / "camera.png",  # grey
]
MEAN = np.reshape([0.485, 0.456, 0.406], (3, 1, 1))
DEVIATION = np.reshape([0.229, 0.224, 0.225], (3, 1, 1))
# In levels of 255: Pillow rounds by up to half a level after each of the two passes of a resize.
PILLOW_ROUNDING = 1.01

IDENTITY = """
<ir_version: 8, opset_import: ["" : 17]>
identity (float[batch, 3, 224, 224] input) => (float[batch, 3, 224, 224] output)
{
    output = Identity(input)
}
"""


@pytest.fixture(scope="module")
def oracle():
    export_if_missing(IMAGENET_LABELS, "pretrained")
    return onnxruntime.InferenceSession(export_if_missing(PRETRAINED_RESNET, "pretrained"))


def preprocess(photograph):
    picture = Image.open(photograph).convert("RGB")
    width, height = (256 * side // min(picture.size) for side in picture.size)
    picture = picture.resize((width, height), Image.Resampling.BILINEAR)
    left, top = round((width - 224) / 2), round((height - 224) / 2)
    pixels = np.asarray(picture.crop((left, top, left + 224, top + 224))) / 255
    return ((pixels.transpose(2, 0, 1) - MEAN) / DEVIATION)[np.newaxis].astype(np.float32)


def run(lichen_command, model, photograph, directory, *options):
    """Returns the output that the command wrote, and the text that it printed."""
    command = [lichen_command, "run", model, "-i", photograph, "--preset", "imagenet"]
    command += ["-o", directory, *options]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return np.load(directory / "output.npy"), printed


@pytest.fixture(params=PHOTOGRAPHS, ids=lambda path: path.name)
def photograph(request):
    return request.param


@pytest.fixture
def tensor(lichen_command, photograph, tmp_path_factory):
    """What the preset makes of the photograph."""
    directory = tmp_path_factory.mktemp("tensor")
    onnx.save(onnx.parser.parse_model(IDENTITY), directory / "identity.onnx")
    return run(lichen_command, directory / "identity.onnx", photograph, directory)[0]


def test_preset_matches_pillow(photograph, tensor):
    levels = 255 * DEVIATION * np.abs(tensor - preprocess(photograph))
    assert levels.max() <= PILLOW_ROUNDING


def test_photograph_gets_the_same_label(lichen_command, oracle, photograph, tensor, tmp_path):
    options = ["--labels", IMAGENET_LABELS, "--top", "5"]
    scores, printed = run(lichen_command, PRETRAINED_RESNET, photograph, tmp_path, *options)

    (after_pillow,) = oracle.run(None, {"input": preprocess(photograph)})
    assert scores.argmax() == after_pillow.argmax()

    # Pillow's rounding alone moves scores by a few percent, so they are compared on one tensor.
    (expected,) = oracle.run(None, {"input": tensor})
    require_agreement(photograph.name, scores, expected)
    labels = IMAGENET_LABELS.read_text(encoding="utf-8").splitlines()
    best_first = [re.escape(labels[index]) for index in np.argsort(-expected[0])[:5]]
    assert re.search(".*".join(best_first), printed, re.DOTALL)
