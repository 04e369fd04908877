"""Builds models of one operator of ai.onnx.ml, and compares them with ONNX Runtime."""

import lichen
import numpy as np
import pytest
from onnx import helper

from .graphs import assert_close, open_model, open_oracle

TRANSFORMS = ["NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO"]


def texts(*words):
    return np.array(words, object)


def type_of(value):
    if isinstance(value, dict):
        key, item = next(iter(value.items()))
        kinds = {str: object, int: np.int64, float: np.float32}
        key_type, item_type = (
            helper.np_dtype_to_tensor_dtype(np.dtype(kinds[type(sample)])) for sample in (key, item)
        )
        return helper.make_map_type_proto(key_type, helper.make_tensor_type_proto(item_type, []))
    return helper.make_tensor_type_proto(helper.np_dtype_to_tensor_dtype(value.dtype), None)


def ml_model(name, *inputs, version=3, **attributes):
    """A model and its feed."""
    feed = {f"x{i}": value for i, value in enumerate(inputs)}
    outputs = ["label", "scores"] if name.endswith("Classifier") else ["y"]
    graph = helper.make_graph(
        [helper.make_node(name, list(feed), outputs, "subject", domain="ai.onnx.ml", **attributes)],
        "graph",
        [helper.make_value_info(key, type_of(value)) for key, value in feed.items()],
        [helper.make_empty_tensor_value_info(output) for output in outputs],
    )
    opsets = [helper.make_opsetid("ai.onnx.ml", version), helper.make_opsetid("", 21)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=10), feed


def run(name, *inputs, **attributes):
    proto, feed = ml_model(name, *inputs, **attributes)
    return open_model(proto).run(None, feed)


def run_oracle(name, *inputs, **attributes):
    proto, feed = ml_model(name, *inputs, **attributes)
    return open_oracle(proto.SerializeToString()).run(None, feed)


def check(name, *inputs, **attributes):
    assert_close(run(name, *inputs, **attributes), run_oracle(name, *inputs, **attributes))


def assert_rejected(cause, name, *inputs, **attributes):
    with pytest.raises(lichen.Error, match=cause) as failure:
        run(name, *inputs, **attributes)
    assert "subject" in str(failure.value)
