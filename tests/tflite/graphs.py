"""Writes small TensorFlow Lite models, and compares lichen's results with LiteRT's."""

from dataclasses import dataclass, field

import flatbuffers
import lichen
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

PACKED_BITS = {"int4": 4, "uint4": 4, "int2": 2}
CUSTOM = schema.BuiltinOperator.CUSTOM


@dataclass(eq=False)
class Tensor:
    """`data` is stored in the model if the tensor is constant, and fed to it otherwise."""

    dtype: object  # NumPy's, or the schema's name in lower case, such as "int4" or "resource".
    shape: tuple = ()
    data: np.ndarray | None = None
    is_constant: bool = False
    scale: object = None
    zero_point: object = 0
    axis: int = 0
    fields: dict = field(default_factory=dict)  # Others of the schema's, such as isVariable.

    @property
    def type_name(self):
        if isinstance(self.dtype, str):
            return self.dtype
        dtype = np.dtype(self.dtype)
        return "string" if dtype.kind in "OSU" else dtype.name


def fed(array, **others):
    array = np.asarray(array)
    return Tensor(array.dtype, array.shape, array, **others)


def constant(array, dtype=None, **others):
    array = np.asarray(array)
    return Tensor(dtype or array.dtype, array.shape, array, is_constant=True, **others)


def ints(*numbers):
    return constant(np.array(numbers, np.int32))


def result(dtype=np.float32, shape=(), **others):
    return Tensor(dtype, shape, **others)


def floats(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).standard_normal(shape).astype(np.float32)


def codes(dtype, *shape, seed=0):
    """Integers from the whole range of their type."""
    limits = np.iinfo(dtype)
    random = np.random.default_rng([seed, *shape])
    return random.integers(limits.min, limits.max, shape, dtype, endpoint=True)


def options(name, /, **fields):
    """One of the schema's tables, as in options("Conv2DOptions", strideW=2)."""
    return getattr(schema, name + "T")(**fields)


@dataclass
class Node:
    """An input is None where it is left out. A custom operator's options are bytes."""

    name: str
    inputs: list
    outputs: list
    options: object = None
    intermediates: list = field(default_factory=list)
    version: int = 1


@dataclass
class Subgraph:
    """The inputs are by default the tensors that have data to feed."""

    nodes: list
    outputs: list
    inputs: list | None = None

    def __post_init__(self):
        if self.inputs is None:
            self.inputs = [t for t in self.operands() if t.data is not None and not t.is_constant]

    def operands(self):
        lists = [[*node.inputs, *node.outputs, *node.intermediates] for node in self.nodes]
        return list(dict.fromkeys(t for tensors in lists for t in tensors if t is not None))

    def tensors(self):
        return list(dict.fromkeys([*self.inputs, *self.operands(), *self.outputs]))


def stored_bytes(tensor):
    elements = tensor.data.ravel()
    if tensor.type_name == "string":
        texts = [text.encode() if isinstance(text, str) else text for text in elements.tolist()]
        ends = np.cumsum([4 * (len(texts) + 2), *map(len, texts)])
        return np.array([len(texts), *ends], np.int32).tobytes() + b"".join(texts)
    if bits := PACKED_BITS.get(tensor.type_name):
        digits = np.unpackbits(elements.astype(np.uint8)[:, None], axis=1, bitorder="little")
        return np.packbits(digits[:, :bits], bitorder="little").tobytes()
    return elements.tobytes()


def write_tensor(model, tensor, name):
    written = schema.TensorT(shape=list(tensor.shape), name=name)
    written.type = getattr(schema.TensorType, tensor.type_name.upper())
    if tensor.is_constant:
        written.buffer = len(model.buffers)
        model.buffers.append(schema.BufferT(data=np.frombuffer(stored_bytes(tensor), np.uint8)))
    if tensor.scale is not None:
        scales = np.atleast_1d(np.asarray(tensor.scale, np.float32))
        written.quantization = schema.QuantizationParametersT(
            scale=scales,
            zeroPoint=np.broadcast_to(tensor.zero_point, scales.shape).astype(np.int64),
            quantizedDimension=tensor.axis,
        )
    for key, value in tensor.fields.items():
        setattr(written, key, value)
    return written


