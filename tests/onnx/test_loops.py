"""Loop and Scan, against ONNX Runtime."""

import threading

import lichen
import numpy as np
import pytest
from onnx import numpy_helper

from .bodies import assert_each_output_agrees, count, parse
from .graphs import assert_close, floats, ints, open_model

TRIPS = (3, 0, 1, 40, -2)


def loop(body, outputs="float[N] y, float[T, N] all", states="x", limit="n", condition=""):
    """The body's graph is given from its states on."""
    names = ", ".join(output.split()[-1] for output in outputs.split(", float"))
    return parse(f"""
        g (int64 n, bool go, float[N] x) => ({outputs}) {{
            outer = Cos(x)
            {names} = Loop("{limit}", "{condition}", {states}) <body = b (int64 i, bool c, {body}>
        }}""")


def feeds(*trips, size=5):
    return [{"n": count(n), "go": np.array(True), "x": floats(size)} for n in trips]


COUNTING = """float[N] s) => (bool d, float[N] next, float[5] item) {
    d = Identity(c)
    step = Cast<to = 1>(i)
    sum = Add(s, step)
    next = Mul(sum, outer)
    item = Neg(next)
}"""


@pytest.mark.parametrize("condition", ["", "go"])
def test_a_body_reads_the_counter_and_outer_values(condition):
    stopped = {**feeds(3)[0], "go": np.array(False)}
    assert_each_output_agrees(loop(COUNTING, condition=condition), *feeds(*TRIPS), stopped)


@pytest.mark.parametrize(("limit", "condition"), [("", "go"), ("n", "go"), ("n", ""), ("", "")])
def test_the_data_ends_a_loop(limit, condition):
    body = """float[N] s) => (bool more, float[N] next, float[N] item) <float most = {300}> {
        next = Add(s, s)
        item = Add(s, outer)
        size = ReduceL1<keepdims = 0>(next)
        more = Less(size, most)
    }"""
    assert_each_output_agrees(loop(body, limit=limit, condition=condition), *feeds(2, 50, 0))


def test_states_may_swap_repeat_and_come_from_outside():
    body = """float[N] a, float[N] b, float[N] p, float[N] q, float[N] r)
        => (bool d, float[N] b2, float[N] a2, float[N] sum, float[N] sum2,
            float[N] x2, float[N] a3) {
        d = Identity(c)  a2 = Identity(a)  b2 = Identity(b)  x2 = Identity(x)  a3 = Identity(a)
        sum = Sum(a, p, q, r)
        sum2 = Identity(sum)
    }"""
    outputs = ", ".join(f"float[N] y{i}" for i in range(5)) + ", float[T, N] all"
    proto = loop(body, outputs, states="x, outer, x, x, outer")
    assert_each_output_agrees(proto, *feeds(*TRIPS, 2), *feeds(3, size=100))


def test_a_state_may_grow_past_the_plans_that_are_kept():
    body = """float[M] s) => (bool d, float[K] next, float size) {
        d = Identity(c)
        next = Concat<axis = 0>(s, outer)
        size = ReduceL2<keepdims = 0>(next)
    }"""
    assert_each_output_agrees(loop(body, "float[L] y, float[T] sizes"), *feeds(*TRIPS))


def test_the_counter_may_decide_a_shape():
    proto = parse("""
        g (int64 n, bool go, float[N] x) => (float[M] y) {
            y = Loop(n, go, x) <body = b (int64[1] i, bool c, float[K] s) => (bool d, float[L] t)
                <int64[1] zero = {0}> {
                d = Identity(c)
                head = Slice(x, zero, i)
                t = Concat<axis = 0>(head, s)
            }>
        }""")
    assert_each_output_agrees(proto, *feeds(*TRIPS))


def recurrence():
    body = """float[N] s) => (bool d, float[N] next, float[48] item) {
        d = Identity(c)
        turned = Transpose(w)
        [product] p = MatMul(s, turned)
        next = Tanh(p)
        [extra] item = Softmax(p)
    }"""
    proto = loop(body)
    weights = numpy_helper.from_array(floats(48, 48) / 8, "w")
    proto.graph.node[1].attribute[0].g.initializer.append(weights)
    return proto


