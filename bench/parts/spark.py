"""Spark jobs with the transformer, in turns with the bare library in the same JVM."""

import os
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from statistics import median

import cpuinfo

from bench import tables
from bench.parts.part import Part
from bench.results import Result, Settings, spread
from bench.suite import CASES, ROOT, exported_model

BUILT = ROOT / "build" / "java" / "spark"
BARE = "Bare library"
COLUMNS = {"image": "Image column", "vector": "Vector column", "array": "`array<float>` column"}
OPENED_PACKAGES = ("java.lang", "java.lang.invoke", "java.nio", "java.util", "sun.nio.ch")


def build() -> str:
    """Gives the class path."""
    listing = BUILT / "classpath.txt"
    goals = ["package", "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"]
    options = ["--projects", "spark", "--also-make", "-DskipTests", f"-Dmdep.outputFile={listing}"]
    subprocess.run([ROOT / "scripts" / "java.sh", *options, *goals], check=True)
    return f"{BUILT / 'classes'}:{BUILT / 'test-classes'}:{listing.read_text()}"


def time_pictures(class_path: str, *arguments: object) -> dict[str, list[float]]:
    opens = [f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in OPENED_PACKAGES]
    command = ["java", "-Xmx2g", *opens, "-cp", class_path, "Throughput", *map(str, arguments)]
    environment = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1"}
    seconds = defaultdict(list)
    for line in subprocess.check_output(command, env=environment, text=True).splitlines():
        name, figure = line.split("\t")
        seconds[name].append(float(figure))
    return seconds


class Spark(Part):
    page = ROOT / "docs" / "spark.md"

    def measure(self, settings: Settings) -> Iterator[Result]:
        for case in settings.chosen_cases(case for case in CASES if case.name == "resnet18"):
            model, class_path = exported_model(case, settings.exporter), build()
            for threads in settings.threads:
                seconds = time_pictures(class_path, model, threads, settings.rounds)
                bare = min(
                    (each for name, each in seconds.items() if name not in COLUMNS), key=median
                )
                figures = {title: spread(seconds[name]) for name, title in COLUMNS.items()}
                yield Result(case.name, case.title, threads, {BARE: spread(bare), **figures})

    def markdown(self, results: list[Result]) -> str:
        header = ["Pictures a second", *(tables.threads_title(each.threads) for each in results)]
        rows = [[title, *(rate(each, title) for each in results)] for title in results[0].figures]
        return tables.table(header, rows)

    def conditions(self, results: list[Result], rounds: int) -> str:
        return f"{cpuinfo.get_cpu_info()['brand_raw']}; medians of {rounds} rounds."


def rate(result: Result, title: str) -> str:
    seconds = result.figures[title]["median"]
    share = "" if title == BARE else f" (**{result.figures[BARE]['median'] / seconds:.0%}**)"
    return f"{1 / seconds:.1f}{share}"
