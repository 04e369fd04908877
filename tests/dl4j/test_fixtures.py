"""Models that DL4J itself trained and saved must give the results that it computed from them."""

from itertools import count, takewhile
from pathlib import Path

import lichen
import numpy as np
import pytest

FIXTURES = Path(__file__).parent / "fixtures"
MODELS = sorted(FIXTURES.glob("*/*.zip"))

# As shares of an output's largest value. DL4J rounds to half precision after every operation.
TOLERANCES = {"float64": 1e-10, "float32": 1e-5, "float16": 4 * 2.0**-10}


def cases(wanted):
    chosen = [model for model in MODELS if wanted(model.stem)]
    assert chosen
    names = [f"{model.parent.name}/{model.stem}" for model in chosen]
    return pytest.mark.parametrize("model", chosen, ids=names)


def open_session(model, **options):
    options = lichen.SessionOptions(dl4j_version=model.parent.name, **options)
    return lichen.InferenceSession(model, options)


def numbered(arrays, prefix):
    names = takewhile(arrays.__contains__, (f"{prefix}{index}" for index in count()))
    return [arrays[name] for name in names]


def feeds(session, arrays, call):
    names = [value.name for value in session.get_inputs()]
    result = {}
    for index, array in enumerate(numbered(arrays, f"{call}input")):
        result[names[index]] = array
        if f"mask{index}" in arrays:
            result[f"{names[index]}_mask"] = arrays[f"mask{index}"]
    return result


def check_call(session, arrays, call=""):
    results = session.run(None, feeds(session, arrays, call))
    expected = numbered(arrays, f"{call}output")
    for output, result, wanted in zip(session.get_outputs(), results, expected, strict=True):
        tolerance = TOLERANCES[wanted.dtype.name] * float(np.abs(wanted).max())
        np.testing.assert_allclose(
            result, wanted, rtol=0, atol=tolerance, strict=True, err_msg=call + output.name
        )


@cases(lambda name: not name.endswith(("_stream", "_normalized")))
def test_outputs_match_dl4j(model):
    check_call(open_session(model), np.load(model.with_suffix(".npz")))


@cases(lambda name: name.endswith("_normalized"))
def test_stored_normalizer_matches_dl4j(model):
    check_call(open_session(model, normalize=True), np.load(model.with_suffix(".npz")))


@cases(lambda name: name.endswith("_stream"))
def test_streaming_matches_rnn_time_step(model):
    session = open_session(model, stream=True)
    arrays = np.load(model.with_suffix(".npz"))
    calls = sorted({name.partition("_")[0] for name in arrays})
    assert len(calls) > 1
    for call in calls:
        check_call(session, arrays, f"{call}_")
