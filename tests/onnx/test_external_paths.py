"""Which files a model may read its weights from."""

import lichen
import onnx
import pytest

from .graphs import assert_close, floats, model, node

FEED = {"x": floats(2, 40)}
WEIGHTS = floats(40)


def save(path, location):
    """Writes the model alone, which says that its weights are at `location`."""
    proto = model([node("Add", ["x", "w"], ["y"])], ["y"], FEED, {"w": WEIGHTS})
    onnx.external_data_helper.set_external_data(proto.graph.initializer[0], location)
    proto.graph.initializer[0].ClearField("raw_data")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(proto.SerializeToString())
    return path


def assert_runs(path):
    assert_close(lichen.InferenceSession(path).run(None, FEED), [FEED["x"] + WEIGHTS])


def test_a_folder_of_links_as_in_hugging_faces_cache(tmp_path):
    save(tmp_path / "blobs" / "1f3a", "model.onnx_data")
    WEIGHTS.tofile(tmp_path / "blobs" / "9c0e")
    snapshot = tmp_path / "snapshots" / "main"
    snapshot.mkdir(parents=True)
    (snapshot / "model.onnx").symlink_to("../../blobs/1f3a")
    (snapshot / "model.onnx_data").symlink_to("../../blobs/9c0e")
    assert_runs(snapshot / "model.onnx")


def test_links_into_a_store_that_several_repositories_share(tmp_path):
    """Hugging Face's cache does this too, so a link's target can have no bound."""
    save(tmp_path / "blobs" / "1f" / "1f3a", "model.onnx_data")
    (tmp_path / "blobs" / "9c").mkdir()
    WEIGHTS.tofile(tmp_path / "blobs" / "9c" / "9c0e")
    (tmp_path / "main").mkdir()
    (tmp_path / "main" / "model.onnx").symlink_to("../blobs/1f/1f3a")
    (tmp_path / "main" / "model.onnx_data").symlink_to("../blobs/9c/9c0e")
    assert_runs(tmp_path / "main" / "model.onnx")


@pytest.mark.parametrize("location", ["./w.bin", "data/w.bin", "..w.bin", "w..bin", "größe 1.bin"])
def test_a_path_inside_the_folder(tmp_path, monkeypatch, location):
    save(tmp_path / "model.onnx", location)
    (tmp_path / location).parent.mkdir(exist_ok=True)
    WEIGHTS.tofile(tmp_path / location)
    assert_runs(tmp_path / "model.onnx")
    monkeypatch.chdir(tmp_path)
    assert_runs("model.onnx")


@pytest.mark.parametrize(
    "location",
    ["../w.bin", "./../w.bin", "data/../../w.bin", "..\\w.bin", "{root}/w.bin", ".//{root}/w.bin"],
)
def test_a_path_outside_the_folder_is_refused(tmp_path, location):
    WEIGHTS.tofile(tmp_path / "w.bin")
    (tmp_path / "model" / "data").mkdir(parents=True)
    path = save(tmp_path / "model" / "model.onnx", location.format(root=tmp_path))
    with pytest.raises(lichen.Error, match="inside its own folder"):
        lichen.InferenceSession(path)
