"""What TensorFlow Lite and Deeplearning4j models add to the verbs."""

from pathlib import Path

import numpy as np
import pytest

from ..tflite.flows import Flow, accumulator, bank, number
from ..tflite.graphs import LiteRT, result, serialize

FIXTURES = Path(__file__).parents[1] / "dl4j" / "fixtures" / "1.0.0-beta7"
REALS = np.float32([[0.5, -1, 2, 0]])
CODES = np.int8([[-1, -7, 5, -3]])


def save(content, path="model.tflite"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content)
    return path


@pytest.fixture
def quantized(lichen):
    """From t0, whose CODES stand for REALS, to t1, which has other codes for them."""
    main = Flow(CODES)
    main.inputs[0].scale, main.inputs[0].zero_point = 0.25, -3
    output = result(np.uint8, CODES.shape, scale=0.125, zero_point=100)
    np.save("codes.npy", CODES)
    return save(serialize(main.give(*main.emit("QUANTIZE", main.inputs, [output]))))


def test_info_gives_scales(lichen, quantized):
    info = lichen.json("info", quantized)
    assert (info["format"], info["has_state"]) == ("tflite", False)
    assert info["signatures"] == info["warnings"] == []
    ports = info["inputs"] + info["outputs"]
    assert [(port["scale"], port["zero_point"]) for port in ports] == [(0.25, -3), (0.125, 100)]
    text, _ = lichen.succeed("info", quantized)
    assert "t0  int8 [1, 4]  scale 0.25, zero point -3" in text
    assert "state" not in text


def test_info_gives_signatures_and_state(lichen):
    model = save(bank())
    info = lichen.json("info", model, "--signature", "interest")
    assert info["has_state"]
    assert [signature["name"] for signature in info["signatures"]] == ["deposit", "interest"]
    assert info["outputs"] == info["signatures"][1]["outputs"]
    assert [(port["name"], port["alias"]) for port in info["inputs"]] == [("rate", "t0")]
    text, _ = lichen.succeed("info", model)
    assert "interest  (rate) -> (before, after)" in text
    assert "with state" in text


@pytest.mark.parametrize("verb", ["info", "run", "bench"])
def test_an_unknown_signature(lichen, verb):
    message = lichen.fail(verb, save(bank()), "--signature", "withdraw")
    assert "no signature named 'withdraw'; expected 'deposit', 'interest'" in message


@pytest.mark.parametrize("source", ["rate.npy", "rate=rate.npy", "t0=rate.npy"])
def test_run_takes_a_signature(lichen, source):
    np.save("rate.npy", np.float32(3))
    lichen.succeed("run", save(bank()), "--signature", "interest", "-i", source, "-o", "out")
    assert np.load("out/before.npy").tolist() == [10, 20]
    assert np.load("out/after.npy").tolist() == [30, 60]


def test_a_name_and_its_alias_are_one_input(lichen):
    np.save("x.npy", np.float32([1, 2]))
    message = lichen.fail("run", save(bank()), "-i", "amount=x.npy", "t0=x.npy")
    assert "'amount' was already given" in message
    report = lichen.json("bench", save(bank()), "--shape", "t0=1", "--runs", 1)
    assert report["inputs"] == [{"name": "amount", "type": "float32", "shape": [1]}]


def test_run_prints_reals_and_saves_codes(lichen, quantized):
    text, _ = lichen.succeed("run", quantized, "-i", "codes.npy")
    assert text.splitlines() == ["t1: uint8 [1, 4], scale 0.125, zero point 100", "  0.5 -1 2 0"]
    (output,) = lichen.json("run", quantized, "-i", "codes.npy", "--top", 2, "-o", "out")["outputs"]
    assert (output["type"], output["scale"], output["zero_point"]) == ("uint8", 0.125, 100)
    assert output["first"] == REALS[0].tolist()
    assert output["top"] == [[{"class": 2, "score": 2}, {"class": 0, "score": 0.5}]]
    (expected,) = LiteRT(Path(quantized).read_bytes()).run(CODES)
    np.testing.assert_array_equal(np.load("out/t1.npy"), expected, strict=True)


def test_reals_for_a_quantized_input_get_advice_that_works(lichen, quantized):
    np.save("reals.npy", REALS)
    message = lichen.fail("run", quantized, "-i", "reals.npy")
    assert "expected int8, quantised with scale 0.25, zero point -3" in message
    codes = eval(message.split("save it as ")[1], {"numpy": np, "array": REALS})
    np.testing.assert_array_equal(codes, CODES, strict=True)