def test_a_body_may_have_weights():
    assert_each_output_agrees(recurrence(), *feeds(*TRIPS, size=48))


def test_a_body_is_planned_once_and_skips_what_nobody_reads():
    session = open_model(recurrence())
    (feed,) = feeds(100, size=48)
    steps = session.profile(None, feed)
    assert [step.calls for step in steps if step.name in ("product", "extra")] == [100, 100]
    assert "extra" not in [step.name for step in session.profile(["y"], feed)]


def test_loops_and_choices_nest():
    proto = parse("""
        g (int64 n, bool go, float[N] x) => (float[N] y, float[T, N] all) <float zero = {0}> {
            y, all = Loop(n, go, x) <body = a (int64 i, bool c, float[N] s)
                => (bool d, float[N] next, float[N] item) {
                d = Identity(c)
                wave = Sin(s)
                total = ReduceSum<keepdims = 0>(wave)
                is_up = Greater(total, zero)
                next = If(is_up) <
                    then_branch = up () => (float[N] u) {
                        last, each = Loop(i, c, wave) <body = b (int64 j, bool e, float[N] t)
                            => (bool f, float[N] v, float[5] w) {
                            f = Identity(e)
                            v = Sub(x, t)
                            w = Mul(v, wave)
                        }>
                        mean = ReduceSum<keepdims = 0>(each)
                        u = Sub(last, mean)
                    },
                    else_branch = down () => (float[N] u2) { u2 = Abs(wave) }>
                item = Add(next, wave)
            }>
        }""")
    assert_each_output_agrees(proto, *feeds(0, 1, 9))


def test_a_loop_gathers_strings():
    proto = parse("""
        g (int64 n, string[2] x, string[2] z) => (string[2] a, string[2] b, string[T, 4] all) {
            a, b, all = Loop(n, "", x, z) <body = b (int64 i, bool c, string[2] p, string[2] q)
                => (bool d, string[2] q2, string[2] p2, string[4] both) {
                d = Identity(c)  p2 = Identity(p)  q2 = Identity(q)
                both = Concat<axis = 0>(p, q)
            }>
        }""")
    words = {"x": np.array(["a", ""], object), "z": np.array(["moss", "größer"], object)}
    assert_each_output_agrees(proto, *({"n": count(n), **words} for n in (3, 0, 4)))


def test_a_long_loop_gathers_every_item():
    body = """float[N] s) => (bool c, float[N] s, float item) { item = Cast<to = 1>(i) }"""
    (result,) = open_model(loop(body)).run(["all"], feeds(200_000)[0])
    assert_close([result], [np.arange(200_000, dtype=np.float32)], tolerance=0)


def test_an_endless_loop_can_be_cancelled():
    session = open_model(loop("float[N] s) => (bool c, float[N] s) {}", "float[N] y"))
    options = lichen.RunOptions()
    threading.Timer(0.05, setattr, (options, "terminate", True)).start()
    with pytest.raises(lichen.CancelledError):
        session.run(None, feeds(2**62)[0], options)
    assert_close(session.run(None, feeds(2)[0]), [floats(5)])


@pytest.mark.parametrize(
    ("body", "error", "message"),
    [
        ("float s, float t) => (c, s, s) {}", lichen.FormatError, "has 4 inputs; expected 3"),
        ("float s) => (c, s) {}", lichen.FormatError, "has 2 outputs; expected 3"),
        ("float s) => (s, s, s) {}", lichen.InputError, r"condition is float32 \[5\]"),
        (
            "float s) => (c, t, t) { t = Concat<axis = 0>(s, s) }",
            lichen.InputError,
            r"item 1 is float32 \[20\], and cannot be joined",
        ),
        (
            "float s) => (c, s, t) { t = SequenceConstruct(s) }",
            lichen.InputError,
            "item 0 is a sequence",
        ),
    ],
)
def test_a_bad_body_is_an_error_that_names_the_loop(body, error, message):
    with pytest.raises(error, match=f"node .y.*{message}"):
        open_model(loop(body)).run(None, feeds(2)[0])


