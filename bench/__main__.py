"""Races lichen against other engines on the suite, and checks that their outputs agree.

A run of every case, engine and default thread count also rewrites the figures in
docs/performance.md. Missing models are exported first.

examples:
  python -m bench
  python -m bench --cases 'resnet|minilm' --threads 1 --engines lichen onnxruntime --rounds 3
"""

import argparse
import re
import sys

from bench import report
from bench.agreement import CheckError
from bench.engines import ENGINES
from bench.race import race
from bench.suite import CASES, EXPORTERS, Case, exported_model

DEFAULT_THREADS = [1, 2]


def positive_integer(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected 1 or more, found {text}")
    return int(text)


def matching_cases(pattern: str) -> list[Case]:
    try:
        cases = [case for case in CASES if re.search(pattern, case.name, re.IGNORECASE)]
    except re.error as error:
        raise argparse.ArgumentTypeError(f"not a regular expression: {error}") from error
    if not cases:
        names = ", ".join(case.name for case in CASES)
        raise argparse.ArgumentTypeError(f"{pattern!r} matches none of {names}")
    return cases


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m bench",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "--cases",
        type=matching_cases,
        default=list(CASES),
        metavar="REGEX",
        help="choose among " + ", ".join(case.name for case in CASES),
    )
    parser.add_argument(
        "--threads", type=positive_integer, nargs="+", default=DEFAULT_THREADS, help="default: 1 2"
    )
    parser.add_argument(
        "--engines",
        choices=ENGINES,
        nargs="+",
        default=list(ENGINES),
        help="the first is compared with the others; default: all",
    )
    parser.add_argument("--rounds", type=positive_integer, default=5, help="default: %(default)s")
    parser.add_argument(
        "--exporter", choices=EXPORTERS, default="dynamo", help="default: %(default)s"
    )
    parser.add_argument("--no-write", action="store_true", help="leave docs/performance.md alone")
    return parser.parse_args()


def is_full_run(arguments: argparse.Namespace) -> bool:
    return bool(
        arguments.cases == list(CASES)
        and arguments.engines == list(ENGINES)
        and arguments.threads == DEFAULT_THREADS
    )


def main() -> None:
    arguments = parse_arguments()
    engines = [ENGINES[name] for name in dict.fromkeys(arguments.engines)]
    models = {case: exported_model(case, arguments.exporter) for case in arguments.cases}

    results = []
    for threads in arguments.threads:
        for case, model in models.items():
            result = race(case, model, threads, engines, arguments.rounds)
            results.append(result)
            progress = (f"{each.title} {report.times(result.seconds[each])}" for each in engines)
            print(f"{case.name}, threads={threads}: {', '.join(progress)} ms", file=sys.stderr)

    figures = report.markdown(results, arguments.exporter, arguments.rounds)
    print(f"\n{figures}")
    if is_full_run(arguments) and not arguments.no_write:
        report.write_page(figures)


if __name__ == "__main__":
    try:
        main()
    except CheckError as error:
        sys.exit(f"error: {error}")
