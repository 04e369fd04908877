"""The drop-in libonnxruntime, against ONNX Runtime's real headers, library and bindings."""

import ctypes
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import onnxruntime
import pytest

from .. import support
from ..support import CACHE, ROOT
from .onnxruntime_models import save_models

SOURCES = ROOT / "compat/onnxruntime"
CLIENTS = Path(__file__).parent / "onnxruntime_clients"
CPP_PACKAGE = CACHE / "onnxruntime-cpp-1.24.2"
GO_BINDING = "github.com/yalue/onnxruntime_go"
JAVA_RELEASE = "1.29.0"
(REAL_LIBRARY,) = (Path(onnxruntime.__file__).parent / "capi").glob("libonnxruntime.so.*")
SONAME = "libonnxruntime.so.1"
NOT_IMPLEMENTED = 9
NUMBER = re.compile(r"(-?\d+\.\d+(?:[eE][-+]?\d+)?)")

# The binding's own tests that need what is missing, and what each must complain of.
GO_TESTS_REFUSED = {
    "TestAllocatorGetStats": "allocator stats to be non-empty",
    "TestAppendExecutionProviderV2InvalidOption": "GetEpDevices is not implemented",
    "TestGetEpDevices": "GetEpDevices is not implemented",
    "TestLoraAdapter": "CreateLoraAdapter is not implemented",
    "TestLoraAdapterWithNilAllocator": "CreateLoraAdapter is not implemented",
    "TestSessionWithProfilingAndOptimization": "SetOptimizedModelFilePath is not implemented",
    "TestSharedAllocator": "CreateArenaCfg is not implemented",
}
GO_TESTS_OF_PLUGINS = re.compile("CustomOpsLibrary|CUDA|TensorRT|CoreML|DirectML|OpenVINO")


def output_of(*command, folder=None, **environment):
    return support.output_of(*command, cwd=folder, env=os.environ | environment)


def assert_same_report(report, expected):
    """Fractions may differ in their last digits, and nothing else may."""
    parts, expected_parts = NUMBER.split(report), NUMBER.split(expected)
    assert "#".join(parts[::2]).splitlines() == "#".join(expected_parts[::2]).splitlines()
    numbers = [float(part) for part in parts[1::2]]
    assert numbers == pytest.approx([float(part) for part in expected_parts[1::2]], rel=1e-5)


@pytest.fixture(scope="module")
def library():
    return Path(os.environ["LICHEN_LIBRARY"]).with_name("libonnxruntime.so")


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    save_models(folder)
    return folder


@pytest.fixture(scope="module")
def go_module():
    listing = output_of("go", "mod", "download", "-json", GO_BINDING, folder=CLIENTS / "go")
    return Path(json.loads(listing)["Dir"])


@pytest.fixture(scope="module")
def header(go_module):
    """The newest C header at hand, preprocessed."""
    return output_of("gcc", "-E", "-P", "-dD", go_module / "onnxruntime_c_api.h")


@pytest.fixture(scope="module")
def declared(header):
    """The name, result and parameters of each entry of the real table."""
    table = re.search(r"struct OrtApi \{(.*?)\n\};", header, re.DOTALL)[1]
    entries = re.findall(r"([^;]*?)\( ?\* ?(\w+)\)\s*\(([^;]*?)\)[^;]*;", table)
    assert len(entries) == table.count(";")
    return [(name, result.strip(), parameters) for result, name, parameters in entries]


@pytest.fixture(scope="module")
def rows():
    text = (SOURCES / "entries.inc").read_text()
    return re.findall(r"^([A-Z_]+)\((\w+)(?:, (\w+))?\)$", text, re.MULTILINE)


def get_api(library, version):
    table = ctypes.POINTER(ctypes.c_void_p)
    get_base = ctypes.CDLL(str(library)).OrtGetApiBase
    get_base.restype = table
    return ctypes.CFUNCTYPE(table, ctypes.c_uint32)(get_base()[0])(version)


def test_table_has_the_order_of_the_real_header(rows, declared):
    assert [name for _, name, _ in rows] == [name for name, _, _ in declared]


