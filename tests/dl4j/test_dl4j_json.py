"""The JSON reader against Python's. A custom layer's attributes show what it read."""

import json
import random

import lichen
import numpy as np
import pytest

from .archives import model, run

HEAD = b'{"confs": [{"layer": {"@class": "com.example.Probe", "value":\n'
TAIL = b"}}]}"


def read(text, before=b""):
    seen = {}

    def note(node):
        seen.update(node.attributes)
        return 0

    options = lichen.SessionOptions()
    options.register_operator("", "Probe", lambda node, x, _: x, count_parameters=note)
    session = lichen.InferenceSession(model(before + HEAD + text + TAIL), options)
    assert run(session, np.float32([[1]])) == 1
    return seen.get("value")


def random_text(rng):
    ranges = [(0, 0x80), (0x80, 0x800), (0x800, 0xD800), (0x10000, 0x110000)]
    return "".join(chr(rng.randrange(*rng.choice(ranges))) for _ in range(rng.randrange(8)))


def random_value(rng, depth=0):
    makers = [
        lambda: rng.choice([None, True, False]),
        lambda: rng.randrange(-(2**63), 2**63) >> rng.randrange(64),
        lambda: rng.uniform(-1, 1) * 10.0 ** rng.randrange(-320, 308),
        lambda: random_text(rng),
        lambda: [random_value(rng, depth + 1) for _ in range(rng.randrange(4))],
        lambda: {random_text(rng): random_value(rng, depth + 1) for _ in range(rng.randrange(4))},
    ]
    return rng.choice(makers if depth < 3 else makers[:4])()


def random_json(rng, value):
    text = json.dumps(value, ensure_ascii=rng.random() < 0.5, indent=rng.choice([None, 1, "\t"]))
    return text.replace("\n", rng.choice(["\n", "\r\n"])).encode()


def test_values_match_python():
    rng = random.Random(1)
    for _ in range(500):
        value = random_value(rng)
        found = read(random_json(rng, value))
        if isinstance(found, np.ndarray):
            np.testing.assert_array_equal(found, np.array(value, found.dtype))
        elif isinstance(value, list | dict):
            assert json.loads(found) == value
        else:
            assert found == value


def test_accepts_just_what_python_does():
    rng = random.Random(2)
    verdicts = []
    for _ in range(2000):
        text = bytearray(json.dumps([random_value(rng), random_value(rng)]).encode())
        place = rng.randrange(len(text))
        text[place : place + rng.randrange(2)] = rng.choice(
            [b"", *map(str.encode, '"\\,:[]{}0-+.eu \n\0')]
        )
        try:
            json.loads(HEAD + text + TAIL)
        except json.JSONDecodeError:
            with pytest.raises(lichen.FormatError, match=r"line \d+, column \d+: the JSON text"):
                read(bytes(text))
            verdicts.append(False)
        else:
            read(b"[null," + text + b"]")
            verdicts.append(True)
    assert 200 < sum(verdicts) < 1800


@pytest.mark.parametrize("text", ['"NaN"', "NaN", '"Infinity"', "-Infinity", "1E400", "-0.0"])
def test_numbers_that_java_writes(text):
    np.testing.assert_equal(read(text.encode()), float(text.strip('"')))


def test_byte_order_mark():
    assert read(b"1", before=b"\xef\xbb\xbf") == 1


def test_bytes_that_are_not_utf8_are_latin1():
    assert read('"Größe"'.encode("latin-1")) == "Größe"


def test_half_a_surrogate_pair_is_replaced():
    assert read(rb'"\ud83d\u0041\ude00"') == "\ufffdA\ufffd"


def test_an_error_gives_its_place():
    message = "configuration.json: line 3, column 4: .* expected ',' or ']', but found '3'"
    with pytest.raises(lichen.FormatError, match=message):
        read(b"[1,\r\n 2 3]")


def test_depth_is_limited():
    assert read(b"[" * 60 + b"]" * 60)
    with pytest.raises(lichen.LimitError, match="64 levels"):
        read(b"[" * 1_000_000)
