"""Sobel from TIFF to TIFF, beside libvips; and the same at ten times the pixels."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bench import scenes, tables
from bench.engines import Lichen
from bench.parts import images
from bench.parts.images import HEIGHT, THREADS, WIDTH
from bench.parts.part import Part
from bench.results import Result, Settings, spread
from bench.suite import ROOT

PEER = "libvips"
BUDGET = "64M"
# By name: the height, the width and the type.
SCENES = {
    "uint8": (HEIGHT, WIDTH, "uint8"),
    "float32": (HEIGHT, WIDTH, "float32"),
    "tenfold": (HEIGHT * 5, WIDTH * 2, "uint8"),
}


def measured(command: list[str]) -> tuple[float, float]:
    """Seconds and MiB."""
    words = [sys.executable, "-m", "bench.measured_run", *command]
    seconds, peak = subprocess.check_output(words, cwd=ROOT, text=True).split()[-2:]
    return float(seconds), int(peak) / 1024


def require_right(source: Path, target: Path) -> None:
    import lichen.image
    import tifffile

    expected = lichen.image.sobel(tifffile.memmap(source, mode="r")[-1001:])[1:]
    images.require_near("the file", np.asarray(tifffile.imread(target))[-1000:], expected, 0)


class ImageFiles(Part):
    page = images.PAGE

    def measure(self, settings: Settings) -> Iterator[Result]:
        for name, (height, width, dtype) in SCENES.items():
            if not settings.cases.search(name):
                continue
            with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder:
                source, target = Path(folder, "in.tif"), Path(folder, "out.tif")
                scenes.write_scene(source, height, width, dtype)
                files = [str(source), str(target)]
                ours = [str(ROOT / "build/release/lichen"), "filter", "sobel", *files]
                commands = {
                    PEER: ["vips", "sobel", *files, f"--vips-concurrency={THREADS}"],
                    Lichen.title: [*ours, "--threads", str(THREADS), "--memory", BUDGET],
                }
                runs: dict[str, list[tuple[float, float]]] = {title: [] for title in commands}
                for _ in range(min(settings.rounds, 3)):
                    for title, command in commands.items():
                        target.unlink(missing_ok=True)
                        runs[title].append(measured(command))
                require_right(source, target)
            for place, quantity in enumerate(("seconds", "MiB")):
                figures = {key: spread([run[place] for run in runs[key]]) for key in runs}
                yield Result(name, f"{width}x{height}, {dtype}", THREADS, figures, quantity)

    def markdown(self, results: list[Result]) -> str:
        rows = [
            [
                time.title,
                *(tables.milliseconds(time.figures[each]) for each in (Lichen.title, PEER)),
                tables.speed([time], PEER),
                *(f"{peak.figures[each]['median']:.0f}" for each in (Lichen.title, PEER)),
            ]
            for time, peak in zip(results[::2], results[1::2], strict=True)
        ]
        header = [
            "Sobel",
            "lichen, ms",
            "libvips, ms",
            "Against libvips",
            "lichen, MiB",
            "libvips, MiB",
        ]
        return tables.table(header, rows)

    def conditions(self, results: list[Result], rounds: int) -> str:
        peer = subprocess.check_output(["vips", "--version"], text=True).strip()
        return f"{super().conditions(results, min(rounds, 3))} The peer is {peer}."
