"""What the tests in several folders share."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DIGITS = ROOT / "examples" / "digits"
# Where scripts/setup.sh keeps what it fetches.
CACHE = Path(os.environ.get("LICHEN_CACHE") or Path.home() / ".cache" / "lichen")


def output_of(*command, status=0, with_errors=False, **settings):
    """Runs a program, which must end with that status. The settings are subprocess.run's."""
    settings = {"encoding": "utf-8", "errors": "replace", **settings}
    done = subprocess.run(command, capture_output=True, check=False, **settings)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr if with_errors else done.stdout
