"""Writes the small models that the tests of the transformer use, beside this file."""

import sys
from pathlib import Path

import numpy as np
import onnx

sys.path.append(str(Path(__file__).parents[5] / "tests" / "tflite"))
import graphs

FOLDER = Path(__file__).parent
HEADER = '<ir_version: 9, opset_import: ["": 19, "ai.onnx.ml": 3]>'
MODELS = {
    "difference": """(float[n, k] a, float[n, k] b) => (float[n, k] difference, float[n] total) {
        opposite = Sub(b, a)
        difference = Neg(opposite)
        axes = Constant<value_ints = [1]>()
        total = ReduceSum<keepdims = 0>(difference, axes)
    }""",
    "negate": "(float[n, 2] x) => (float[n, 2] y) { y = Neg(x) }",
    "batch_of_one": "(float[1, 2] x) => (float[1, 2] y) { y = Neg(x) }",
    "batch_of_three": "(float[3, 2] x) => (float[3, 2] y) { y = Neg(x) }",
    "no_batch": "(float[2] x, float factor) => (float[2] y) { y = Mul(x, factor) }",
    "positions": "(float[n, 2] x) => (int64[axes, found] y) { y = NonZero(x) }",
    "count_rows": """(float[n] x) => (int64[n] rows) {
        shape = Shape(x)
        rows = Expand(shape, shape)
    }""",
    "look_up": """(int32[n] key) => (float[n] value) {
        table = Constant<value_floats = [10.0, 20.0, 30.0]>()
        value = Gather(table, key)
    }""",
    "words": """(string[n, 1] word) => (int64[n, 1] code) {
        code = ai.onnx.ml.LabelEncoder<keys_strings = ["moss", "лишайник"],
            values_int64s = [1, 2], default_int64 = -1>(word)
    }""",
    "classifier": """(float[n, 2] x) => (string[n] label, seq(map(string, float)) chances) {
        label, scores = ai.onnx.ml.LinearClassifier<classlabels_strings = ["left", "right"],
            coefficients = [1.0, 0.0, 0.0, 1.0], intercepts = [0.0, 0.0]>(x)
        chances = ai.onnx.ml.ZipMap<classlabels_strings = ["left", "right"]>(scores)
    }""",
    "picture": "(float[n, 3, 1, 2] x) => (float[n, 3, 1, 2] y) { y = Identity(x) }",
    "endless": """(float[n] x) => (float[n] y) {
        turns = Constant<value_int = 1000000000000>()
        y = Loop(turns, , x) <body = turn (int64 i, bool go, float[n] a) => (bool on, float[n] b) {
            on = Identity(go)
            b = Cos(a)
        }>
    }""",
}


def parse(name, text):
    return onnx.parser.parse_model(f"{HEADER} {name} {text}")


for name, text in MODELS.items():
    onnx.save(parse(name, text), FOLDER / f"{name}.onnx")

affine = parse("affine", "(float[n, 2] x) => (float[n, 2] y) { p = Mul(x, gain) y = Add(p, bias) }")
for name, values in {"gain": [2, 3], "bias": [10, 20]}.items():
    affine.graph.initializer.append(onnx.numpy_helper.from_array(np.float32(values), name))
    (FOLDER / name).unlink(missing_ok=True)
onnx.save(
    affine,
    FOLDER / "affine.onnx",
    save_as_external_data=True,
    all_tensors_to_one_file=False,
    size_threshold=0,
)

levels = graphs.fed(np.zeros((1, 2), np.int8), scale=0.5, zero_point=10)
finer = graphs.result(np.uint8, (1, 2), scale=0.25, zero_point=128)
requantise = graphs.Subgraph([graphs.Node("QUANTIZE", [levels], [finer])], [finer])
(FOLDER / "quantised.tflite").write_bytes(graphs.serialize(requantise))
