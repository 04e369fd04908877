"""A model of each format with its own runtime's answer, for the client Run."""

import json
import re
import shutil
from urllib.parse import quote

import numpy as np

from ..tflite import graphs
from .jvm import ROOT

DIGITS = ROOT / "examples" / "digits"
LENET = ROOT / "tests" / "dl4j" / "fixtures" / "1.0.0-M2.1" / "lenet.zip"


def onnx_case(path):
    shutil.copy(DIGITS / "digits.onnx", path)
    return np.load(DIGITS / "input.npy"), np.load(DIGITS / "expected.npy")


def tflite_case(path):
    array = graphs.floats(1, 9, 10, 5)
    weights = [graphs.constant(graphs.floats(6, 3, 3, 5)), graphs.constant(graphs.floats(6))]
    settings = graphs.options("Conv2DOptions", strideW=1, strideH=1)
    outputs = [graphs.result(shape=(1, 9, 10, 6))]
    node = graphs.Node("CONV_2D", [graphs.fed(array), *weights], outputs, settings)
    path.write_bytes(graphs.serialize(graphs.Subgraph([node], outputs)))
    return array, *graphs.LiteRT(path.read_bytes()).run(array)


def dl4j_case(path):
    shutil.copy(LENET, path)
    arrays = np.load(LENET.with_suffix(".npz"))
    return arrays["input0"], arrays["output0"]


def values_of(key, report):
    return re.findall(rf"^{key}: (.*)$", report, re.MULTILINE)


def check_formats(run, folder, stem="model"):
    """`run` starts Run in the folder, with the arguments that it is given. Returns the report."""
    arguments, answers = [], []
    for suffix, write in [("onnx", onnx_case), ("tflite", tflite_case), ("zip", dl4j_case)]:
        array, expected = write(folder / f"{stem}.{suffix}")
        np.save(folder / f"{suffix}.npy", array)
        arguments += [quote(f"{stem}.{suffix}"), f"{suffix}.npy"]
        answers.append(expected.ravel())
    report = run(*arguments)
    for output, expected in zip(values_of("output", report), answers, strict=True):
        tolerance = 1e-4 * np.abs(expected).max()
        np.testing.assert_allclose(json.loads(output), expected, rtol=0, atol=tolerance)
    return report
