"""The official node cases of the installed onnx package, at their own tolerances."""

import warnings
from pathlib import Path

import lichen
import numpy as np
import onnx
import pytest
from onnx import numpy_helper
from onnx.backend.test.case.node import collect_testcases
from onnx.backend.test.runner import Runner


def read_known_failures():
    lines = Path(__file__).with_name("known_failures.txt").read_text().splitlines()
    return dict(line.split(": ", 1) for line in lines if line and not line.startswith("#"))


def collect_cases():
    # Some cases overflow or divide by zero on purpose.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return {case.name: case for case in collect_testcases()}


KNOWN_FAILURES = read_known_failures()
CASES = collect_cases()


def operators_in(graph):
    for node in graph.node:
        yield node.op_type
        for attribute in node.attribute:
            yield from operators_in(attribute.g)


def as_array(value):
    if isinstance(value, onnx.TensorProto):
        return numpy_helper.to_array(value)
    return np.asarray(value) if isinstance(value, np.generic) else value


def run_case(case):
    session = lichen.InferenceSession(case.model.SerializeToString())
    names = [declared.name for declared in case.model.graph.input]
    for inputs, outputs in case.data_sets:
        results = session.run(None, dict(zip(names, map(as_array, inputs), strict=True)))
        expected = [as_array(output) for output in outputs]
        Runner.assert_similar_outputs(expected, results, rtol=case.rtol, atol=case.atol)


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    case = CASES[name]
    missing = set(operators_in(case.model.graph)) & KNOWN_FAILURES.keys()
    if missing:
        with pytest.raises(lichen.UnsupportedError) as refusal:
            run_case(case)
        assert f"has {len(missing)} unsupported operator" in str(refusal.value)
        assert all(f" {operator} (" in str(refusal.value) for operator in missing)
    elif name in KNOWN_FAILURES:
        with pytest.raises((lichen.Error, AssertionError)):
            run_case(case)
    else:
        run_case(case)


def test_known_failures_name_only_cases_and_operators_that_exist():
    operators = {name for case in CASES.values() for name in operators_in(case.model.graph)}
    assert KNOWN_FAILURES.keys() - CASES.keys() - operators == set()