def test_functions_have_the_parameters_of_the_real_header(rows, declared):
    def outline(parameters):
        return ["*" in each or "[" in each or "Function" in each for each in parameters.split(",")]

    ours = "".join(path.read_text() for path in SOURCES.glob("*.h")).replace("(*logger)(void)", "*")
    for (kind, name, other), (_, _, expected) in zip(rows, declared, strict=True):
        if kind in ("PRESENT", "SAME_AS"):
            parameters = re.search(rf"[ *\n]{other or name}\(([^;]*)\);", ours)[1]
            assert outline(parameters) == outline(expected), name


def test_every_version_up_to_the_real_headers_is_served(library, header):
    newest = int(re.search(r"#define ORT_API_VERSION (\d+)", header)[1])
    assert all(get_api(library, version) for version in range(1, newest + 1))
    assert not get_api(library, newest + 1)


def test_missing_entries_name_themselves(library, rows, declared):
    api = get_api(library, 1)
    get_code = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(api[1])
    get_message = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_void_p)(api[2])
    missing = [index for index, row in enumerate(rows) if row[0] == "MISSING"]
    assert missing
    for index in missing:
        name, result, _ = declared[index]
        assert "OrtStatus" in result, name
        status = ctypes.CFUNCTYPE(ctypes.c_void_p)(api[index])()
        assert get_code(status) == NOT_IMPLEMENTED
        assert get_message(status).decode().split()[0] == name


def test_odd_names_come_back_as_text(library, rows):
    api = get_api(library, 1)
    place = [name for _, name, _ in rows].index("CreateMemoryInfo")
    parameters = [ctypes.c_char_p, *[ctypes.c_int] * 3, ctypes.c_void_p]
    create = ctypes.CFUNCTYPE(ctypes.c_void_p, *parameters)(api[place])
    get_message = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_void_p)(api[2])
    status = create(b"\x1b[2J%n\x9b", 0, 0, 0, ctypes.byref(ctypes.c_void_p()))
    assert b"'?[2J%n?'" in get_message(status)


def test_every_entry_survives_null_arguments(library, rows, declared):
    api = get_api(library, 1)
    for index, (name, result, parameters) in enumerate(declared):
        nulls = [None] * len(parameters.split(","))
        entry = ctypes.CFUNCTYPE(ctypes.c_void_p, *[ctypes.c_void_p] * len(nulls))(api[index])
        returned = entry(*nulls)
        if "OrtStatus" in result:
            assert (returned is None) == (rows[index][0] == "IGNORED"), name


def test_exports_only_its_api_and_needs_only_the_c_runtime(library):
    symbols = output_of("nm", "--dynamic", "--defined-only", library)
    exports = set(re.findall(r" [^A] (\S+)", symbols))
    assert exports == {"OrtGetApiBase", "OrtSessionOptionsAppendExecutionProvider_CPU"}
    needed = re.findall(r"\(NEEDED\).*\[(.+)\]", output_of("readelf", "--dynamic", library))
    assert needed
    assert all(re.match(r"lib(c|m|pthread|rt|dl)\.so|ld-linux", name) for name in needed)


@pytest.fixture(scope="module")
def cpp_object(tmp_path_factory):
    if not CPP_PACKAGE.exists():
        pytest.skip("needs ONNX Runtime's C++ headers: run scripts/setup.sh ci")
    path = tmp_path_factory.mktemp("cpp") / "client.o"
    headers = CPP_PACKAGE / "include/onnxruntime/core/session"
    flags = ["-std=c++17", "-Wall", "-Wextra", "-Werror", "-isystem", headers]
    output_of("g++", *flags, "-c", CLIENTS / "client.cpp", "-o", path)
    return path


def link(cpp_object, library, folder):
    program = folder / "client"
    output_of("g++", cpp_object, library, "-pthread", "-Wl,--allow-shlib-undefined", "-o", program)
    return program


