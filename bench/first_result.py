"""A whole program: `python -m bench.first_result PACKAGE THREADS MODEL FOLDER [DEVICE]`.

It runs the model once on the .npy files in FOLDER/inputs, and writes FOLDER/output.npy. It prints
the monotonic clock and its peak memory in KiB as they stood at that result. Without arguments it
only starts Python and NumPy. Only lichen takes a device.
"""

import os
import sys
import time
from importlib import import_module

import numpy as np


def report() -> None:
    now = time.monotonic()
    # getrusage would count the memory of the process that started this one.
    with open("/proc/self/status", encoding="utf-8") as status:
        peak = next(line.split()[1] for line in status if line.startswith("VmHWM:"))
    print(now, peak)


def run(package: str, threads: str, model: str, folder: str, device: str | None = None) -> None:
    runtime = import_module(package)
    options = runtime.SessionOptions()
    options.intra_op_num_threads = int(threads)
    if device:
        options.device = device
    session = runtime.InferenceSession(model, options, ["CPUExecutionProvider"])
    files = os.scandir(f"{folder}/inputs")
    outputs = session.run(None, {file.name.removesuffix(".npy"): np.load(file) for file in files})
    report()
    np.save(f"{folder}/output.npy", outputs[0])


if __name__ == "__main__":
    if sys.argv[1:]:
        run(*sys.argv[1:])
    else:
        report()
