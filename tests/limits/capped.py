"""Runs the command in a process that the system ends if it takes much memory, time or stack."""

import os
import subprocess

import numpy as np
import onnx.parser

MEBIBYTE = 1 << 20
MOST_ADDRESS_KIB = 2 << 20
MOST_CPU_SECONDS = 10
# Half of the smallest stack that a JVM gives its threads by default.
STACK_KIB = 256
X = np.arange(4, dtype=np.float32)


def parse(text, functions=""):
    header = '<ir_version: 10, opset_import: ["": 21, "local": 1]>'
    return onnx.parser.parse_model(f"{header} {text} {functions}")


def command_line(folder, model, *options, x=X):
    path = folder / "model"
    path.write_bytes(model if isinstance(model, bytes) else model.SerializeToString())
    np.save(folder / "x.npy", x)
    caps = f"ulimit -v {MOST_ADDRESS_KIB} -t {MOST_CPU_SECONDS} -s {STACK_KIB} -c 0"
    run = ["run", path, "-i", folder / "x.npy", "-o", folder / "out", "--threads", "1", *options]
    return ["bash", "-c", f'{caps} && exec "$@"', "bash", os.environ["LICHEN_COMMAND"], *run]


def result(folder, model, *options, x=X):
    """The model's one output."""
    line = command_line(folder, model, *options, x=x)
    ended = subprocess.run(line, capture_output=True, text=True, check=False)
    assert ended.returncode == 0, ended.stderr
    (path,) = (folder / "out").iterdir()
    return np.load(path)


def refusal(folder, model, *options, x=X):
    """The message of an orderly failure."""
    line = command_line(folder, model, *options, x=x)
    ended = subprocess.run(line, capture_output=True, text=True, check=False)
    assert ended.returncode == 1, ended.stderr
    return ended.stderr
