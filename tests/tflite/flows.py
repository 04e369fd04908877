"""Builds subgraphs with control flow, variables and signatures, one operator at a time."""

from pathlib import Path

import lichen
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from .graphs import LiteRT, Node, Subgraph, assert_close, constant, describe, options, pack, result
from .graphs import run as run_by_position

BANK_PATH = Path(__file__).parents[1] / "c" / "bank.tflite"


def like(tensor):
    return result(tensor.dtype, tensor.shape)


def number(value, dtype=np.float32):
    return constant(np.array(value, dtype))


class Flow:
    """A subgraph in the making, whose inputs are like the given tensors or arrays."""

    def __init__(self, *examples):
        self.inputs = [like(example) for example in examples]
        self.nodes = []

    def give(self, *outputs):
        return Subgraph(self.nodes, list(outputs), self.inputs)

    def emit(self, name, inputs, outputs, table=None):
        self.nodes.append(Node(name, list(inputs), list(outputs), table))
        return outputs

    def add(self, a, b):
        return self.emit("ADD", [a, b], [like(a)], options("AddOptions"))[0]

    def multiply(self, a, b):
        return self.emit("MUL", [a, b], [like(a)], options("MulOptions"))[0]

    def less(self, a, b):
        return self.emit("LESS", [a, b], [result(np.bool_, a.shape)])[0]

    def join(self, a, b):
        return self.emit("CONCATENATION", [a, b], [like(a)], options("ConcatenationOptions"))[0]

    def gather(self, table, indices):
        output = result(table.dtype, indices.shape + table.shape[1:])
        return self.emit("GATHER", [table, indices], [output], options("GatherOptions"))[0]

    def dense(self, x, weights):
        output = result(np.float32, (x.shape[0], weights.shape[0]))
        table = options("FullyConnectedOptions")
        return self.emit("FULLY_CONNECTED", [x, weights, None], [output], table)[0]

    def choose(self, condition, arms, arguments, examples):
        table = options("IfOptions", thenSubgraphIndex=arms[0], elseSubgraphIndex=arms[1])
        return self.emit("IF", [condition, *arguments], list(map(like, examples)), table)

    def loop(self, condition, body, *arguments):
        table = options("WhileOptions", condSubgraphIndex=condition, bodySubgraphIndex=body)
        return self.emit("WHILE", arguments, list(map(like, arguments)), table)

    def composite(self, subgraph, arguments, examples):
        table = options(
            "StableHLOCompositeOptions",
            name="test.composite",
            decompositionSubgraphIndex=subgraph,
            compositeAttributes=[],
        )
        return self.emit("STABLEHLO_COMPOSITE", arguments, list(map(like, examples)), table)

    def call_once(self, subgraph):
        self.emit("CALL_ONCE", [], [], options("CallOnceOptions", initSubgraphIndex=subgraph))

    def handle(self, name, container=""):
        table = options("VarHandleOptions", container=container, sharedName=name)
        return self.emit("VAR_HANDLE", [], [result("resource")], table)[0]

    def read(self, handle, dtype=np.float32):
        return self.emit("READ_VARIABLE", [handle], [result(dtype)])[0]

    def assign(self, handle, value):
        self.emit("ASSIGN_VARIABLE", [handle, value], [])

    def increase(self, handle, amount):
        total = self.add(self.read(handle, amount.dtype), amount)
        self.assign(handle, total)
        return total


def initializer(**values):
    flow = Flow()
    for name, value in values.items():
        flow.assign(flow.handle(name), constant(value))
    return flow.give()


def accumulator(size=3):
    """The subgraphs of a model that adds its input to a total, which starts as ones."""
    main = Flow(np.zeros(size, np.float32))
    main.call_once(1)
    total = main.increase(main.handle("total"), main.inputs[0])
    return main.give(total), initializer(total=np.ones(size, np.float32))


def sign(model, key, subgraph, inputs, outputs):
    """Adds a signature, which names the subgraph's inputs and outputs in order."""

    def name_all(names, indices):
        return [schema.TensorMapT(*entry) for entry in zip(names, indices, strict=True)]

    signed = model.subgraphs[subgraph]
    signature = schema.SignatureDefT(
        name_all(inputs, signed.inputs), name_all(outputs, signed.outputs), key, subgraph
    )
    model.signatureDefs = [*(model.signatureDefs or []), signature]
    return signature


def bank():
    """Signatures that share a balance: "deposit" adds to it, and "interest" multiplies it."""
    deposit = Flow(np.zeros(2, np.float32))
    deposit.call_once(2)
    balance = deposit.increase(deposit.handle("balance"), deposit.inputs[0])
    interest = Flow(np.float32(0))
    interest.call_once(2)
    handle = interest.handle("balance")
    before = interest.read(handle)
    after = interest.multiply(before, interest.inputs[0])
    interest.assign(handle, after)
    first = initializer(balance=np.float32([10, 20]))
    model = describe(deposit.give(balance), interest.give(before, after), first)
    sign(model, "deposit", 0, ["amount"], ["balance"])
    sign(model, "interest", 1, ["rate"], ["before", "after"])
    return pack(model)


def save_bank():
    """Rewrites the copy that the C tests embed."""
    BANK_PATH.write_bytes(bank())


def check_calls(content, *calls):
    """Gives lichen and LiteRT the same calls, each a list of inputs. Returns lichen's results."""
    session = lichen.InferenceSession(content)
    litert = LiteRT(content)
    results = []
    for call in calls:
        arrays = [np.asarray(array) for array in call]
        results.append(run_by_position(session, *arrays))
        for actual, expected in zip(results[-1], litert.run(*arrays), strict=True):
            assert_close(actual, expected)
    return results
