"""The jar runs each format, on whichever platform LICHEN_JAVA starts."""

from functools import partial

from .formats import check_formats


def test_java_runs_each_format_as_its_own_runtime_does(client, tmp_path):
    check_formats(partial(client, "Run"), tmp_path, stem="модель é 数字 🌿")


def test_java_runs_buffers_errors_and_callbacks(client, doubler):
    assert client("Tour", doubler.name, cwd=doubler.parent) == "toured\n"
