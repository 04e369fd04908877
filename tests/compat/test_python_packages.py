"""Published packages, unchanged, give the same answers on lichen as on ONNX Runtime."""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from ..support import CACHE, ROOT

HERE = Path(__file__).resolve().parent


@pytest.fixture(scope="module")
def packages():
    pins = HERE / "python-packages.txt"
    digest = hashlib.sha256(pins.read_bytes()).hexdigest()[:12]
    folder = CACHE / f"python-clients-{sys.implementation.cache_tag}-{digest}"
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            staged = Path(scratch) / "packages"
            install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
            # RapidOCR is pure Python, but names 3.12 as its last version.
            options = ["--no-compile", "--only-binary", ":all:", "--ignore-requires-python"]
            subprocess.run([*install, *options, "--target", staged, "-r", pins], check=True)
            staged.rename(folder)
    return folder


def answers_on(runtime, packages, package, paths):
    search_path = filter(None, [str(packages), os.environ.get("PYTHONPATH")])
    output = subprocess.check_output(
        [sys.executable, HERE / "python_client.py", runtime, package, *paths],
        env={
            **os.environ,
            "PYTHONPATH": os.pathsep.join(search_path),
            "ORT_DISABLE_TELEMETRY": "1",
        },
        timeout=300,
    )
    report = json.loads(output)
    assert report["loaded"] == [runtime]
    assert report["runs"] > 0
    return report["answers"]


def agreed_texts(packages, package, paths):
    """The texts for each file. An answer is a text, a score and perhaps a box."""
    expected = answers_on("onnxruntime", packages, package, paths)
    found = answers_on("lichen", packages, package, paths)
    for ours, theirs in zip(found, expected, strict=True):
        texts, scores, boxes = zip(*ours, strict=True)
        expected_texts, expected_scores, expected_boxes = zip(*theirs, strict=True)
        assert texts == expected_texts
        assert boxes == expected_boxes
        np.testing.assert_allclose(scores, expected_scores, rtol=0, atol=1e-4)
    return [[text for text, _, _ in answers] for answers in found]


def test_magika_identifies_files(packages):
    kinds = {
        "src/os/pool.c": "c",
        "python/lichen/_session.py": "python",
        "scripts/setup.sh": "shell",
        "CONTRIBUTING.md": "markdown",
        "examples/digits/seven.png": "png",
    }
    labels = agreed_texts(packages, "magika", [ROOT / name for name in kinds])
    assert labels == [[kind] for kind in kinds.values()]


def test_rapidocr_reads_text(packages, tmp_path):
    lines = ["Lichen grows on stone", "Invoice 20481", "Total 37.50"]
    page = Image.new("RGB", (520, 400), "white")
    for row, line in enumerate(lines):
        font = ImageFont.load_default(40)
        ImageDraw.Draw(page).text((30, 50 + 110 * row), line, "black", font)
    paths = [tmp_path / "upright.png", tmp_path / "tilted.png"]
    page.save(paths[0])
    page.rotate(6, Image.Resampling.BICUBIC, expand=True, fillcolor="white").save(paths[1])

    for texts in agreed_texts(packages, "rapidocr", paths):
        # The model often drops spaces.
        assert "".join(texts).replace(" ", "") == "".join(lines).replace(" ", "")
