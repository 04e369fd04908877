import pytest

from .imagej import running_imagej


@pytest.fixture(scope="module")
def imagej(tmp_path_factory):
    with running_imagej(tmp_path_factory.mktemp("classes")) as oracle:
        yield oracle
