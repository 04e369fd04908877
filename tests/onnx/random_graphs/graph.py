"""A graph that grows node by node, while ONNX's reference evaluator computes each value.

The graph is built for several runs at once. A size is an array with a number for each run, and the
first and last runs have the same input shapes, so the last one meets a cached plan.
"""

from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

RUNS = 3
OPSET = 21
MOST_ELEMENTS = 30_000
# Multiples of GRID up to LARGEST are exact even in float16.
GRID, LARGEST = 1 / 16, 100


class UnfitError(Exception):
    """A proposed node is invalid, or its result would not be fit to compare."""


def require(condition):
    if not condition:
        raise UnfitError


def fixed(number):
    return np.full(RUNS, number, np.int64)


def is_fixed(items):
    return all(np.array_equal(item, items[0]) for item in items)


def shapes_of(sizes):
    return np.array(sizes, np.int64).reshape(-1, RUNS).T


@dataclass(eq=False)
class Value:
    name: str
    arrays: list
    # Every runtime gets the same bits, so comparing or rounding it is safe.
    is_exact: bool = True
    # The largest number on the way to it, which bounds its rounding errors.
    scale: float = 1.0

    @property
    def dtype(self):
        return self.arrays[0].dtype

    @property
    def rank(self):
        return self.arrays[0].ndim

    @property
    def sizes(self):
        return list(np.array([array.shape for array in self.arrays], np.int64).T)

    @property
    def is_empty(self):
        return any(array.size == 0 for array in self.arrays)

    def declaration(self, has_sizes=True):
        sizes = [int(size[0]) if has_sizes and is_fixed(size) else None for size in self.sizes]
        element_type = helper.np_dtype_to_tensor_dtype(self.dtype)
        return helper.make_tensor_value_info(self.name, element_type, sizes)


class RandomGraph:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.nodes, self.inputs, self.weights = [], [], []
        # What is given, and what the nodes compute.
        self.leaves, self.values = [], []
        # Inputs that the first run leaves to their initializers.
        self.with_default = []
        self.name_count = 0

    def chance(self, probability):
        return self.random.random() < probability

    def between(self, least, most):
        return int(self.random.integers(least, most + 1))

    def pick(self, *choices):
        return choices[self.between(0, len(choices) - 1)]

    def size(self):
        if self.chance(0.02):
            return np.array([2, 0, 2]) if self.chance(0.7) else fixed(0)
        first = self.pick(1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 16, 19, 35)
        return np.array([first, self.between(1, 7), first]) if self.chance(0.2) else fixed(first)

    def new_name(self):
        self.name_count += 1
        return f"v{self.name_count}"

    def fed(self, arrays):
        value = Value(self.new_name(), [np.asarray(array) for array in arrays])
        self.leaves.append(value)
        self.inputs.append(value)
        return value

    def constant(self, array, dtype=None):
        """The same elements in each run: mostly a weight, but also a node or an input."""
        value = Value(self.new_name(), [np.asarray(array, dtype)] * RUNS)
        self.leaves.append(value)
        tensor = numpy_helper.from_array(value.arrays[0], value.name)
        if self.chance(0.12):
            self.inputs.append(value)
        elif self.chance(0.15):
            self.nodes.append(helper.make_node("Constant", [], [value.name], value=tensor))
        else:
            self.weights.append(tensor)
        return value

    def integers(self, *numbers):
        return self.constant(numbers, np.int64)

    def operand(self, arrays):
        return self.constant(arrays[0]) if is_fixed(arrays) else self.fed(arrays)

    def elements(self, shape, dtype):
        require(np.prod(shape) <= MOST_ELEMENTS)
        kind = np.dtype(dtype).kind
        least, most = {"b": (0, 1), "u": (0, 6)}.get(kind, (-6, 6))
        numbers = self.random.integers(least, most + 1, shape)
        return np.asarray(numbers / 4 if kind == "f" else numbers, dtype)

    def tensor(self, sizes, dtype, stored=0.6):
        """New elements, which are a weight with the probability `stored` if the sizes allow it."""
        shapes = shapes_of(sizes)
        if is_fixed(shapes) and self.chance(stored):
            return self.constant(self.elements(shapes[0], dtype))
        value = self.fed([self.elements(shape, dtype) for shape in shapes])
        if self.chance(0.1):
            self.weights.append(numpy_helper.from_array(value.arrays[0], value.name))
            self.with_default.append(value)
        return value

    def add_many(self, operator, inputs, count, rounds=False, **attributes):
        """Adds a node with `count` outputs. With `rounds`, runtimes may differ in the last bits."""
        given = [value for value in inputs if value is not None]
        names = [self.new_name() for _ in range(count)]
        input_names = [value.name if value else "" for value in inputs]
        node = helper.make_node(operator, input_names, names, name=names[0], **attributes)
        is_exact = not rounds and all(value.is_exact for value in given)
        scale = max((value.scale for value in given), default=1)
        visible = [*given, *self.leaves, *self.values] if "body" in attributes else given
        results = zip(names, evaluate(node, visible), strict=True)
        values = [judged(name, arrays, is_exact, scale) for name, arrays in results]
        self.nodes.append(node)
        self.values += values
        return values

    def add(self, operator, *inputs, **options):
        return self.add_many(operator, inputs, 1, **options)[0]

    @contextmanager
    def scope(self):
        """Gives the list of a subgraph's nodes, whose values are not visible afterwards."""
        outer = self.nodes, self.values
        self.nodes, self.values = [], self.values.copy()
        try:
            yield self.nodes
        finally:
            self.nodes, self.values = outer

    def model(self, outputs):
        declared = [[value.declaration() for value in each] for each in (self.inputs, outputs)]
        graph = helper.make_graph(self.nodes, "random", *declared, self.weights)
        opsets = [helper.make_opsetid("", OPSET)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)

    def feed(self, run):
        given = [value for value in self.inputs if run > 0 or value not in self.with_default]
        return {value.name: value.arrays[run] for value in given}


def evaluate(node, inputs):
    """Returns, for each output, its array in each run."""
    evaluator = ReferenceEvaluator(node, opsets={"": OPSET})
    feeds = [{value.name: value.arrays[run] for value in inputs} for run in range(RUNS)]
    try:
        with np.errstate(divide="raise", invalid="raise", over="ignore"):
            results = [evaluator.run(None, feed) for feed in feeds]
    except Exception as error:
        raise UnfitError from error
    return [[np.array(array) for array in arrays] for arrays in zip(*results, strict=True)]


def judged(name, arrays, is_exact, scale):
    require(all(array.size <= MOST_ELEMENTS and array.ndim <= 6 for array in arrays))
    require(len({array.ndim for array in arrays}) == 1)
    numbers = np.concatenate([array.ravel() for array in arrays]).astype(np.float64)
    largest = np.abs(numbers).max(initial=0)
    if arrays[0].dtype.kind != "f":
        require(largest <= MOST_ELEMENTS)
        return Value(name, arrays)
    require(largest <= LARGEST)
    is_exact = is_exact and not np.any(numbers % GRID)
    # lichen rounds a chain of float16 operators once, and the evaluator at each node.
    require(is_exact or arrays[0].dtype != np.float16)
    return Value(name, arrays, is_exact, max(scale, largest))
