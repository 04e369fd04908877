"""The wheel and the source distribution install, and run a model."""

import os
import sys

from ..support import output_of
from .programs import DIGIT, PLAIN_KERNELS

CLASSIFY = """
import sys
import lichen, numpy
assert lichen.__file__.startswith(sys.argv[1])
session = lichen.InferenceSession(sys.argv[2])
print(session.run(None, {session.get_inputs()[0].name: numpy.load(sys.argv[3])})[0].argmax())
"""


def assert_works(package, folder, *options):
    install = ["install", "--no-deps", "--no-build-isolation", "--no-cache-dir", *options]
    output_of(sys.executable, "-m", "pip", *install, "--target", folder, package)
    environment = {**os.environ, "PYTHONPATH": str(folder)}
    assert output_of(sys.executable, "-c", CLASSIFY, folder, *DIGIT, env=environment) == "7\n"


def test_wheel(releases, tmp_path):
    (wheel,) = releases.glob("*-abi3-*manylinux_2_12_x86_64*.whl")
    assert_works(wheel, tmp_path)
    assert not (tmp_path / "lichen.libs").exists()


def test_sdist(releases, tmp_path):
    (sdist,) = (path for path in releases.glob("*.tar.gz") if path.name.count("-") == 1)
    assert_works(sdist, tmp_path, "-Ccmake.build-type=None", f"-Ccmake.define.{PLAIN_KERNELS}")
