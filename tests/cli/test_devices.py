"""--device, lichen devices and lichen selftest, with an OpenCL device and without."""

import json
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from onnx import helper


@pytest.fixture
def no_loader(monkeypatch):
    monkeypatch.setenv("LICHEN_OPENCL_LIBRARY", "missing-loader.so")


def expected_of(model):
    return onnxruntime.InferenceSession(model).run(None, {"x": np.load("x.npy")})[0]


def test_devices_lists_the_cpu_and_then_opencl(lichen, monkeypatch):
    monkeypatch.setenv("LICHEN_THREADS", "3")
    report = lichen.json("devices")
    cpu, first, *_ = report["devices"]
    assert (cpu["name"], cpu["threads"]) == ("cpu", 3)
    assert f"instruction set: {cpu['instruction_set']}\n" in lichen.succeed("--version")[0]
    assert first["name"] == "opencl:0"
    assert 0 < first["local_bytes"] < first["largest_allocation"] <= first["memory_bytes"]
    assert "note" not in report
    text, _ = lichen.succeed("devices")
    assert all(word in text for word in ["opencl:0", first["product"], "local memory"])


def test_devices_says_why_there_is_none(lichen, no_loader):
    report = lichen.json("devices")
    assert [device["name"] for device in report["devices"]] == ["cpu"]
    assert "missing-loader.so" in report["note"]
    assert report["note"] in lichen.succeed("devices")[0]


@pytest.mark.parametrize("device", ["cpu", "opencl"])
def test_selftest_passes(lichen, device):
    (result,) = lichen.json("selftest", "--device", device)["devices"]
    assert result["name"].startswith(device)
    assert result["status"] == "pass"
    # The reference kernels compute in doubles, so no error at all means that they ran both times.
    assert 0 < result["worst_error"] < 1e-4


def test_selftest_catches_a_driver_that_computes_wrongly(lichen, monkeypatch):
    devices = lichen.json("devices")["devices"]
    (name,) = (each["name"] for each in devices if "Portable Computing" in each.get("driver", ""))
    monkeypatch.setenv("LICHEN_OPENCL_CACHE", "off")
    monkeypatch.setenv("POCL_EXTRA_BUILD_FLAGS", "-D_cl_tanh=_cl_sin")
    result = lichen.start("selftest", "--device", name)
    assert result.returncode == 1
    assert "fail: the map differs from the reference" in result.stdout.decode()
    assert f"the self-test failed on {name}" in result.stderr.decode()


def test_selftest_without_opencl_tests_the_cpu(lichen, no_loader):
    text, _ = lichen.succeed("selftest")
    assert text.count("pass: worst error") == 1
    assert "missing-loader.so" in text
    assert "missing-loader.so" in lichen.fail("selftest", "--device", "opencl")


@pytest.mark.parametrize("device", ["cpu", "opencl", "opencl:0", "auto"])
def test_run_gives_the_same_on_each_device(lichen, dense, device):
    found = lichen.output(dense, "-i", "x.npy", "--device", device)
    np.testing.assert_allclose(found, expected_of(dense), atol=1e-6)


def test_opencl_fails_for_a_missing_device(lichen, dense):
    assert "opencl:99" in lichen.fail("run", dense, "-i", "x.npy", "--device", "opencl:99")


def test_opencl_fails_without_a_loader(lichen, dense, no_loader):
    assert "missing-loader.so" in lichen.fail("run", dense, "-i", "x.npy", "--device", "opencl")


def test_auto_says_why_it_is_on_the_cpu(lichen, dense, no_loader):
    for verb in (["run"], ["bench", "--runs", 1]):
        _, notes = lichen.succeed(*verb, dense, "-i", "x.npy", "--device", "auto")
        assert notes.startswith("lichen: note: the CPU ran the model: ")
        assert "missing-loader.so" in notes


def test_check_takes_a_device(lichen, dense, monkeypatch):
    Path("test_data_set_0").mkdir()
    np.save("test_data_set_0/input_0.npy", np.load("x.npy"))
    np.save("test_data_set_0/output_0.npy", expected_of(dense))
    assert lichen.json("check", ".", "--device", "opencl")["passed"] == 1

    monkeypatch.setenv("LICHEN_OPENCL_LIBRARY", "missing-loader.so")
    (case,) = lichen.json("check", ".", "--device", "auto")["cases"]
    assert case["status"] == "pass" and "missing-loader.so" in case["fallback"]
    (case,) = json.loads(lichen.start("check", ".", "--device", "opencl", "--json").stdout)["cases"]
    assert case["status"] == "error" and "missing-loader.so" in case["message"]


def test_the_profile_shows_where_each_step_ran(lichen, dense):
    report = lichen.json("bench", dense, "--runs", 1, "--device", "opencl", "--profile")
    assert report["device"] == "opencl:0"
    assert {"upload", "download"} <= {step["kernel"] for step in report["steps"]}
    (product,) = (step for step in report["steps"] if step["flops"] == 2 * 4 * 6)
    assert product["device"] == "opencl:0" and "reason" not in product


def test_the_profile_says_why_a_step_is_on_the_cpu(lichen, save_model):
    model = save_model([helper.make_node("Exp", ["x"], ["y"])], {"x": (np.float64, [99])}, ["y"])
    arguments = ["bench", model, "--runs", 1, "--device", "opencl", "--profile"]
    (step,) = lichen.json(*arguments)["steps"]
    assert step["device"] == "cpu" and "float64" in step["reason"]
    assert f"on the CPU: {step['reason']}" in lichen.succeed(*arguments)[0]
