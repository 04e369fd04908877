"""A failure gives one line, and leaves the folder as it was."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image

SOBEL = ["filter", "sobel"]
IMAGE = np.random.default_rng(5).integers(0, 64, (300, 400), np.uint8)
EARLIER = b"an earlier result"


@pytest.fixture
def refusal(lichen):
    def refuse(source, target="out.tif", *words, **options):
        Path("out.tif").write_bytes(EARLIER)
        before = sorted(os.listdir())
        message = lichen.fail(*SOBEL, source, target, *words, **options)
        assert sorted(os.listdir()) == before
        assert Path("out.tif").read_bytes() == EARLIER
        return message

    return refuse


def overwrite_tags(**values):
    with tifffile.TiffFile("in.tif", mode="r+") as file:
        for name, value in values.items():
            file.pages[0].tags[name].overwrite(value, dtype="I")


@pytest.mark.parametrize(
    "options",
    [{}, {"compression": "lzw", "tile": (64, 64)}, {"imagej": True, "truncate": True}],
    ids=str,
)
@pytest.mark.parametrize("kept", [0.0001, 0.5, 0.9])
def test_truncated_tiff(refusal, options, kept):
    tifffile.imwrite("in.tif", np.stack([IMAGE] * 5), **options)
    os.truncate("in.tif", int(os.path.getsize("in.tif") * kept))
    assert "'in.tif': the TIFF image is cut short" in refusal("in.tif")


@pytest.mark.parametrize("name", ["in.png", "in.jpg"])
def test_truncated_picture(refusal, name):
    Image.fromarray(IMAGE).save(name)
    os.truncate(name, os.path.getsize(name) // 2)
    assert "cut short" in refusal(name)


@pytest.mark.parametrize(
    ("compression", "predictor", "intact"),
    [
        ("lzw", None, 0.5),
        ("zlib", None, 0.5),
        ("zlib", True, 0.5),
        ("jpeg", None, 0.5),
        ("packbits", None, 0.5),
        ("zstd", None, 0),  # It has no checksum in a TIFF, so only damage to its structure shows.
    ],
)
def test_damage_that_shows_only_late(refusal, compression, predictor, intact):
    tifffile.imwrite("in.tif", IMAGE, compression=compression, predictor=predictor, rowsperstrip=16)
    with tifffile.TiffFile("in.tif") as file:
        start, size = file.pages[0].dataoffsets[-2], file.pages[0].databytecounts[-2]
    with open("in.tif", "r+b") as file:
        file.seek(start + int(size * intact))
        file.write(bytes(size // 2))
    assert "'in.tif': the TIFF image is damaged" in refusal("in.tif", "out.tif", "--tile", "400x32")


@pytest.mark.parametrize(
    "options", [{}, {"compression": "zlib"}, {"tile": (64, 64)}, {"rowsperstrip": 8}], ids=str
)
@pytest.mark.parametrize(
    "sizes", [(400, 3000), (10**5, 10**5), (2**31 - 1, 2**31 - 1), (2**32 - 1, 300), (0, 300)]
)
def test_false_sizes(refusal, options, sizes):
    tifffile.imwrite("in.tif", IMAGE, **options)
    overwrite_tags(ImageWidth=sizes[0], ImageLength=sizes[1])
    if not options.keys() & {"tile", "rowsperstrip"}:
        overwrite_tags(RowsPerStrip=sizes[1])
    assert "'in.tif'" in refusal("in.tif")


def test_changed_bytes_in_the_header_never_crash(lichen):
    random = np.random.default_rng(11)
    for options in ({"rowsperstrip": 8}, {"compression": "lzw", "tile": (16, 16)}):
        tifffile.imwrite("whole.tif", np.stack([IMAGE[:30, :40]] * 2), imagej=True, **options)
        for _ in range(int(os.environ.get("LICHEN_TEST_MUTATIONS", 100))):
            data = bytearray(Path("whole.tif").read_bytes())
            for place in random.integers(4, 330, 2):
                data[place] = random.choice([0, 1, 2, 3, 16, 128, 255])
            Path("in.tif").write_bytes(data)
            result = lichen.start(*SOBEL, "in.tif", "out.tif", "--quiet")
            assert result.returncode in (0, 1), result.stderr
            assert len(result.stderr.splitlines()) == result.returncode, result.stderr
    assert not list(Path().glob("out.tif.*"))


def test_files_that_are_no_images(refusal):
    Path("empty.tif").touch()
    Path("text.tif").write_text("not an image")
    os.mkdir("folder")
    tifffile.imwrite("complex.tif", np.ones((4, 4), np.complex64))
    for name, cause in [
        ("absent.tif", "No such file"),
        ("empty.tif", "is empty"),
        ("text.tif", "not a TIFF, PNG or JPEG"),
        ("folder", "is a folder"),
        ("complex.tif", "complex samples"),
    ]:
        message = refusal(name)
        assert f"'{name}'" in message and cause in message


def test_tags_that_libtiff_dislikes_make_no_noise(lichen):
    tifffile.imwrite("in.tif", IMAGE, extratags=[(65000, "H", 1, 1), (274, "H", 1, 0)])
    assert lichen.succeed(*SOBEL, "in.tif", "out.tif") == ("", "")


def test_targets_that_cannot_be_written(refusal):
    tifffile.imwrite("in.tif", IMAGE)
    os.mkdir("folder.tif")
    os.mkfifo("pipe.tif")
    assert "cannot write 'absent/out.tif': No such file" in refusal("in.tif", "absent/out.tif")
    assert "is a folder" in refusal("in.tif", "folder.tif")
    assert "a pipe" in refusal("in.tif", "pipe.tif")
    assert ".tif, .tiff or .png" in refusal("in.tif", "out.jpg", status=2)


@pytest.mark.parametrize(
    "words",
    [
        "out.tif",
        "out.png",
        "out.tif --compression deflate",
        "out.tif --tile 32x300 --memory 200K",
    ],
)
@pytest.mark.parametrize("room", [4, 50000, -1])
def test_full_disk(lichen, refusal, words, room):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room % size, room % size))

    tifffile.imwrite("in.tif", IMAGE)
    target = words.split()[0]
    lichen.succeed(*SOBEL, "in.tif", *words.split())
    size = os.path.getsize(target)
    message = refusal("in.tif", *words.split(), preexec_fn=limit)
    assert message == f"lichen: cannot write '{target}': File too large"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_interrupting_a_result_that_needs_bigtiff(lichen, number):
    options = "-outsize 70000 70000 -co SPARSE_OK=YES -co TILED=YES"
    subprocess.run(["gdal_create", "-q", *options.split(), "in.tif"], check=True)
    Path("out.tif").write_bytes(EARLIER)
    with subprocess.Popen(
        [lichen.path, *SOBEL, "in.tif", "out.tif"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        partial = Path(f"out.tif.{process.pid}.partial")
        while process.poll() is None and not (partial.exists() and partial.stat().st_size > 100):
            time.sleep(0.001)
        with partial.open("rb") as file:
            process.send_signal(number)
            assert file.read(4) == b"II+\0"
        assert process.stderr.read() == b"lichen: interrupted\n"
    assert process.returncode == -number
    assert sorted(os.listdir()) == ["in.tif", "out.tif"]
    assert Path("out.tif").read_bytes() == EARLIER


def test_the_input_may_be_replaced_through_a_link(lichen):
    tifffile.imwrite("in.tif", IMAGE)
    lichen.succeed(*SOBEL, "in.tif", "expected.tif")
    os.chmod("in.tif", 0o600)
    os.symlink("in.tif", "link.tif")
    lichen.succeed(*SOBEL, "in.tif", "link.tif", "--tile", "400x16")
    assert Path("in.tif").read_bytes() == Path("expected.tif").read_bytes()
    assert os.path.islink("link.tif") and os.stat("in.tif").st_mode & 0o777 == 0o600
