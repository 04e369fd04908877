"""Choosing a device. A process loads OpenCL once, so the tests without it start another."""

import multiprocessing
import os
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import lichen
import numpy as np
import pytest

from .tiny_models import arithmetic, arithmetic_feed, assert_arithmetic, cast

CPU, OPENCL = "CPUExecutionProvider", "OpenCLExecutionProvider"
ABSENT = (OPENCL, {"device_id": 99})
PATIENCE_SECONDS = 60

pytestmark = pytest.mark.filterwarnings("error::lichen.DeviceWarning")


def assert_runs_on(session, device):
    feed = arithmetic_feed(rows=50)
    assert_arithmetic(session.run(None, feed), feed)
    assert {step.device for step in session.profile(None, feed)} == {device}
    assert session.get_device() == device


def run_script(script, tmp_path, **environment):
    (tmp_path / "model.onnx").write_bytes(arithmetic())
    command = [sys.executable, "-c", f"import lichen\n{textwrap.dedent(script)}"]
    environment = os.environ | environment
    return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True, timeout=60)


def test_the_cpu_is_listed_first():
    cpu, first, *_ = lichen.devices()
    assert (cpu.name, cpu.instruction_set) == ("cpu", lichen.instruction_set())
    assert first.name == "opencl:0" and first.product and first.largest_allocation > 0
    assert sorted(lichen.get_available_providers()) == [CPU, OPENCL]


@pytest.mark.parametrize(
    "arguments",
    [
        {"providers": [OPENCL]},
        {"providers": [OPENCL, CPU]},
        {"providers": [(OPENCL, {"device_id": 0})]},
        {"providers": [OPENCL, CPU], "provider_options": [{"device_id": "0"}, {}]},
        {"sess_options": lichen.SessionOptions(device="opencl")},
        {"sess_options": lichen.SessionOptions(device="opencl:0"), "providers": [CPU]},
    ],
)
def test_ways_to_choose_opencl(arguments):
    session = lichen.InferenceSession(arithmetic(), **arguments)
    assert_runs_on(session, "opencl:0")
    assert session.get_providers() == [OPENCL, CPU]
    assert session.get_provider_options() == {OPENCL: {"device_id": "0"}, CPU: {}}
    assert session.get_device_note() is None


def test_the_first_provider_decides():
    assert_runs_on(lichen.InferenceSession(arithmetic(), providers=[CPU, OPENCL]), "cpu")


def test_a_missing_device_raises_if_it_is_the_only_one():
    with pytest.raises(lichen.DeviceError, match="opencl:99"):
        lichen.InferenceSession(arithmetic(), providers=[ABSENT])


def test_the_cpu_takes_over_from_a_missing_device():
    with pytest.warns(lichen.DeviceWarning, match="opencl:99") as caught:
        session = lichen.InferenceSession(arithmetic(), providers=[ABSENT, CPU])
    assert caught[0].filename == __file__
    assert session.get_providers() == [CPU]
    assert_runs_on(session, "cpu")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"providers": [(OPENCL, {"device_id": -1})]}, "device_id is -1"),
        ({"providers": [(OPENCL, {"device": 0})]}, "no option 'device'"),
        ({"sess_options": lichen.SessionOptions(device="gpu")}, "the device is 'gpu'"),
    ],
)
def test_a_wrong_choice_is_refused(arguments, cause):
    with pytest.raises(lichen.ArgumentError, match=cause):
        lichen.InferenceSession(arithmetic(), **arguments)


def test_a_step_says_why_it_is_on_the_cpu():
    session = lichen.InferenceSession(cast(np.float64, np.int32), providers=[OPENCL])
    (step,) = session.profile(None, {"x": np.arange(99.0)})
    assert step.device == "cpu" and "float64" in step.reason


def test_threads_share_a_session_on_the_device():
    session = lichen.InferenceSession(arithmetic(), providers=[OPENCL])
    feeds = [arithmetic_feed(rows=40 + seed % 5, seed=seed) for seed in range(40)]
    with ThreadPoolExecutor(4) as threads:
        results = threads.map(lambda feed: session.run(None, feed), feeds)
    for result, feed in zip(results, feeds, strict=True):
        assert_arithmetic(result, feed)


def test_without_a_loader_only_the_cpu_is_left(tmp_path):
    script = """
        session = lichen.InferenceSession("model.onnx", lichen.SessionOptions(device="auto"))
        print(lichen.get_available_providers(), len(lichen.devices()), session.get_device())
        print(session.get_device_note())
    """
    facts, note = run_script(script, tmp_path, LICHEN_OPENCL_LIBRARY="missing.so").splitlines()
    assert facts == f"{[CPU]} 1 cpu"
    assert "missing.so" in note


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_opencl_is_loaded_only_when_asked_for(tmp_path):
    script = """
        lichen.InferenceSession("model.onnx", providers=["CPUExecutionProvider"]).get_providers()
        print("libOpenCL" in open("/proc/self/maps").read())
        lichen.devices()
        print("libOpenCL" in open("/proc/self/maps").read())
    """
    assert run_script(script, tmp_path).split() == ["False", "True"]


def in_a_forked_child(check):
    child = multiprocessing.get_context("fork").Process(target=check, daemon=True)
    child.start()
    child.join(PATIENCE_SECONDS)
    assert child.exitcode == 0


def test_a_forked_child_is_refused_the_device():
    session = lichen.InferenceSession(arithmetic(), providers=[OPENCL])
    assert_runs_on(session, "opencl:0")

    def check():
        with pytest.raises(lichen.DeviceError, match="fork"):
            session.run(None, arithmetic_feed(rows=50))
        with pytest.raises(lichen.DeviceError, match="fork"):
            lichen.InferenceSession(arithmetic(), providers=[OPENCL])

    in_a_forked_child(check)
    assert_runs_on(session, "opencl:0")


def test_the_cpu_takes_over_in_a_forked_child():
    session = lichen.InferenceSession(arithmetic(), providers=[OPENCL, CPU])
    assert_runs_on(session, "opencl:0")

    def check():
        with pytest.warns(lichen.DeviceWarning, match="fork") as caught:
            assert_runs_on(session, "cpu")
        assert [warning.filename for warning in caught] == [__file__]
        assert session.get_providers() == [CPU]

    in_a_forked_child(check)
    assert_runs_on(session, "opencl:0")
