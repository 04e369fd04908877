"""Operators on strings, and strings in the operators that only move them."""

from unicodedata import ucd_3_2_0

import lichen
import numpy as np
import pytest
from onnx import TensorProto
from onnx.reference import ReferenceEvaluator

from .graphs import (
    assert_agrees,
    assert_close,
    floats,
    graph,
    ints,
    model,
    node,
    one_operator,
    open_model,
)

WORDS = np.array(["", "a", "ab", "a\0b", "žluť", "long " * 20], object)


def words(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).choice(WORDS, shape)


def strings(*items):
    return np.array(items, object)


def run(name, inputs, outputs=1, opset=21, **attributes):
    proto, feed = one_operator(name, opset, inputs, outputs, **attributes)
    return open_model(proto).run(None, feed)


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize(
    ("name", "inputs", "attributes"),
    [
        ("Equal", [words(9, 1), words(7)], {}),
        ("StringConcat", [words(9, 1), words(7)], {}),
        ("StringConcat", [words(0, 1), words(2)], {}),
        ("Where", [floats(5, 1, 1) > 0, words(3, 1), words(4)], {}),
        ("Where", [floats(2) > 0, words(2), words(1)], {}),
        ("Gather", [words(4, 9), ints(8, -1, 0)], {"axis": 1}),
        ("GatherElements", [words(4), ints(3, 3, 0)], {}),
        ("GatherND", [words(4, 2), ints(3, 0).reshape(2, 1)], {}),
        ("ScatterND", [words(4, 2), ints(3, 0).reshape(2, 1), words(2, 2)], {}),
        ("Concat", [words(4, 9), words(4, 2)], {"axis": 1}),
        ("Slice", [words(4, 9), ints(8), ints(0), ints(1), ints(-2)], {}),
        ("Expand", [words(4, 1), ints(2, 4, 9)], {}),
        ("Tile", [words(4, 2), ints(2, 3)], {}),
        ("Transpose", [words(9, 17)], {}),
        ("Reshape", [words(4, 9), ints(6, -1)], {}),
        ("Identity", [words(3)], {}),
    ],
)
def test_agrees_with_onnx_runtime(name, inputs, attributes, stored):
    assert_agrees(*one_operator(name, 21, inputs, stored=stored, **attributes))


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect"])
def test_pad(mode):
    x = words(3, 4)
    fill = {"constant_values": ""} if mode == "constant" else {}
    expected = np.pad(x, [(1, 0), (2, 5)], mode, **fill)
    assert_close(run("Pad", [x, ints(1, 2, 0, 5)], mode=mode), [expected])


def test_new_strings_outlive_their_segment():
    doubled = graph([node("StringConcat", ["joined", "joined"], ["twice"])], ["twice"])
    as_it_is = graph([node("Identity", ["joined"], ["once"])], ["once"])
    nodes = [
        node("Cast", ["number"], ["numeral"], to=TensorProto.STRING),
        node("StringConcat", ["left", "numeral"], ["suffix"]),
        node("StringConcat", ["x", "suffix"], ["joined"]),
        node("Equal", ["key", "left"], ["is_left"]),
        node("If", ["is_left"], ["chosen"], then_branch=doubled, else_branch=as_it_is),
        node("StringSplit", ["chosen"], ["parts", "counts"], delimiter="a"),
        node("StringConcat", ["parts", "suffix"], ["y"]),
    ]
    feeds = [{"x": words(40, seed=i), "key": strings(key)} for i, key in enumerate("<>><")]
    weights = {"left": strings("<"), "number": ints(42)}
    assert_agrees(model(nodes, ["y", "joined", "suffix"], feeds[0], weights), *feeds)


@pytest.mark.parametrize(
    "numbers",
    [
        np.float32([0, -0.0, 1, 0.1, -314.15926, 1e20, 1e-20, np.nan, np.inf, -np.inf]),
        np.float64([1 / 3, 123456789.0, 1e-300]),
        np.float16([0.1, 65504]),
        ints(0, -(2**63), 2**63 - 1),
        np.uint64([2**64 - 1]),
        np.int8([-128, 65]),
        np.array([True, False]),
    ],
)
def test_cast_to_strings(numbers):
    assert_agrees(*one_operator("Cast", 21, [numbers], to=TensorProto.STRING))


