"""The jar itself, and the template that builds on it."""

import re
import shutil
import subprocess
import zipfile

import numpy as np
import tifffile
from numpy.lib.stride_tricks import sliding_window_view

from ...support import ROOT
from .application import PLUGIN, noise, quoted, run, run_batch


def test_the_jar_cannot_clash_with_fijis():
    with zipfile.ZipFile(PLUGIN) as jar:
        names = jar.namelist()
    assert all(name.startswith("dev/lichen/") for name in names if name.endswith(".class"))
    assert not any(name.startswith("META-INF/services/") for name in names)
    assert {"dev/lichen/Chain.class", "META-INF/THIRD-PARTY.txt", "META-INF/NOTICE.txt"} < {*names}


def test_no_class_was_compiled_against_a_later_javas_buffers():
    """Such a class loads on Java 8, and fails only when the call is reached."""
    call = re.compile(rb"(flip|clear|rewind)...\(\)Ljava/nio/ByteBuffer;", re.DOTALL)
    with zipfile.ZipFile(PLUGIN) as jar:
        assert [name for name in jar.namelist() if call.search(jar.read(name))] == []


def test_the_template_builds_and_runs(tmp_path):
    project = shutil.copytree(ROOT / "examples/imagej-plugin", tmp_path / "project")
    shutil.copy(PLUGIN, project)
    subprocess.run(["mvn", "--batch-mode", "--quiet", "package"], cwd=project, check=True)
    pixels = noise((30, 40), np.float32).round()
    path = tmp_path / "scene.tif"
    tifffile.imwrite(path, pixels)
    command = run("Sigma Filter...", "radius=1 tolerance=2000")
    macro = f"open({quoted(path)}); {command} saveAs('tiff', {quoted(path)});"
    assert run_batch(tmp_path, macro, project / "target/Sigma_Filter.jar") == ""

    windows = sliding_window_view(np.pad(pixels, 1, "edge"), (3, 3))
    alike = np.abs(windows - pixels[..., None, None]) <= 2000
    np.testing.assert_allclose(tifffile.imread(path), windows.mean((2, 3), where=alike), rtol=1e-5)
