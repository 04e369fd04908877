"""RegexFullMatch against RE2, through ONNX Runtime, and against Python's re."""

import itertools
import random
import re

import lichen
import numpy as np
import pytest

from .graphs import one_operator, open_model, open_oracle

TEXTS = [
    "".join(letters)
    for size in range(4)
    for letters in itertools.product("abB1 -\néЖ", repeat=size)
]
# What means the same to Python, with ASCII classes.
COMMON_ATOMS = [
    r"a",
    r"b",
    r"B",
    r"é",
    r".",
    r"\d",
    r"\w",
    r"\W",
    r"\S",
    r"\n",
    r"\-",
    r"\x61",
    r"\142",
    r"[ab]",
    r"[^a]",
    r"[a-é]",
    r"[]a]",
    r"[\d-]",
    r"[^\Wb]",
]
RE2_ATOMS = [
    r"^",
    r"$",
    r"\A",
    r"\z",
    r"\b",
    r"ж",
    r"É",
    r"\s",
    r"\x{416}",
    r"[[:alpha:]]",
    r"[[:^lower:]]",
    r"[^[:space:]1]",
    r"[д-я]",
    r"\Q.\E",
    r"\Qab\E",
    r"{",
    r"a{,1}",
    r"(?i:b)",
    r"(?i:[^b])",
    r"(?-i:a)",
    r"(?s:.)",
    r"(?m:^)",
    r"(?m:$)",
    r"(?U:a)",
]
REPEATS = ["*", "+", "?", "*?", "{0}", "{2}", "{0,2}", "{1,3}?", "{2,}", "{0,}"]


def random_pattern(rng, atoms, depth=2):
    def piece():
        atom = rng.choice(atoms)
        if depth > 0 and rng.random() < 0.3:
            atom = rng.choice(["(", "(?:"]) + random_pattern(rng, atoms, depth - 1) + ")"
        return atom + (rng.choice(REPEATS) if rng.random() < 0.4 else "")

    branches = range(rng.choice([1, 1, 2, 3]))
    return "|".join("".join(piece() for _ in range(rng.randrange(4))) for _ in branches)


def matcher(pattern, texts):
    return one_operator("RegexFullMatch", 20, [np.array(texts, object)], pattern=pattern)


def matches(pattern, texts=TEXTS):
    proto, feed = matcher(pattern, texts)
    return open_model(proto).run(None, feed)[0].tolist()


def matches_in_re2(pattern, texts=TEXTS):
    proto, feed = matcher(pattern, texts)
    return open_oracle(proto.SerializeToString()).run(None, feed)[0].tolist()


def test_random_patterns_agree_with_python():
    rng = random.Random(0)
    for _ in range(200):
        pattern = random_pattern(rng, COMMON_ATOMS)
        compiled = re.compile(pattern, re.ASCII)
        assert matches(pattern) == [bool(compiled.fullmatch(text)) for text in TEXTS], pattern


def test_random_patterns_agree_with_re2():
    rng = random.Random(1)
    for _ in range(300):
        pattern = rng.choice(["", "", "(?i)", "(?ms)"])
        pattern += random_pattern(rng, COMMON_ATOMS + RE2_ATOMS)
        assert matches(pattern) == matches_in_re2(pattern), pattern


@pytest.mark.parametrize(
    "pattern",
    [
        *(
            f"[[:{name}:]]"
            for name in ["alnum", "ascii", "blank", "cntrl", "digit", "graph", "print", "punct"]
        ),
        *(f"[[:^{name}:]]" for name in ["space", "upper", "word", "xdigit"]),
        r"[\a\f\t\n\r\v\0]|\s",
        r"(?P<first>a)|(?<second>.\B.)",
        r"(?i)k|ς|i",
        r"(a(?i)b)b|a{01}",
    ],
)
def test_pattern_agrees_with_re2(pattern):
    texts = [*map(chr, range(130)), *"\u212a\u03c3Σ\u0131İ😀", "ab", "a-", "aBb", "aBB", "a{01}"]
    assert matches(pattern, texts) == matches_in_re2(pattern, texts)


def test_patterns_that_would_backtrack_finish():
    assert matches("(a*)*(a|aa)+b", ["a" * 50_000, "a" * 50_000 + "b"]) == [False, True]


def test_invalid_text_matches_nothing():
    texts = [b"\xff", b"\xc3", b"\xc0\x80", b"\xf4\x90\x80\x80", b"\xc3\xa9"]
    proto, _ = matcher(".*", [""] * len(texts))
    [found] = open_model(proto).run(None, {"x0": np.array(texts, object)})
    assert found.tolist() == [False, False, False, False, True]


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        (r"\pL", "not supported"),
        (r"[\P{Greek}]", "not supported"),
        (r"(a)\1", "back reference"),
        ("(?=a)", "look-around"),
        ("(?<!a)", "look-around"),
        ("a*+", "nothing to repeat"),
        ("(a", "unclosed"),
        ("a)", "unopened"),
        ("[a", "unfinished"),
        ("\\", "unfinished"),
        ("[b-a]", "backwards"),
        ("a{2,1}", "backwards"),
        ("[[:letter:]]", "unknown class"),
        (r"\x{110000}", "character code"),
        (b"\xff", "UTF-8"),
        ("a{1001}", "limit of 1000"),
        ("(a{1000}){1000}", "limit of 65536"),
        ("(" * 101, "limit of 100"),
    ],
)
def test_refusals_name_the_node_and_cause(pattern, cause):
    with pytest.raises(lichen.Error, match=f"subject.*{cause}"):
        open_model(matcher(pattern, [""])[0])


def test_scrambled_patterns_are_refused_or_agree_with_re2():
    rng = random.Random(2)
    accepted = 0
    for _ in range(1000):
        pattern = "".join(rng.choices("ab1()[]{}|*+?^$\\-,.:", k=rng.randrange(1, 8)))
        try:
            found = matches(pattern, TEXTS[:91])
        except lichen.Error:
            continue
        accepted += 1
        assert found == matches_in_re2(pattern, TEXTS[:91]), pattern
    assert accepted > 200
