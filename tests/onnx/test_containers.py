"""Sequences and optionals, against ONNX Runtime."""

import lichen
import numpy as np
import pytest

from .bodies import assert_each_output_agrees, assert_same, count, parse
from .graphs import floats, ints, open_model

ITEMS = [floats(2, 3), floats(1, 3), floats(0, 3)]


def with_position(nodes, outputs):
    return parse(f"""
        g (seq(float[?, 3]) s, float[?, 3] x, int64 at) => ({outputs}) {{ {nodes} }}""")


def at(*positions, items=ITEMS):
    return [{"s": items, "x": floats(4, 3), "at": count(position)} for position in positions]


def test_items_are_read_inserted_and_erased():
    nodes = """
        item = SequenceAt(s, at)
        doubled = Add(item, item)
        longer = SequenceInsert(s, doubled, at)
        appended = SequenceInsert(longer, x)
        shorter = SequenceErase(appended, at)
        popped = SequenceErase(s)
        length = SequenceLength(shorter)
        joined = ConcatFromSequence<axis = -2>(appended)"""
    sequences = ", ".join(f"seq(float[?, 3]) {name}" for name in ("longer", "shorter", "popped"))
    outputs = f"float[?, 3] item, {sequences}, int64 length, float[?, 3] joined"
    assert_each_output_agrees(with_position(nodes, outputs), *at(0, 1, 2, -1, -3))


@pytest.mark.parametrize(
    ("nodes", "position", "message"),
    [
        ("y = SequenceAt(s, at)", 3, "position 3 is out of range for a sequence of 3"),
        ("y = SequenceErase(s, at)", -4, "position -4 is out of range"),
        ("y = SequenceInsert(s, x, at)", 4, "position 4 is out of range"),
        ("y = SequenceAt(s, at)", -(2**63), "out of range"),
        ("e = SequenceEmpty() y = SequenceErase(e)", 0, "out of range for a sequence of 0"),
        ("e = SequenceEmpty() y = ConcatFromSequence<axis = 0>(e)", 0, "is empty"),
        ("y = SequenceAt(x, at)", 0, "input 0 is a tensor; expected a sequence"),
        ("y = SequenceAt(s, x)", 0, "input 1 is float32; expected integers"),
        ("y = SequenceInsert(s, at)", 0, "input 1 is int64; expected float32"),
        ("y = SequenceConstruct(s)", 0, "input 0 is a sequence; expected a tensor"),
        ("y = ConcatFromSequence<axis = 1>(s)", 0, "item 1 .* cannot be joined"),
        ("y = ConcatFromSequence<axis = 2>(s)", 0, "axis"),
        ("y = SplitToSequence(x, at)", 0, "expected at least 1"),
        ("p = Constant<value_ints = [5, -1]>() y = SplitToSequence(x, p)", 0, "add up to"),
        ("y = Relu(s)", 0, "expected a tensor"),
        ('e = Optional("") y = OptionalGetElement(e)', 0, "the optional is empty"),
    ],
)
def test_misuse_is_an_error_that_names_the_node(nodes, position, message):
    with pytest.raises(lichen.InputError, match=f"node 'y'.*{message}"):
        open_model(with_position(nodes, "y")).run(None, at(position)[0])


@pytest.mark.parametrize("element", ["float", "string"])
@pytest.mark.parametrize(
    ("split", "axis", "join"),
    [
        ("<axis = 1, keepdims = 0>(x)", -1, 1),
        ("<axis = -1>(x)", 0, 0),
        ("<axis = 1>(x, size)", 1, 0),
        ("<axis = 1, keepdims = 0>(x, sizes)", -2, 0),
    ],
)
def test_splitting_and_joining(element, split, axis, join):
    proto = parse(f"""
        g ({element}[2, 5, 3] x) => (parts, y) <int64 size = {{2}}, int64[3] sizes = {{1, 0, 4}}> {{
            parts = SplitToSequence{split}
            y = ConcatFromSequence<axis = {axis}, new_axis = {join}>(parts)
        }}""")
    x = floats(2, 5, 3)
    assert_each_output_agrees(
        proto, {"x": x if element == "float" else x.astype(str).astype(object)}
    )


def test_an_empty_tensor_splits_into_a_limited_number_of_parts():
    session = open_model(parse("g (float[?, ?] x) => (y) { y = SplitToSequence(x) }"))
    with pytest.raises(lichen.LimitError, match="2\\^20"):
        session.run(None, {"x": np.empty((2**40, 0), np.float32)})


