"""ImageJ as an oracle. One JVM serves every request, through ImageJFilters.java.

A request is a filter's name, two numbers, and an image's bits, width, height and pixels. An
answer is a count and as many pixels. All is big-endian, and pixels are floats.
"""

import os
import struct
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np

JAR = "/usr/share/java/ij.jar"
SOURCE = Path(__file__).with_name("ImageJFilters.java")


class ImageJ:
    def __init__(self, process):
        self._process = process

    def _ask(self, name, plane, x, y):
        height, width = plane.shape
        header = struct.pack(">H", len(name)) + name.encode()
        header += struct.pack(">ddiii", x, y, 8 * plane.itemsize, width, height)
        self._process.stdin.write(header + plane.astype(">f4").tobytes())
        self._process.stdin.flush()
        (count,) = struct.unpack(">i", self._process.stdout.read(4))
        return np.frombuffer(self._process.stdout.read(4 * count), ">f4")

    def filter(self, name, image, x=0, y=0):
        """Band by band, in the image's own type."""
        planes = np.moveaxis(np.atleast_3d(image), 2, 0)
        results = [self._ask(name, plane, x, y) for plane in planes]
        return np.stack(results, axis=-1).reshape(image.shape).astype(image.dtype)

    def gaussian_weights(self, sigma, dtype):
        side = self._ask("gaussian weights", np.zeros((1, 1), dtype), sigma, 0)
        return np.concatenate([side[:0:-1], side]).astype(np.float64)


@contextmanager
def running_imagej(folder):
    """Compiles into the folder, with warnings as errors."""
    subprocess.run(
        ["javac", "-Xlint:all", "-Werror", "-cp", JAR, "-d", folder, SOURCE],
        check=True,
    )
    path = os.pathsep.join([JAR, str(folder)])
    command = ["java", "-Djava.awt.headless=true", "-cp", path, SOURCE.stem]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield ImageJ(process)
        finally:
            process.kill()
