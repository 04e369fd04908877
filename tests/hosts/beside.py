"""Usage: beside.py LIBRARY MODEL INPUT.npy FIRST

Loads the library and ONNX Runtime into the global namespace, where any symbol that they shared
would clash, and runs both at once. FIRST is the one to load first. Prints each result as JSON.
"""

import ctypes
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from ctypes import POINTER, c_char_p, c_float, c_size_t, c_void_p

import numpy as np

RUNS = 10


def load_lichen(library_path, model_path, input_path):
    library = ctypes.CDLL(library_path, os.RTLD_GLOBAL)

    def call(name, *arguments, returns=c_void_p):
        function = getattr(library, f"lichen_{name}")
        function.restype = returns
        result = function(*arguments)
        return c_void_p(result) if returns is c_void_p else result

    model = call("model_open", c_char_p(os.fsencode(model_path)), None, None)
    session = call("session_create", model, None)
    file = call("tensor_file_open", c_char_p(os.fsencode(input_path)), None)
    value = call("tensor_file_value", file, c_size_t(0))

    def run():
        assert (
            call("session_set_input_value", session, None, value, None, returns=ctypes.c_int) == 0
        )
        assert call("session_run", session, None, returns=ctypes.c_int) == 0
        output = call("session_output", session, c_size_t(0))
        count = call("value_count", output, returns=c_size_t)
        return call("value_data", output, returns=POINTER(c_float))[:count]

    return run


def load_onnxruntime(_, model_path, input_path):
    sys.setdlopenflags(os.RTLD_GLOBAL | os.RTLD_NOW)
    import onnxruntime

    session = onnxruntime.InferenceSession(model_path)
    feed = {"x": np.load(input_path)}
    return lambda: session.run(None, feed)[0].ravel().tolist()


def main(*paths, first):
    loaders = {"lichen": load_lichen, "onnxruntime": load_onnxruntime}
    order = sorted(loaders, key=lambda name: name != first)
    runners = {name: loaders[name](*paths) for name in order}
    with ThreadPoolExecutor(len(order)) as threads:
        results = threads.map(lambda run: [run() for _ in range(RUNS)], runners.values())
        for name, outputs in zip(order, results, strict=True):
            for output in outputs:
                print(json.dumps({"label": name, "y": output}))


if __name__ == "__main__":
    main(*sys.argv[1:4], first=sys.argv[4])
