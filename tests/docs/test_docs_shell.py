"""The manual's commands succeed."""

import os
import subprocess
from pathlib import Path

import pytest

from ..java.jvm import QUICK, output_of
from . import not_run
from .pages import blocks_in

# A target would build or test everything again, so make only shows that it has one.
PRELUDE = 'make() { command make --dry-run "$@"; }'


@pytest.mark.parametrize("block", blocks_in("sh"), ids=str)
def test_commands(block, checkout, built):
    subprocess.run(["bash", "-n", "-c", block.code], check=True)
    if not not_run.is_run(block):
        return
    commands = filter(not_run.is_command_run, block.code.replace("\\\n", "").splitlines())
    environment = os.environ | {
        "PATH": f"{built}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(checkout),
        "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),
        "JDK_JAVA_OPTIONS": " ".join(QUICK),
    }
    script = "\n".join([PRELUDE, *commands])
    output_of("bash", "-euxo", "pipefail", "-c", script, env=environment)


def test_the_demo_sees_a_seven(checkout):
    recipe = output_of("make", "--dry-run", "--no-print-directory", "demo").replace("\\\n", "")
    _, _, best, *_ = output_of("bash", "-c", recipe.splitlines()[-1]).splitlines()
    assert best.split()[1] == "7"
