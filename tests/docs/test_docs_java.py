"""The manual's Java is compiled and run, and its macros are run in ImageJ."""

import os
from string import Template

import pytest

from ..java import jvm
from ..java.imagej.application import running_application
from . import not_run
from .pages import blocks_in
from .samples import SCENE

JAR = jvm.BUILD / "core/lichen.jar"
CLASS = Template("""
import dev.lichen.*;
import java.io.File;
import java.nio.*;
import java.util.*;
$imports
public class $name {
    $given
    public static void main(String[] arguments) throws Exception {
        $statements
    }
}
""")
ANDROID = {
    "imports": "import android.system.Os; import dev.lichen.android.*;",
    "given": """
        static android.content.Context context;
        static android.content.res.AssetManager assets;
        static android.graphics.Bitmap bitmap;
        static android.media.Image.Plane plane;
        static int width, height;""",
}
SPARK = {
    "imports": """
        import dev.lichen.spark.*;
        import org.apache.spark.sql.Dataset;
        import org.apache.spark.sql.Row;""",
    "given": """
        static Dataset<Row> customers, rows;
        static LichenTransformer transformer;
        static long executorCores, executorMemory, taskCpus;""",
}
SURROUNDINGS = {"docs/android.md": ANDROID, "docs/spark.md": SPARK}
# The recipe is whole declarations, which Maven compiles where they are quoted from.
FRAGMENTS = [block for block in blocks_in("java") if "BATCH_ROWS" not in block.code]


def class_name(block):
    return f"Block{FRAGMENTS.index(block)}"


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("java")
    for block in FRAGMENTS:
        parts = SURROUNDINGS.get(block.page, {"imports": "", "given": ""})
        source = CLASS.substitute(parts, name=class_name(block), statements=block.code)
        (folder / f"{class_name(block)}.java").write_text(source)
    libraries = [JAR]
    for module in "android", "spark":
        listing = jvm.BUILD / module / "classpath.txt"
        libraries += [jvm.BUILD / module / "classes", listing.read_text()]
    options = [f"-J{option}" for option in jvm.QUICK]
    jvm.output_of(
        "javac", *options, "-proc:none", "-cp", jvm.class_path(*libraries), *folder.glob("*.java")
    )
    return folder


@pytest.mark.parametrize("block", FRAGMENTS, ids=str)
def test_java(block, classes, checkout):
    if not_run.is_run(block):
        options = [*jvm.QUICK, f"-Dlichen.cache={classes}", "-cp", jvm.class_path(JAR, classes)]
        jvm.output_of("java", *options, class_name(block))


@pytest.fixture(scope="module")
def imagej(tmp_path_factory):
    with running_application(tmp_path_factory.mktemp("imagej")) as application:
        yield application


@pytest.mark.parametrize("block", list(filter(not_run.is_run, blocks_in("js"))), ids=str)
def test_macro(block, imagej, checkout):
    os.link("unet.onnx", "my unet.onnx")
    imagej.open(SCENE)
    assert imagej.macro(block.code.replace("/data/", f"{checkout}/")) == []
