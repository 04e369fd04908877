"""The command at LICHEN_COMMAND, started through LICHEN_LAUNCHER if that is set (as to `wine`),
gives the answers of each format's own runtime, on each device in LICHEN_TEST_DEVICES."""

import os
import shlex
import subprocess

import numpy as np
import pytest

from ..samples import dl4j_sample, onnx_sample, tflite_sample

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
    check(tmp_path, model, device, *onnx_sample(tmp_path / model), threads)


def test_convolution_agrees_with_litert(tmp_path, device):
    check(tmp_path, "model.tflite", device, *tflite_sample(tmp_path / "model.tflite"))


def test_lenet_agrees_with_dl4j(tmp_path, device):
    check(tmp_path, "lenet.zip", device, *dl4j_sample(tmp_path / "lenet.zip"))
