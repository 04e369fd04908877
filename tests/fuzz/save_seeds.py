"""A pytest plugin that saves the small models of the tests, as seeds for the fuzzers.

scripts/fuzz.sh runs it, and leaves out other people's models, since findings are committed.
"""

import contextlib
import hashlib
import os
from pathlib import Path

import lichen
import numpy as np
import onnx
from google.protobuf.message import DecodeError

LARGEST_SEED = 8192
LONGEST_LIST = 16
FOLDER = Path(os.environ["LICHEN_SEEDS"])


def save(fuzzer, content):
    if len(content) <= LARGEST_SEED:
        (FOLDER / fuzzer).mkdir(parents=True, exist_ok=True)
        (FOLDER / fuzzer / hashlib.sha1(content).hexdigest()).write_bytes(content)


def pin_to_feed(content, feed):
    """Declares the shapes that the model ran with, and stores short lists such as its axes.

    The fuzzer draws its own inputs, and would seldom guess ones that get as far as a kernel.
    """
    model = onnx.load_model_from_string(content)
    stored = {tensor.name for tensor in model.graph.initializer}
    for value in list(model.graph.input):
        array = feed.get(value.name) if isinstance(value.name, str) else None
        if not isinstance(array, np.ndarray) or not value.type.HasField("tensor_type"):
            continue
        if array.dtype == np.int64 and array.size <= LONGEST_LIST and value.name not in stored:
            model.graph.initializer.append(onnx.numpy_helper.from_array(array, value.name))
            model.graph.input.remove(value)
        else:
            element_type = value.type.tensor_type.elem_type
            value.type.CopyFrom(onnx.helper.make_tensor_type_proto(element_type, array.shape))
    return model.SerializeToString()


def pytest_configure():
    open_session = lichen.InferenceSession.__init__
    run_session = lichen.InferenceSession.run

    def open_and_save(session, model, *arguments, **options):
        open_session(session, model, *arguments, **options)
        if not isinstance(model, bytes) or len(model) > LARGEST_SEED:
            return
        if session.get_modelmeta().format == "onnx":
            session.unsaved_seed = model
        else:
            save(session.get_modelmeta().format, model)

    def run_and_save(session, output_names, input_feed, *arguments, **options):
        results = run_session(session, output_names, input_feed, *arguments, **options)
        if content := vars(session).pop("unsaved_seed", None):
            # Some tests have damaged a model where only lichen does not look.
            with contextlib.suppress(DecodeError):
                save("onnx", pin_to_feed(content, input_feed))
        return results

    lichen.InferenceSession.__init__ = open_and_save
    lichen.InferenceSession.run = run_and_save
