import os

import pytest

from tests.support import published_folder

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


@pytest.fixture
def lichen_command():
    if not os.environ.get("LICHEN_COMMAND"):
        pytest.fail("set LICHEN_COMMAND to the path of the lichen command")
    return os.environ["LICHEN_COMMAND"]


@pytest.fixture
def published_models():
    return published_folder()
