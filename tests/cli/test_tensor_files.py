"""Arrays come back from an identity model as NumPy, zlib and onnx wrote them."""

import io
import struct
import zipfile
import zlib
from pathlib import Path

import numpy as np
import onnx
import pytest

NUMBER_TYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]


def npy_bytes(array, **options):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, np.asanyarray(array), **options)
    return stream.getvalue()


def npy_with_header(header, data=b""):
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + data


def npz_bytes(member, method=zipfile.ZIP_DEFLATED, name="x.npy"):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        archive.writestr(name, member)
    return stream.getvalue()


@pytest.fixture
def read(lichen, identity):
    def through_the_command(content, dtype=np.float32):
        Path("input").write_bytes(content)
        return lichen.output(identity(dtype), "-i", "input")

    return through_the_command


@pytest.fixture
def refuse(lichen, identity):
    model = identity(np.uint8)

    def message_for(content):
        Path("input").write_bytes(content)
        return lichen.fail("run", model, "-i", "input")

    return message_for


@pytest.mark.parametrize("code", NUMBER_TYPES)
def test_every_type_in_every_order(read, code):
    counts = np.arange(24).reshape(2, 3, 4)
    array = (counts + 0.5j if code[0] == "c" else counts * 5).astype(code)
    for stored in array, array.astype(array.dtype.newbyteorder(">"), order="F"):
        np.testing.assert_array_equal(read(npy_bytes(stored), code), array, strict=True)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("shape", [(), (5,), (2, 0, 3)])
def test_versions_and_shapes(read, version, shape):
    array = np.full(shape, 1.5, np.float32)
    np.testing.assert_array_equal(read(npy_bytes(array, version=version)), array, strict=True)


def test_headers_of_other_writers(read):
    header = '{"shape":(2L, 1L), "fortran_order":True,"descr":"|b1"}\n'
    result = read(npy_with_header(header, b"\0\xff"), bool)
    assert result.view(np.uint8).tolist() == [[0], [1]]


def test_strings(read):
    texts = np.array([["", "aĀ"], ["木\0é", "🌿 moss"]])
    for stored in texts, texts.astype(">U9", order="F"), np.char.encode(texts, "utf-8"):
        assert read(npy_bytes(stored), object).tolist() == texts.tolist()
    assert read(npy_bytes([b"\xff", b"ab"]), object).tolist() == [b"\xff", b"ab"]


def test_tensor_proto(read):
    array = np.arange(6, dtype=np.float32).reshape(2, 3)
    raw = onnx.numpy_helper.from_array(array, "other name")
    listed = onnx.helper.make_tensor("", onnx.TensorProto.FLOAT, array.shape, array.flatten())
    for tensor in raw, listed:
        np.testing.assert_array_equal(read(tensor.SerializeToString()), array, strict=True)


def varied_bytes():
    """Has literals with long codes, matches of every length and distance, and noise."""
    random = np.random.default_rng(3)
    data = bytearray(random.geometric(0.3, 40_000).astype(np.uint8))
    data += random.bytes(70_000) + bytes(70_000)
    for length in range(3, 600):
        start = len(data) - int(2 ** random.uniform(0, 15))
        data += data[start : start + length] + random.bytes(1)
    return np.frombuffer(data, np.uint8)


@pytest.mark.parametrize(
    ("level", "strategy"),
    [
        (0, zlib.Z_DEFAULT_STRATEGY),
        (1, zlib.Z_DEFAULT_STRATEGY),
        (9, zlib.Z_DEFAULT_STRATEGY),
        (6, zlib.Z_FIXED),
        (6, zlib.Z_HUFFMAN_ONLY),
        (6, zlib.Z_RLE),
    ],
)
def test_every_kind_of_deflate_block(read, monkeypatch, level, strategy):
    compressor = zlib.compressobj(level, wbits=-15, strategy=strategy)
    monkeypatch.setattr(zlib, "compressobj", lambda *_: compressor)
    array = varied_bytes()
    np.testing.assert_array_equal(read(npz_bytes(npy_bytes(array)), np.uint8), array)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("is_zip64", [False, True])
def test_archives(read, monkeypatch, save, is_zip64):
    if is_zip64:
        monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 1)
    array = np.linspace(0, 1, 999, dtype=np.float32)
    save("both.npz", y=np.ones(3), x=array)
    with zipfile.ZipFile("both.npz", "a") as archive:
        archive.comment = b"PK\5\6 is the signature of the end record"
    content = Path("both.npz").read_bytes()
    assert (b"PK\6\6" in content) == is_zip64
    np.testing.assert_array_equal(read(content), array)


def header_for(shape):
    return npy_with_header(f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (npy_bytes(np.array([{}])), "pickled"),
        (npz_bytes(npy_bytes(np.array([{}]))), "member 'x.npy': the array holds pickled"),
        (npy_bytes(np.zeros(2, "i4,f4")), "structured"),
        (npy_bytes(np.zeros(2, "M8[s]")), "'<M8[s]'"),
        (npy_bytes(np.array(["\ud800"])), "U+D800"),
        (header_for((10**6, 10**6)), "cut short"),
        (header_for((10**9, 10**9)), "limit"),
        (header_for((1,) * 40), "limit"),
        (header_for((-1,)), "expected a size"),
        (npy_with_header("{'descr': '<f4'}"), "lacks"),
        (npz_bytes(b"text", name="archive/data.pkl"), "without NumPy arrays"),
        (npz_bytes(npy_bytes([1]), zipfile.ZIP_BZIP2), "compression method 12"),
        (npz_bytes(npy_bytes([b"abc"]), zipfile.ZIP_STORED).replace(b"abc", b"abd"), "checksum"),
        (b"", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(refuse, content, cause):
    assert cause in refuse(content)


def test_limit_on_the_inflated_size(refuse):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("x.npy", npy_bytes([1]))
        archive.infolist()[0].file_size = 17 << 30
    assert "limit of 16 GiB" in refuse(stream.getvalue())


def test_truncated_files(refuse):
    npy = npy_bytes(np.arange(100, dtype=np.uint8))
    for content in npy, npz_bytes(npy):
        for size in 6, 9, 40, len(content) - 1:
            assert "cut short" in refuse(content[:size])


def test_damage_never_gives_a_wrong_array(lichen, identity):
    array = varied_bytes()[:400]
    content = npz_bytes(npy_bytes(array))
    model = identity(np.uint8)
    for position in range(0, len(content), 3):
        damaged = bytearray(content)
        damaged[position] ^= 1 << position % 8
        Path("input").write_bytes(damaged)
        result = lichen.start("run", model, "-i", "input", "-o", "out")
        if result.returncode == 0:
            np.testing.assert_array_equal(np.load("out/y.npy"), array)
        else:
            assert (result.returncode, result.stderr.count(b"\n")) == (1, 1), result.stderr
