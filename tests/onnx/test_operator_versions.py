"""An example of each core operator, in every version of its schema and every type that it takes.

ONNX Runtime is the judge. Where it lacks a type it computes in float32, and where it lacks a
version, in the nearest one. Each example's numbers fit every type.
"""

from contextlib import suppress

import numpy as np
import pytest
from onnx import TensorProto, defs, helper
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidArgument, InvalidGraph
from onnxruntime.capi.onnxruntime_pybind11_state import NotImplemented as NotImplementedByOracle

from .graphs import assert_close, ints, one_operator, open_model, open_oracle

NEWEST_OPSET_OF_ORACLE = 26
LAST_OPSETS = {"Upsample": 9, "Scatter": 10}

BFLOAT16 = helper.tensor_dtype_to_np_dtype(TensorProto.BFLOAT16)
TOLERANCES = {"float64": 1e-6, "float32": 1e-5, "float16": 2e-3, "bfloat16": 2e-2}
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
TYPES = [*map(np.dtype, [*TOLERANCES, *INTEGERS, "bool", object])]


def converted(numbers, dtype):
    """A string spells an integer, and is empty for zero."""
    if dtype.kind == "O":
        return np.where(numbers == 0, "", numbers.astype(int).astype(str)).astype(object)
    return numbers.astype(dtype)


class Data:
    """Stands for elements of the type under test, which are negative only if it has a sign."""

    def __init__(self, *shape, least=-3, most=3):
        self.shape, self.least, self.most = shape, least, most

    def numbers(self, dtype, seed):
        least = max(self.least, 0) if dtype.kind in "uO" else self.least
        least, most = (0, 1) if dtype.kind == "b" else (least, self.most)
        numbers = np.random.default_rng(seed).integers(least, most + 1, self.shape)
        return np.asarray(numbers * 0.75 if dtype.name in TOLERANCES else numbers)


BLOCK, IMAGE, CHANNELS = Data(3, 4, 5), Data(2, 4, 6, 4), Data(4)
POSITIVE = Data(3, 4, 2, least=1)
PLACES = np.argsort(np.random.default_rng(0).random((2, 4, 5)), axis=1)[:, :3]
SCALES = np.array([1, 1, 2, 1.5], np.float32)

ACTIVATIONS = "Celu Elu Gelu HardSigmoid HardSwish LeakyRelu Mish Relu Softplus Softsign Swish"
REDUCTIONS = "L1 L2 LogSum LogSumExp Max Mean Min Prod Sum SumSquare"

