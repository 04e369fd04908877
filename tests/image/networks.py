"""Small ONNX networks with random weights, and what ONNX Runtime gives for a whole image."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper
from onnx.shape_inference import infer_shapes


class Builder:
    """Any operator is a method. Its inputs are names, or else constants."""

    def __init__(self, bands, rank=2):
        self.nodes, self.weights = [], []
        self.channels = {"x": bands}
        self.rank = rank
        self.random = np.random.default_rng(0)

    def constant(self, value):
        array = np.asarray(value)
        name = f"w{len(self.weights)}"
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        self.weights.append(numpy_helper.from_array(array, name))
        return name

    def __getattr__(self, operator):
        def add(*inputs, channels=None, **attributes):
            names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
            name = f"{operator}{len(self.nodes)}"
            self.nodes.append(helper.make_node(operator, names, [name], name, **attributes))
            self.channels[name] = channels or self.channels.get(names[0])
            return name

        return add

    def noise(self, *shape):
        return self.random.standard_normal(shape) / np.sqrt(np.prod(shape[1:]))

    def conv(self, x, channels=4, size=3, stride=1, dilation=1, pad=None):
        pad = size // 2 * dilation if pad is None else pad
        weights = self.noise(channels, self.channels[x], *[size] * self.rank)
        y = self.Conv(
            x,
            weights,
            self.noise(channels) / 4,
            channels=channels,
            strides=[stride] * self.rank,
            dilations=[dilation] * self.rank,
            pads=[pad] * 2 * self.rank,
        )
        return self.LeakyRelu(y, alpha=0.3)

    def pool(self, x, size=2):
        return self.MaxPool(x, kernel_shape=[size] * self.rank, strides=[size] * self.rank)

    def deconv(self, x, size=2, stride=2):
        channels = self.channels[x]
        return self.ConvTranspose(
            x,
            self.noise(channels, channels, *[size] * self.rank),
            strides=[stride] * self.rank,
            pads=[(size - stride) // 2] * 2 * self.rank,
        )

    def resize(self, x, scale=2, **attributes):
        return self.Resize(x, "", [1.0, 1.0, *[scale] * self.rank], **attributes)

    def join(self, *parts):
        return self.Concat(*parts, axis=1, channels=sum(self.channels[part] for part in parts))

    def unet(self, x, up, depth=2):
        x = self.conv(x)
        if depth == 0:
            return x
        return self.conv(self.join(x, up(self.unet(self.conv(self.pool(x)), up, depth - 1))))

    def crop(self, x, margin):
        return self.Slice(x, [margin] * 2, [-margin] * 2, [2, 3])


def build(body, shape=(1, 1, "h", "w"), bands=None, dtype=np.float32):
    """`body` takes a builder and the input's name, and gives one output or several."""
    builder = Builder(bands or shape[1], len(shape) - 2)
    names = np.atleast_1d(body(builder, "x")).tolist()
    element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    inputs = [helper.make_tensor_value_info("x", element, shape)]
    outputs = [helper.make_empty_tensor_value_info(name) for name in names]
    graph = helper.make_graph(builder.nodes, "network", inputs, outputs, builder.weights)
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 19)])
    return infer_shapes(model).SerializeToString()


def run_whole(model, tensor):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model, options)
    return session.run(None, {session.get_inputs()[0].name: tensor})[0]


@dataclass
class Geometry:
    """How an image is mirrored for a network, as the manual says."""

    grain: int = 1
    scale: Fraction = 1
    trim: tuple[int, int] = (0, 0)

    def expect(self, model, image):
        """The image and the result have their bands last."""
        sizes = image.shape[:-1]
        margins = [(self.trim[0], -size % self.grain + self.trim[1]) for size in sizes]
        mirrored = np.pad(image.astype(np.float32), [*margins, (0, 0)], "reflect")
        result = np.moveaxis(run_whole(model, np.moveaxis(mirrored, -1, 0)[None])[0], 0, -1)
        return result[tuple(slice(-(-size * self.scale // 1)) for size in sizes)]


def picture(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).random(shape, np.float32)


def assert_close(result, expected, note=""):
    allowed = 1e-4 * float(np.nanmax(np.abs(expected)))
    np.testing.assert_allclose(result.reshape(expected.shape), expected, 0, allowed, err_msg=note)
