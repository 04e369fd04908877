"""The files here are not named test_*, since they need what `scripts/test-platform.sh android`
gives: the releases in LICHEN_RELEASES, and the jars of R8 and unidbg in LICHEN_ANDROID_TOOLS."""

import os
import shutil
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def releases():
    return Path(os.environ["LICHEN_RELEASES"]).resolve()


@pytest.fixture(scope="session")
def tools():
    return Path(os.environ["LICHEN_ANDROID_TOOLS"])


@pytest.fixture(scope="session")
def jdk():
    return Path(shutil.which("javac")).resolve().parents[1]


@pytest.fixture(scope="session")
def published(releases):
    (folder,) = releases.glob("maven/dev/lichen/lichen-android/*/")
    return folder


@pytest.fixture(scope="session")
def aar(published, tmp_path_factory):
    folder = tmp_path_factory.mktemp("aar")
    shutil.unpack_archive(published / f"lichen-android-{published.name}.aar", folder, "zip")
    return folder
