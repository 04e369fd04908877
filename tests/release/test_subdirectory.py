"""Another project builds lichen as a part of itself, and leaves parts out. Nothing is optimised."""

import subprocess

from ..support import ROOT, output_of
from .programs import CONSUMERS, DIGIT, PLAIN_KERNELS, assert_reads_seven, build


def refusal(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    return done.stderr


def test_parts_that_are_left_out_say_so(tmp_path):
    def rebuild(*options):
        build(
            CONSUMERS / "subdirectory", tmp_path, f"-DLICHEN={ROOT}", f"-D{PLAIN_KERNELS}", *options
        )

    classify, command = tmp_path / "classify", tmp_path / "lichen" / "lichen"
    rebuild("-DLICHEN_WITH_TFLITE=OFF", "-DLICHEN_WITH_DL4J=OFF", "-DLICHEN_WITH_OPENCL=OFF")
    assert_reads_seven(classify)
    assert "LICHEN_WITH_TFLITE" in refusal(classify, ROOT / "tests/c/bank.tflite", DIGIT[1])
    network = ROOT / "tests/dl4j/fixtures/1.0.0-M2.1/lenet.zip"
    assert "LICHEN_WITH_DL4J" in refusal(classify, network, DIGIT[1])
    assert not command.exists()

    rebuild("-DLICHEN_BUILD_CLI=ON")
    run = [command, "run", DIGIT[0], "-i", DIGIT[1], "--device"]
    assert "LICHEN_WITH_OPENCL" in refusal(*run, "opencl")
    output_of(*run, "auto")

    rebuild("-DLICHEN_WITH_ONNX=OFF")
    assert "LICHEN_WITH_ONNX" in refusal(classify, *DIGIT)