@pytest.mark.parametrize("dtype", [np.float32, np.float16, np.int64, np.int32, np.uint8])
def test_cast_from_strings(dtype):
    x = strings("0", "+7", "100.5", " 12", "007")
    if np.dtype(dtype).kind == "f":
        x = np.append(x, strings("-1e-3", "1E2", ".5", "5.", "+INF", "-inf", "nAn", "Infinity"))
    assert_agrees(*one_operator("CastLike", 21, [x, np.zeros(1, dtype)]))


def test_numerals_are_read_exactly():
    reals = np.random.default_rng(0).integers(0, 2**64, 2000, np.uint64).view(np.float64)
    halfway = "9007199254740993." + "0" * 900
    extremes = [halfway, halfway + "1", "0." + "0" * 900 + "1e901", "1e" + "9" * 30, "1e-999"]
    x = strings(*map(repr, reals.tolist()), *extremes)
    np.testing.assert_array_equal(run("Cast", [x], to=TensorProto.DOUBLE)[0], list(map(float, x)))
    x = strings("-9223372036854775808", "9007199254740993.9", "1.5e3", "-0.9", "0e999999999999")
    assert run("Cast", [x], to=TensorProto.INT64)[0].tolist() == [-(2**63), 2**53 + 1, 1500, 0, 0]
    assert run("Cast", [strings(str(2**64 - 1))], to=TensorProto.UINT64)[0] == 2**64 - 1


@pytest.mark.parametrize("numeral", ["", "one", "1,5", "1e", "-", ".", "1 2", "nan", str(2**63)])
def test_cast_names_what_is_no_number(numeral):
    with pytest.raises(lichen.Error, match=f'subject.*element 1 is "{numeral}"'):
        run("Cast", [strings("1", numeral)], to=TensorProto.INT64)


def test_bit_cast_between_maps():
    nodes = [
        node("Neg", ["x"], ["negated"]),
        node("Transpose", ["negated"], ["turned"]),
        node("BitCast", ["turned"], ["bits"], to=TensorProto.INT32),
        node("BitwiseNot", ["bits"], ["y"]),
    ]
    feed = {"x": floats(9, 11)}
    results = open_model(model(nodes, ["y"], feed, opset=26)).run(None, feed)
    assert_close(results, [~(-feed["x"].T).view(np.int32)])


@pytest.mark.parametrize("delimiter", [None, " ", "-", "--", "ž"])
@pytest.mark.parametrize("maxsplit", [None, 0, 1, 3])
def test_split(delimiter, maxsplit):
    x = strings("a-b--c---d", " a  b c", "-", "žažb", "one", "a b-c d-").reshape(3, 2)
    assert_agrees(*one_operator("StringSplit", 20, [x], 2, delimiter=delimiter, maxsplit=maxsplit))


@pytest.mark.parametrize("delimiter", [None, ","])
def test_split_of_blank_strings_follows_the_reference(delimiter):
    x = strings("", " ", "a\tb\r\n", ",")
    proto, feed = one_operator("StringSplit", 20, [x], 2, delimiter=delimiter)
    assert_close(open_model(proto).run(None, feed), ReferenceEvaluator(proto).run(None, feed))


@pytest.mark.parametrize("action", ["NONE", "LOWER", "UPPER"])
@pytest.mark.parametrize("is_case_sensitive", [0, 1])
@pytest.mark.parametrize("x", [["The", "the", "Übung", "", "И", "мир", "Ωμέγα"], [["the"]]])
def test_normalizer(action, is_case_sensitive, x):
    proto, feed = one_operator(
        "StringNormalizer",
        10,
        [np.array(x, object)],
        case_change_action=action,
        is_case_sensitive=is_case_sensitive,
        stopwords=["the", "и"],
        locale="C.UTF-8",
    )
    assert_agrees(proto, feed)


