"""A model of each format. Each function writes it, and gives an input and its runtime's answer."""

import shutil

import numpy as np

from .support import DIGITS, ROOT
from .tflite import graphs

LENET = ROOT / "tests" / "dl4j" / "fixtures" / "1.0.0-M2.1" / "lenet.zip"


def onnx_sample(path):
    shutil.copy(DIGITS / "digits.onnx", path)
    return np.load(DIGITS / "input.npy"), np.load(DIGITS / "expected.npy")


def tflite_sample(path, size=(9, 10), channels=5, filters=6):
    array = graphs.floats(1, *size, channels)
    weights = [graphs.floats(filters, 3, 3, channels), graphs.floats(filters)]
    inputs = [graphs.fed(array), *map(graphs.constant, weights)]
    outputs = [graphs.result(shape=(1, *size, filters))]
    settings = graphs.options("Conv2DOptions", strideW=1, strideH=1)
    node = graphs.Node("CONV_2D", inputs, outputs, settings)
    path.write_bytes(graphs.serialize(graphs.Subgraph([node], outputs)))
    (expected,) = graphs.LiteRT(path.read_bytes()).run(array)
    return array, expected


def dl4j_sample(path):
    shutil.copy(LENET, path)
    arrays = np.load(LENET.with_suffix(".npz"))
    return arrays["input0"], arrays["output0"]
