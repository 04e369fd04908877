"""Moves tests to the OpenCL device, and finds the steps that stay behind."""

import dataclasses

import lichen
import pytest

# These compute nothing of the model.
BOOKKEEPING = ("upload", "download")


class OpenClSession(lichen.InferenceSession):
    def __init__(self, source, options=None):
        options = dataclasses.replace(options or lichen.SessionOptions(), device="opencl")
        super().__init__(source, options)
        assert self.get_device().startswith("opencl:")


@pytest.fixture
def on_opencl(monkeypatch):
    """Whatever the test opens is on the device, so it meets the same oracle as the CPU does."""
    monkeypatch.setattr(lichen, "InferenceSession", OpenClSession)


def assert_runs_on_the_device(session, feed):
    steps = [step for step in session.profile(None, feed) if step.kernel not in BOOKKEEPING]
    left = [step for step in steps if step.device == "cpu" and step.reason != "shape arithmetic"]
    assert not left, "\n".join(f"{step.name} ({step.kernel}): {step.reason}" for step in left)
    assert any(step.device != "cpu" for step in steps), "nothing ran on the device"
