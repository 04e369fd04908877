"""Checks the client Run on a model of each format."""

import json
import re
from urllib.parse import quote

import numpy as np

from ..samples import dl4j_sample, onnx_sample, tflite_sample


def values_of(key, report):
    return re.findall(rf"^{key}: (.*)$", report, re.MULTILINE)


def check_formats(run, folder, stem="model"):
    """`run` starts Run in the folder, with the arguments that it is given. Returns the report."""
    arguments, answers = [], []
    for suffix, write in [("onnx", onnx_sample), ("tflite", tflite_sample), ("zip", dl4j_sample)]:
        array, expected = write(folder / f"{stem}.{suffix}")
        np.save(folder / f"{suffix}.npy", array)
        arguments += [quote(f"{stem}.{suffix}"), f"{suffix}.npy"]
        answers.append(expected.ravel())
    report = run(*arguments)
    for output, expected in zip(values_of("output", report), answers, strict=True):
        tolerance = 1e-4 * np.abs(expected).max()
        np.testing.assert_allclose(json.loads(output), expected, rtol=0, atol=tolerance)
    return report