def test_no_iteration_needs_a_declared_type():
    with pytest.raises(lichen.InputError, match='declares no element type for "t"'):
        open_model(loop("float s) => (c, s, t) { t = Neg(s) }")).run(None, feeds(0)[0])


SCAN_BODY = """body = b (float[A, B] s, float[A, B] p, float[A, B] q)
    => (float[A, B] next, float[A, B] item, float[A, B] other) {
    product = Mul(p, s)
    next = Sub(product, q)
    item = Neg(next)
    other = Identity(q)
}"""


def scan(attributes):
    return parse(f"""
        g (float[?, ?] h, float[?, ?, ?] x, float[?, ?, ?] z)
            => (float[?, ?] last, float[?, ?, ?] y, float[?, ?, ?] w) {{
            last, y, w = Scan(h, x, z) <{attributes}, {SCAN_BODY}>
        }}""")


@pytest.mark.parametrize("axis", [0, 1, -1])
@pytest.mark.parametrize("backwards", [0, 1])
def test_scan_follows_axes_and_directions(axis, backwards):
    proto = scan(f"""num_scan_inputs = 2, scan_input_axes = [{axis}, 0],
        scan_input_directions = [{backwards}, 1], scan_output_axes = [1, {axis}],
        scan_output_directions = [{backwards}, 0]""")
    cases = [
        {
            "h": floats(2, 3),
            "x": np.moveaxis(floats(n, 2, 3), 0, axis),
            "z": floats(n, 2, 3, seed=1),
        }
        for n in (4, 1, 9)
    ]
    assert_each_output_agrees(proto, *cases)


def test_an_empty_scan_gives_its_first_state():
    feed = {"h": floats(2, 3), "x": floats(0, 2, 3), "z": floats(0, 2, 3)}
    results = open_model(scan("num_scan_inputs = 2")).run(["last", "y"], feed)
    assert_close(results, [feed["h"], floats(0, 0, 0)])


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ("num_scan_inputs = 4", "is 4; expected 1 to 3"),
        ("num_scan_inputs = 2, scan_input_axes = [0]", "has 1 items; expected 2"),
        ("num_scan_inputs = 2, scan_input_axes = [0, 3]", "axis"),
        ("num_scan_inputs = 2, scan_output_axes = [0, -4]", "axis"),
        ("num_scan_inputs = 2, scan_input_axes = [0, 1]", "expected 4 along axis 1"),
        ("num_scan_inputs = 2, scan_output_directions = [0, 2]", "holds 2; expected 0 or 1"),
    ],
)
def test_a_bad_scan_is_an_error_that_names_it(attributes, message):
    feed = {"h": floats(2, 3), "x": floats(4, 2, 3), "z": floats(4, 2, 3)}
    with pytest.raises(lichen.Error, match=f"node .last.*{message}"):
        open_model(scan(attributes)).run(None, feed)


def batched_scan(lengths):
    text = f"""
        g (int64[3] lengths, float[3, 2, 3] h, float[3, 4, 2, 3] x, float[3, 4, 2, 3] z)
            => (float[3, 2, 3] last, float[3, 4, 2, 3] y, float[3, 4, 2, 3] w) {{
            last, y, w = Scan("{lengths}", h, x, z)
                <num_scan_inputs = 2, directions = [0, 1], {SCAN_BODY}>
        }}"""
    return parse(text, opset=8)


BATCH = {"h": floats(3, 2, 3), "x": floats(3, 4, 2, 3), "z": floats(3, 4, 2, 3, seed=1)}


@pytest.mark.parametrize("lengths", ["", "lengths"])
def test_the_oldest_scan_has_a_batch_axis(lengths):
    cases = [{**BATCH, "lengths": each} for each in (ints(4, 1, 3), ints(2, 2, 4))]
    assert_each_output_agrees(batched_scan(lengths), *cases)


@pytest.mark.parametrize("length", [-1, 0, 5])
def test_a_batchs_lengths_are_checked(length):
    with pytest.raises(lichen.InputError, match="lengths from 1 to 4"):
        open_model(batched_scan("lengths")).run(None, {**BATCH, "lengths": ints(4, length, 1)})
