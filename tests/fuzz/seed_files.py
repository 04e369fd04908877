"""Writes the seeds of the fuzzers for Deeplearning4j, archives, tensor files and the cache.

python tests/fuzz/seed_files.py build/fuzz/seeds
"""

import hashlib
import io
import json
import re
import sys
import zipfile
from pathlib import Path

import numpy as np
from onnx import TensorProto, helper, numpy_helper

ROOT = Path(__file__).parents[2]
FIXTURES = sorted(ROOT.glob("tests/dl4j/fixtures/*/*.zip"))
READER = "".join(path.read_text() for path in ROOT.glob("src/dl4j/**/*.c"))
KNOWN_KEYS = set(re.findall(r'"([@\w]+)"', READER.lower()))
KEYED_BY_NAME = {"vertices", "vertexInputs", "inputPreProcessors"}


def without_training(value, key=""):
    """Most fields are only for training, and mutations of those would be wasted."""
    if isinstance(value, list):
        return [without_training(item) for item in value]
    if not isinstance(value, dict):
        return value
    keeps_all = key in KEYED_BY_NAME or len(value) == 1
    return {
        name: without_training(member, name)
        for name, member in value.items()
        if keeps_all or name.lower() in KNOWN_KEYS
    }


def networks():
    for path in FIXTURES:
        with zipfile.ZipFile(path) as archive:
            configuration = without_training(json.loads(archive.read("configuration.json")))
            seed = json.dumps(configuration, separators=(",", ":")).encode()
            if "normalizer.bin" in archive.namelist():
                seed += b"\0" + archive.read("normalizer.bin")
        yield seed


def repacked(path, compression, is_wide):
    content = io.BytesIO()
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(content, "w", compression) as target:
        for name in source.namelist():
            with target.open("folder/" + name, "w", force_zip64=is_wide) as member:
                member.write(source.read(name))
    return content.getvalue()


def archives():
    for path in FIXTURES[::40]:
        yield path.read_bytes()
        yield repacked(path, zipfile.ZIP_STORED, is_wide=False)
        yield repacked(path, zipfile.ZIP_DEFLATED, is_wide=True)


def saved(save, *arrays):
    content = io.BytesIO()
    save(content, *arrays)
    return content.getvalue()


def tensor_files():
    counts = np.arange(6).reshape(1, 2, 3)
    for dtype in ["?", "u1", ">i2", "i8", "f2", "f4", ">f8", ">c8", "S3", "U2", ">U2"]:
        array = counts.astype(dtype)
        yield saved(np.save, array)
        yield saved(np.save, np.asfortranarray(array))
        yield saved(np.savez, array, array[0, 0, 0])
        yield saved(np.savez_compressed, array, array[:0])
    for data_type in helper.get_all_tensor_dtypes() - {TensorProto.STRING}:
        array = counts.astype(helper.tensor_dtype_to_np_dtype(data_type))
        yield numpy_helper.from_array(array, "raw").SerializeToString()
        yield helper.make_tensor("listed", data_type, array.shape, array).SerializeToString()
    words = np.array(["a", "é"], object)
    yield numpy_helper.from_array(words).SerializeToString()
    yield numpy_helper.from_list([counts, counts], "sequence").SerializeToString()
    yield numpy_helper.from_list([[words], [words]]).SerializeToString()
    yield numpy_helper.from_optional([counts], "optional").SerializeToString()
    for key in [1, "a"]:
        scores = {key: np.array(0.5, np.float32)}
        yield numpy_helper.from_dict(scores, "map").SerializeToString()
        yield numpy_helper.from_list([scores]).SerializeToString()


def cache_entries():
    yield bytes([3, 2, 6, 12]) + b"gpu" + b"-w" + b"kernel" + b"machine code" + bytes([70, 0, 1])


def main(folder):
    writers = {"dl4j": networks, "zip": archives, "npy": tensor_files, "cache": cache_entries}
    for fuzzer, seeds in writers.items():
        (folder / fuzzer).mkdir(parents=True, exist_ok=True)
        for seed in seeds():
            (folder / fuzzer / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
