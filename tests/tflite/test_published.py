"""Published models, from the folder that LICHEN_TEST_MODELS names, against LiteRT as it comes."""

import lichen
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from ..support import HAS_PUBLISHED, NO_PUBLISHED, PUBLISHED
from .graphs import LiteRT, assert_close, dynamic_range_step, pack, run
from .schemes import REFERENCE, XNNPACK

FOLDER = PUBLISHED / "tflite"
MODELS = sorted(FOLDER.glob("*.tflite")) if HAS_PUBLISHED else []
CALLS = 6
# The only inputs that these accept.
WHOLE_NUMBERS = {"movie_review_text": (0, 9999), "nested_while": (1, 3)}

pytestmark = pytest.mark.skipif(not MODELS, reason=NO_PUBLISHED)


def noise(random, shape):
    return random.random(shape)


def waves(random, shape):
    """From 0 to 1, and changing slowly along each axis, as pictures and spectra do."""
    places = np.moveaxis(np.indices(shape), 0, -1) / shape
    total = sum(np.sin(places @ random.uniform(-9, 9, len(shape)) + phase) for phase in range(5))
    return np.clip(0.5 + total / 8 + random.normal(0, 0.01, shape), 0, 1)


def input_of(name, details, fractions):
    dtype = details["dtype"]
    if name in WHOLE_NUMBERS:
        low, high = WHOLE_NUMBERS[name]
    elif np.issubdtype(dtype, np.integer):
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    else:
        return np.asarray(2 * fractions - 1, dtype)
    return np.asarray(np.round(low + fractions * (high - low)), dtype)


def has_dynamic_range(content):
    """Whether an operator takes both float32 and int8."""
    types = {schema.TensorType.FLOAT32, schema.TensorType.INT8}
    return any(
        types <= {graph.tensors[index].type for index in node.inputs if index >= 0}
        for graph in schema.ModelT.InitFromPackedBuf(content).subgraphs
        for node in graph.operators or []
        if node.inputs is not None
    )


class Comparison:
    """Floats agree within 1e-4 of the largest. Quantised results agree within two steps, or twice
    the distance between LiteRT's reference kernels and XNNPACK. All three keep their state."""

    def __init__(self, path):
        content = path.read_bytes()
        self.session = lichen.InferenceSession(path)
        self.litert = LiteRT(content, XNNPACK)
        self.is_dynamic_range = has_dynamic_range(content)
        outputs = self.litert.interpreter.get_output_details()
        self.are_codes = [details["quantization"][0] != 0 for details in outputs]
        is_quantised = self.is_dynamic_range or any(self.are_codes)
        self.reference = LiteRT(content, REFERENCE) if is_quantised else None

    def check(self, *arrays):
        actual, expected = run(self.session, *arrays), self.litert.run(*arrays)
        reference = self.reference.run(*arrays) if self.reference else expected
        for ours, theirs, other, is_codes in zip(
            actual, expected, reference, self.are_codes, strict=True
        ):
            allowed = None
            if is_codes or self.is_dynamic_range:
                distance = np.abs(theirs.astype(float) - other).max()
                allowed = 2 * max(1 if is_codes else dynamic_range_step(theirs), distance)
            assert_close(ours, theirs, allowed)
        return actual


def first_maxima(picture):
    """The places in windows of 2 by 2. Of equals, XNNPACK takes the first down the columns."""
    corners = [picture[:, y::2, x::2] for x in range(2) for y in range(2)]
    return np.float32([0, 2, 1, 3])[np.argmax(corners, axis=0)]


def check_with_litert_maxima(path, picture):
    """In a smooth picture, some window has two elements that differ only by rounding. Unpooling
    magnifies which of them wins, so that LiteRT's own result moves by 2% if its input moves by one
    bit. So this compares what the pools read, and unpools at the places of LiteRT's maxima."""
    model = schema.ModelT.InitFromPackedBuf(path.read_bytes())
    graph = model.subgraphs[0]
    pools = [
        node
        for node in graph.operators
        if model.operatorCodes[node.opcodeIndex].customCode == b"MaxPoolingWithArgmax2D"
    ]
    graph.outputs = [*graph.outputs, *(pool.inputs[0] for pool in pools)]
    expected = LiteRT(pack(model), XNNPACK).run(picture)

    graph.inputs = [*graph.inputs, *(pool.outputs[1] for pool in pools)]
    for pool in pools:
        pool.outputs = [pool.outputs[0], len(graph.tensors)]
        graph.tensors.append(schema.TensorT())
    places = map(first_maxima, expected[-len(pools) :])
    actual = run(lichen.InferenceSession(pack(model)), picture, *places)
    for ours, theirs in zip(actual, expected, strict=True):
        assert_close(ours, theirs)


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
@pytest.mark.parametrize("pattern", [noise, waves])
def test_published_model_agrees_with_litert(path, pattern):
    comparison = Comparison(path)
    inputs = comparison.litert.interpreter.get_input_details()
    random = np.random.default_rng(0)
    for _ in range(CALLS):
        fractions = [pattern(random, tuple(details["shape"])) for details in inputs]
        arrays = [input_of(path.stem, *pair) for pair in zip(inputs, fractions, strict=True)]
        if path.stem == "hair_segmentation" and pattern is waves:
            check_with_litert_maxima(path, *arrays)
        else:
            comparison.check(*arrays)


def test_published_reference_output():
    path = FOLDER / "ds_cnn_int16x8.tflite"
    [actual] = Comparison(path).check(np.load(path.with_suffix(".input.npy")))
    assert_close(actual, np.load(path.with_suffix(".output.npy")), step=2)
