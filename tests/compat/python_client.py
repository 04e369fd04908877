"""Usage: python_client.py onnxruntime|lichen magika|rapidocr FILE...

Runs a published package on one runtime. Prints its answers as JSON, with the runtimes' extension
modules that were loaded and the number of runs that the chosen runtime served.
"""

import importlib
import json
import sys
from pathlib import Path

EXTENSIONS = {"lichen": "lichen/_native.", "onnxruntime": "capi/onnxruntime_pybind11_state."}


def identify(paths):
    from magika import Magika

    results = Magika().identify_paths(paths)
    return [[(str(result.dl.label), result.score, [])] for result in results]


def read_text(paths):
    from rapidocr_onnxruntime import RapidOCR

    engine = RapidOCR()
    return [[(text, float(score), box) for box, text, score in engine(path)[0]] for path in paths]


def main(runtime_name, package, *paths):
    runtime = sys.modules["onnxruntime"] = importlib.import_module(runtime_name)
    runs = []
    run = runtime.InferenceSession.run

    def counted_run(*arguments, **keywords):
        runs.append(None)
        return run(*arguments, **keywords)

    runtime.InferenceSession.run = counted_run
    answers = {"magika": identify, "rapidocr": read_text}[package](list(paths))
    mappings = Path("/proc/self/maps").read_text()
    loaded = [name for name, file in EXTENSIONS.items() if file in mappings]
    json.dump({"answers": answers, "loaded": loaded, "runs": len(runs)}, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
