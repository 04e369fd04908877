"""The arm64 releases run under qemu on the libc and libm of Android 6, which unidbg carries."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from ..samples import LENET, tflite_sample
from ..support import DIGITS, ROOT

HERE = Path(__file__).resolve().parent


@pytest.fixture(scope="module")
def probe(releases, tools, jdk, aar, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bionic")
    shutil.unpack_archive(tools / "unidbg-android.jar", folder, "zip")
    (archive,) = releases.glob("lichen-*-android-arm64.tar.gz")
    shutil.unpack_archive(archive, folder)

    warnings = ["-Wall", "-Wextra", "-Werror"]
    loader = ["aarch64-linux-gnu-gcc", "-O1", "-static", "-fno-stack-protector", HERE / "loader.c"]
    subprocess.run([*loader, *warnings, "-o", folder / "loader"], check=True)
    includes = [ROOT / "include", ROOT / "java/native/include", jdk / "include"]
    subprocess.run(
        ["clang-15", "--target=aarch64-linux-android24", "-fuse-ld=lld-15", "-shared", "-fPIC"]
        + ["-nostdlib", "-nostdlibinc", f"-isystem{ROOT / 'cmake/android/libc'}", *warnings]
        + [f"-I{path}" for path in includes]
        + [HERE / "probe.c", HERE / "java_machine.c", "-o", folder / "probe.so"],
        check=True,
    )
    libraries = [
        *(folder / "android/sdk23/lib64" / name for name in ["libdl.so", "libc.so", "libm.so"]),
        *folder.glob("lichen-*/lib/liblichen.so"),
        aar / "jni/arm64-v8a/liblichen_jni.so",
        folder / "probe.so",
    ]

    def start(*arguments, stdin=None, cpu="cortex-a76", **variables):
        return subprocess.run(
            ["qemu-aarch64", "-cpu", cpu, folder / "loader", *libraries, "--", *arguments],
            stdin=stdin,
            env={**os.environ, **variables},
            capture_output=True,
            check=False,
            timeout=300,
        )

    return start


@pytest.fixture
def run(probe, tmp_path):
    def start(model, array, device="cpu", **variables):
        array.tofile(tmp_path / "input")
        with open(tmp_path / "input", "rb") as stdin:
            return probe("run", model, device, *map(str, array.shape), stdin=stdin, **variables)

    return start


def check(result, expected):
    assert result.returncode == 0, result.stderr
    output = np.frombuffer(result.stdout, np.float32).reshape(expected.shape)
    np.testing.assert_allclose(output, expected, rtol=0, atol=1e-4 * np.abs(expected).max())


@pytest.mark.parametrize("device", ["cpu", "auto"])
def test_digits_agree_with_onnxruntime(run, device):
    result = run(DIGITS / "digits.onnx", np.load(DIGITS / "input.npy"), device)
    check(result, np.load(DIGITS / "expected.npy"))


def test_lenet_agrees_with_dl4j(run):
    arrays = np.load(LENET.with_suffix(".npz"))
    check(run(LENET, arrays["input0"]), arrays["output0"])


def test_a_mapped_convolution_on_threads_agrees_with_litert(run, tmp_path):
    model = tmp_path / "model.tflite"
    array, expected = tflite_sample(model, size=(40, 40), channels=32, filters=64)
    result = run(model, array, LICHEN_THREADS="3", QEMU_STRACE="1")
    check(result, expected)
    assert result.stderr.count(b"clone(") == 2
    assert f"mmap(NULL,{model.stat().st_size},PROT_READ".encode() in result.stderr


def test_failures_name_their_causes(run, tmp_path):
    array = np.load(DIGITS / "input.npy")
    (tmp_path / "cut.onnx").write_bytes((DIGITS / "digits.onnx").read_bytes()[:5000])
    for model, device, cause in [
        (tmp_path / "absent.onnx", "cpu", b"No such file"),
        (tmp_path, "cpu", b"Is a directory"),
        (tmp_path / "cut.onnx", "cpu", b"truncated"),
        (DIGITS / "digits.onnx", "opencl", b"uses-native-library"),
    ]:
        result = run(model, array, device)
        assert result.returncode == 1
        assert cause in result.stderr


@pytest.mark.parametrize("cpu", ["cortex-a53", "cortex-a76"])
def test_the_self_test_passes(probe, cpu):
    result = probe("selftest", cpu=cpu)
    assert result.returncode == 0, result.stderr


def test_jni_binds_a_renamed_class(probe, published):
    result = probe("jni", "\n".join([published.name, "a/b", "c", "(J)[B", "(J)L"]))
    assert (result.returncode, result.stdout) == (0, b"a/b.c\n")
