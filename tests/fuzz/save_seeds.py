"""A pytest plugin that saves the small models which the tests open, as the fuzzers' seeds."""

import hashlib
import os
from pathlib import Path

import lichen

LARGEST_SEED = 8192
FOLDER = Path(os.environ["LICHEN_SEEDS"])


def save(fuzzer, content):
    if len(content) <= LARGEST_SEED:
        (FOLDER / fuzzer).mkdir(parents=True, exist_ok=True)
        (FOLDER / fuzzer / hashlib.sha1(content).hexdigest()).write_bytes(content)


def pytest_configure():
    open_session = lichen.InferenceSession.__init__

    def open_and_save(session, model, *arguments, **options):
        open_session(session, model, *arguments, **options)
        if isinstance(model, bytes):
            save(session.get_modelmeta().format, model)

    lichen.InferenceSession.__init__ = open_and_save
