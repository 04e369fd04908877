"""More than 4 GB of weights, with a tensor and an offset past 2^32 bytes, against NumPy."""

import lichen
import numpy as np
import onnx.parser
import pytest

from bench.agreement import require_agreement

ROWS, WIDTH = 270_000, 4096
BLOCK_ROWS = 10_000


def declare_external(model, name, shape, offset):
    tensor = model.graph.initializer.add(name=name, dims=shape, data_type=onnx.TensorProto.FLOAT)
    tensor.data_location = onnx.TensorProto.EXTERNAL
    entries = {"location": "weights.bin", "offset": offset, "length": 4 * shape[0] * shape[1]}
    for key, value in entries.items():
        tensor.external_data.add(key=key, value=str(value))


@pytest.fixture
def weights_path(tmp_path):
    path = tmp_path / "weights.bin"
    yield path
    path.unlink()


def test_weights_past_four_gigabytes(weights_path):
    """A table that is both the embedding and the head, as in a language model, and one layer."""
    random = np.random.default_rng(0)
    with weights_path.open("wb") as file:
        for rows in [BLOCK_ROWS] * (ROWS // BLOCK_ROWS) + [WIDTH]:
            (random.random((rows, WIDTH), np.float32) - np.float32(0.5)).tofile(file)
    weights = np.memmap(weights_path, np.float32, "r").reshape(-1, WIDTH)
    table, layer = weights[:ROWS], weights[ROWS:]
    assert table.nbytes > 2**32

    model = onnx.parser.parse_model("""
        <ir_version: 10, opset_import: ["": 21]>
        g (int64[N] tokens) => (embedded, scores) {
            embedded = Gather(table, tokens)
            hidden = MatMul(embedded, layer)
            scores = Gemm<transB = 1>(hidden, table)
        }""")
    declare_external(model, "table", table.shape, 0)
    declare_external(model, "layer", layer.shape, table.nbytes)
    path = weights_path.with_name("model.onnx")
    path.write_bytes(model.SerializeToString())

    session = lichen.InferenceSession(path)
    first_beyond = 2**32 // (4 * WIDTH)
    for tokens in [ROWS - 1], [0, first_beyond // 2, first_beyond - 1, first_beyond, ROWS - 1] * 2:
        embedded, scores = session.run(None, {"tokens": np.array(tokens)})
        np.testing.assert_array_equal(embedded, table[tokens])
        require_agreement("scores", scores, table[tokens] @ layer @ table.T)
