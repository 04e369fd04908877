"""Every way in which a file stores a tensor: each element type, raw or typed, and sparse."""

import lichen
import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from .graphs import assert_agrees, assert_close, floats, ints, model, node, open_model

TYPES = [name for name, number in TensorProto.DataType.items() if number > 0]


def samples(element_type, size):
    dtype = helper.tensor_dtype_to_np_dtype(element_type)
    numbers = np.array([1, -2, 0.5, 3, -1, 6, 2, 100, -0.25][:size])
    if element_type == TensorProto.STRING:
        return numbers.astype(str).astype(object)
    if dtype.kind == "c":
        return (numbers + 1j * numbers[::-1]).astype(dtype)
    if "int" in dtype.name or dtype.kind == "b":
        return numbers.astype(np.int64).astype(dtype)
    return (np.abs(numbers) if "e8m0" in dtype.name else numbers).astype(dtype)


@pytest.mark.parametrize("name", TYPES)
def test_each_element_type_is_read_as_onnx_reads_it(name):
    element_type = TensorProto.DataType.Value(name)
    arrays = [samples(element_type, size) for size in (0, 1, 3, 4, 9)]
    tensors = [numpy_helper.from_array(array) for array in arrays]
    tensors += [helper.make_tensor("", element_type, array.shape, array) for array in arrays]
    names = [f"y{i}" for i in range(len(tensors))]
    nodes = [node("Constant", [], [y], value=t) for y, t in zip(names, tensors, strict=True)]
    results = open_model(model(nodes, names, opset=25)).run(None, {})
    assert_close(results, [numpy_helper.to_array(tensor) for tensor in tensors], tolerance=0)


def sparse(values, indices, shape):
    values, indices = numpy_helper.from_array(values, "w"), numpy_helper.from_array(indices)
    return helper.make_sparse_tensor(values, indices, shape)


def adding(tensor, as_constant=False):
    constants = [node("Constant", [], ["w"], sparse_value=tensor)] if as_constant else []
    proto = model([*constants, node("Add", ["x", "w"], ["y"])], ["y"], {"x": floats(2, 3)})
    proto.graph.sparse_initializer.extend([] if as_constant else [tensor])
    return proto


@pytest.mark.parametrize("as_constant", [False, True])
@pytest.mark.parametrize("indices", [ints(1, 3, 5), ints([0, 2], [1, 0], [1, 1]), ints()])
def test_a_sparse_tensor_is_made_dense(indices, as_constant):
    tensor = sparse(floats(len(indices)), indices, [2, 3])
    assert_agrees(adding(tensor, as_constant), {"x": floats(2, 3)})


def test_sparse_strings_are_empty_elsewhere():
    tensor = sparse(np.array(["moss"], object), ints(1), [3])
    session = open_model(model([node("Constant", [], ["y"], sparse_value=tensor)], ["y"]))
    assert session.run(None, {})[0].tolist() == ["", "moss", ""]


@pytest.mark.parametrize(
    ("indices", "shape", "error", "message"),
    [
        (ints(0, 6), [2, 3], lichen.FormatError, "index 6 is out of range"),
        (ints([0, 0], [0, -1]), [2, 3], lichen.FormatError, "index -1 is out of range"),
        (ints(0), [2, 3], lichen.FormatError, "do not fit"),
        (floats(2), [2, 3], lichen.FormatError, "do not fit"),
        (ints(0, 1), [2**20, 2**20], lichen.LimitError, "4 GiB"),
    ],
)
def test_a_bad_sparse_tensor_is_refused(indices, shape, error, message):
    with pytest.raises(error, match=f'sparse tensor "w".*{message}'):
        open_model(adding(sparse(floats(2), indices, shape)))
