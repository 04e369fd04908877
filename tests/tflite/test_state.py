"""Variables from run to run, and sessions that have them."""

import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import lichen
import numpy as np
import pytest

from .flows import Flow, accumulator, check_calls, initializer, like, number
from .graphs import fed, floats, run, serialize

PATIENCE_SECONDS = 60
X = floats(3)
ONES = np.ones(3, np.float32)


def open_accumulator():
    return lichen.InferenceSession(serialize(*accumulator()))


def total_of(session):
    return run(session, ONES * 0)[0].tolist()


def test_call_once_initializes_once():
    results = check_calls(serialize(*accumulator()), *([X * call] for call in range(5)))
    np.testing.assert_allclose(results[-1][0], 1 + 10 * X, rtol=1e-5)


def test_reset_starts_afresh():
    session = open_accumulator()
    assert session.has_state()
    for _ in range(3):
        assert [run(session, ONES)[0][0] for _ in range(3)] == [2, 3, 4]
        session.reset_state()


def test_each_session_has_its_own_state():
    first, second = open_accumulator(), open_accumulator()
    run(first, ONES)
    assert (total_of(first), total_of(second)) == ([2] * 3, [1] * 3)


def test_results_and_inputs_are_not_the_state():
    size = 100_000  # Large enough for a result to be handed over without a copy.
    main = Flow(np.zeros(size, np.float32))
    main.call_once(1)
    handle = main.handle("last")
    before = main.read(handle)
    main.assign(handle, main.inputs[0])
    first = initializer(last=np.zeros(size, np.float32))
    session = lichen.InferenceSession(serialize(main.give(before, main.read(handle)), first))
    array = np.empty(size, np.float32)
    for call in range(1, 5):
        array[:] = call
        outputs = run(session, array)
        assert [set(output.tolist()) for output in outputs] == [{call - 1}, {call}]
        for scribbled in (array, *outputs):
            scribbled[:] = -1


def test_variables_that_swap():
    main = Flow(X)
    main.call_once(1)
    a, b = main.handle("a"), main.handle("b")
    old_a, old_b = main.read(a), main.read(b)
    main.assign(a, old_b)
    main.assign(b, old_a)
    content = serialize(main.give(main.add(old_a, main.inputs[0])), initializer(a=X, b=ONES))
    check_calls(content, *[[X]] * 5)


def test_a_variable_that_grows():
    main = Flow(X)
    main.call_once(1)
    handle = main.handle("history")
    history = main.join(main.read(handle), main.inputs[0])
    main.assign(handle, history)
    content = serialize(main.give(history), initializer(history=ONES))
    assert check_calls(content, *([X * call] for call in range(40)))[-1][0].shape == (123,)


def test_variables_with_like_names_stay_apart():
    long_name = "n" * 2000
    names = [("ab", "c"), ("a", "bc"), ("", long_name + "1"), ("", long_name + "2")]
    names += [("", b"\xfe"), ("", b"\xff")]
    main = Flow(X)
    handles = [main.handle(name, container) for container, name in names]
    for index, handle in enumerate(handles):
        main.assign(handle, main.add(main.inputs[0], number(index)))
    check_calls(serialize(main.give(*map(main.read, handles))), [X])


def test_a_variable_that_is_only_read_is_no_state():
    main = Flow(X)
    main.call_once(1)
    total = main.add(main.inputs[0], main.read(main.handle("offset")))
    content = serialize(main.give(total), initializer(offset=X))
    check_calls(content, [X], [ONES])
    session = lichen.InferenceSession(content)
    assert not session.has_state()
    session.reset_state()


def test_reading_an_unassigned_variable_is_an_error():
    main = Flow(X)
    total = main.add(main.inputs[0], main.read(main.handle("offset")))
    with pytest.raises(lichen.InputError, match="read before anything is assigned"):
        run(lichen.InferenceSession(serialize(main.give(total))), X)


@pytest.mark.parametrize(("dtype", "zero_point"), [(np.int8, -9), (np.uint8, 100)])
def test_a_quantized_variable_tensor_starts_as_in_litert(dtype, zero_point):
    state = fed(np.zeros(4, dtype), scale=0.5, zero_point=zero_point, fields={"isVariable": True})
    main = Flow()
    check_calls(serialize(main.give(*main.emit("DEQUANTIZE", [state], [like(floats(4))]))), [])


