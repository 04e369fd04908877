"""The published AAR goes through the tools that build an app."""

import subprocess
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from ..support import ROOT

HERE = Path(__file__).resolve().parent
R8 = "com.android.tools.r8.R8"
D8 = "com.android.tools.r8.D8"


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True, check=False, timeout=600)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


@pytest.fixture
def compile_with(tools, jdk):
    def start(compiler, *arguments):
        java = ["java", "-XX:TieredStopAtLevel=1", "-cp", tools / "r8.jar"]
        run(*java, compiler, "--release", "--lib", jdk, *arguments)

    return start


def test_the_pom_names_an_aar_that_needs_nothing(published):
    pom = ElementTree.parse(published / f"lichen-android-{published.name}.pom")
    assert pom.findtext("{*}packaging") == "aar"
    assert pom.find("{*}dependencies") is None
    assert pom.find("{*}parent") is None


def test_aapt_takes_the_manifest(aar, tmp_path):
    framework = "/usr/share/android-framework-res/framework-res.apk"
    apk = tmp_path / "app.apk"
    run("aapt", "package", "-M", aar / "AndroidManifest.xml", "-I", framework, "-F", apk)
    assert "libOpenCL.so" in run("aapt", "dump", "xmltree", apk, "AndroidManifest.xml")


def test_d8_takes_all_classes(compile_with, aar, tmp_path):
    compile_with(D8, "--min-api", "26", "--output", tmp_path, aar / "classes.jar")
    assert b"Ldev/lichen/android/Bitmaps;" in (tmp_path / "classes.dex").read_bytes()


def test_an_app_that_r8_has_minified_loads_the_library_by_name(compile_with, aar, tmp_path):
    run("javac", "-Xlint", "-cp", aar / "classes.jar", "-d", tmp_path, HERE / "App.java")
    rules, app = tmp_path / "rules.txt", tmp_path / "app.jar"
    rules.write_text(
        "-keep class App { public static void main(java.lang.String[]); }\n"
        "-allowaccessmodification\n-repackageclasses\n"
    )
    options = ["--classfile", "--pg-conf", rules, "--pg-conf", aar / "proguard.txt"]
    compile_with(R8, *options, "--output", app, tmp_path / "App.class", aar / "classes.jar")
    with zipfile.ZipFile(app) as archive:
        assert "dev/lichen/Native.class" not in archive.namelist()

    java = ["java", "-Xcheck:jni", f"-Djava.library.path={ROOT / 'build/test'}", "-cp", app]
    output = run(*java, "App", ROOT / "examples/digits/digits.onnx")
    assert output.split() == ["liblichen_jni.so", "onnx", "42.0"]
