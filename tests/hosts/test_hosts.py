"""The shared library at LICHEN_LIBRARY gives ONNX Runtime's answer in awkward processes."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import onnxruntime
import pytest
from onnx import numpy_helper

HERE = Path(__file__).resolve().parent
FILES = ["./liblichen.so", "model.onnx", "x.npy"]
THREADS = 3

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the hosts use /proc and chroot")


class Stage:
    """A folder with the hosts, the library, and a model large enough to share among threads."""

    def __init__(self, folder):
        self.folder = folder
        shutil.copy(os.environ["LICHEN_LIBRARY"], folder / "liblichen.so")
        for name in ("forks", "once", "reloads"):
            flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", "-I", HERE.parents[1] / "include"]
            sources = [HERE / f"{name}.c", HERE / "host.c"]
            output = ["-o", folder / name, "-pthread", "-ldl"]
            subprocess.run(["cc", *flags, *sources, *output], check=True)

        model = onnx.parser.parse_model("""
            <ir_version: 10, opset_import: ["": 21]>
            layers (float[32, 1024] x) => (float[32, 2] y) {
                hidden = MatMul(x, first)
                active = Relu(hidden)
                y = MatMul(active, second)
            }
        """)
        random = np.random.default_rng(0)
        for name, shape in {"first": (1024, 1024), "second": (1024, 2)}.items():
            weights = random.standard_normal(shape, np.float32)
            model.graph.initializer.append(numpy_helper.from_array(weights, name))
        onnx.save(model, folder / "model.onnx")
        x = random.standard_normal((32, 1024), np.float32)
        np.save(folder / "x.npy", x)
        oracle = onnxruntime.InferenceSession(folder / "model.onnx")
        self.expected = oracle.run(None, {"x": x})[0].ravel()

    def start(self, *command, **variables):
        """Checks each result that the command prints. Returns those lines, and then the others."""
        environment = {**os.environ, "ORT_DISABLE_TELEMETRY": "1", **variables}
        environment.pop("LICHEN_THREADS", None)
        output = subprocess.check_output(
            list(map(str, command)), cwd=self.folder, env=environment, timeout=600
        )
        lines = [json.loads(line) for line in output.splitlines()]
        runs = [line for line in lines if "y" in line]
        tolerance = 1e-4 * np.abs(self.expected).max()
        for run in runs:
            np.testing.assert_allclose(run["y"], self.expected, rtol=0, atol=tolerance)
        return runs, [line for line in lines if "y" not in line]


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    return Stage(tmp_path_factory.mktemp("hosts"))


def test_forked_children_run_with_threads_of_their_own(stage):
    runs, _ = stage.start("./forks", *FILES, "cpu", THREADS)
    children = [run for run in runs if run["label"] != "parent"]
    assert Counter(run["label"] for run in children) == {
        "child before any run": 1,
        "child of idle threads": 1,
        "child of running threads": 25,
        "child of a first run": 25,
    }
    assert {run["threads"] for run in children} == {THREADS}


def test_taskset_limits_the_threads(stage):
    processor = max(os.sched_getaffinity(0))
    (run,), _ = stage.start("taskset", "-c", processor, "./once", *FILES, "cpu", 0)
    assert (run["allowed"], run["threads"]) == (1, 1)


def test_more_threads_than_taskset_allows_still_finish(stage):
    processor = max(os.sched_getaffinity(0))
    (run,), _ = stage.start("taskset", "-c", processor, "./once", *FILES, "cpu", THREADS)
    assert run["threads"] == THREADS


@pytest.fixture(scope="module")
def chroot(stage):
    """The command that enters the stage, which then holds the C runtime and nothing more."""
    listing = subprocess.check_output(["ldd", "once", FILES[0]], cwd=stage.folder, text=True)
    for path in set(re.findall(r"(/\S+) \(0x", listing)):
        copy = stage.folder / Path(path).relative_to("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)

    refusals = []
    for command in (["unshare"], ["unshare", "--map-root-user"]):
        # Changing the root to itself needs the same right as changing it to anything else.
        trial = subprocess.run([*command, "--root=/", "true"], capture_output=True, text=True)
        if trial.returncode == 0:
            return [*command, f"--root={stage.folder}", "--wd=/"]
        refusals.append(trial.stderr.strip())
    pytest.skip(f"neither chroot nor a user namespace is allowed: {'; '.join(refusals)}")


@pytest.mark.parametrize(("device", "threads"), [("cpu", 0), ("cpu", THREADS), ("auto", 0)])
def test_a_bare_chroot(stage, chroot, device, threads):
    (run,), _ = stage.start(*chroot, "/once", *FILES, device, threads)
    assert run["threads"] == -1, "/proc is there"
    assert run["device"] == "cpu"
    # No cgroup's quota can be read there.
    assert run["allowed"] == (threads or len(os.sched_getaffinity(0)))


@pytest.mark.parametrize("device", ["cpu", "opencl"])
def test_loading_and_unloading_leaves_nothing(stage, device):
    runs, holdings = stage.start(
        "./reloads",
        *FILES,
        device,
        THREADS,
        OCL_ICD_VENDORS="pocl.icd",
        # Blocks that glibc keeps for each thread would count as in use.
        GLIBC_TUNABLES="glibc.malloc.tcache_count=0:glibc.malloc.arena_max=1",
    )
    assert len(runs) == len(holdings) == 120
    assert all(run["device"].startswith(device) for run in runs)

    # The first cycles fill the caches of the C runtime and the driver. A joined thread may still be
    # listed for a moment, so the least of ten cycles is compared with that of a hundred later.
    for resource in holdings[0]:
        early = min(held[resource] for held in holdings[10:20])
        late = min(held[resource] for held in holdings[110:])
        assert late <= early, resource
    if device == "cpu":
        assert min(run["threads"] for run in runs) == THREADS
        assert min(held["threads"] for held in holdings[110:]) == 1


@pytest.mark.parametrize("first", ["lichen", "onnxruntime"])
def test_beside_onnxruntime(stage, first):
    runs, _ = stage.start(sys.executable, HERE / "beside.py", *FILES, first)
    assert runs[0]["label"] == first
    assert Counter(run["label"] for run in runs) == {"lichen": 10, "onnxruntime": 10}
