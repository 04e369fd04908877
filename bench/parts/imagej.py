"""Sobel from a macro in real ImageJ, beside its own Find Edges."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import tifffile

from bench import scenes, tables
from bench.agreement import CheckError
from bench.engines import Lichen
from bench.parts.images import HEIGHT, THREADS, WIDTH
from bench.parts.part import Part
from bench.results import Result, Settings, spread
from bench.suite import ROOT

PEER = "Find Edges"
COMMANDS = {Lichen.title: "lichen Sobel...", PEER: "Find Edges"}
# Each round has a fresh copy, so both commands pay for the memory of their Undo.
ROUND = """
selectImage(scene); run("Duplicate...", "title=copy");
call("java.lang.System.gc");
start = getTime(); run("{command}", "slice"); print(getTime() - start);
if (turn == 0) saveAs("tiff", "{title}.tif");
close();
"""


def time_commands(folder: Path, rounds: int) -> list[float]:
    """Milliseconds, for each command in turn. The first round only warms up."""
    turns = "".join(ROUND.format(title=title, command=name) for title, name in COMMANDS.items())
    macro = folder / "race.ijm"
    macro.write_text(
        'open("scene.tif"); scene = getImageID();'
        f"for (turn = 0; turn <= {rounds}; turn++) {{ {turns} }}"
    )
    options = ["-Xms4g", "-Xmx4g", f"-XX:ActiveProcessorCount={THREADS}", f"-Duser.home={folder}"]
    imagej = [f"-Dplugins.dir={folder}", "-cp", "/usr/share/java/ij.jar", "ij.ImageJ", "-batch"]
    command = ["xvfb-run", "--auto-servernum", "java", *options, *imagej, str(macro)]
    printed = subprocess.check_output(command, cwd=folder, text=True)
    return [float(word) for word in printed.split()][len(COMMANDS) :]


class ImageJ(Part):
    page = ROOT / "docs" / "imagej.md"

    def measure(self, settings: Settings) -> Iterator[Result]:
        build = ["scripts/java.sh", "-pl", "imagej", "-am", "package", "-DskipTests"]
        subprocess.run(build, cwd=ROOT, check=True)
        for dtype in filter(settings.cases.search, ("uint8", "uint16", "float32")):
            with tempfile.TemporaryDirectory(dir=ROOT / "build") as name:
                folder = Path(name)
                (folder / "plugins").mkdir()
                shutil.copy(ROOT / "build/java/imagej/lichen_imagej.jar", folder / "plugins")
                scenes.write_scene(folder / "scene.tif", HEIGHT, WIDTH, dtype)
                times = time_commands(folder, settings.rounds)
                ours, theirs = (tifffile.imread(folder / f"{title}.tif") for title in COMMANDS)
                # Floats are summed in another order.
                if not np.allclose(ours, theirs, rtol=0, atol=1e-3):
                    raise CheckError(f"Sobel of {dtype} differs from Find Edges")
            figures = {
                title: spread([time / 1000 for time in times[place :: len(COMMANDS)]])
                for place, title in enumerate(COMMANDS)
            }
            yield Result(dtype, f"{WIDTH}x{HEIGHT}, {dtype}", THREADS, figures)

    def markdown(self, results: list[Result]) -> str:
        rows = [
            [
                result.title,
                *(tables.milliseconds(result.figures[title]) for title in COMMANDS),
                tables.speed([result], PEER),
            ]
            for result in results
        ]
        return tables.table(["Sobel", "lichen, ms", "Find Edges, ms", "Against Find Edges"], rows)
