"""Damaged and hostile files get a clear error, and never crash."""

import contextlib
import json
import random

import lichen
import numpy as np
import pytest

from .archives import FIXTURES, dense, fixture, model, open_model, pack, stack, unpack, write_vector


def graph(edges, **fields):
    vertices = {name: {"MergeVertex": {}} for name in edges}
    ports = {"networkInputs": ["x"], "networkOutputs": ["a"]}
    return ports | {"vertexInputs": edges, "vertices": vertices} | fields


def with_vector(vector):
    return pack({"configuration.json": json.dumps(stack(dense(2, 2))), "coefficients.bin": vector})


CHAIN = {"a": ["b"], "b": ["x"]}
HUGE_KERNEL = {"kernelSize": [2**31 - 1] * 2, "stride": [1, 1], "padding": [0, 0]}

FAULTS = {
    "few parameters": (model(stack(dense(2, 2)), [1] * 5), "holds 5 parameters, but .* needs 6"),
    "many parameters": (model(stack(dense(2, 2)), [1] * 7), "holds 7 parameters, but .* needs 6"),
    "no parameters": (model(stack(dense(2, 2))), "missing or empty, but .* needs 6 parameters"),
    "short vector": (with_vector(write_vector([1] * 6)[:-1]), "coefficients.bin: it is cut short"),
    "no array": (
        with_vector(b"\0\5hello" + bytes(99)),
        'expected an ND4J array, but found "hello"',
    ),
    "compressed": (
        with_vector(write_vector([1] * 6, type_name="COMPRESSED")),
        "type is COMPRESSED",
    ),
    "large layer": (model(stack(dense(2**20, 2**20)), [1]), "needs 1099512676352"),
    "absurd layer": (model(stack(dense(2**31 - 1, 2**31 - 1)), [1]), r"limit of 2\^48"),
    "absurd kernel": (model(stack({"convolution": {"nin": 9, "nout": 9} | HUGE_KERNEL})), r"2\^48"),
    "wide integer": (model(stack(dense(2**70, 1))), '"nIn" holds 1180591620717411303424'),
    "negative size": (model(stack(dense(2, -2))), r'"layer0" \(DenseLayer\): .*"nOut" holds -2'),
    "text for a size": (model(stack(dense("2", 2))), '"nIn" holds a string'),
    "no class": (model(stack({"nin": 1, "nout": 1})), "object that names its class"),
    "no layers": (model(stack()), "lists no layers"),
    "no network": (model({"model_type": "bert"}), 'neither "confs" nor "vertices"'),
    "cycle": (model(graph({"a": ["x", "b"], "b": ["a"]})), "has a cycle"),
    "undefined vertex": (model(graph({"a": ["y"]})), '"y" is undefined'),
    "wrong order": (model(graph(CHAIN, topologicalOrderStr=["x", "a", "b"])), '"b" before its'),
    "repeated vertex": (model(graph(CHAIN, topologicalOrderStr=["x", "b", "b"])), '"b" twice'),
    "Keras": (pack({"config.json": "{}", "model.weights.h5": ""}), "a Keras zip archive"),
    "PyTorch": (pack({"archive/data.pkl": ""}), "a PyTorch zip archive"),
    "SameDiff": (pack({"samediff.fb": "", "trainingConfig.json": "{}"}), "a SameDiff graph"),
    "other archive": (pack({"notes.txt": ""}), "a zip archive without configuration.json"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_error_names_the_cause(fault):
    content, message = FAULTS[fault]
    with pytest.raises(lichen.Error, match=message):
        open_model(content)


def test_members_that_inflate_too_far():
    with pytest.raises(lichen.LimitError, match=r"configuration\.json: .* limit of 16 MiB"):
        open_model(model(b" " * (17 << 20)))
    with pytest.raises(
        lichen.LimitError, match=r"inflates to \d+ bytes, but its 6 parameters take"
    ):
        open_model(with_vector(write_vector([1] * 6) + bytes(17 << 20)))


def test_the_updater_state_is_never_read():
    state = b"the optimiser's state"
    content = pack(unpack(fixture("dense")) | {"updaterState.bin": state}, compression=0)
    assert open_model(content.replace(state, state.upper())).get_inputs()


def test_every_truncation_is_refused():
    content = fixture("dense").read_bytes()
    for size in range(4, len(content)):
        with pytest.raises(lichen.FormatError, match="zip archive is cut short"):
            open_model(content[:size])


def test_a_changed_byte_is_refused_or_changes_nothing():
    path = fixture("dense")
    content, x = path.read_bytes(), np.load(path.with_suffix(".npz"))["input0"]
    expected = open_model(path).run(None, {"input": x})
    refused = 0
    for place in range(len(content)):
        damaged = bytearray(content)
        damaged[place] ^= 1 << place % 8
        try:
            np.testing.assert_equal(open_model(bytes(damaged)).run(None, {"input": x}), expected)
        except lichen.Error:
            refused += 1
    assert refused > 1000


def places_in(value):
    """Each container and key under which there is something that inference may read."""
    unread = ("iupdater", "regularization", "variables", "weightInitFn", "lossFn", "seed")
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        if key not in unread:
            yield value, key
            if isinstance(inner, dict | list):
                yield from places_in(inner)


def attempt(members, arrays, **options):
    """Returns whether it ran. Any error but lichen's own fails the test."""
    with contextlib.suppress(lichen.Error):
        session = open_model(pack(members, compression=0), **options)
        feed = {}
        for index, port in enumerate(session.get_inputs()):
            feed[port.name] = arrays.get(f"input{index}", np.float32([[1, 2]]))
            if f"mask{index}" in arrays:
                feed[f"{port.name}_mask"] = arrays[f"mask{index}"]
        session.run(None, feed)
        return True
    return False


ODD_VALUES = [
    None,
    True,
    "",
    "NHWC",
    "Same",
    [],
    {},
    [0],
    [3, 1, 2],
    -1,
    0,
    1,
    2,
    7,
    0.5,
    2**31,
    -(2**31),
]


@pytest.mark.filterwarnings("ignore::lichen.ModelWarning")
def test_changed_fields_never_crash():
    rng = random.Random(3)
    outcomes = []
    for path in sorted((FIXTURES / "1.0.0-M2.1").glob("*.zip")):
        members, arrays = unpack(path), dict(np.load(path.with_suffix(".npz")))
        configuration = json.loads(members["configuration.json"])
        places = list(places_in(configuration))
        for container, key in rng.choices(places, k=40):
            original, container[key] = container[key], rng.choice(ODD_VALUES)
            changed = members | {"configuration.json": json.dumps(configuration)}
            outcomes.append(attempt(changed, arrays, stream=rng.random() < 0.2))
            container[key] = original
    assert 0.1 < np.mean(outcomes) < 0.9


@pytest.mark.parametrize(
    ("name", "member"),
    [("dense", "coefficients.bin"), ("multi_hybrid_normalized", "normalizer.bin")],
)
def test_changed_arrays_never_crash(name, member):
    path = fixture(name)
    members, arrays = unpack(path), dict(np.load(path.with_suffix(".npz")))
    original, normalize = members[member], member == "normalizer.bin"
    outcomes = []
    for place in range(min(len(original), 1000)):
        assert not attempt(members | {member: original[:place]}, arrays, normalize=normalize)
        for byte in (b"\0", b"\x7f", b"\xff"):
            changed = original[:place] + byte + original[place + 1 :]
            outcomes.append(attempt(members | {member: changed}, arrays, normalize=normalize))
    assert 0 < np.mean(outcomes) < 1
