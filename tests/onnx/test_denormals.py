"""Products may take denormals for zero, and nothing else does."""

import lichen
import numpy as np
import onnx.parser
import pytest

from .graphs import floats, open_oracle


@pytest.mark.parametrize("groups", [1, 32])
def test_what_follows_a_convolution_keeps_its_denormals(groups):
    model = onnx.parser.parse_model(f"""
        <ir_version: 10, opset_import: ["": 21]>
        g (float[1, 32, 9, 9] x, float[32, {32 // groups}, 1, 1] w, float tiny) => (float[] y) {{
            sums = Conv<group = {groups}>(x, w)
            bounded = Sigmoid(sums)
            y = Mul(bounded, tiny)
        }}
    """).SerializeToString()
    weights = floats(32, 32 // groups, 1, 1)
    weights[::2] *= np.float32(1e-40)
    feed = {"x": floats(1, 32, 9, 9), "w": weights, "tiny": np.array(1e-39, np.float32)}
    (result,) = lichen.InferenceSession(model).run(None, feed)
    (expected,) = open_oracle(model).run(None, feed)
    assert expected.max() > 0
    np.testing.assert_allclose(result, expected, 0, 1e-4 * float(expected.max()))
