"""What the tests in several folders share."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
DIGITS = ROOT / "examples" / "digits"
# Where scripts/setup.sh keeps what it fetches.
CACHE = Path(os.environ.get("LICHEN_CACHE") or Path.home() / ".cache" / "lichen")

PUBLISHED = Path(os.environ.get("LICHEN_TEST_MODELS", ""))
HAS_PUBLISHED = bool(os.environ.get("LICHEN_TEST_MODELS"))
NO_PUBLISHED = "LICHEN_TEST_MODELS does not name a directory of published models"
needs_published = pytest.mark.skipif(not HAS_PUBLISHED, reason=NO_PUBLISHED)


def published_folder():
    """Skips the test if there is none."""
    if not HAS_PUBLISHED:
        pytest.skip(NO_PUBLISHED)
    return PUBLISHED


def output_of(*command, status=0, with_errors=False, **settings):
    """Runs a program, which must end with that status. The settings are subprocess.run's."""
    settings = {"encoding": "utf-8", "errors": "replace", **settings}
    done = subprocess.run(command, capture_output=True, check=False, **settings)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr if with_errors else done.stdout
