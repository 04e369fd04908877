"""An example runs in a folder that looks like a built checkout, with the sample files in it."""

import contextlib
import os
import shutil
from pathlib import Path

import pytest

from .pages import ROOT
from .samples import save_samples


@pytest.fixture(scope="session")
def built():
    return Path(os.environ["LICHEN_LIBRARY"]).resolve().parent


@pytest.fixture(scope="session")
def pristine(tmp_path_factory, built):
    folder = tmp_path_factory.mktemp("checkout")
    with contextlib.chdir(folder):
        save_samples()
    for name in "Makefile", "examples", "include":
        (folder / name).symlink_to(ROOT / name)
    (folder / "build").mkdir()
    (folder / "build/release").symlink_to(built)
    (folder / "build/java").symlink_to(ROOT / "build/java")
    return folder


@pytest.fixture
def checkout(pristine, tmp_path, monkeypatch):
    folder = shutil.copytree(pristine, tmp_path / "checkout", symlinks=True)
    monkeypatch.chdir(folder)
    return folder
