"""Nothing that a program does at the wrong time crashes the JVM."""

import os

import pytest

KINDS = ["model", "session", "chain"]
# glibc then overwrites what is freed, so that using it shows.
PERTURBED = {**os.environ, "MALLOC_PERTURB_": "165"}


@pytest.mark.parametrize("kind", KINDS)
def test_close_during_runs_again_and_before_use(client, doubler, kind):
    assert client("Closing", doubler, kind, "close", env=PERTURBED) == "closed\n"


@pytest.mark.parametrize("kind", ["model", "chain"])
@pytest.mark.parametrize(("ending", "status"), [("exit", 7), ("return", 0)])
def test_exit_during_a_run(client, doubler, kind, ending, status):
    for _ in range(3):
        report = client("Closing", doubler, kind, ending, env=PERTURBED, status=status)
        assert report == "leaving\n"


def test_the_jvm_finds_no_misuse_of_jni(client, doubler):
    # The warnings go to standard output, and Java 8's own launcher earns one for each argument.
    without_lichen = client("-Xcheck:jni", "Copies", "no.such.copy", status=1)
    assert client("-Xcheck:jni", "Tour", doubler) == f"{without_lichen}toured\n"
