"""IF, WHILE and STABLEHLO_COMPOSITE, and the limits on calls."""

import lichen
import numpy as np
import pytest

from .flows import Flow, check_calls, initializer, number
from .graphs import constant, floats, result, run, serialize

X = floats(3)
FLAG = np.array(True)
COUNT = np.int32(0)
HANDLE = result("resource")
FLAGS = [np.array(flag) for flag in (True, False, False, True, True, False)]
COUNTS = [np.int32(count) for count in (3, 0, 1, 7, 0, 3)]


def scaled(factor):
    flow = Flow(X)
    return flow.give(flow.multiply(flow.inputs[0], number(factor)))


def below_limit(*carried):
    """The condition of a loop that carries a counter, its limit, and more."""
    flow = Flow(COUNT, COUNT, *carried)
    return flow.give(flow.less(*flow.inputs[:2]))


def counting_body(*carried):
    """The start of such a loop's body: a flow, its first two results, and the other inputs."""
    flow = Flow(COUNT, COUNT, *carried)
    counter, limit, *others = flow.inputs
    return flow, [flow.add(counter, number(1, np.int32)), limit], others


def count_up(flow, subgraphs, limit, *carried):
    return flow.loop(
        *subgraphs, flow.add(number(0, np.int32), number(0, np.int32)), limit, *carried
    )[2:]


def test_if():
    main = Flow(FLAG, X)
    outputs = main.choose(main.inputs[0], (1, 2), main.inputs[1:], [X])
    content = serialize(main.give(*outputs), scaled(2), scaled(-3))
    results = check_calls(content, *([flag, X] for flag in FLAGS))
    np.testing.assert_array_equal(results[1][0], X * -3)


def test_if_with_arms_of_different_shapes():
    main, doubled, same = Flow(FLAG, X), Flow(X), Flow(X)
    (chosen,) = main.choose(main.inputs[0], (1, 2), main.inputs[1:], [X])
    content = serialize(
        main.give(main.add(chosen, chosen)),
        doubled.give(doubled.join(doubled.inputs[0], doubled.inputs[0])),
        same.give(same.inputs[0]),
    )
    check_calls(content, *([flag, X] for flag in FLAGS))


def test_nested_if_that_calls_a_subgraph_twice():
    main, inner = Flow(FLAG, FLAG, X), Flow(FLAG, X)
    (once,) = inner.choose(inner.inputs[0], (2, 3), inner.inputs[1:], [X])
    twice = inner.choose(inner.inputs[0], (3, 2), [inner.add(once, number(1))], [X])
    (first,) = main.choose(main.inputs[0], (1, 1), main.inputs[1:], [X])
    second = main.choose(main.inputs[1], (2, 3), [first], [X])
    content = serialize(main.give(first, *second), inner.give(*twice), scaled(2), scaled(-3))
    check_calls(content, *([a, b, X] for a in FLAGS[:2] for b in FLAGS[:2]))


def test_if_refuses_a_condition_of_several_elements():
    main = Flow(np.zeros(2, bool), X)
    outputs = main.choose(main.inputs[0], (1, 1), main.inputs[1:], [X])
    session = lichen.InferenceSession(serialize(main.give(*outputs), scaled(2)))
    with pytest.raises(lichen.InputError, match="IF"):
        run(session, np.zeros(2, bool), X)


def test_while_with_any_number_of_iterations():
    main = Flow(COUNT, X)
    body, counted, (x,) = counting_body(X)
    content = serialize(
        main.give(*count_up(main, (1, 2), *main.inputs)),
        below_limit(X),
        body.give(*counted, body.add(body.multiply(x, number(0.5)), number(1))),
    )
    results = check_calls(content, *([count, X] for count in COUNTS))
    np.testing.assert_array_equal(results[1][0], X)


def test_while_that_swaps_what_it_carries():
    main = Flow(COUNT, X, X)
    body, counted, (a, b) = counting_body(X, X)
    content = serialize(
        main.give(*count_up(main, (1, 2), *main.inputs)),
        below_limit(X, X),
        body.give(*counted, body.add(b, number(0)), body.add(a, b)),
    )
    check_calls(content, *([count, X, X + 1] for count in COUNTS))


