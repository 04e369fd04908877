"""These tests take the releases in LICHEN_RELEASES, as scripts/dist.sh wrote them."""

import os
import shutil
from functools import cache
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def releases():
    return Path(os.environ["LICHEN_RELEASES"]).resolve()


@pytest.fixture(scope="session")
def unpack(releases, tmp_path_factory):
    """Gives a release's tree, far from where it was installed."""

    @cache
    def tree_of(target):
        (archive,) = releases.glob(f"lichen-*-{target}.*")
        folder = tmp_path_factory.mktemp(target)
        shutil.unpack_archive(archive, folder)
        (tree,) = folder.iterdir()
        return tree

    return tree_of
