"""A server sees a new input shape with nearly every request; its memory must not follow."""

import itertools
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import lichen
import numpy as np
import onnx
import onnxruntime
import psutil

from bench.agreement import require_agreement

SHAPES = list(itertools.product(range(1, 201), range(1, 51)))
WARM_UP_SHAPES = 2000
# Less than 300 bytes for each shape after the warm-up.
ALLOWED_GROWTH = 2 * 1024 * 1024

# One attention block, with the shape arithmetic that exporters leave around it.
ENCODER = """
<ir_version: 8, opset_import: ["" : 17]>
encoder (int64[batch, sequence] tokens) => (float[batch, 8] pooled)
<int64[2] head_shape = {2, 4}, int64[1] zero = {0}, float scale = {0.5}>
{
    token_shape = Shape(tokens)
    length = Shape<start = 1>(tokens)
    used_positions = Slice(positions, zero, length)
    words = Gather(vocabulary, tokens)
    hidden = Add(words, used_positions)

    projected = MatMul(hidden, projection)
    split_shape = Concat<axis = 0>(token_shape, head_shape)
    heads = Reshape(projected, split_shape)
    queries = Transpose<perm = [0, 2, 1, 3]>(heads)
    keys = Transpose<perm = [0, 2, 3, 1]>(heads)
    scores = MatMul(queries, keys)
    scaled = Mul(scores, scale)
    attention = Softmax(scaled)
    mixed = MatMul(attention, queries)
    merged = Transpose<perm = [0, 2, 1, 3]>(mixed)
    hidden_shape = Shape(hidden)
    context = Reshape(merged, hidden_shape)

    residual = Add(hidden, context)
    normalised = LayerNormalization(residual, gain)
    pooled = ReduceMean<axes = [1], keepdims = 0>(normalised)
}
"""
WEIGHT_SHAPES = {"vocabulary": (100, 8), "positions": (50, 8), "projection": (8, 8), "gain": (8,)}


def build_encoder():
    random = np.random.default_rng(0)
    model = onnx.parser.parse_model(ENCODER)
    for name, shape in WEIGHT_SHAPES.items():
        values = random.normal(0, 0.5, shape).astype(np.float32)
        model.graph.initializer.append(onnx.numpy_helper.from_array(values, name))
    return model.SerializeToString()


def feeds_of(shape):
    return {"tokens": np.random.default_rng(shape).integers(0, 100, shape, dtype=np.int64)}


def soak(model):
    """Returns the growth of resident memory after the warm-up, and the last outputs."""
    session = lichen.InferenceSession(model)
    process = psutil.Process()
    shapes = np.random.default_rng(0).permutation(SHAPES)
    # The largest shape brings the arena to its full size, and the others fill the plan cache.
    for shape in [max(SHAPES), *shapes[:WARM_UP_SHAPES]]:
        session.run(None, feeds_of(shape))
    before = process.memory_info().rss
    for shape in shapes[WARM_UP_SHAPES:]:
        session.run(None, feeds_of(shape))
    growth = process.memory_info().rss - before
    return growth, {shape: session.run(None, feeds_of(shape))[0] for shape in SHAPES[::499]}


def test_memory_stays_flat_over_10000_shapes():
    model = build_encoder()
    # In this process a leak could hide in the memory that earlier tests freed.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh_process:
        growth, outputs = fresh_process.submit(soak, model).result()

    assert growth <= ALLOWED_GROWTH
    oracle = onnxruntime.InferenceSession(model)
    for shape, actual in outputs.items():
        require_agreement(f"shape {shape}", actual, oracle.run(None, feeds_of(shape))[0])
