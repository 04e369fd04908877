"""The manual's C, C++ and CMake are built and run. A fragment becomes the body of a main."""

import re
import shutil
from pathlib import Path
from string import Template

import pytest

from ..compat.tflite_models import CLIENTS
from ..java.jvm import output_of
from . import not_run
from .pages import ROOT, blocks_in

C_PROGRAM = Template("""
#include <lichen_image.h>
#include <stdio.h>
$definitions
static lichen_error error;
static float pixels[3 * 224 * 224], samples[3];
static const int64_t shape[] = {$shape};

int main(void) {
    lichen_chain *chain = lichen_chain_create(NULL, &error);
    lichen_model *model = lichen_model_open("speech.tflite", NULL, &error);
    lichen_session *session = lichen_session_create(model, &error);
    { $statements }
    fputs(error.message, stderr);
    return error.code;
}
""")
CPP_PROGRAM = Template("""
#include <iostream>
#include <lichen.hpp>
$definitions
int main() {
    const int width = 64, height = 48;
    std::vector<float> pixels(3 * 224 * 224);
    std::vector<uint8_t> scene(width * height);
    lichen::Session session(lichen::Model("speech.tflite"));
    { $statements }
}
""")
TFLITE_PROGRAM = Template("""
#include <algorithm>
#include "tensorflow/lite/delegates/gpu/delegate.h"
#include "tensorflow/lite/interpreter.h"
#include "tensorflow/lite/kernels/register.h"
#include "tensorflow/lite/model.h"
$definitions
int main() {
    std::vector<float> pixels(3);
    auto model = tflite::FlatBufferModel::BuildFromFile("model.tflite");
    std::unique_ptr<tflite::Interpreter> interpreter;
    tflite::InterpreterBuilder(*model, tflite::ops::builtin::BuiltinOpResolver())(&interpreter);
    { $statements }
}
""")
OPERATOR_FILE = Template("""
#include "onnx/operator.h"
$definitions
const Operator rows[] = {$statements};
""")
DEFINITION = re.compile(r"^#include[^\n]*|^static .*?^}", re.MULTILINE | re.DOTALL)


def wrap(template, code):
    return template.substitute(
        definitions="\n".join(DEFINITION.findall(code)),
        # The program's own error takes the place of the fragment's, so that it can be checked.
        statements=DEFINITION.sub("", code).replace("lichen_error error;", ""),
        shape="1, 3" if "samples" in code else "1, 3, 224, 224",
    )


def assert_runs_in_silence(compiler, source, headers, library):
    Path("program.txt").write_text(source)
    options = ["-Wall", "-Wno-unused", "-Werror", "-I", ROOT / headers, "-o", "program"]
    link = ["-x", "none", library, f"-Wl,-rpath,{library.parent}"]
    output_of(*compiler, *options, "program.txt", *link)
    assert output_of("bash", "-c", "./program >/dev/null", with_errors=True) == ""


@pytest.mark.parametrize("block", blocks_in("c"), ids=str)
def test_c(block, checkout, built):
    compiler = ["cc", "-std=c11", "-xc"]
    if not_run.is_run(block):
        source = wrap(C_PROGRAM, block.code)
        assert_runs_in_silence(compiler, source, "include", built / "liblichen.so")
    else:
        options = ["-fsyntax-only", "-Werror", "-I", ROOT / "include", "-I", ROOT / "src"]
        output_of(*compiler, *options, "-", input=wrap(OPERATOR_FILE, block.code))


@pytest.mark.parametrize("block", blocks_in("cpp"), ids=str)
def test_cpp(block, checkout, built):
    template, headers, library = CPP_PROGRAM, "include", "liblichen.so"
    if "tflite" in block.code.lower():
        template, headers, library = (
            TFLITE_PROGRAM,
            "compat/tflite/include",
            "libtensorflowlite_c.so",
        )
    compiler = ["c++", "-std=c++11", "-xc++"]
    assert_runs_in_silence(compiler, wrap(template, block.code), headers, built / library)


@pytest.mark.parametrize("block", blocks_in("cmake"), ids=str)
def test_cmake(block, tmp_path, built):
    output_of("cmake", "--install", built, "--prefix", tmp_path / "release")
    (tmp_path / "CMakeLists.txt").write_text(block.code)
    shutil.copy(ROOT / "examples/classify.c", tmp_path)
    shutil.copy(CLIENTS / "app/main.cpp", tmp_path)
    prefix = f"-DCMAKE_PREFIX_PATH={tmp_path / 'release'}"
    output_of("cmake", "-S", tmp_path, "-B", tmp_path / "build", "-G", "Ninja", prefix)
    output_of("cmake", "--build", tmp_path / "build")
