"""What a run copies, keeps and leaks."""

import gc
import sys
import tracemalloc
import weakref
from contextlib import suppress
from pathlib import Path

import lichen
import numpy as np
import pytest
from onnx import TensorProto, helper

from .tiny_models import arithmetic, arithmetic_feed, build, matmul_chain, node, tensor_type

MEGABYTE = 2**20
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def resident_bytes():
    import resource

    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


def traced_peak(action):
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_only_an_input_that_needs_it_is_copied():
    types = {"x": tensor_type()}, {"y": tensor_type()}
    session = lichen.InferenceSession(build([node("ReduceSum", ["x"], ["y"])], *types))
    array = np.ones(MEGABYTE, np.float32)
    array.flags.writeable = False
    assert traced_peak(lambda: session.run(None, {"x": array})) < MEGABYTE
    assert traced_peak(lambda: session.run(None, {"x": array[::-1]})) >= array.nbytes
    assert session.held_bytes() < MEGABYTE


def test_a_large_output_is_not_copied():
    session = lichen.InferenceSession(arithmetic())
    feed = arithmetic_feed(rows=MEGABYTE // 4)
    assert traced_peak(lambda: session.run(None, feed)) < MEGABYTE


@pytest.mark.parametrize("extra", [{}, {"stranger": [1]}], ids=["success", "failure"])
def test_no_reference_to_an_input_remains(extra):
    session = lichen.InferenceSession(arithmetic())
    feed = arithmetic_feed()
    references = [weakref.ref(array) for array in feed.values()]
    with suppress(lichen.InputError):
        session.run(None, feed | extra)
    del feed
    assert [reference() for reference in references] == [None, None]


def test_a_session_ends_without_the_cycle_collector():
    session = lichen.InferenceSession(arithmetic())
    session.run(None, arithmetic_feed())
    reference = weakref.ref(session)
    del session
    assert reference() is None


def every_path():
    """Returns a function that goes once through each kind of input and of failure."""
    declared = {
        "numbers": tensor_type(shape=["n"]),
        "strings": tensor_type(object),
        "sequence": helper.make_sequence_type_proto(tensor_type()),
        "map": helper.make_map_type_proto(TensorProto.STRING, tensor_type(shape=[])),
        "optional": helper.make_optional_type_proto(tensor_type()),
    }
    outputs = {"negated": tensor_type(), "strings": declared["strings"]}
    model = build([node("Neg", ["numbers"], ["negated"])], declared, outputs)
    session = lichen.InferenceSession(model)
    numbers = np.ones(20_000, np.float32)
    feed = {"numbers": numbers, "strings": ["cat"], "sequence": [numbers[::2]], "map": {"dog": 1}}

    def go():
        session.run(None, feed, lichen.RunOptions())
        session.profile(["negated"], feed)
        lichen.picture_to_tensor(np.zeros((2, 2), np.uint8), mean=0.5)
        lichen.InferenceSession(model).get_modelmeta()
        for wrong in (None, numbers[None], np.ones(1)):
            with pytest.raises(lichen.InputError):
                session.run(None, feed | {"numbers": wrong})
        with pytest.raises(lichen.Error):
            session.run(["stranger"], feed)
        with pytest.raises(lichen.FormatError):
            lichen.InferenceSession(b"")

    # From 3.12 None is immortal, and its count means nothing.
    singletons = [None] if sys.version_info < (3, 12) else []
    return go, [numbers, numbers.dtype, model, np.ndarray, lichen.InputError, *singletons]


def test_no_object_or_reference_leaks():
    go, watched = every_path()

    def count_after(rounds):
        for _ in range(rounds):
            go()
        gc.collect()
        # That cache slowly fills with copies of the attribute names that C code looks up.
        sys._clear_type_cache()
        return np.array([sys.getallocatedblocks(), *map(sys.getrefcount, watched)])

    rounds = 500
    before = count_after(rounds)
    assert np.abs(count_after(rounds) - before).max() < rounds / 10


@linux_only
def test_memory_stays_flat():
    go, _ = every_path()
    for _ in range(200):
        go()
    before = resident_bytes()
    for _ in range(2000):
        go()
    assert resident_bytes() - before < 2 * MEGABYTE


def test_held_bytes_are_bounded_over_many_selections():
    session = lichen.InferenceSession(matmul_chain(40))
    feed = {"x": np.eye(128, dtype=np.float32)}
    unused = session.held_bytes()
    session.run(None, feed)
    for_one = session.held_bytes() - unused
    assert for_one >= feed["x"].nbytes
    for power in range(1, 40):
        session.run([f"x{power}"], feed)
    assert session.held_bytes() - unused < 5 * for_one
