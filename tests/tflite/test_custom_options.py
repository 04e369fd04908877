"""The attributes that a caller's operator gets, from what the FlatBuffers package writes."""

import lichen
import numpy as np
import pytest
from flatbuffers import flexbuffers

from .graphs import fed, floats, result, run
from .schemes import model_of


def attributes_of(custom_options):
    found = {}

    def record(node, x):
        found.update(node.attributes)
        return x

    options = lichen.SessionOptions()
    options.register_operator("", "Record", record)
    content, arrays = model_of("Record", [fed(floats(2))], [result()], bytes(custom_options))
    run(lichen.InferenceSession(content, options), *arrays)
    assert bytes(found.pop("custom_options")) == custom_options
    return {key: v.tolist() if isinstance(v, np.ndarray) else v for key, v in found.items()}


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"small": -3, "flag": True},
        {"wide": 70_000, "real": 0.25, "text": "é" * 200},
        {"widest": -(2**40), "real": -1.5},
        {"integers": [1, -300, 5], "reals": [0.5, 2], "texts": ["a", "bc"], "none": []},
    ],
)
def test_custom_options_become_attributes(settings):
    assert attributes_of(flexbuffers.Dumps(settings)) == settings


def every_kind():
    builder = flexbuffers.Builder()
    with builder.Map():
        builder.IndirectInt("indirect", -(2**33))
        builder.IndirectFloat("indirect_real", 1.5)
        builder.UInt("unsigned", 200)
        builder.Key("typed")
        builder.TypedVectorFromElements([1, 2, 70_000])
        builder.Key("flags")
        builder.TypedVectorFromElements([True, False])
        builder.Key("fixed")
        builder.FixedTypedVectorFromElements([0.5, 1.5, 2.5])
        builder.Blob("blob", b"\1\2")
        builder.Null("null")
        builder.Key("nested")
        builder.MapFromElements({"a": 1})
        builder.Key("mixed")
        builder.VectorFromElements([1, "a"])
        builder.Int("custom_options", 1)
    return bytes(builder.Finish())


def test_custom_options_of_every_kind():
    assert attributes_of(every_kind()) == {
        "indirect": -(2**33),
        "indirect_real": 1.5,
        "unsigned": 200,
        "typed": [1, 2, 70_000],
        "flags": [1, 0],
        "fixed": [0.5, 1.5, 2.5],
        "blob": [1, 2],
    }


@pytest.mark.parametrize(
    "content",
    [b"\1", b"\x24\1", b"\7\x24\1", np.int32([1, 2, 2]).tobytes(), flexbuffers.Dumps([1])],
)
def test_custom_options_that_are_no_map_stay_bytes(content):
    assert attributes_of(content) == {}


def test_damaged_custom_options_still_reach_the_operator():
    content = every_kind()
    for place in range(len(content)):
        for byte in (0, 0x29, 0x7F, 0xFF):
            assert len(attributes_of(content[:place] + bytes([byte]) + content[place + 1 :])) < 12
