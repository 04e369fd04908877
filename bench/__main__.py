"""Measures lichen beside other engines, and checks that their outputs agree.

A part that runs with the default cases, threads, peers and exporter keeps its results in
build/bench and rewrites its section of the manual. Missing models are exported first.

examples:
  python -m bench
  python -m bench int8 startup
  python -m bench suite --cases 'resnet|minilm' --threads 1 --peers onnxruntime --rounds 3
"""

import argparse
import re
import sys
from dataclasses import replace

from bench import chart, page, published, results, summary
from bench.agreement import CheckError
from bench.engines import ENGINES, Lichen
from bench.opencl_engines import chosen_device
from bench.parts.catalogue import NEED_PUBLISHED_MODELS, PARTS
from bench.results import Record, Settings
from bench.suite import EXPORTERS

PEERS = [name for name in ENGINES if name != Lichen.package]
DEFAULTS = Settings(
    cases=re.compile("", re.IGNORECASE),
    threads=list(summary.THREADS),
    peers=[ENGINES[name] for name in PEERS],
    rounds=10,
    exporter="dynamo",
)


def positive_integer(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected 1 or more, found {text}")
    return int(text)


def regular_expression(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text, re.IGNORECASE)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"not a regular expression: {error}") from error


def part_name(text: str) -> str:
    if text not in PARTS:
        raise argparse.ArgumentTypeError(f"expected one of {', '.join(PARTS)}, found {text}")
    return text


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m bench",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("parts", nargs="*", type=part_name, metavar="PART", help=f"default: {' '.join(PARTS)}")
    add(
        "--cases",
        type=regular_expression,
        default=DEFAULTS.cases,
        metavar="REGEX",
        help="in the parts that have several models, those whose names match",
    )
    add(
        "--threads", type=positive_integer, nargs="+", default=DEFAULTS.threads, help="default: 1 2"
    )
    add("--peers", choices=PEERS, nargs="*", default=PEERS, help="default: all that a part has")
    add("--rounds", type=positive_integer, default=DEFAULTS.rounds, help="default: %(default)s")
    add("--exporter", choices=EXPORTERS, default=DEFAULTS.exporter, help="default: %(default)s")
    writing = parser.add_mutually_exclusive_group()
    writing.add_argument("--no-write", action="store_true", help="only print the figures")
    writing.add_argument("--redraw", action="store_true", help="write the kept results again")
    return parser.parse_args()


def available_parts() -> list[str]:
    causes: dict[str, str] = {}
    if not published.FOLDER:
        causes |= dict.fromkeys(NEED_PUBLISHED_MODELS, "LICHEN_TEST_MODELS is not set")
    if chosen_device() is None:
        causes["opencl"] = "there is no OpenCL device"
    for name, cause in causes.items():
        print(f"Leaving out {name}: {cause}.", file=sys.stderr)
    return [name for name in PARTS if name not in causes]


def measure(name: str, settings: Settings) -> Record:
    measured = []
    for result in PARTS[name].measure(settings):
        figures = ", ".join(f"{key} {each['least']:.4g}" for key, each in result.figures.items())
        progress = f"{name}: {result.name}, threads={result.threads}: {figures} {result.quantity}"
        print(progress, file=sys.stderr)
        measured.append(result)
    return Record(PARTS[name].conditions(measured, settings.rounds), measured)


def section(name: str, record: Record) -> str:
    return f"{record.conditions}\n\n{PARTS[name].markdown(record.results)}"


def write_page(names: list[str]) -> None:
    """Rewrites the sections of these parts, and what is drawn from several."""
    records = {name: results.load(name) for name in PARTS if results.path_of(name).exists()}
    for name in records.keys() & names:
        page.write_section(PARTS[name].page, name, section(name, records[name]))
        if name == "suite":
            chart.draw(records[name].results, page.CHART)
    # Part of a summary must not replace a whole one.
    if records.keys() >= {name for name, part in PARTS.items() if part.page == page.PAGE}:
        page.write_section(page.PAGE, "summary", summary.markdown(records))


def run(names: list[str], settings: Settings, may_write: bool) -> None:
    is_standard = replace(settings, rounds=DEFAULTS.rounds) == DEFAULTS
    records = {}
    for name in names:
        record = measure(name, settings)
        if not record.results:
            continue
        records[name] = record
        print(f"\n## {name}\n\n{section(name, record)}\n", flush=True)
        if is_standard and may_write:
            results.save(name, record)
            write_page([name])
    if not records:
        raise CheckError(f"{settings.cases.pattern!r} matches no model of {', '.join(names)}")
    if is_standard and any(PARTS[name].page == page.PAGE for name in records):
        print(f"## summary of this run\n\n{summary.markdown(records)}")


def main() -> None:
    arguments = parse_arguments()
    if arguments.redraw:
        write_page(arguments.parts or list(PARTS))
        return
    peers = [ENGINES[name] for name in PEERS if name in arguments.peers]
    settings = Settings(
        arguments.cases, arguments.threads, peers, arguments.rounds, arguments.exporter
    )
    run(arguments.parts or available_parts(), settings, may_write=not arguments.no_write)


if __name__ == "__main__":
    try:
        main()
    except CheckError as error:
        sys.exit(f"error: {error}")
