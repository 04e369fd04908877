"""The published DL4J models that come with no output, on OpenCL against the CPU."""

import lichen

from bench.agreement import require_agreement
from tests.dl4j.test_dl4j_published import (
    MODELS,
    cases,
    declared_feed,
    example_of,
    open_published,
)
from tests.opencl.placement import OpenClSession


@cases([path for path in MODELS if not example_of(path)])
def test_gives_the_results_of_the_cpu(path, monkeypatch):
    on_cpu = open_published(path)
    feed = declared_feed(path, on_cpu)
    monkeypatch.setattr(lichen, "InferenceSession", OpenClSession)
    results = open_published(path).run(None, feed)
    for result, expected in zip(results, on_cpu.run(None, feed), strict=True):
        require_agreement(path.stem, result, expected)