def test_selecting_other_outputs_keeps_the_state_going():
    main = Flow(X)
    main.call_once(1)
    total = main.increase(main.handle("total"), main.inputs[0])
    doubled = main.add(main.inputs[0], main.inputs[0])
    doubled.fields["name"] = "doubled"
    session = lichen.InferenceSession(serialize(main.give(total), initializer(total=ONES)))
    for _ in range(2):
        assert session.run(["doubled"], {"t0": ONES})[0].tolist() == [2] * 3
        run(session, ONES)
        with pytest.raises(lichen.InputError, match="no value named 'absent'"):
            session.run(["absent"], {"t0": ONES})
    assert session.profile(None, {"t0": ONES})
    assert total_of(session) == [6] * 3


# ---- Runs that fail, and runs that overlap


def open_with_kernel(kernel):
    """An accumulator whose total passes through a custom operator once it has been assigned."""
    main, first = accumulator()
    flow = Flow()
    outputs = flow.emit("Hook", main.outputs, [like(X)])
    main.nodes += flow.nodes
    main.outputs = outputs
    options = lichen.SessionOptions()
    options.register_operator("", "Hook", lambda node, total: kernel(total) or total)
    return lichen.InferenceSession(serialize(main, first), options)


def test_a_run_that_fails_late_leaves_the_state():
    def refuse_large(total):
        if total[0] > 100:
            raise OverflowError

    session = open_with_kernel(refuse_large)
    for expected in (1, 2, 3):
        with pytest.raises(OverflowError):
            run(session, ONES * 1000)
        with pytest.raises(lichen.InputError):
            run(session, floats(4))
        assert total_of(session) == [expected] * 3
        run(session, ONES)


def test_a_cancelled_run_leaves_the_state_and_the_session():
    options = lichen.RunOptions()

    def cancel_large(total):
        if total[0] > 100:
            options.terminate = True

    session = open_with_kernel(cancel_large)
    for expected in (2, 3):
        options.terminate = False
        session.run(None, {"t0": ONES}, options)
        for array in (ONES * 1000, ONES):
            with pytest.raises(lichen.CancelledError):
                session.run(None, {"t0": array}, options)
        assert total_of(session) == [expected] * 3


def test_an_endless_loop_can_be_cancelled():
    main, condition, body = Flow(X), Flow(X), Flow(X)
    main.call_once(3)
    main.loop(1, 2, main.inputs[0])
    body.increase(body.handle("total"), number(1))
    is_positive = condition.less(
        number(0), condition.gather(condition.inputs[0], number(0, np.int32))
    )
    content = serialize(
        main.give(main.read(main.handle("total"))),
        condition.give(is_positive),
        body.give(*body.inputs),
        initializer(total=ONES),
    )
    session, options = lichen.InferenceSession(content), lichen.RunOptions()
    timer = threading.Timer(0.05, setattr, (options, "terminate", True))
    timer.start()
    with pytest.raises(lichen.CancelledError):
        session.run(None, {"t0": ONES}, options)
    timer.join()
    assert total_of(session) == [1] * 3


def test_threads_take_turns():
    session = open_accumulator()
    with ThreadPoolExecutor(8) as threads:
        totals = threads.map(lambda _: run(session, ONES)[0][0], range(2000))
        assert sorted(totals) == list(range(2, 2002))


def test_a_kernel_cannot_use_its_own_session():
    def reset_large(total):
        if total[0] > 100:
            session.reset_state()

    session = open_with_kernel(reset_large)
    with pytest.raises(lichen.ArgumentError, match="inside its own run"):
        run(session, ONES * 1000)
    assert total_of(session) == [1] * 3


@pytest.mark.skipif(sys.platform != "linux", reason="only there is a fork without exec safe")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_during_a_run_inherits_its_result():
    started, may_end = threading.Event(), threading.Event()

    def dawdle(total):
        started.set()
        may_end.wait(PATIENCE_SECONDS)

    def check():
        assert run(session, ONES)[0].tolist() == [3] * 3

    session = open_with_kernel(dawdle)
    with ThreadPoolExecutor(1) as threads:
        threads.submit(run, session, ONES)
        started.wait(PATIENCE_SECONDS)
        threading.Timer(0.05, may_end.set).start()
        child = multiprocessing.get_context("fork").Process(target=check, daemon=True)
        child.start()
    child.join(PATIENCE_SECONDS)
    assert child.exitcode == 0
    check()
