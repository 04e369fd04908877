"""Python and Java still have all that is recorded, and the check notices a break in either."""

import subprocess
from types import SimpleNamespace

import pytest

from .bindings import DESCRIBERS, describe_classes, describe_python, recorded


@pytest.mark.parametrize("language", DESCRIBERS)
def test_abi_of_a_binding_keeps_all_that_is_recorded(language):
    lines = recorded(language)
    assert len(lines) > 100
    assert lines - DESCRIBERS[language]() == set()


@pytest.mark.parametrize(
    ("changed", "is_kept"),
    [
        (lambda image, sigma=1, edges=None: 0, True),
        (lambda image, edges=None, sigma=1: 0, False),
        (lambda image, *, sigma=1: 0, False),
        (lambda image, sigma=1, *, edges: 0, False),
        (lambda picture, sigma=1: 0, False),
    ],
)
def test_abi_check_of_python(changed, is_kept):
    def describe(blur):
        return describe_python([SimpleNamespace(__name__="m", __all__=["blur"], blur=blur)])

    assert (describe(lambda image, sigma=1: 0) <= describe(changed)) == is_kept


def test_abi_check_of_java(tmp_path):
    def describe(members):
        (tmp_path / "Blur.java").write_text(f"public class Blur {{ {members} }}")
        subprocess.run(["javac", tmp_path / "Blur.java"], check=True)
        return describe_classes([tmp_path / "Blur.class"])

    first = describe("public void run(int radius) {}")
    assert first <= describe("public void run(int size) {} public void stop() {}")
    assert not first <= describe("public void run(long radius) {}")
    assert not first <= describe("void run(int radius) {}")
