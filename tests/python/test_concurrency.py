"""Threads, cancellation and forks."""

import multiprocessing
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import lichen
import numpy as np
import pytest

from .tiny_models import arithmetic, arithmetic_feed, assert_arithmetic, assert_same, matmul_chain

PATIENCE_SECONDS = 60
SMALL = {"x": np.eye(4, dtype=np.float32)}

# With the long session, this takes some seconds on any processor.
LARGE = {"x": np.eye(512, dtype=np.float32)}


@pytest.fixture(scope="module")
def long_session():
    return lichen.InferenceSession(
        matmul_chain(2000), lichen.SessionOptions(intra_op_num_threads=1)
    )


@pytest.fixture
def switch_interval():
    original = sys.getswitchinterval()
    yield sys.setswitchinterval
    sys.setswitchinterval(original)


def test_many_threads_share_a_session(switch_interval):
    switch_interval(1e-6)
    session = lichen.InferenceSession(arithmetic())

    def work(seed):
        feed = arithmetic_feed(rows=(1, 7, 5000)[seed % 3], seed=seed)
        assert_arithmetic(session.run(None, feed), feed)
        assert_same(session.run(["product"], feed), [feed["a"] * feed["b"]])
        assert session.held_bytes() > 0

    with ThreadPoolExecutor(16) as threads:
        list(threads.map(work, range(1500)))


def test_terminate_refuses_runs_until_it_is_cleared(long_session):
    options = lichen.RunOptions()
    options.terminate = True
    with pytest.raises(lichen.CancelledError):
        long_session.run(None, SMALL, options)
    options.terminate = False
    assert_same(long_session.run(None, SMALL, options), [SMALL["x"]])


def test_a_run_releases_the_gil_and_can_be_cancelled(long_session, switch_interval):
    # Without forced switches, this thread gets its turn only when the run lets go of the GIL.
    switch_interval(PATIENCE_SECONDS)
    options = lichen.RunOptions()
    started = Event()

    def work():
        started.set()
        long_session.run(None, LARGE, options)

    with ThreadPoolExecutor(1) as threads:
        future = threads.submit(work)
        started.wait()
        assert not future.done()
        options.terminate = True
        with pytest.raises(lichen.CancelledError):
            future.result()
    assert_same(long_session.run(None, SMALL), [SMALL["x"]])


def test_terminate_stops_its_own_runs_only(long_session):
    doomed = lichen.RunOptions()
    medium = {"x": np.eye(96, dtype=np.float32)}
    with ThreadPoolExecutor(4) as threads:
        cancelled = [threads.submit(long_session.run, None, LARGE, doomed) for _ in range(3)]
        spared = threads.submit(long_session.run, None, medium, lichen.RunOptions())
        doomed.terminate = True
        assert all(isinstance(future.exception(), lichen.CancelledError) for future in cancelled)
        assert_same(spared.result(), [medium["x"]])


@pytest.mark.skipif(sys.platform != "linux", reason="only there is a fork without exec safe")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_runs_its_parents_session():
    session = lichen.InferenceSession(
        matmul_chain(3), lichen.SessionOptions(intra_op_num_threads=2)
    )

    def check():
        assert_same(session.run(None, LARGE), [LARGE["x"]])

    check()
    child = multiprocessing.get_context("fork").Process(target=check, daemon=True)
    child.start()
    child.join(PATIENCE_SECONDS)
    assert child.exitcode == 0
    check()
