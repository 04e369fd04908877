"""Filters over a large image in memory, beside OpenCV, Orfeo ToolBox and scikit-image."""

import math
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path
from timeit import timeit

import numpy as np

from bench import page, scenes, tables
from bench.agreement import CheckError
from bench.engines import Lichen
from bench.parts.part import Part
from bench.results import Result, Settings, spread

HEIGHT, WIDTH = 8000, 15000
THREADS = 2
SIGMA = 4
CROP = 1500
PSF_SIDE, ITERATIONS = 31, 10
PAGE = page.PAGE.with_name("image-performance.md")


def seconds_of(work: Callable[[], object]) -> float:
    return timeit(work, number=1)


def require_near(subject: str, ours: np.ndarray, theirs: np.ndarray, allowed: float) -> None:
    error = float(np.abs(ours.astype(np.float32) - theirs).max())
    if not error <= allowed:
        raise CheckError(
            f"{subject}: lichen is {error:.3g} from the peer, and {allowed} is allowed"
        )


def beside_opencv(name: str, dtype: str, rounds: int) -> Result:
    import lichen.image

    from bench import opencv_filters

    image = scenes.scene(HEIGHT, WIDTH, dtype)
    ours, theirs = np.ones_like(image), np.ones_like(image)
    if name == "sobel":
        title = f"Sobel, {dtype}"
        run = partial(lichen.image.sobel, image, out=ours, threads=THREADS)
        ways = opencv_filters.sobel_ways(image, theirs, THREADS)
    else:
        accuracy = 0.002 if dtype == "uint8" else 0.0002
        taps = 2 * math.ceil(SIGMA * math.sqrt(-2 * math.log(accuracy))) + 1
        title = f"Gaussian, sigma {SIGMA}, {taps} taps, {dtype}"
        run = partial(lichen.image.gaussian, image, SIGMA, out=ours, threads=THREADS)
        ways = opencv_filters.gaussian_ways(image, theirs, SIGMA, taps, THREADS)
    best = min(ways, key=lambda way: min(seconds_of(way) for _ in range(3)))
    own, peers = zip(*((seconds_of(run), seconds_of(best)) for _ in range(rounds)), strict=True)
    # OpenCV rounds otherwise, and its Gaussian's tails are not tapered.
    require_near(title, ours, theirs, 2 if dtype == "uint8" else 0.01)
    return Result(name, title, THREADS, {Lichen.title: spread(own), "OpenCV": spread(peers)})


def time_orfeo(crop: np.ndarray, radius: int, bins: int) -> tuple[float, np.ndarray]:
    import tifffile

    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "in.tif"), Path(folder, "out.tif")
        tifffile.imwrite(source, crop)
        settings = {"xrad": radius, "yrad": radius, "nbbin": bins}
        command = ["otbcli_HaralickTextureExtraction", "-in", str(source), "-out", str(target)]
        command += [
            word for key, value in settings.items() for word in (f"-parameters.{key}", str(value))
        ]
        environment = os.environ | {"ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS": str(THREADS)}
        run = partial(subprocess.run, command, env=environment, check=True, capture_output=True)
        return seconds_of(run), tifffile.imread(target)


def beside_orfeo(radius: int, bins: int, rounds: int) -> Result:
    import lichen.image

    image = scenes.scene(HEIGHT, WIDTH, "uint8")
    ours = np.ones((HEIGHT, WIDTH, 8), np.float32)
    run = partial(lichen.image.haralick, image, radius, bins, out=ours, threads=THREADS)
    own, peers = [], []
    for _ in range(min(rounds, 2)):
        own.append(seconds_of(run))
        seconds, theirs = time_orfeo(image[:CROP, :CROP], radius, bins)
        starting, _ = time_orfeo(image[:16, :16], radius, bins)
        peers.append((seconds - starting) * image.size / CROP**2)
    title = f"Haralick, {2 * radius + 1}x{2 * radius + 1}, {bins} bins"
    inside = (slice(CROP - radius - 1),) * 2
    largest = np.abs(theirs).max(axis=(0, 1))
    require_near(title, ours[inside] / largest, theirs[inside] / largest, 1e-4)
    return Result(
        "haralick", title, THREADS, {Lichen.title: spread(own), "Orfeo ToolBox": spread(peers)}
    )


def beside_scikit_image() -> Result:
    import lichen.image
    from scipy import fft
    from skimage import restoration

    image = scenes.scene(HEIGHT, WIDTH, "float32") / 255
    bell = np.exp(-(np.linspace(-3, 3, PSF_SIDE, dtype=np.float32) ** 2) / 2)
    psf = np.outer(bell, bell) / bell.sum() ** 2
    ours, theirs = np.ones_like(image), np.ones_like(image)

    def run_peer() -> None:
        with fft.set_workers(THREADS):
            theirs[:] = restoration.richardson_lucy(image, psf, ITERATIONS, clip=False)

    run = partial(
        lichen.image.richardson_lucy,
        image,
        psf,
        ITERATIONS,
        edges="zero",
        start="half",
        out=ours,
        threads=THREADS,
    )
    figures = {
        Lichen.title: spread([seconds_of(run)]),
        "scikit-image": spread([seconds_of(run_peer)]),
    }
    title = f"Richardson-Lucy, {PSF_SIDE}x{PSF_SIDE}, {ITERATIONS} iterations"
    require_near(title, ours, theirs, 1e-4 * float(theirs.max()))
    return Result("richardson-lucy", title, THREADS, figures)


class Images(Part):
    page = PAGE

    def measure(self, settings: Settings) -> Iterator[Result]:
        rounds = settings.rounds
        races: list[tuple[str, Callable[[], Result]]] = [
            (name, partial(beside_opencv, name, dtype, rounds))
            for name in ("sobel", "gaussian")
            for dtype in ("uint8", "float32")
        ]
        races += [
            ("haralick", partial(beside_orfeo, *window, rounds)) for window in ((2, 8), (7, 32))
        ]
        races.append(("richardson-lucy", beside_scikit_image))
        return (race() for name, race in races if settings.cases.search(name))

    def markdown(self, results: list[Result]) -> str:
        rows = []
        for result in results:
            _, peer = result.figures
            times = map(tables.milliseconds, result.figures.values())
            rows.append([result.title, peer, *times, tables.speed([result], peer)])
        return tables.table(["Work", "Peer", "lichen, ms", "Peer, ms", "Against the peer"], rows, 2)

    def conditions(self, results: list[Result], rounds: int) -> str:
        peers = (
            f"OpenCV {version('opencv-python-headless')}, scikit-image {version('scikit-image')}"
        )
        machine = super().conditions(results, rounds)
        return f"{machine} The peers are {peers} and Debian's Orfeo ToolBox."
