"""Writes the models in models/, and checks them with their peers. The C tests beside this file can
then take an undisturbed run for the right answer."""

from pathlib import Path

import lichen
import numpy as np
import onnx.parser
import pytest
from onnx import external_data_helper, numpy_helper

from ...onnx import graphs as onnx_graphs
from ...tflite import flows
from ...tflite.graphs import check_model, codes, constant, floats, options, result, serialize

FOLDER = Path(__file__).parent / "models"
WORDS = np.array(["moss", "a fern", "", "flechte ü", "moss"], object)

RICH = """
<ir_version: 10, opset_import: ["": 21, "ai.onnx.ml": 3, "local": 1]>
rich (float[1, 8, n, 24] x, string[n] words) => (float[?, ?] scores, float[?, ?, ?] memory,
        int32[?, ?, ?, ?] products, int64[?, ?] places, float[?, ?] chosen, float[?, ?] steps,
        float[?] joined, string[?, ?] parts, bool[?] matches, int64[?] labels)
    <float zero = {0}, float one = {1}, float count = {24576}, int64 laps = {3}, bool yes = {1},
     int64[2] rows = {-1, 96}, int64[2] sides = {96, 256}, int64[3] as_steps = {-1, 1, 96},
     int64[1] first = {0}, string mark = {" grows"}>
{
    convolved = Conv<pads = [1, 1, 1, 1]>(x, kernels)
    active = local.Gate(convolved)
    filtered = Conv<pads = [1, 1, 1, 1], group = 16>(active, depthwise)
    pooled = MaxPool<kernel_shape = [1, 2], strides = [1, 2]>(filtered)
    features = Reshape(pooled, rows)
    angles = Range(zero, count, one)
    sines = Sin(angles)
    dense = Reshape(sines, sides)
    logits = MatMul(features, dense)
    scores = Softmax(logits)
    sequence = Reshape(features, as_steps)
    ignored, memory = GRU<hidden_size = 2>(sequence, forward, recurrent)
    bytes = Cast<to = 2>(x)
    products = MatMulInteger(bytes, integers)
    places = NonZero(bytes)
    largest = ReduceMax<keepdims = 0>(x)
    is_large = Greater(largest, one)
    chosen = If(is_large) <
        then_branch = large () => (float[?, ?] a) { a = Relu(features) },
        else_branch = small () => (float[?, ?] b) { b = Neg(features) }>
    start = ReduceMean<keepdims = 0>(chosen, first)
    nothing = SequenceEmpty()
    last, items, steps = Loop(laps, yes, start, nothing) <
        body = lap (int64 i, bool going, float[96] value, seq(float[96]) list)
                => (bool goes_on, float[96] next, seq(float[96]) longer, float[96] step) {
            goes_on = Identity(going)
            next = Tanh(value)
            longer = SequenceInsert(list, next)
            step = Add(next, start)
        }>
    joined = ConcatFromSequence<axis = 0>(items)
    sentences = StringConcat(words, mark)
    parts, lengths = StringSplit(sentences)
    matches = RegexFullMatch<pattern = "m.s+">(words)
    labels = ai.onnx.ml.LabelEncoder<keys_strings = ["moss", ""], values_int64s = [4, 2]>(words)
}
<domain: "local", opset_import: ["": 21]>
Gate (x) => (y) {
    gate = Sigmoid(x)
    y = Mul(x, gate)
}
"""

# It is quick, but has packed weights, a size that the data decides, and a second segment.
LIGHT = """
<ir_version: 10, opset_import: ["": 21]>
light (float[n, 4] x) => (float[n, 4] y, float[?] rectified) <float one = {1}, int64[1] flat = {-1}>
{
    y = MatMul(x, dense)
    elements = Reshape(x, flat)
    is_large = Greater(elements, one)
    large = Compress(elements, is_large)
    rectified = Relu(large)
}
"""

# Taking the size from the data needs memory after the numbers have been drawn.
RANDOM = """
<ir_version: 10, opset_import: ["": 21]>
random (float[n] x) => (float[?] y) { noise = RandomUniformLike(x) y = Unique(noise) }
"""

FILTER = """
<ir_version: 10, opset_import: ["": 21]>
filter (float[1, 1, h, w] x) => (float[1, 1, h, w] y) {
    widened = Conv<pads = [1, 1, 1, 1]>(x, widening)
    active = Relu(widened)
    y = Conv(active, narrowing)
}
"""


def pattern(*shape):
    return ((np.arange(np.prod(shape)) * 5 + 9) % 13 / 8).reshape(shape).astype(np.float32)


