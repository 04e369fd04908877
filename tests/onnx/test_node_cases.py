"""ONNX's own node and model cases, which its runner puts through lichen.backend."""

import warnings
from pathlib import Path

import lichen
import lichen.backend
import onnx
import pytest
from onnx.backend.test import BackendTest
from onnx.backend.test.loader import load_model_tests

from ..support import CACHE

# The onnx package no longer has the models from PyTorch. scripts/setup.sh gets one that did.
RETIRED_DATA = CACHE / "retired-onnx/onnx/backend/test/data"
RETIRED_KINDS = ["pytorch-converted", "pytorch-operator"]


def read_known_failures():
    lines = Path(__file__).with_name("known_failures.txt").read_text().splitlines()
    return dict(line.split(": ", 1) for line in lines if line and not line.startswith("#"))


class SeededBackend(lichen.backend.Backend):
    """Unseeded, a case that draws ten random bits would pass now and then."""

    @classmethod
    def prepare(cls, model, device="CPU", **kwargs):
        return super().prepare(model, device, options=lichen.SessionOptions(seed=1))


def collect_cases():
    """Returns each case with the runner's test of it. The "real" kind downloads, so is left out."""
    # Some cases overflow or divide by zero on purpose.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        runner = BackendTest(SeededBackend)
    cases = load_model_tests(kind="node") + load_model_tests(kind="simple")
    for kind in RETIRED_KINDS if RETIRED_DATA.exists() else []:
        for case in load_model_tests(str(RETIRED_DATA), kind):
            runner._add_model_test(case, "Retired")
            cases.append(case)
    tests = runner.tests
    return {case.name: (case, tests(f"{case.name}_cpu")) for case in cases}


def operators_in(graph):
    for node in graph.node:
        yield node.op_type
        for attribute in node.attribute:
            yield from operators_in(attribute.g)


def operators_of(case):
    return set(operators_in((case.model or onnx.load(Path(case.model_dir, "model.onnx"))).graph))


KNOWN_FAILURES = read_known_failures()
CASES = collect_cases()
OPERATORS = {name: operators_of(case) for name, (case, _) in CASES.items()}


def with_operator(name):
    """Lets `-k AffineGrid` find test_affine_grid_2d."""
    return "-".join([name, *OPERATORS[name]]) if len(OPERATORS[name]) == 1 else name


@pytest.mark.parametrize("name", sorted(CASES), ids=with_operator)
def test_case(name):
    _, test = CASES[name]
    missing = OPERATORS[name] & KNOWN_FAILURES.keys()
    if missing:
        with pytest.raises(lichen.UnsupportedError) as refusal:
            test.debug()
        assert f"has {len(missing)} unsupported operator" in str(refusal.value)
        assert all(f" {operator} (" in str(refusal.value) for operator in missing)
    elif name in KNOWN_FAILURES:
        with pytest.raises((lichen.Error, AssertionError, TypeError)):
            test.debug()
    else:
        test.debug()


def test_the_models_from_pytorch_are_among_the_cases():
    assert {"test_Conv2d", "test_operator_addmm"} <= CASES.keys(), "run scripts/setup.sh test"


def test_known_failures_name_only_cases_and_operators_that_exist():
    assert KNOWN_FAILURES.keys() - CASES.keys() - set().union(*OPERATORS.values()) == set()


def test_at_least_98_percent_of_the_node_cases_pass():
    names = [case.name for case in load_model_tests(kind="node")]
    failing = [name for name in names if ({name} | OPERATORS[name]) & KNOWN_FAILURES.keys()]
    assert len(failing) <= 0.02 * len(names), f"{len(failing)} of {len(names)} are known to fail"
    print(f"{len(names) - len(failing)} of {len(names)} node cases pass")