def test_while_whose_shapes_grow():
    main = Flow(COUNT, X, X)
    body, counted, (gathered, piece) = counting_body(X, X)
    content = serialize(
        main.give(*count_up(main, (1, 2), *main.inputs)),
        below_limit(X, X),
        body.give(*counted, body.join(gathered, piece), body.add(piece, number(1))),
    )
    results = check_calls(content, *([count, X, X] for count in [*COUNTS, np.int32(50)]))
    assert results[-1][0].shape == (153,)


def test_nested_while():
    main = Flow(COUNT, X)
    outer, outer_counted, (x,) = counting_body(X)
    (inner_result,) = count_up(outer, (1, 3), outer.inputs[0], x)
    inner, inner_counted, (y,) = counting_body(X)
    content = serialize(
        main.give(*count_up(main, (4, 2), *main.inputs)),
        below_limit(X),
        outer.give(*outer_counted, outer.multiply(inner_result, number(0.9))),
        inner.give(*inner_counted, inner.add(y, number(1))),
        below_limit(X),
    )
    check_calls(content, *([count, X] for count in COUNTS))


def test_if_inside_while():
    main = Flow(COUNT, X)
    body, counted, (x,) = counting_body(X)
    chosen = body.choose(body.less(body.inputs[0], number(2, np.int32)), (3, 4), [x], [X])
    content = serialize(
        main.give(*count_up(main, (1, 2), *main.inputs)),
        below_limit(X),
        body.give(*counted, *chosen),
        scaled(2),
        scaled(-3),
    )
    check_calls(content, *([count, X] for count in COUNTS))


def test_weights_that_a_loop_hands_on_are_not_copied():
    row, weights = floats(1, 256), floats(256, 256) / 16
    main = Flow(COUNT, row)
    body, counted, (state, matrix) = counting_body(row, weights)
    content = serialize(
        main.give(count_up(main, (1, 2), *main.inputs, constant(weights))[0]),
        below_limit(row, weights),
        body.give(*counted, body.dense(state, matrix), matrix),
    )
    check_calls(content, *([count, row] for count in COUNTS))
    session = lichen.InferenceSession(content, lichen.SessionOptions(intra_op_num_threads=1))
    run(session, np.array(COUNTS[0]), row)
    assert session.held_bytes() < 2 * weights.nbytes


@pytest.mark.parametrize("by_argument", [False, True])
def test_variable_changed_inside_while(by_argument):
    handles = [HANDLE] if by_argument else []
    main = Flow(COUNT, X)
    main.call_once(3)
    handle = main.handle("total")
    count_up(main, (1, 2), *main.inputs, *([handle] if by_argument else []))
    body, counted, others = counting_body(X, *handles)
    body.increase(others[1] if by_argument else body.handle("total"), others[0])
    content = serialize(
        main.give(main.read(handle)),
        below_limit(X, *handles),
        body.give(*counted, *others),
        initializer(total=X),
    )
    results = check_calls(content, *([count, X] for count in COUNTS))
    np.testing.assert_allclose(results[-1][0], X * (1 + sum(COUNTS)), rtol=1e-5)


def test_variable_changed_by_the_condition():
    main, condition = Flow(COUNT), Flow(COUNT, COUNT)
    main.call_once(3)
    count_up(main, (1, 2), main.inputs[0])
    condition.increase(condition.handle("tests"), number(1))
    body, counted, _ = counting_body()
    content = serialize(
        main.give(main.read(main.handle("tests"))),
        condition.give(condition.less(*condition.inputs)),
        body.give(*counted),
        initializer(tests=np.float32(0)),
    )
    results = check_calls(content, *([count] for count in COUNTS))
    assert results[0][0] == COUNTS[0] + 1


@pytest.mark.parametrize("by_argument", [False, True])
def test_variable_changed_by_one_arm_of_if(by_argument):
    handles = [HANDLE] if by_argument else []
    main, changing, reading = Flow(FLAG, X), Flow(X, *handles), Flow(X, *handles)
    main.call_once(3)
    handle = main.handle("total")
    arguments = [main.inputs[1], handle][: 1 + len(handles)]
    outputs = main.choose(main.inputs[0], (1, 2), arguments, [X])

    def find(arm):
        return arm.inputs[1] if by_argument else arm.handle("total")

    content = serialize(
        main.give(*outputs, main.read(handle)),
        changing.give(changing.increase(find(changing), changing.inputs[0])),
        reading.give(reading.multiply(reading.read(find(reading)), number(-1))),
        initializer(total=X),
    )
    check_calls(content, *([flag, X] for flag in FLAGS))


