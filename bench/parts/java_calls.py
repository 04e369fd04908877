"""What a call from Java adds to the C call."""

import subprocess
from collections.abc import Iterator
from timeit import timeit

import numpy as np

from bench import probe, synthetic, tables
from bench.agreement import CheckError, require_agreement
from bench.engines import Lichen
from bench.parts.part import Part
from bench.results import FOLDER, Result, Settings, spread
from bench.suite import ROOT, Tensor

CALLS_PER_ROUND = 100_000
WARM_UP_ROUNDS = 5
JAR = ROOT / "build" / "java" / "core" / "lichen.jar"
TITLES = {"c": "C", "arrays": "Java, with arrays", "buffers": "Java, with direct buffers"}


def build_client() -> str:
    """Returns its class path."""
    build_jar = ["package", "--projects", "core", "--also-make", "-Dmaven.test.skip"]
    subprocess.run([ROOT / "scripts" / "java.sh", *build_jar], check=True)
    source = ROOT / "bench" / "java" / "Calls.java"
    subprocess.run(["javac", "-Xlint", "-Werror", "-cp", JAR, "-d", FOLDER, source], check=True)
    return f"{JAR}:{FOLDER}"


def seconds_in_java(client: subprocess.Popen[str], way: str, expected: Tensor) -> float:
    assert client.stdin is not None and client.stdout is not None
    print(way, CALLS_PER_ROUND, file=client.stdin, flush=True)
    answer = client.stdout.readline().split()
    if not answer:
        raise CheckError("the Java client has stopped")
    require_agreement("Relu", np.array([answer[1:]], np.float32), expected)
    return int(answer[0]) / 1e9


class JavaCalls(Part):
    def measure(self, settings: Settings) -> Iterator[Result]:
        tensor = synthetic.normal(1, 16, seed=0)
        model = synthetic.relu(tensor.shape)
        command = ["java", "-cp", build_client(), "Calls", str(model), *map(str, tensor.ravel())]
        seconds: dict[str, list[float]] = {way: [] for way in TITLES}
        with (
            probe.SerialSession(model) as session,
            subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
            ) as client,
        ):
            for _ in range(WARM_UP_ROUNDS + settings.rounds):
                seconds["c"].append(timeit(lambda: session.call(tensor, CALLS_PER_ROUND), number=1))
                for way in ["arrays", "buffers"]:
                    seconds[way].append(seconds_in_java(client, way, tensor.clip(min=0)))
        for way, title in TITLES.items():
            call = spread([1e6 * each / CALLS_PER_ROUND for each in seconds[way][WARM_UP_ROUNDS:]])
            yield Result(way, title, 1, {Lichen.title: call}, "microseconds")

    def markdown(self, results: list[Result]) -> str:
        in_c, *in_java = (result.figures[Lichen.title]["median"] for result in results)
        rows = [[results[0].title, f"{in_c:.2f} µs", ""]]
        for result, call in zip(results[1:], in_java, strict=True):
            rows.append([result.title, f"{call:.2f} µs", f"{call - in_c:.2f} µs"])
        return tables.table(["Called from", "One call", "Added to C's"], rows)
