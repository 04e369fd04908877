"""The command at LICHEN_COMMAND, started through LICHEN_LAUNCHER if that is set (as to `wine`),
gives the answer that ONNX Runtime gave for the demo's model."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

DIGITS = Path(__file__).resolve().parents[2] / "examples" / "digits"


@pytest.mark.parametrize("threads", [1, 3])
def test_digits_agree_with_onnxruntime(tmp_path, threads):
    model = "chiffres é 数字.onnx"
    shutil.copy(DIGITS / "digits.onnx", tmp_path / model)
    shutil.copy(DIGITS / "input.npy", tmp_path)
    launcher = shlex.split(os.environ.get("LICHEN_LAUNCHER", ""))

    subprocess.run(
        [*launcher, os.environ["LICHEN_COMMAND"], "run", model, "-i", "input.npy", "-o", "out"],
        cwd=tmp_path,
        env={**os.environ, "LICHEN_THREADS": str(threads)},
        check=True,
        timeout=120,
    )

    expected = np.load(DIGITS / "expected.npy")
    actual = np.load(tmp_path / "out" / "probabilities.npy")
    tolerance = 1e-4 * np.abs(expected).max()
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance, strict=True)