@pytest.fixture(scope="module")
def real_cpp_report(cpp_object, models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("real")
    (folder / SONAME).symlink_to(REAL_LIBRARY)
    program = link(cpp_object, REAL_LIBRARY, folder)
    report = output_of(program, folder=models, LD_LIBRARY_PATH=folder)
    assert "threads: 1600" in report
    return report


def test_relinked_cpp_program(library, cpp_object, models, real_cpp_report, tmp_path):
    program = link(cpp_object, library, tmp_path)
    report = output_of(program, folder=models, LD_LIBRARY_PATH=library.parent)
    assert_same_report(report, real_cpp_report)


def test_cpp_program_linked_with_the_real_library(
    library, cpp_object, models, real_cpp_report, tmp_path
):
    program = link(cpp_object, CPP_PACKAGE / "lib/libonnxruntime.so", tmp_path)
    assert "VERS_1.24.2" in output_of("readelf", "--version-info", program)
    environment = os.environ | {"LD_LIBRARY_PATH": library.parent}
    done = subprocess.run([program], cwd=models, env=environment, capture_output=True, text=True)
    assert done.stderr == ""
    assert_same_report(done.stdout, real_cpp_report)


def test_cpp_program_under_sanitizers(library, cpp_object, models, real_cpp_report, tmp_path):
    sanitize = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    sources = [path for path in SOURCES.glob("*.c") if path.name != "windows.c"]
    includes = ["-I", ROOT / "include", "-I", ROOT / "compat"]
    output_of("gcc", *sanitize, *includes, "-c", *sources, folder=tmp_path)
    objects = [cpp_object, *tmp_path.glob("*.o"), library.with_name("liblichen_static.a")]
    output_of("g++", *sanitize, *objects, "-pthread", "-ldl", "-o", tmp_path / "client")
    assert_same_report(output_of(tmp_path / "client", folder=models), real_cpp_report)


def test_go_binding_passes_its_own_tests(library, go_module, tmp_path):
    program = tmp_path / "binding.test"
    output_of("go", "test", "-c", "-vet=off", "-o", program, GO_BINDING, folder=CLIENTS / "go")
    (tmp_path / "test_data").symlink_to(go_module / "test_data")
    environment = os.environ | {"ONNXRUNTIME_SHARED_LIBRARY_PATH": library}
    done = subprocess.run(
        [program, "-test.v"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    tests = re.findall(r"^=== RUN +(\w+)\n(.*?)^--- (\w+): \1 ", done.stdout, re.M | re.S)
    assert len(tests) == len(output_of(program, "-test.list", "^Test").split()), done.stderr
    failed = {name: log for name, log, verdict in tests if verdict == "FAIL"}
    assert failed.keys() == GO_TESTS_REFUSED.keys(), failed
    for name, complaint in GO_TESTS_REFUSED.items():
        assert complaint in failed[name]
    for name, _, verdict in tests:
        assert verdict != "SKIP" or GO_TESTS_OF_PLUGINS.search(name), name


@pytest.mark.skipif(not shutil.which("cargo"), reason="needs Rust 1.92, which Debian lacks")
def test_rust_binding(library, models):
    target = CACHE / "onnxruntime-rust"
    output_of("cargo", "build", "--locked", "--target-dir", target, folder=CLIENTS / "rust")
    program = target / "debug/client"
    expected = output_of(program, folder=models, ORT_DYLIB_PATH=REAL_LIBRARY)
    assert "setosa" in expected
    assert_same_report(output_of(program, folder=models, ORT_DYLIB_PATH=library), expected)


@pytest.fixture(scope="module")
def java_binding():
    jar = CACHE / f"onnxruntime-java/onnxruntime-{JAVA_RELEASE}.jar"
    if not jar.exists():
        copy = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy"
        artifact = f"-Dartifact=com.microsoft.onnxruntime:onnxruntime:{JAVA_RELEASE}"
        output_of("mvn", "--batch-mode", copy, artifact, f"-DoutputDirectory={jar.parent}")
    return jar


def test_java_binding(library, java_binding, models, tmp_path):
    source = CLIENTS / "Client.java"
    output_of("javac", "-Xlint", "-Werror", "-cp", java_binding, "-d", tmp_path, source)
    java = ["java", "-cp", f"{java_binding}:{tmp_path}"]
    real_answer, expected = output_of(*java, "Client", folder=models).split("\n", 1)
    choice = f"-Donnxruntime.native.onnxruntime.path={library}"
    answer, report = output_of(*java, choice, "Client", folder=models).split("\n", 1)
    assert real_answer == "granted"
    assert "not implemented in lichen" in answer
    assert "setosa" in expected
    assert_same_report(report, expected)
