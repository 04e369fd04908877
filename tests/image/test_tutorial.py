"""The texture tutorial's commands as its page has them, and its script on other scenes."""

import importlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import tifffile
from lichen.image import haralick

from ..support import ROOT

PAGE = (ROOT / "docs/images.md").read_text(encoding="utf-8")
TRAIN = f"python {shlex.quote(str(ROOT / 'examples/textures/train.py'))}"


def code_blocks(language):
    return [block.strip() for block in re.findall(f"```{language}\n(.*?)```", PAGE, re.DOTALL)]


def start(line, folder):
    program, *words = shlex.split(line)
    path = {"python": sys.executable, "lichen": Path(os.environ["LICHEN_COMMAND"]).absolute()}
    return subprocess.run([path[program], *words], cwd=folder, capture_output=True, text=True)


def run(line, folder):
    result = start(line, folder)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def read(folder, *names):
    return [tifffile.imread(folder / f"{name}.tif") for name in names]


@pytest.fixture(scope="module")
def tutorial(tmp_path_factory):
    """The folder in which the page has been followed, and what its commands printed."""
    folder = tmp_path_factory.mktemp("tutorial")
    shutil.copytree(ROOT / "examples/textures", folder / "examples/textures")
    return folder, [run(line, folder) for line in code_blocks("sh")]


def test_tutorial_labels_the_rest_of_the_scene(tutorial):
    scene, regions, truth, labels = read(tutorial[0], "scene", "regions", "truth", "labels")
    assert np.mean(regions > 0) < 0.03
    assert np.ptp([scene[truth == label].mean() for label in (1, 2, 3, 4)]) < 3
    accuracy = np.mean((labels == truth)[regions == 0])
    assert accuracy > 0.9
    claimed = int(re.search(r"(\d+)% of the pixels that were not", PAGE)[1])
    assert abs(100 * accuracy - claimed) < 1


def test_tutorial_applies_the_command_that_training_prints(tutorial):
    assert code_blocks("sh")[-1] == tutorial[1][-2]


def test_tutorial_map_is_onnx_runtimes(tutorial):
    textures, labels = read(tutorial[0], "textures", "labels")
    session = onnxruntime.InferenceSession(tutorial[0] / "forest.onnx")
    _, scores = session.run(None, {"X": textures.reshape(labels.size, -1)})
    # Where two classes tie, rounding decides.
    chosen = np.take_along_axis(scores, labels.reshape(-1, 1) - 1, axis=1)
    np.testing.assert_allclose(chosen[:, 0], scores.max(axis=1), atol=1e-6)


def test_tutorial_gives_the_same_map_in_python(tutorial, monkeypatch):
    monkeypatch.chdir(tutorial[0])
    names = {}
    exec(*code_blocks("python"), names)
    np.testing.assert_array_equal(names["labels"], tifffile.imread("labels.tif"))


def test_tutorial_pictures_can_be_drawn_again(tutorial):
    run("python examples/textures/draw_pictures.py .", tutorial[0])
    drawn = {path.name for path in tutorial[0].glob("*.png")}
    assert drawn == set(re.findall(r"\((\S+\.png)\)", PAGE))


def test_tutorial_script_takes_a_scene_as_gdal_saves_it(tutorial, tmp_path):
    """Planar, compressed floats, and float labels, each with a no-data value."""
    scene, regions, truth = read(tutorial[0], "scene", "regions", "truth")
    bands = np.stack([scene / 255 - 0.5, np.roll(scene, 1) * 10.0]).astype(np.float32)
    bands[:, :50, :50] = -9999

    def save(name, pixels, no_data, **options):
        tags = [("GDAL_NODATA", "s", 0, no_data, True)]
        tifffile.imwrite(tmp_path / name, pixels, extratags=tags, compression="lzw", **options)

    save("a scene.tif", bands, "-9999", planarconfig="separate", photometric="minisblack")
    save("regions.tif", np.where(regions > 0, regions * 100.0, -1), "-1")
    command = run(f"{TRAIN} 'a scene.tif' regions.tif forest.onnx --trees 10", tmp_path)
    run(command, tmp_path)
    (labels,) = read(tmp_path, "labels")
    assert (labels[:50, :50] == 65535).all()
    assert np.mean((labels == truth * 100.0)[(regions == 0) & (bands[0] != -9999)]) > 0.9

    # The range is fixed, so a part of the scene gets the same classes as it did in the whole.
    part = np.s_[100:200, 300:400]
    save("a scene.tif", bands[:, *part], "-9999", planarconfig="separate", photometric="minisblack")
    run(command, tmp_path)
    np.testing.assert_array_equal(read(tmp_path, "labels")[0][8:-8, 8:-8], labels[part][8:-8, 8:-8])


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples/textures")
    return importlib.import_module("train")


def test_tutorial_script_trains_on_the_features_of_the_whole_scene(tutorial, script):
    scene, regions = (script.Raster(tutorial[0] / name) for name in ("scene.tif", "truth.tif"))
    settings = {"radius": 3, "bins": 8, "offset": [-2, 5]}
    features, _ = script.gather_samples(scene, regions, settings, 10**6)
    whole = haralick(scene.pixels, **settings).reshape(features.shape)
    np.testing.assert_array_equal(np.sort(features, axis=0), np.sort(whole, axis=0))


@pytest.mark.parametrize(
    ("regions", "message"),
    [
        (np.ones((8, 9), np.uint8), "as high and wide as the scene"),
        (np.ones((8, 8, 3), np.uint8), "expected one band"),
        (np.ones((5, 8, 8), np.uint8), "not a stack"),
        (np.ones((8, 8), np.uint8), r"the classes \[1\]; expected two or more"),
        (np.full((8, 8), 0.5), "no integer from 0"),
    ],
)
def test_tutorial_script_names_what_is_wrong(script, tmp_path, monkeypatch, regions, message):
    monkeypatch.chdir(tmp_path)
    tifffile.imwrite("scene.tif", np.zeros((8, 8), np.uint8))
    tifffile.imwrite("regions.tif", regions)
    monkeypatch.setattr(sys, "argv", ["train.py", "scene.tif", "regions.tif", "forest.onnx"])
    with pytest.raises(SystemExit, match=message):
        script.main()
    assert not Path("forest.onnx").exists()