def test_a_loop_carries_a_sequence():
    proto = parse("""
        g (seq(float[?, 3]) s, float[?, 3] x, int64 at) => (seq(float[?, 3]) y, float[?, 3] z) {
            y = Loop(at, "", s) <body = b (int64 i, bool c, seq(float[?, 3]) t)
                => (bool d, seq(float[?, 3]) u) {
                d = Identity(c)
                item = SequenceAt(t, i)
                wave = Cos(item)
                u = SequenceInsert(t, wave)
            }>
            z = ConcatFromSequence<axis = 0>(y)
        }""")
    assert_each_output_agrees(proto, *at(0, 8, 2))


def test_appending_twice_to_one_sequence_gives_two():
    nodes = """
        minus = Neg(x)
        stem = SequenceInsert(s, x)
        a = SequenceInsert(stem, x)
        b = SequenceInsert(stem, minus)
        c = SequenceInsert(a, minus)"""
    outputs = ", ".join(f"seq(float[?, 3]) {name}" for name in ("stem", "a", "b", "c"))
    assert_each_output_agrees(with_position(nodes, outputs), *at(0), *at(0, items=[]))


def test_a_long_loop_appends_every_item():
    proto = parse("""
        g (int64 n) => (y) {
            none = SequenceEmpty<dtype = 7>()
            all = Loop(n, "", none) <body = b (int64 i, bool c, s) => (c, t) {
                t = SequenceInsert(s, i)
            }>
            y = ConcatFromSequence<axis = 0, new_axis = 1>(all)
        }""")
    assert_same(open_model(proto).run(None, {"n": count(100_000)}), [np.arange(100_000)])


MAP = """
    g (seq(float[?, 3]) s, seq(float[?, 3]) t, float[3] x)
        => (seq(float[?, 3]) y, seq(int64[2]) z) {
        y, z = SequenceMap(s, x, t) <body = b (float[?, 3] p, float[3] q, float[?, 3] r)
            => (float[?, 3] sum, int64[2] shape) {
            sum = Sum(p, q, r)
            shape = Shape(p)
        }>
    }"""


def test_a_body_maps_sequences():
    feeds = [{"s": items, "t": items, "x": floats(3)} for items in (ITEMS, ITEMS[:1], [])]
    assert_each_output_agrees(parse(MAP), *feeds)


def test_mapped_sequences_have_one_length():
    with pytest.raises(lichen.InputError, match="input 2 has 1 items; expected 3"):
        open_model(parse(MAP)).run(None, {"s": ITEMS, "t": ITEMS[:1], "x": floats(3)})


def test_an_optional_chooses_a_branch():
    proto = parse("""
        g (optional(float[3]) o, float[3] x) => (float[3] y, bool has, optional(float[3]) again) {
            has = OptionalHasElement(o)
            y = If(has) <
                then_branch = a () => (float[3] sum) { e = OptionalGetElement(o) sum = Add(e, x) },
                else_branch = b () => (float[3] minus) { minus = Neg(x) }>
            again = Optional(y)
        }""")
    x = floats(3)
    assert_each_output_agrees(proto, {"o": 2 * x, "x": x}, {"o": None, "x": x})


def test_a_state_may_be_an_optional_at_first():
    proto = parse("""
        g (int64 n, optional(seq(int64[1])) first) => (seq(int64[1]) y) {
            y = Loop(n, "", first) <body = b (int64[1] i, bool c, s) => (bool c, t) {
                has = OptionalHasElement(s)
                so_far = If(has) <then_branch = a () => (e) { e = OptionalGetElement(s) },
                                  else_branch = b () => (e) { e = SequenceEmpty<dtype = 7>() }>
                t = SequenceInsert(so_far, i)
            }>
        }""")
    session = open_model(proto)
    assert_same(session.run(None, {"n": count(2)}), [[ints(0), ints(1)]])
    assert_same(session.run(None, {"n": count(1), "first": [ints(7)]}), [[ints(7), ints(0)]])


def test_results_share_no_memory_with_the_model_or_each_other():
    proto = parse("""
        g (float[2] x) => (seq(float[2]) y) <float[2] w = {1, 2}> {
            sum = Add(x, w)
            minus = Neg(w)
            y = SequenceConstruct(x, w, sum, sum, minus)
        }""")
    session, x = open_model(proto), floats(2)
    w = np.array([1, 2], np.float32)
    for _ in range(2):
        (items,) = session.run(None, {"x": x})
        for item, expected in zip(items, [floats(2), w, x + w, x + w, -w], strict=True):
            assert_same([item], [expected])
            item[:] = 0
