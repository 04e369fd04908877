"""Ending loops that do not end by themselves."""

import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import lichen
import numpy as np
import pytest

from ..tflite.flows import Flow, number
from ..tflite.graphs import serialize
from .c_session import c_session, library, set_four_floats
from .capped import X, command_line, parse

CANCELLED = 8


def endless_loop(state):
    return parse(f"""g (float[4] x) => (y) {{
        known = Constant<value_floats = [1.0]>()
        end = Loop("", "", {state}) <body = b (int64 i, bool c, s) => (d, t) {{
            d = Identity(c)
            t = Neg(s)
        }}>
        y = Add(x, end)
    }}""").SerializeToString()


def endless_while():
    main, condition, body = Flow(X), Flow(X), Flow(X)
    return serialize(
        main.give(*main.loop(1, 2, *main.inputs)),
        condition.give(condition.less(number(0), number(1))),
        body.give(body.add(*body.inputs, number(1))),
    )


MODELS = {
    "Loop": endless_loop("x"),
    "constant Loop": endless_loop("known"),
    "WHILE": endless_while(),
}
each_model = pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)


@each_model
def test_c_cancels_from_another_thread(model):
    statuses = []
    with c_session(model) as session:
        set_four_floats(session, None, X.ctypes.data)
        runner = threading.Thread(
            target=lambda: statuses.append(library().lichen_session_run(session, None))
        )
        runner.start()
        while runner.is_alive():
            runner.join(0.05)
            library().lichen_session_cancel(session)
    assert statuses == [CANCELLED]


@each_model
def test_python_terminates_from_another_thread(model):
    session = lichen.InferenceSession(model)
    options = lichen.RunOptions()
    threading.Timer(0.05, setattr, [options, "terminate", True]).start()
    with pytest.raises(lichen.CancelledError):
        session.run(None, {session.get_inputs()[0].name: X}, options)


def cpu_ticks(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return int(fields[11]) + int(fields[12])


def interrupt_when_busy(process):
    start = cpu_ticks(process)
    while process.poll() is None and cpu_ticks(process) < start + 10:
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)


def start(line, **others):
    """A shell has the jobs that it puts in the background ignore SIGINT."""
    return subprocess.Popen(["env", "--default-signal=INT", *line], **others)


@each_model
def test_ctrl_c_ends_the_command(tmp_path, model):
    with start(command_line(tmp_path, model)) as process:
        interrupt_when_busy(process)
        assert process.wait() == -signal.SIGINT


INTERRUPTED = """
import resource, signal, sys, lichen, numpy
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
session = lichen.InferenceSession(sys.argv[1])
def run():
    print("running", flush=True)
    try:
        session.run(None, {session.get_inputs()[0].name: numpy.zeros(4, "float32")})
    except KeyboardInterrupt:
        print("interrupted", flush=True)
def forgive_once(number, frame):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    print("forgiven", flush=True)
run()
signal.signal(signal.SIGINT, forgive_once)
run()
"""


@each_model
def test_ctrl_c_reaches_pythons_handler(tmp_path, model):
    path = tmp_path / "model"
    path.write_bytes(model)
    line = [sys.executable, "-c", INTERRUPTED, path]
    said = []
    with start(line, stdout=subprocess.PIPE, text=True) as process:
        for word in process.stdout:
            said.append(word.strip())
            if said[-1] != "interrupted":
                interrupt_when_busy(process)
    assert said == ["running", "interrupted", "running", "forgiven", "interrupted"]
    assert process.returncode == 0


def test_planning_heeds_a_cancel():
    options = lichen.RunOptions()
    planned = []

    def shape(node, x):
        planned.append(node)
        options.terminate = True
        return x

    settings = lichen.SessionOptions()
    settings.register_operator("local", "Watched", lambda node, x: x, shape)
    model = parse("g (float[4] x) => (y) { t = local.Watched(x) y = local.Watched(t) }")
    session = lichen.InferenceSession(model.SerializeToString(), settings)
    with pytest.raises(lichen.CancelledError):
        session.run(None, {"x": X}, options)
    assert len(planned) == 1
    np.testing.assert_array_equal(session.run(None, {"x": X})[0], X)
