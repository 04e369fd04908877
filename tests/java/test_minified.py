"""lichen.jar is shaded, relocated, stripped of META-INF and minified, with no rule of its own."""

import json
import os
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from ..support import ROOT
from . import jvm

DENSENETS = ROOT / "tests" / "dl4j" / "fixtures" / "1.0.0-beta7"


@pytest.fixture(scope="module")
def shaded(jar, clients, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shaded")
    pom = Path(__file__).parent / "minified" / "pom.xml"
    properties = [f"-Dfolder={folder}", f"-Dclasses={clients}", f"-Dlichen.jar={jar}"]
    environment = {**os.environ, "MAVEN_OPTS": " ".join(jvm.QUICK)}
    jvm.output_of("mvn", "--batch-mode", "--file", pom, *properties, env=environment)
    return folder / "shaded.jar"


def minify(shaded, main):
    minified = shaded.with_name(f"{main}.jar")
    rules = f"""
        -injars '{shaded}'(!META-INF/**)
        -outjars '{minified}'
        -libraryjars <java.home>/jmods/java.base.jmod(java/**.class)
        -libraryjars <java.home>/jmods/java.desktop.jmod(java/awt/**.class,javax/imageio/**.class)
        -keep class {main} {{ public static void main(java.lang.String[]); }}
        -optimizationpasses 3
        -allowaccessmodification
        -overloadaggressively
        -repackageclasses
    """
    proguard = shaded.with_name("proguard.txt").read_text()
    jvm.output_of("java", *jvm.QUICK, "-cp", proguard, "proguard.ProGuard", *rules.splitlines())
    names = zipfile.ZipFile(minified).namelist()
    kept = [name for name in names if "/" in name or len(name) > len("aa.class")]
    assert [name for name in kept if not name.startswith("lichen-natives/")] == [f"{main}.class"]
    return minified


@pytest.fixture(scope="module")
def classifier(shaded):
    return minify(shaded, "Classify")


@pytest.mark.parametrize("name", ["densenet_swish", "densenet_leaky_relu"])
def test_minified_jar_classifies_a_picture_as_dl4j_does(classifier, java, tmp_path, name):
    arrays = np.load(DENSENETS / f"{name}.npz")
    # The fixture's inputs are whole 256ths, so a picture holds one exactly. DL4J's order is BGR.
    samples = arrays["input0"][0] * 256
    np.testing.assert_array_equal(samples, samples.astype(np.uint8))
    Image.fromarray(samples[::-1].transpose(1, 2, 0).astype(np.uint8)).save(tmp_path / "in.png")
    scores = java("-cp", classifier, "Classify", DENSENETS / f"{name}.zip", "in.png", str(1 / 256))
    np.testing.assert_allclose(json.loads(scores), arrays["output0"][0], rtol=0, atol=1e-5)


def test_minified_jar_keeps_buffers_errors_and_callbacks(shaded, java, doubler):
    assert java("-cp", minify(shaded, "Tour"), "Tour", doubler) == "toured\n"


def test_shaded_copy_shares_a_class_loader_with_the_original(jar, shaded, java):
    class_path = jvm.class_path(shaded, jar)
    versions = java("-cp", class_path, "Copies", "dev.lichen", "example.shaded").split()
    assert versions == [jvm.version()] * 2
