"""Small stand-ins for the files that the manual's examples name."""

import shutil
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import tifffile
from PIL import Image

from ..tflite.flows import Flow, accumulator, sign
from ..tflite.graphs import describe, floats, pack
from .pages import ROOT

DL4J_FIXTURES = ROOT / "tests/dl4j/fixtures/1.0.0-M2.1"
CLASSIFIER = """(float[batch, 3, 224, 224] input) => (float[batch, 3] scores) {
    scores = ReduceMean<axes = [2, 3], keepdims = 0>(input)
}"""
TEXT_MODEL = """(int64[batch, length] input_ids, int64[batch, length] attention_mask)
    => (int64[batch, length] kept) { kept = Mul(input_ids, attention_mask) }"""
SEGMENTER = """(float[1, 1, height, width] image) => (float[1, 1, height, width] scores) {
    scores = AveragePool<kernel_shape = [3, 3], pads = [1, 1, 1, 1]>(image)
}"""
PIXEL_CLASSIFIER = "(float[rows, 8] X) => (float[rows, 8] scores) { scores = Softmax(X) }"
NEGATION = "(float[2] x) => (float[2] y) { y = Neg(x) }"

SCENE = np.random.default_rng(0).integers(1, 256, (48, 64), np.uint8)
AUDIO = floats(1, 3)
ROWS = floats(2, 5)


def save_onnx(graph, *paths):
    model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["": 17]> sample {graph}')
    for path in paths:
        onnx.save(model, path)


def save_tflite():
    main = Flow(AUDIO)
    speech = describe(main.give(main.add(*main.inputs * 2)))
    sign(speech, "encode", 0, ["audio"], ["codes"])
    wake_word = describe(*accumulator(AUDIO.shape))
    sign(wake_word, "serving_default", 0, ["audio"], ["scores"])
    Path("speech.tflite").write_bytes(pack(speech))
    Path("model.tflite").write_bytes(pack(speech))
    Path("wake_word.tflite").write_bytes(pack(wake_word))


def save_dl4j():
    for name in "network.zip", "model.zip":
        shutil.copy(DL4J_FIXTURES / "standardize_normalized.zip", name)
    shutil.copy(DL4J_FIXTURES / "lstm_stream.zip", "lstm.zip")


def save_test_case():
    data = Path("test_gridsample/test_data_set_0")
    data.mkdir(parents=True)
    save_onnx(NEGATION, data.parent / "model.onnx")
    np.save(data / "input_0.npy", np.float32([1, 2]))
    np.save(data / "output_0.npy", np.float32([-1, -2]))


def save_samples():
    """Writes them into the working folder."""
    save_onnx(CLASSIFIER, "resnet50.onnx", "model.onnx")
    save_onnx(TEXT_MODEL, "bert.onnx")
    save_onnx(SEGMENTER, "unet.onnx", "nuclei.onnx")
    save_onnx(PIXEL_CLASSIFIER, "forest.onnx")
    save_tflite()
    save_dl4j()
    save_test_case()
    for name in "scene", "cells", "red", "nir":
        tifffile.imwrite(f"{name}.tif", SCENE)
    for name in "cat", "photo":
        Image.fromarray(np.dstack([SCENE] * 3)).save(f"{name}.jpg")
    Path("labels.txt").write_text("red\ngreen\nblue\n")
    np.save("ids.npy", np.int64([[101, 7, 102]]))
    np.save("mask.npy", np.int64([[1, 1, 1]]))
    np.save("audio.npy", AUDIO)
    np.save("rows.npy", ROWS)
    np.save("heights.npy", floats(3, 3))