def onnx_model(text, **weights):
    model = onnx.parser.parse_model(text)
    model.graph.initializer.extend(numpy_helper.from_array(w, name) for name, w in weights.items())
    return model


def rich_onnx():
    """Returns the model, and its external data."""
    model = onnx_model(
        RICH,
        depthwise=floats(16, 1, 3, 3) / 4,
        forward=floats(1, 6, 96) / 8,
        recurrent=floats(1, 6, 2),
        integers=codes(np.int8, 24, 8),
        kernels=floats(16, 8, 3, 3) / 8,
    )
    kernels = model.graph.initializer[-1]
    data = kernels.raw_data
    external_data_helper.set_external_data(kernels, "rich.onnx.data")
    kernels.ClearField("raw_data")
    return model.SerializeToString(), data


def convolve(flow, x):
    weights = [constant(floats(16, 3, 3, 8) / 8), constant(floats(16))]
    output = result(shape=(1, 1, 96, 16))
    settings = options("Conv2DOptions", strideW=1, strideH=1, fusedActivationFunction=1)
    return flow.emit("CONV_2D", [x, *weights], [output], settings)[0]


def quantized_dense(flow, x):
    coded = result(np.int8, x.shape, scale=1 / 8)
    product = result(np.int8, (96, 8), scale=0.11)
    weights = constant(codes(np.int8, 8, 8), scale=1 / 128)
    flow.emit("QUANTIZE", [x], [coded])
    flow.emit(
        "FULLY_CONNECTED", [coded, weights, None], [product], options("FullyConnectedOptions")
    )
    return product


def rich_subgraphs(height=1):
    """Convolves, and adds to a variable what a loop and a branch make of the result."""
    main = flows.Flow(pattern(1, 1, 96, 8))
    (x,) = main.inputs
    x.data = pattern(1, height, 96, 8)
    x.fields["shapeSignature"] = [1, -1, 96, 8]
    main.call_once(1)
    features = convolve(main, x)
    axes = flows.number([0, 1, 2], np.int32)
    (mean,) = main.emit("MEAN", [features, axes], [result(shape=(16,))], options("ReducerOptions"))
    laps, halved = main.loop(2, 3, flows.number([0]), mean)
    (chosen,) = main.choose(main.less(laps, flows.number([9])), (4, 5), [halved], [mean])
    total = main.increase(main.handle("total"), chosen)
    going, lap = flows.Flow(laps, mean), flows.Flow(laps, mean)
    squaring, doubling = flows.Flow(mean), flows.Flow(mean)
    return (
        main.give(total, features, quantized_dense(main, x)),
        flows.initializer(total=np.ones(16, np.float32)),
        going.give(going.less(going.inputs[0], flows.number([3]))),
        lap.give(
            lap.add(lap.inputs[0], flows.number([1])),
            lap.multiply(lap.inputs[1], flows.number([0.5])),
        ),
        squaring.give(squaring.multiply(*squaring.inputs * 2)),
        doubling.give(doubling.add(*doubling.inputs * 2)),
    )


def all_files():
    rich, data = rich_onnx()
    network = onnx_model(FILTER, widening=floats(8, 1, 3, 3), narrowing=floats(1, 8, 1, 1))
    return {
        "rich.onnx": rich,
        "rich.onnx.data": data,
        "rich.tflite": serialize(*rich_subgraphs()),
        "light.onnx": onnx_model(LIGHT, dense=floats(4, 4)).SerializeToString(),
        "random.onnx": onnx_model(RANDOM).SerializeToString(),
        "filter.onnx": network.SerializeToString(),
    }


def save_models():
    for name, content in all_files().items():
        (FOLDER / name).write_bytes(content)


def test_the_stress_models_are_current():
    for name, content in all_files().items():
        assert (FOLDER / name).read_bytes() == content, f"call {__name__}.save_models()"


@pytest.mark.parametrize("size", [2, 5])
def test_the_onnx_stress_models_agree_with_onnxruntime(size):
    feeds = {
        "rich.onnx": {"x": pattern(1, 8, size, 24), "words": WORDS[:size]},
        "light.onnx": {"x": pattern(size, 4)},
        "filter.onnx": {"x": pattern(1, 1, size, size)},
    }
    for name, feed in feeds.items():
        path = str(FOLDER / name)
        expected = onnx_graphs.open_oracle(path).run(None, feed)
        onnx_graphs.assert_close(lichen.InferenceSession(path).run(None, feed), expected)


@pytest.mark.parametrize("size", [2, 5])
def test_the_tflite_stress_model_agrees_with_litert(size):
    check_model(*rich_subgraphs(size), calls=3)
