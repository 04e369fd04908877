"""The limit on memory."""

import os
import re

import lichen
import numpy as np
import pytest
from onnx import numpy_helper

from .capped import MEBIBYTE, X, parse, refusal

NAMES_LIMIT = "limit of 64 MiB, which the option memory_limit sets"
WIDE = "size = Constant<value_ints = [68719476736, 4]>() wide = Expand(x, size)"
TERABYTES = {
    "output": f"{WIDE} y = Neg(wide)",
    "intermediate": f"{WIDE} soft = Softmax(wide) y = ReduceMax(soft)",
    "weight": """size = Constant<value_ints = [4, 68719476736]>() w = ConstantOfShape(size)
                 product = MatMul(x, w) y = ReduceMax(product)""",
    "host": f"{WIDE} parts = SplitToSequence(wide) y = ConcatFromSequence<axis = 0>(parts)",
    "unaddressable": """size = Constant<value_ints = [70368744177664, 4]>() wide = Expand(x, size)
                           soft = Softmax(wide) y = ReduceMax(soft)""",
}


@pytest.mark.parametrize("place", TERABYTES)
def test_a_small_model_that_asks_for_a_terabyte_is_refused_by_default(tmp_path, place):
    message = refusal(tmp_path, parse(f"g (float[4] x) => (float y) {{ {TERABYTES[place]} }}"))
    limit = re.search(r"limit of (\d+) ([MGT])iB, which the option memory_limit sets", message)
    assert limit, message
    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
    assert int(limit[1]) * 1024 ** (2 + "MGT".index(limit[2])) <= physical * 7 / 8


def growing(first, step, last, state):
    return parse(f"""g (float[4] x) => (y) {{
        {first}
        end = Loop("", "", first) <body = b (int64 i, bool c, {state} s) => (bool d, {state} t) {{
            d = Identity(c)
            {step}
        }}>
        {last}
    }}""")


GROWING = {
    "sequence": growing(
        "first = SequenceConstruct(x)",
        "item = Cast<to = 1>(i) t = SequenceInsert(s, item)",
        "y = SequenceLength(end)",
        "seq(float)",
    ),
    "tensor": growing(
        "first = Neg(x)", "t = Concat<axis = 0>(s, s)", "y = Identity(end)", "float[N]"
    ),
    "string": growing(
        "first = Cast<to = 8>(x)", "t = StringConcat(s, s)", "y = Identity(end)", "string[4]"
    ),
    "scanned": parse("""g (float[4] x) => (y) {
        y = Loop("", "") <body = b (int64 i, bool c) => (bool d, float[4] item) {
            d = Identity(c)
            item = Neg(x)
        }>
    }"""),
}


@pytest.mark.parametrize("kind", GROWING)
def test_a_loop_that_grows_a_value_is_refused(tmp_path, kind):
    assert NAMES_LIMIT in refusal(tmp_path, GROWING[kind], "--memory-limit", "64M")


def open_with_limit(model, limit=64 * MEBIBYTE, **options):
    options = lichen.SessionOptions(memory_limit=limit, **options)
    return lichen.InferenceSession(model.SerializeToString(), options)


def test_a_session_works_after_a_refusal():
    session = open_with_limit(
        parse("""g (int64 n, float[N] x) => (y) {
            first = SequenceEmpty()
            end = Loop(n, "", first) <body = b (int64 i, bool c, seq(float) s) => (d, t) {
                d = Identity(c)
                step = Cast<to = 1>(i)
                item = Add(x, step)
                t = SequenceInsert(s, item)
            }>
            y = ConcatFromSequence<axis = 0, new_axis = 1>(end)
        }""")
    )
    x = np.ones(MEBIBYTE // 4, np.float32)
    for _ in range(3):
        with pytest.raises(lichen.LimitError, match=NAMES_LIMIT):
            session.run(None, {"n": np.array(1000), "x": x})
        (y,) = session.run(None, {"n": np.array(20), "x": x})
        np.testing.assert_array_equal(y, x + np.arange(20)[:, None])
        del y


def test_outputs_count_until_they_are_released_and_may_outlive_the_model():
    session = open_with_limit(parse("g (float[N] x) => (y) { y = Neg(x) }"))
    feed = {"x": np.ones(10 * MEBIBYTE // 4, np.float32)}
    kept = [session.run(None, feed)[0] for _ in range(6)]
    with pytest.raises(lichen.LimitError, match=NAMES_LIMIT):
        session.run(None, feed)
    kept.pop()
    kept += session.run(None, feed)
    del session
    for output in kept:
        np.testing.assert_array_equal(output, -feed["x"])


def test_a_file_that_is_read_counts_and_one_that_is_mapped_does_not(tmp_path):
    model = parse("g (int64 i) => (y) { y = Gather(table, i) }")
    table = np.arange(MEBIBYTE).astype(np.uint8)
    model.graph.initializer.append(numpy_helper.from_array(np.tile(table, 4), "table"))
    path = tmp_path / "table.onnx"
    path.write_bytes(model.SerializeToString())
    session = lichen.InferenceSession(path, lichen.SessionOptions(memory_limit=MEBIBYTE))
    assert session.run(None, {"i": np.array(7)}) == [7]
    with pytest.raises(lichen.LimitError, match="limit of 1 MiB"):
        lichen.InferenceSession(path, lichen.SessionOptions(memory_limit=MEBIBYTE, map_files=False))


def test_every_limit_gives_the_result_or_names_itself():
    """As the limit rises, the refusal moves through opening, planning, packing and running."""
    model = parse("""g (float[4] x) => (y) {
        product = MatMul(x, w)
        places = NonZero(product)
        y = Cast<to = 1>(places)
    }""")
    model.graph.initializer.append(numpy_helper.from_array(np.ones((4, 3000), np.float32), "w"))
    refused = 0
    for limit in range(1, MEBIBYTE, 997):
        try:
            (y,) = open_with_limit(model, limit).run(None, {"x": X})
        except lichen.LimitError as error:
            assert "which the option memory_limit sets" in str(error)
            refused += 1
        else:
            np.testing.assert_array_equal(y, [np.arange(3000)])
    assert 50 < refused < 500


@pytest.mark.parametrize("option", ["memory_limit", "inflation_limit", "expansion_limit"])
def test_a_negative_limit_is_refused(option):
    with pytest.raises(lichen.ArgumentError, match="the limit is -1"):
        lichen.InferenceSession(b"", lichen.SessionOptions(**{option: -1}))
