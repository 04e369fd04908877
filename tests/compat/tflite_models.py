"""The models that the clients of the TensorFlow Lite drop-in run."""

from pathlib import Path

import numpy as np

from ..tflite.flows import Flow
from ..tflite.graphs import LiteRT, assert_close, constant, floats, ints, options, result, serialize

CLIENTS = Path(__file__).parent / "tflite_clients"
PIXELS = floats(1, 12, 12, 3)


def convolution():
    main = Flow(PIXELS)
    main.inputs[0].fields["shapeSignature"] = [-1, 12, 12, 3]
    operands = [main.inputs[0], constant(floats(8, 3, 3, 3)), constant(floats(8))]
    table = options("Conv2DOptions", strideW=2, strideH=2, fusedActivationFunction=1)
    return serialize(
        main.give(*main.emit("CONV_2D", operands, [result(shape=(1, 6, 6, 8))], table))
    )


def words():
    """Picks the third, second and first of its strings."""
    main = Flow(np.array([b"a", b"b", b"c", b"d"], object))
    return serialize(main.give(main.gather(main.inputs[0], ints(2, 1, 0))))


def save_convolution(folder):
    """Returns a client's arguments: the model, its input, and where to write its output."""
    paths = [folder / name for name in ("model.tflite", "pixels.bin", "scores.bin")]
    paths[0].write_bytes(convolution())
    PIXELS.tofile(paths[1])
    return paths


def assert_scores_are_literts(path):
    (expected,) = LiteRT(convolution()).run(PIXELS)
    assert_close(np.fromfile(path, np.float32).reshape(expected.shape), expected)
