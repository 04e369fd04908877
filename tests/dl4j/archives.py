"""Reading and writing the files of DL4J's ModelSerializer, for tests that change them."""

import io
import json
import struct
import zipfile
from pathlib import Path

import lichen
import numpy as np

FIXTURES = Path(__file__).parent / "fixtures"
LAYERS = "org.deeplearning4j.nn.conf.layers."
DTYPES = {"FLOAT": ">f4", "DOUBLE": ">f8", "HALF": ">f2", "INT": ">i4", "LONG": ">i8"}


def fixture(name, release="1.0.0-M2.1"):
    return FIXTURES / release / f"{name}.zip"


def _read_word(stream):
    return stream.read(int.from_bytes(stream.read(2))).decode()


def _read_buffer(stream):
    count_size = 8 if _read_word(stream) in ("LONG_SHAPE", "MIXED_DATA_TYPES") else 4
    count = int.from_bytes(stream.read(count_size))
    dtype = np.dtype(DTYPES[_read_word(stream)])
    return np.frombuffer(stream.read(count * dtype.itemsize), dtype).astype(dtype.newbyteorder("="))


def read_array(content):
    stream = io.BytesIO(content)
    layout, elements = _read_buffer(stream), _read_buffer(stream)
    rank = layout[0]
    strides = layout[1 + rank : 1 + 2 * rank] * elements.itemsize
    return np.lib.stride_tricks.as_strided(elements, layout[1 : 1 + rank], strides).copy()


def word(text):
    return struct.pack(">H", len(text)) + text.encode()


def write_vector(elements, mode="MIXED_DATA_TYPES", type_name="FLOAT"):
    integer = "INT" if mode == "JAVACPP" else "LONG"
    count = len(elements)

    def buffer(numbers, name):
        size = np.array(len(numbers), DTYPES[integer]).tobytes()
        return word(mode) + size + word(name) + np.array(numbers, DTYPES.get(name, ">f4")).tobytes()

    return buffer([2, 1, count, count, 1, 0, 1, 99], integer) + buffer(elements, type_name)


def unpack(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def pack(members, compression=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", compression) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def activation(name):
    return {"@class": f"org.nd4j.linalg.activations.impl.Activation{name}"}


def dense(inputs, outputs, **fields):
    defaults = {"@class": LAYERS + "DenseLayer", "activationFn": activation("Identity")}
    return defaults | {"nin": inputs, "nout": outputs} | fields


def stack(*layers, **fields):
    return {"confs": [{"layer": layer} for layer in layers]} | fields


def model(configuration, parameters=(), **members):
    """`configuration` is the text, or what to make it from."""
    text = configuration if isinstance(configuration, str | bytes) else json.dumps(configuration)
    vector = write_vector(parameters) if len(parameters) else b""
    return pack({"configuration.json": text, "coefficients.bin": vector} | members)


def open_model(source, **options):
    return lichen.InferenceSession(source, lichen.SessionOptions(**options))


def run(session, array):
    return session.run(None, {session.get_inputs()[0].name: array})[0]
