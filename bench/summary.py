"""The table of targets, each judged from the results of one or more parts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from bench import tables
from bench.engines import OnnxRuntime
from bench.parts import gemm, overhead, startup
from bench.parts.latency import FASTEST
from bench.results import Record, Result

THREADS = (1, 2)


@dataclass(frozen=True)
class Target:
    measure: str
    goal: str
    parts: tuple[str, ...]
    describe: Callable[[list[Result]], str]
    only: str | None = None  # The name of the one result that counts.

    def cell(self, records: Mapping[str, Record], threads: int) -> str:
        if not records.keys() >= set(self.parts):
            return "not run"
        results = [
            result
            for part in self.parts
            for result in records[part].results
            if result.threads == threads and self.only in (None, result.name)
        ]
        return self.describe(results) if results else ""


def mean(peer: str | None, results: list[Result]) -> str:
    return f"{tables.mean_advantage(results, peer):.2f}x"


def lowest(peer: str | None, results: list[Result]) -> str:
    worst = min(results, key=lambda result: result.advantage(peer))
    return f"{worst.advantage(peer):.2f}x, {worst.title}"


def share_of_peak(results: list[Result]) -> str:
    return f"{results[0].advantage(gemm.PEAK):.1%}"


def cost(results: list[Result]) -> str:
    return overhead.cell(results[0])


over_onnx_runtime = partial(mean, OnnxRuntime.title)
over_fastest = partial(mean, FASTEST)
SUITE = ("suite",)
BEYOND_SUITE = ("more", "onnx", "tflite", "tflite-int8")

TARGETS = (
    Target("Float suite against ONNX Runtime", "1.35x", SUITE, over_onnx_runtime),
    Target("- the lowest", "1.0x", SUITE, partial(lowest, OnnxRuntime.title)),
    Target("- U-Net", "2.0x on one thread", SUITE, over_onnx_runtime, only="unet"),
    Target("- ResNet-18", "1.5x on one thread", SUITE, over_onnx_runtime, only="resnet18"),
    Target("- ResNet-50", "1.2x on one thread", SUITE, over_onnx_runtime, only="resnet50"),
    Target("Float suite against each model's fastest peer", "1.2x", SUITE, over_fastest),
    Target("- the lowest", "0.95x", SUITE, partial(lowest, FASTEST)),
    Target(
        "More architectures and published models, against ONNX Runtime or LiteRT",
        "1.15x",
        BEYOND_SUITE,
        over_fastest,
    ),
    Target("- the lowest", "0.9x", BEYOND_SUITE, partial(lowest, FASTEST)),
    Target("int8 against the fastest exact peer", "1.0x", ("int8", "tflite-int8"), over_fastest),
    Target("1024-cubed GEMM, share of the FMA peak", "90%", ("gemm",), share_of_peak),
    Target("DistilGPT-2 against ONNX Runtime", "1.1x", ("generation",), over_onnx_runtime),
    Target(
        "Process start to first result, of ONNX Runtime's",
        "at most 0.5x",
        ("startup",),
        partial(startup.mean_share, quantity="milliseconds"),
    ),
    Target(
        "Peak memory, of ONNX Runtime's",
        "at most 0.8x",
        ("startup",),
        partial(startup.mean_share, quantity="mebibytes"),
    ),
    Target("One call on a one-node model, from C", "under 1 µs", ("overhead",), cost, only="call"),
    Target("An idle session", "no CPU use", ("overhead",), cost, only="idle"),
    Target("A 1 ms model, ten times a second", "under 5%", ("overhead",), cost, only="paced"),
    Target("The shared library", "under 3 MB", ("overhead",), cost, only="size"),
)


def markdown(records: Mapping[str, Record]) -> str:
    rows = [
        [target.measure, target.goal, *(target.cell(records, threads) for threads in THREADS)]
        for target in TARGETS
    ]
    return tables.table(["Measure", "Target", *map(tables.threads_title, THREADS)], rows, labels=4)
