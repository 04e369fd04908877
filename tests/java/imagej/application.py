"""Real ImageJ, with the jar in its plugins folder: under Xvfb, or without a display.

LICHEN_TEST_JAVA names another `java` to run it with, such as Java 8's, and LICHEN_TEST_IMAGEJ
another ij.jar.
"""

import base64
import json
import os
import shutil
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import tifffile

from .. import jvm

PLUGIN = jvm.BUILD / "imagej/lichen_imagej.jar"
IMAGEJ = os.environ.get("LICHEN_TEST_IMAGEJ", "/usr/share/java/ij.jar")
DRIVER = Path(__file__).with_name("ImageJDriver.java")
PATIENCE_SECONDS = 40


class MacroError(Exception):
    pass


def quoted(text):
    """As a string of the macro language."""
    return json.dumps(str(text), ensure_ascii=False)


def run(command, options="slice"):
    """A command without any options would open its dialog."""
    return f"run({quoted(command)}, {quoted(options)});"


def user(action, *arguments):
    """A call of one of the driver's methods."""
    return f"call({', '.join(map(quoted, [f'ImageJDriver.{action}', *arguments]))});"


def install(home, *jars):
    """Gives the start of a command line, for an ImageJ that keeps all of its own in `home`."""
    (home / "plugins").mkdir(exist_ok=True)
    for jar in (PLUGIN, *jars):
        shutil.copy(jar, home / "plugins")
    return [
        os.environ.get("LICHEN_TEST_JAVA", "java"),
        "-XX:+UseSerialGC",
        f"-Dplugins.dir={home}",
        f"-Duser.home={home}",
        f"-Dlichen.cache={jvm.BUILD / 'cache'}",
    ]


def run_batch(home, macro, *jars, options=("-Xmx512m",)):
    """Runs a macro from ImageJ's command line, and gives all that was printed."""
    path = home / "macro.ijm"
    path.write_text(macro, encoding="utf-8")
    command = [*install(home, *jars), *options, "-cp", IMAGEJ, "ij.ImageJ", "-batch", path]
    with display() as name:
        environment = os.environ | {"DISPLAY": name}
        return subprocess.check_output(
            command, stderr=subprocess.STDOUT, text=True, env=environment, timeout=PATIENCE_SECONDS
        )


class Application:
    def __init__(self, process, home):
        self._process = process
        self.home = home

    def macro(self, *lines):
        """Gives the lines that it printed."""
        self._process.stdin.write(base64.b64encode("\n".join(lines).encode()) + b"\n")
        # A macro that opens a dialog unasked would wait for ever.
        watchdog = threading.Timer(PATIENCE_SECONDS, self._process.kill)
        watchdog.start()
        try:
            return self._read_answer()
        finally:
            watchdog.cancel()

    def _read_answer(self):
        for line in self._process.stdout:
            if line.startswith(b"answer "):
                error, log = (base64.b64decode(word).decode() for word in line.split(b" ")[1:])
                if error:
                    raise MacroError(error)
                return log.splitlines()
        raise AssertionError("ImageJ has ended")

    def open(self, pixels, axes="YX", title="scene.tif"):
        tifffile.imwrite(self.home / title, pixels, imagej=True, metadata={"axes": axes})
        self.macro(f"open({quoted(self.home / title)});")

    def pixels(self):
        path = self.home / "result.tif"
        self.macro("title = getTitle();", f"saveAs('tiff', {quoted(path)}); rename(title);")
        return tifffile.imread(path)

    def result(self, pixels, *lines, axes="YX"):
        """The current image, after a macro that begins with `pixels` open."""
        self.open(pixels, axes)
        self.macro(*lines)
        result = self.pixels()
        self.macro("close('*');")
        return result


@contextmanager
def display():
    """Xvfb picks a free number, and listens on no network."""
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1600x1100x24", "-wr"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


@contextmanager
def running_application(home):
    jvm.compile_java([DRIVER], [IMAGEJ], home)
    options = ["-Xmx512m", "-XX:TieredStopAtLevel=1", "-cp", jvm.class_path(IMAGEJ, home)]
    with (
        display() as name,
        subprocess.Popen(
            [*install(home), *options, DRIVER.stem],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"DISPLAY": name},
        ) as process,
    ):
        try:
            yield Application(process, home)
        finally:
            process.kill()


def noise(shape, dtype=np.uint8):
    highest = 255 if dtype == np.uint8 else 9000
    lowest = -highest if dtype == np.int16 else 0
    return np.random.default_rng(0).uniform(lowest, highest, shape).astype(dtype)