def test_bench_takes_the_saved_shape(lichen):
    main = Flow(np.zeros((1, 32, 3), np.float32))
    main.inputs[0].fields["shapeSignature"] = [-1, -1, 3]
    model = save(serialize(main.give(main.add(main.inputs[0], number(1)))))
    text, notes = lichen.succeed("bench", model, "--runs", 1)
    assert "t0: float32 [1, 32, 3]" in text
    assert "taking t0[1] as 32, t0[0] as 1" in notes
    assert lichen.json("info", model)["inputs"][0]["saved_shape"] == [1, 32, 3]


def test_bench_runs_quantized_and_stateful_models(lichen, quantized):
    assert lichen.json("bench", quantized, "--runs", 2)["inputs"][0]["type"] == "int8"
    report = lichen.json("bench", save(bank()), "--signature", "interest", "--runs", 2, "--profile")
    assert report["inputs"][0]["name"] == "rate"


def test_check_runs_data_sets_in_order_on_one_state(lichen):
    content = serialize(*accumulator())
    save(content, "case/counter.tflite")
    litert = LiteRT(content)
    for index in range(12):
        folder = Path(f"case/test_data_set_{index}")
        folder.mkdir()
        array = np.full(3, index, np.float32)
        np.save(folder / "input_0.npy", array)
        np.save(folder / "output_0.npy", litert.run(array)[0])
    (case,) = lichen.json("check", "case")["cases"]
    assert (case["status"], case["data_sets"]) == ("pass", 12)
    refused = lichen.start("check", "case", "--signature", "absent")
    assert refused.returncode == 1
    assert b"no signature named 'absent'" in refused.stdout


# ---- Deeplearning4j


def save_case(name, calls=("",)):
    """Lays out a fixture, and what DL4J computed from it, for `lichen check`."""
    save((FIXTURES / f"{name}.zip").read_bytes(), "case/model.zip")
    arrays = np.load(FIXTURES / f"{name}.npz")
    for index, call in enumerate(calls):
        folder = Path(f"case/test_data_set_{index}")
        folder.mkdir()
        np.save(folder / "input_0.npy", arrays[f"{call}input0"])
        np.save(folder / "output_0.npy", arrays[f"{call}output0"])
    return "case/model.zip"


def test_the_normalizer_is_shown_and_applied_on_request(lichen):
    model = save_case("standardize_normalized")
    assert "NormalizerStandardize" in lichen.json("info", model)["metadata"]["normalizer"]
    assert "--normalize applies:\n  NormalizerStandardize" in lichen.succeed("info", model)[0]
    expected = np.load("case/test_data_set_0/output_0.npy")
    for options in [], ["--normalize"]:
        words = ["-i", "case/test_data_set_0/input_0.npy", "-o", "out", *options]
        (output,) = lichen.json("run", model, *words)["outputs"]
        assert np.allclose(np.load(output["file"]), expected, atol=1e-5) == bool(options)


def test_stream_carries_state_from_one_data_set_to_the_next(lichen):
    names = np.load(FIXTURES / "lstm_stream.npz")
    model = save_case("lstm_stream", sorted({name.partition("_")[0] + "_" for name in names}))
    assert not lichen.json("info", model)["has_state"]
    assert lichen.json("info", model, "--stream")["has_state"]
    lichen.succeed("check", "case", "--stream", "--atol", 1e-5)
    assert lichen.start("check", "case", "--atol", 1e-5).returncode == 1


def test_every_verb_warns_until_the_release_is_named(lichen):
    model = save_case("conv1d")
    commands = [
        ["info", model],
        ["info", model, "--json"],
        ["run", model, "-i", "case/test_data_set_0/input_0.npy"],
        ["bench", model, "-i", "case/test_data_set_0/input_0.npy", "--runs", 1],
        ["check", "case", "--atol", 1e-5],
        ["check", "case", "--atol", 1e-5, "--json"],
    ]
    for words in commands:
        assert "--dl4j-version" in "".join(lichen.succeed(*words))
        assert "--dl4j-version" not in "".join(
            lichen.succeed(*words, "--dl4j-version", "1.0.0-beta7")
        )