def test_variable_first_assigned_by_one_arm_of_if():
    main, assigning, reading = Flow(FLAG, X), Flow(X), Flow(X)
    outputs = main.choose(main.inputs[0], (1, 2), main.inputs[1:], [X])
    assigning.assign(assigning.handle("kept"), assigning.inputs[0])
    content = serialize(
        main.give(*outputs),
        assigning.give(assigning.add(assigning.inputs[0], number(1))),
        reading.give(reading.add(reading.inputs[0], reading.read(reading.handle("kept")))),
    )
    check_calls(content, *([flag, X * call] for call, flag in enumerate(FLAGS, 1)))
    with pytest.raises(lichen.InputError, match="read before anything is assigned"):
        run(lichen.InferenceSession(content), np.array(False), X)


def test_variable_first_assigned_inside_while():
    main = Flow(COUNT, X)
    count_up(main, (1, 2), *main.inputs)
    body, counted, (x,) = counting_body(X)
    body.assign(body.handle("last"), x)
    content = serialize(
        main.give(main.read(main.handle("last"))),
        below_limit(X),
        body.give(*counted, body.add(x, number(1))),
    )
    check_calls(content, *([count, X] for count in COUNTS))


def test_while_inside_call_once():
    main, first = Flow(X), Flow()
    main.call_once(1)
    first.assign(first.handle("total"), constant(X))
    count_up(first, (2, 3), number(4, np.int32))
    body, counted, _ = counting_body()
    body.increase(body.handle("total"), number(1))
    content = serialize(
        main.give(main.increase(main.handle("total"), main.inputs[0])),
        first.give(),
        below_limit(),
        body.give(*counted),
    )
    check_calls(content, [X], [X], [X])


def test_composite_runs_its_decomposition():
    main = Flow(X)
    once = main.composite(1, main.inputs, [X])
    content = serialize(main.give(*main.composite(2, once, [X])), scaled(3), scaled(-2))
    ((output,),) = check_calls(content, [X])
    np.testing.assert_array_equal(output, X * 3 * -2)


# ---- Limits and faults


def calling(subgraph, times=1):
    flow = Flow(X)
    values = flow.inputs
    for _ in range(times):
        values = flow.composite(subgraph, values, [X])
    return flow.give(*values)


def test_calls_may_nest_64_deep():
    def nested(depth):
        return serialize(*(calling(index + 1) for index in range(depth)), scaled(2))

    np.testing.assert_array_equal(run(lichen.InferenceSession(nested(64)), X)[0], X * 2)
    with pytest.raises(lichen.LimitError, match="nested past the limit of 64"):
        lichen.InferenceSession(nested(65))


def test_recursion_is_refused():
    flow = Flow(FLAG, X)
    choice = flow.give(*flow.choose(flow.inputs[0], (0, 0), flow.inputs, [X]))
    for content in serialize(calling(1), calling(0)), serialize(choice):
        with pytest.raises(lichen.LimitError, match="calls itself"):
            lichen.InferenceSession(content)


def test_calls_that_multiply_are_refused():
    content = serialize(*(calling(index + 1, times=2) for index in range(40)), scaled(2))
    with pytest.raises(lichen.LimitError, match="inlining"):
        lichen.InferenceSession(content)


@pytest.mark.parametrize(
    ("callee", "message"),
    [
        ([], "calls subgraph 1, but the model has only 1"),
        ([below_limit()], "2 inputs and 1 outputs; expected 1 and 1"),
    ],
)
def test_a_call_that_does_not_fit(callee, message):
    with pytest.raises(lichen.FormatError, match=message):
        lichen.InferenceSession(serialize(calling(1), *callee))


def test_choosing_between_variables_is_refused():
    main, first, second = Flow(FLAG), Flow(), Flow()
    (handle,) = main.choose(main.inputs[0], (1, 2), [], [HANDLE])
    arms = first.give(first.handle("a")), second.give(second.handle("b"))
    with pytest.raises(lichen.UnsupportedError, match="IF chooses among resources"):
        lichen.InferenceSession(serialize(main.give(main.read(handle)), *arms))
