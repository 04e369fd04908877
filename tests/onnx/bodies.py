"""Models in ONNX's text syntax, which reads better than nested calls where graphs hold graphs."""

import numpy as np
import onnx.parser

from .graphs import assert_close, open_model, open_oracle


def parse(text, opset=21):
    header = f'<ir_version: 10, opset_import: ["": {opset}, "local": 1]>'
    return onnx.parser.parse_model(header + text)


def count(number):
    return np.array(number, np.int64)


def assert_same(results, expected):
    """As assert_close, through sequences and optionals."""
    for result, wanted in zip(results, expected, strict=True):
        if isinstance(wanted, list):
            assert isinstance(result, list)
            assert_same(result, wanted)
        elif wanted is None:
            assert result is None
        else:
            assert_close([result], [wanted])


def assert_each_output_agrees(proto, *feeds):
    """Asks for all outputs, and then for each alone. Results must outlast the later runs."""
    session, oracle = open_model(proto), open_oracle(proto.SerializeToString())
    for names in [None, *([output.name] for output in proto.graph.output)]:
        results = [session.run(names, feed) for feed in feeds * 2]
        assert_same(results, [oracle.run(names, feed) for feed in feeds * 2])