def write_node(model, node, index_of):
    number = getattr(schema.BuiltinOperator, node.name, CUSTOM)
    written = schema.OperatorT(
        opcodeIndex=len(model.operatorCodes),
        inputs=[index_of[tensor] for tensor in node.inputs],
        outputs=[index_of[tensor] for tensor in node.outputs],
        intermediates=[index_of[tensor] for tensor in node.intermediates],
    )
    model.operatorCodes.append(
        schema.OperatorCodeT(
            deprecatedBuiltinCode=min(number, 127),
            builtinCode=number,
            customCode=node.name if number == CUSTOM else None,
            version=node.version,
        )
    )
    table = type(node.options).__name__.removesuffix("T")
    if isinstance(node.options, bytes):
        written.customOptions = np.frombuffer(node.options, np.uint8)
    elif hasattr(schema.BuiltinOptions, table):
        written.builtinOptionsType = getattr(schema.BuiltinOptions, table)
        written.builtinOptions = node.options
    elif node.options is not None:
        written.builtinOptions2Type = getattr(schema.BuiltinOptions2, table)
        written.builtinOptions2 = node.options
    return written


def describe(*subgraphs):
    """The model as the schema's objects, for a test to change before packing them."""
    model = schema.ModelT(version=3, operatorCodes=[], subgraphs=[], buffers=[schema.BufferT()])
    for subgraph in subgraphs:
        tensors = subgraph.tensors()
        index_of = {None: -1} | {tensor: index for index, tensor in enumerate(tensors)}
        model.subgraphs.append(
            schema.SubGraphT(
                tensors=[write_tensor(model, t, f"t{index_of[t]}") for t in tensors],
                inputs=[index_of[tensor] for tensor in subgraph.inputs],
                outputs=[index_of[tensor] for tensor in subgraph.outputs],
                operators=[write_node(model, node, index_of) for node in subgraph.nodes],
            )
        )
    return model


def pack(model):
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def serialize(*subgraphs):
    return pack(describe(*subgraphs))


class LiteRT:
    """Runs a model by the position of its inputs, on LiteRT's own kernels unless told otherwise."""

    def __init__(self, content, kernels=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES):
        self.interpreter = Interpreter(
            model_content=content, experimental_op_resolver_type=kernels, num_threads=1
        )
        self.interpreter.allocate_tensors()

    def run(self, *arrays):
        inputs = list(zip(self.interpreter.get_input_details(), arrays, strict=True))
        for details, array in inputs:
            if tuple(details["shape"]) != array.shape:
                self.interpreter.resize_tensor_input(details["index"], array.shape)
        self.interpreter.allocate_tensors()
        for details, array in inputs:
            self.interpreter.set_tensor(details["index"], array)
        self.interpreter.invoke()
        return [self.output(details) for details in self.interpreter.get_output_details()]

    def output(self, details):
        if 0 in details["shape"]:  # It may have no buffer, which get_tensor takes for an error.
            return np.empty(details["shape"], details["dtype"])
        return self.interpreter.get_tensor(details["index"])


def run(session, *arrays):
    names = [argument.name for argument in session.get_inputs()]
    return session.run(None, dict(zip(names, arrays, strict=True)))


def assert_close(actual, expected, step=None):
    """Floats within 1e-4 of the largest, and others exactly, unless a step of error is allowed."""
    assert actual.shape == expected.shape
    if expected.dtype.kind in "OSU":
        texts = [text.encode() if isinstance(text, str) else text for text in actual.flat]
        assert texts == list(expected.flat)
        return
    assert actual.dtype == expected.dtype
    if step is not None:
        np.testing.assert_allclose(actual.astype(float), expected.astype(float), rtol=0, atol=step)
    elif expected.dtype.kind in "fc":
        largest = np.abs(expected[np.isfinite(expected)]).max(initial=0)
        np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-4 * float(largest))
    else:
        np.testing.assert_array_equal(actual, expected)


def dynamic_range_step(expected):
    return float(np.ptp(expected)) / 255


def check_model(*subgraphs, calls=1, is_dynamic_range=False, **peer):
    """Quantised outputs may be one step off. Each further call rolls the inputs' elements."""
    content = serialize(*subgraphs)
    session = lichen.InferenceSession(content)
    litert = LiteRT(content, **peer)
    for call in range(calls):
        arrays = [np.roll(tensor.data, call) for tensor in subgraphs[0].inputs]
        outputs = run(session, *arrays)
        for declared, actual, expected in zip(
            subgraphs[0].outputs, outputs, litert.run(*arrays), strict=True
        ):
            step = 1 if declared.scale is not None else None
            assert_close(
                actual, expected, dynamic_range_step(expected) if is_dynamic_range else step
            )
    return outputs


def check(name, inputs, outputs=None, options=None, intermediates=(), version=1, **others):
    """Checks one operator. Its output is by default declared as its first input is."""
    first = inputs[0] if inputs else None
    outputs = outputs or [result(first.dtype, scale=first.scale, zero_point=first.zero_point)]
    node = Node(name, inputs, outputs, options, list(intermediates), version)
    return check_model(Subgraph([node], outputs), **others)
