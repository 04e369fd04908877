"""The command at LICHEN_COMMAND, started through LICHEN_LAUNCHER if that is set (as to `wine`),
gives the answers of each format's own runtime, on each device in LICHEN_TEST_DEVICES."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from ..tflite import graphs

ROOT = Path(__file__).resolve().parents[2]
DIGITS = ROOT / "examples" / "digits"
LENET = ROOT / "tests" / "dl4j" / "fixtures" / "1.0.0-M2.1" / "lenet.zip"

pytestmark = pytest.mark.parametrize("device", os.environ.get("LICHEN_TEST_DEVICES", "cpu").split())


def check(folder, model, device, array, expected, threads=2):
    np.save(folder / "input.npy", array)
    command = [*shlex.split(os.environ.get("LICHEN_LAUNCHER", "")), os.environ["LICHEN_COMMAND"]]
    subprocess.run(
        [*command, "run", model, "-i", "input.npy", "-o", "out", "--device", device],
        cwd=folder,
        env={**os.environ, "LICHEN_THREADS": str(threads)},
        check=True,
        timeout=300,
    )
    (output,) = (folder / "out").glob("*.npy")
    tolerance = 1e-4 * np.abs(expected).max()
    np.testing.assert_allclose(np.load(output), expected, rtol=0, atol=tolerance, strict=True)


@pytest.mark.parametrize("threads", [1, 3])
def test_digits_agree_with_onnxruntime(tmp_path, device, threads):
    model = "chiffres é 数字.onnx"
    shutil.copy(DIGITS / "digits.onnx", tmp_path / model)
    array, expected = np.load(DIGITS / "input.npy"), np.load(DIGITS / "expected.npy")
    check(tmp_path, model, device, array, expected, threads)


def test_convolution_agrees_with_litert(tmp_path, device):
    array = graphs.floats(1, 9, 10, 5)
    weights = [graphs.constant(graphs.floats(6, 3, 3, 5)), graphs.constant(graphs.floats(6))]
    settings = graphs.options("Conv2DOptions", strideW=1, strideH=1)
    outputs = [graphs.result(shape=(1, 9, 10, 6))]
    node = graphs.Node("CONV_2D", [graphs.fed(array), *weights], outputs, settings)
    content = graphs.serialize(graphs.Subgraph([node], outputs))
    (tmp_path / "model.tflite").write_bytes(content)
    (expected,) = graphs.LiteRT(content).run(array)
    check(tmp_path, "model.tflite", device, array, expected)


def test_lenet_agrees_with_dl4j(tmp_path, device):
    shutil.copy(LENET, tmp_path)
    arrays = np.load(LENET.with_suffix(".npz"))
    check(tmp_path, LENET.name, device, arrays["input0"], arrays["output0"])