# The operands by their names in the schemas. Each version takes those that it knows, be they inputs
# or attributes. Nameless ones are the first inputs.
EXAMPLES = {
    **{name: ([BLOCK], {}) for name in ACTIVATIONS.split()},
    **{f"Reduce{kind}": ([POSITIVE], {"axes": [2], "keepdims": 0}) for kind in REDUCTIONS.split()},
    **{name: ([BLOCK], {}) for name in ("Hardmax", "LogSoftmax", "Softmax", "Size", "Transpose")},
    **{name: ([BLOCK], {"axis": 1, "select_last_index": 1}) for name in ("ArgMax", "ArgMin")},
    "BatchNormalization": ([IMAGE, *[CHANNELS] * 3, Data(4, least=1)], {"is_test": 1}),
    "Concat": ([BLOCK, Data(3, 2, 5)], {"axis": 1}),
    "Conv": ([IMAGE, Data(6, 2, 3, 2), Data(6)], {"group": 2, "pads": [1, 0, 0, 1]}),
    "ConvTranspose": ([IMAGE, Data(4, 3, 3, 3)], {"strides": [2, 2], "output_shape": [12, 8]}),
    "CumProd": ([POSITIVE, np.int64(0)], {"reverse": 1}),
    "CumSum": ([BLOCK, np.int64(1)], {"exclusive": 1}),
    "DepthToSpace": ([IMAGE], {"blocksize": 2, "mode": "CRD"}),
    "Expand": ([Data(3, 1), ints(2, 1, 4)], {}),
    "EyeLike": ([Data(3, 4)], {"k": 1}),
    "Flatten": ([BLOCK], {"axis": 2}),
    "Gather": ([BLOCK, PLACES], {"axis": 2}),
    "GatherElements": ([BLOCK, PLACES], {"axis": 1}),
    "GatherND": ([BLOCK, ints(2, 0, 1).reshape(3, 1)], {"batch_dims": 1}),
    "Gemm": ([Data(2, 3), Data(4, 3), CHANNELS], {"transB": 1, "beta": 2.0, "broadcast": 1}),
    "GroupNormalization": ([IMAGE, CHANNELS, CHANNELS], {"num_groups": 4}),
    "InstanceNormalization": ([IMAGE, CHANNELS, CHANNELS], {}),
    "LRN": ([IMAGE], {"size": 3, "alpha": 0.5}),
    "LayerNormalization": ([BLOCK, Data(4, 5), Data(4, 5)], {"axis": 1}),
    "LpNormalization": ([BLOCK], {"axis": 1}),
    "MatMul": ([BLOCK, Data(5, 2)], {}),
    "MeanVarianceNormalization": ([IMAGE], {}),
    "OneHot": ([PLACES, ints(4), Data(2)], {"axis": 1}),
    "PRelu": ([IMAGE, Data(4, 1, 1)], {}),
    "Pad": ([BLOCK], {"pads": [0, 1, 2, 1, 0, 1], "paddings": [0, 1, 2, 1, 0, 1]}),
    "RMSNormalization": ([BLOCK, Data(5)], {}),
    "Range": ([Data(least=1, most=1), Data(least=9, most=9), Data(least=2, most=2)], {}),
    "Reshape": ([BLOCK], {"shape": [0, -1, 2]}),
    "Resize": ([IMAGE], {"scales": SCALES, "roi": SCALES[:0]}),
    "Scatter": ([BLOCK, PLACES, Data(2, 3, 5)], {"axis": 1}),
    "ScatterElements": ([BLOCK, PLACES, Data(2, 3, 5)], {"axis": 1}),
    "ScatterND": ([BLOCK, ints(2, 0).reshape(2, 1), Data(2, 4, 5)], {}),
    "Selu": ([BLOCK], {"alpha": 1.5, "gamma": 1.25}),
    "Shape": ([BLOCK], {"start": -2}),
    "Shrink": ([BLOCK], {"bias": 1.0, "lambd": 1.5}),
    "Slice": ([BLOCK], {"starts": [1, -3], "ends": [9, -1], "axes": [0, 2], "steps": [1, 2]}),
    "SpaceToDepth": ([IMAGE], {"blocksize": 2}),
    "Split": ([BLOCK], {"axis": 1, "split": [1, 3]}),
    "Squeeze": ([Data(1, 3, 1)], {"axes": [2]}),
    "ThresholdedRelu": ([BLOCK], {}),
    "Tile": ([BLOCK], {"repeats": [1, 2, 1], "tiles": 2, "axis": 1}),
    "TopK": ([BLOCK], {"k": 2, "K": [2], "axis": 1, "largest": 0}),
    "Trilu": ([BLOCK, np.int64(1)], {}),
    "Unsqueeze": ([BLOCK], {"axes": [3, 0]}),
    "Upsample": ([IMAGE], {"scales": SCALES, "height_scale": 2.0, "width_scale": 1.5}),
}
SCHEMAS = [
    schema
    for schema in defs.get_all_schemas_with_history()
    if schema.name in EXAMPLES and schema.domain == ""
]


def allowed_types(schema):
    operands = EXAMPLES[schema.name][0]
    formal = schema.inputs[[isinstance(each, Data) for each in operands].index(True)]
    for dtype in TYPES:
        name = TensorProto.DataType.Name(helper.np_dtype_to_tensor_dtype(dtype)).lower()
        if f"tensor({name})" in formal.types:
            yield dtype


def example(schema, opset, dtype, computed_in=None):
    """The model and feed of the schema's example, with its data converted to `computed_in`."""
    first, named = EXAMPLES[schema.name]
    inputs = [
        converted(each.numbers(dtype, seed), computed_in or dtype)
        if isinstance(each, Data)
        else each
        for seed, each in enumerate(first)
    ]
    attributes = {key: value for key, value in named.items() if key in schema.attributes}
    for formal in schema.inputs[len(inputs) :]:
        inputs.append(None if formal.name in attributes else named.get(formal.name))
    while inputs[-1] is None:
        inputs.pop()
    outputs = 2 if schema.name in ("Split", "TopK") else 1
    return one_operator(schema.name, opset, inputs, outputs, **attributes)


def run_oracle(proto, feed):
    return open_oracle(proto.SerializeToString()).run(None, feed)


def oracles_outputs(schema, dtype):
    opset = min(max(schema.since_version, 7), LAST_OPSETS.get(schema.name, NEWEST_OPSET_OF_ORACLE))
    nearest = defs.get_schema(schema.name, opset)
    with suppress(NotImplementedByOracle, RuntimeError, Fail, InvalidGraph, InvalidArgument):
        return run_oracle(*example(nearest, opset, dtype))
    results = run_oracle(*example(nearest, opset, dtype, np.dtype(np.float32)))
    return [converted(each, dtype) if each.dtype == np.float32 else each for each in results]


def comparable(arrays):
    return [each.astype(np.float32) if each.dtype == BFLOAT16 else each for each in arrays]


@pytest.mark.parametrize("schema", SCHEMAS, ids=lambda each: f"{each.name}-{each.since_version}")
def test_every_type(schema):
    for dtype in allowed_types(schema):
        proto, feed = example(schema, schema.since_version, dtype)
        results, expected = open_model(proto).run(None, feed), oracles_outputs(schema, dtype)
        assert [each.dtype for each in results] == [each.dtype for each in expected]
        assert_close(comparable(results), comparable(expected), TOLERANCES.get(dtype.name, 0))
