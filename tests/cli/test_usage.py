"""Help, and wrong command lines."""

import re
import shlex

import pytest

VERBS = ["info", "run", "bench", "check"]
DEVICE_VERBS = ["devices", "selftest"]


def test_overview_lists_the_verbs(lichen):
    text, errors = lichen.succeed("--help")
    assert all(f"\n  {verb} " in text for verb in VERBS + DEVICE_VERBS)
    assert not errors


@pytest.mark.parametrize("verb", VERBS)
def test_examples_are_valid_command_lines(lichen, verb):
    text, _ = lichen.succeed(verb, "--help")
    assert text == lichen.succeed("help", verb)[0]
    assert max(map(len, text.splitlines())) <= 100
    examples = text.split("Examples:\n")[1].splitlines()
    assert examples
    for example in examples:
        assert "cannot read" in lichen.fail(*shlex.split(example)[1:])


def test_version_says_what_was_built(lichen):
    text, _ = lichen.succeed("--version")
    assert re.match(r"lichen \d+\.\d+\.\d+\n", text)
    assert "PNG" in text and "JPEG" in text


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "verb is missing"),
        ("walk m", "unknown verb 'walk'; expected info, run, filter, apply, bench, check,"),
        ("info", "MODEL is missing"),
        ("info m n", "unexpected argument 'n'"),
        ("info m --threads 1", "unknown option '--threads'"),
        ("run m -z", "unknown option '-z'"),
        ("run m --thr 1", "unknown option '--thr'"),
        ("run m -i", "'-i' needs a value"),
        ("run m -o ''", "--output is empty"),
        ("run m --threads 0", "--threads is '0'"),
        ("run m --threads 2x", "--threads is '2x'"),
        ("run m --top -1", "--top is '-1'"),
        ("run m --preset coco", "expected 'imagenet' or 'dl4j'"),
        ("run m --size 3x", "WIDTHxHEIGHT"),
        ("run m --size 1x2x3", "WIDTHxHEIGHT"),
        ("run m --resampling box", "bicubic, nearest or opencv"),
        ("run m --crop 2", "at most 1"),
        ("run m --crop 0.9 --fit stretch", "contradicts"),
        ("run m --scale 1/0", "--scale is '1/0'"),
        ("run m --scale 0,5", "--scale is '0,5'"),
        ("run m --mean 1,,2", "--mean is '1,,2'"),
        ("run m --std 1,0,1", "--std cannot be 0"),
        ("run m --seed 0", "--seed is '0'"),
        ("run m --seed 99999999999999999999", "--seed is '9"),
        ("run m --device gpu", "expected cpu, opencl, opencl:N or auto"),
        ("bench m --device opencl:x", "the device is 'opencl:x'"),
        ("devices all", "unexpected argument 'all'"),
        ("check", "DIR... is missing"),
        ("check d --rtol -1", "--rtol is '-1'"),
        ("check d --atol tight", "--atol is 'tight'"),
        ("bench m --runs many", "--runs is 'many'"),
    ],
)
def test_wrong_command_line_exits_with_2(lichen, line, cause):
    assert cause in lichen.fail(*shlex.split(line), status=2)