@pytest.mark.parametrize(("action", "change"), [("LOWER", str.lower), ("UPPER", str.upper)])
def test_case_mapping_agrees_with_python(action, change):
    # Unicode 3.2 is the one version that every Python has.
    characters = [chr(code) for code in range(0x1F000)]
    x = [c for c in characters if ucd_3_2_0.category(c)[0] != "C" and len(change(c)) == 1]
    x = [c for c in x if ucd_3_2_0.category(change(c)) != "Cn"]
    [y] = run("StringNormalizer", [strings(*x)], case_change_action=action)
    assert y.tolist() == [change(c) for c in x]


def vectorizer(**changes):
    return {
        "mode": "TFIDF",
        "min_gram_length": 1,
        "max_gram_length": 3,
        "max_skip_count": 0,
        "ngram_counts": [0, 2, 8],
        "ngram_indexes": [3, 0, 6, 1, 5, 4, 2],
        "pool_int64s": [1, 2, 1, 1, 0, 2, 2, 1, 1, 1, 2, 3, 0, 1],
        "weights": [0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5],
    } | changes


@pytest.mark.parametrize("mode", ["TF", "IDF", "TFIDF"])
@pytest.mark.parametrize(("shortest", "longest", "skips"), [(1, 3, 0), (1, 2, 2), (2, 3, 99)])
@pytest.mark.parametrize("shape", [(70,), (3, 50), (2, 0)])
@pytest.mark.parametrize("has_words", [False, True])
def test_vectorizer(mode, shortest, longest, skips, shape, has_words):
    x = np.random.default_rng(0).integers(0, 5, shape, np.int32)
    attributes = vectorizer(
        mode=mode, min_gram_length=shortest, max_gram_length=longest, max_skip_count=skips
    )
    if has_words:
        x = WORDS[x]
        attributes["pool_strings"] = WORDS[attributes.pop("pool_int64s")].tolist()
    assert_agrees(*one_operator("TfIdfVectorizer", 9, [x], **attributes))


@pytest.mark.parametrize(
    ("name", "inputs", "attributes", "cause"),
    [
        ("Equal", [words(2), ints(1, 2)], {}, "int64"),
        ("Where", [floats(2) > 0, words(2), ints(1, 2)], {}, "int64"),
        ("StringConcat", [words(2), words(3)], {}, "broadcast"),
        ("StringNormalizer", [words(2, 2)], {}, r"\[2, 2\]"),
        ("StringNormalizer", [ints(1)], {}, "expected string"),
        ("StringNormalizer", [words(2)], {"case_change_action": "TITLE"}, "TITLE"),
        ("BitCast", [floats(2)], {"to": TensorProto.INT64}, "same width"),
        ("BitCast", [words(2)], {"to": TensorProto.COMPLEX128}, "string"),
        ("TfIdfVectorizer", [words(2)], vectorizer(), "expected integers"),
        ("TfIdfVectorizer", [ints(1)], vectorizer(ngram_counts=[0, 2, 99]), "ngram_counts"),
        (
            "TfIdfVectorizer",
            [ints(1)],
            vectorizer(ngram_indexes=[0], mode="TF"),
            "no item for n-gram 1",
        ),
        ("TfIdfVectorizer", [ints(1)], vectorizer(ngram_indexes=[-1] * 7), "holds -1"),
        ("TfIdfVectorizer", [ints(1)], vectorizer(weights=[1.0]), "weights"),
        ("TfIdfVectorizer", [ints(1)], vectorizer(pool_int64s=[1] * 14), "repeats"),
        ("TfIdfVectorizer", [ints(1)], vectorizer(pool_strings=["a"]), "exactly one"),
    ],
)
def test_bad_input_names_the_node(name, inputs, attributes, cause):
    with pytest.raises(lichen.Error, match=f"subject.*{cause}"):
        run(name, inputs, opset=26, **attributes)
