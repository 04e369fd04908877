"""Races lichen against other engines on the suite, and checks that their outputs agree.

A run of every case, engine and default thread count also rewrites the figures in
docs/performance.md. Missing models are exported first.

examples:
  python -m bench
  python -m bench --published tflite
  python -m bench --cases 'resnet|minilm' --threads 1 --engines lichen onnxruntime --rounds 3
"""

import argparse
import re
import sys
from collections.abc import Sequence

from bench import report
from bench.agreement import CheckError
from bench.engines import ENGINES
from bench.published import PUBLISHED, TFLITE, published_model
from bench.race import race
from bench.suite import CASES, EXPORTERS, Case, exported_model

DEFAULT_THREADS = [1, 2]


def positive_integer(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected 1 or more, found {text}")
    return int(text)


def matching_cases(cases: Sequence[Case], pattern: str) -> list[Case]:
    try:
        matches = [case for case in cases if re.search(pattern, case.name, re.IGNORECASE)]
    except re.error as error:
        raise CheckError(f"--cases is not a regular expression: {error}") from error
    if not matches:
        raise CheckError(f"{pattern!r} matches none of {', '.join(case.name for case in cases)}")
    return matches


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m bench",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "--cases",
        default="",
        metavar="REGEX",
        help="choose among " + ", ".join(case.name for case in CASES),
    )
    parser.add_argument(
        "--published",
        choices=["onnx", "tflite"],
        help="race the models of that format in LICHEN_TEST_MODELS instead of the suite",
    )
    parser.add_argument(
        "--threads", type=positive_integer, nargs="+", default=DEFAULT_THREADS, help="default: 1 2"
    )
    parser.add_argument(
        "--engines",
        choices=ENGINES,
        nargs="+",
        help="the first is compared with the others; default: all that read the models",
    )
    parser.add_argument("--rounds", type=positive_integer, default=15, help="default: %(default)s")
    parser.add_argument(
        "--exporter", choices=EXPORTERS, default="dynamo", help="default: %(default)s"
    )
    parser.add_argument("--no-write", action="store_true", help="leave docs/performance.md alone")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    if arguments.published:
        section, source = arguments.published, "published models"
        listed = PUBLISHED if section == "onnx" else TFLITE
        names = ["lichen", "onnxruntime" if section == "onnx" else "ai-edge-litert"]
        cases = matching_cases(listed, arguments.cases)
        models = {case: published_model(case, section) for case in cases}
    else:
        section, names = "benchmark", ["lichen", "onnxruntime", "openvino"]
        source = f"batch 1, PyTorch's {arguments.exporter} exporter"
        cases = matching_cases(CASES, arguments.cases)
        models = {case: exported_model(case, arguments.exporter) for case in cases}
    engines = [ENGINES[name] for name in dict.fromkeys(arguments.engines or names)]

    results = []
    for threads in arguments.threads:
        for case, model in models.items():
            result = race(case, model, threads, engines, arguments.rounds)
            results.append(result)
            progress = (f"{each.title} {report.times(result.seconds[each])}" for each in engines)
            print(f"{case.name}, threads={threads}: {', '.join(progress)} ms", file=sys.stderr)

    figures = report.markdown(results, source, arguments.rounds)
    print(f"\n{figures}")
    is_full_run = not arguments.cases and not arguments.engines
    if is_full_run and arguments.threads == DEFAULT_THREADS and not arguments.no_write:
        report.write_page(section, figures)


if __name__ == "__main__":
    try:
        main()
    except CheckError as error:
        sys.exit(f"error: {error}")
