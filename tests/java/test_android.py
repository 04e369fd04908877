"""The AAR that scripts/java.sh builds. tests/android has the checks that need the releases."""

import io
import re
import zipfile
from xml.etree import ElementTree

from ..support import ROOT
from .jvm import BUILD

ANDROID = "{http://schemas.android.com/apk/res/android}"


def read(name):
    with zipfile.ZipFile(BUILD / "android" / "lichen-android.aar") as aar:
        return aar.read(name)


def list_files(jar):
    with zipfile.ZipFile(jar) as archive:
        return {name for name in archive.namelist() if not re.search("^META-INF|/$", name)}


def test_it_has_the_classes_of_the_core_without_its_libraries():
    files = list_files(io.BytesIO(read("classes.jar")))
    core = {name for name in list_files(BUILD / "core" / "lichen.jar") if name.endswith(".class")}
    assert {name for name in files if not name.startswith("dev/lichen/android/")} == core
    assert "dev/lichen/android/Assets.class" in files


def test_the_manifest_declares_each_opencl_library_as_optional():
    source = (ROOT / "src" / "os" / "opencl_places.c").read_text()
    names = re.findall('"(.*?)"', re.search(r"__ANDROID__.*?{(.*?)}", source, re.DOTALL)[1])
    manifest = ElementTree.fromstring(read("AndroidManifest.xml"))
    declared = {
        library.get(f"{ANDROID}name"): library.get(f"{ANDROID}required")
        for library in manifest.findall("application/uses-native-library")
    }
    assert declared == dict.fromkeys(names, "false")


def test_the_manifest_has_the_api_level_that_the_docs_state():
    manifest = ElementTree.fromstring(read("AndroidManifest.xml"))
    level = manifest.find("uses-sdk").get(f"{ANDROID}minSdkVersion")
    assert f"minSdk = {level}\n" in (ROOT / "docs" / "android.md").read_text()
