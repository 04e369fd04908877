"""`lichen filter`: settings as options, chains, several inputs and progress."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage
from skimage.restoration import richardson_lucy

KERNEL = np.array([[-1, 2, 0], [0.5, 4, 3], [1, 0, -2]], np.float32)
COPY = "convolve --kernel 1"


@pytest.fixture
def image(lichen):
    pixels = np.random.default_rng(2).random((40, 50), np.float32)
    tifffile.imwrite("in.tif", pixels)
    return pixels


def filtered(lichen, line):
    lichen.succeed("filter", *shlex.split(line), "in.tif", "out.tif")
    return tifffile.imread("out.tif")


def convolved(image, kernel=KERNEL):
    return ndimage.convolve(image, kernel, mode="nearest")


def test_every_filter_has_help_that_fits_the_screen(lichen):
    overview, _ = lichen.succeed("filter", "--help")
    names = re.findall(r"^  ([a-z-]+)  +[A-Z]", overview.split("\nOptions")[0], re.M)
    assert {"sobel", "gaussian", "normalize"} <= set(names)
    for name in names:
        text, _ = lichen.succeed("filter", name, "--help")
        assert text == lichen.succeed("help", "filter", name)[0]
        assert max(map(len, text.splitlines())) <= 100
        options = re.findall(r"^  (?:-\w,|   ) (--\S+)", text, re.M)
        assert len(options) == len(set(options)), "a setting has a common option's name"
    assert "--sigma" in lichen.succeed("filter", "gaussian", "-h")[0]


@pytest.mark.parametrize("verb", ["filter", "apply"])
def test_examples_are_valid_command_lines(lichen, verb):
    tifffile.imwrite("psf.tif", KERNEL)
    text, _ = lichen.succeed(verb, "--help")
    assert max(map(len, text.splitlines())) <= 100
    for example in text.split("Examples:\n")[1].splitlines():
        assert "cannot read" in lichen.fail(*shlex.split(example)[1:])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "NAME is missing"),
        ("blur a.tif b.tif", "unknown filter 'blur'; expected sobel, gaussian"),
        ("--threads 2 sobel a.tif b.tif", "must come before '--threads'"),
        ("sobel a.tif", "OUT is missing"),
        ("sobel a.tif b.tif c.tif", "unexpected argument 'c.tif'"),
        ("sobel a.tif b.tif --sigma 2", "try 'lichen filter sobel --help'"),
        ("gaussian a.tif b.tif", "gaussian needs --sigma"),
        ("gaussian a.tif b.tif --sigma -1", "'sigma' is -1"),
        ("gaussian a.tif b.tif --sigma wide", "'sigma' is 'wide'"),
        ("convolve a.tif b.tif --kernel '1,2;3'", "row 2 has 1 numbers"),
        ("convolve a.tif b.tif --kernel '1,,2'", "',' in place of a number"),
        ("convolve a.tif b.tif --kernel absent.npy", "neither a file nor rows"),
        ("sobel a.tif b.tif --memory lots", "--memory is 'lots'"),
        ("sobel a.tif b.tif --memory 64X", "--memory is '64X'"),
        ("sobel a.tif b.tif --tile 0", "--tile is '0'"),
        ("sobel a.tif b.tif --compression rar", "lzw, deflate"),
        ("sobel a.tif b.tif --after ''", "unknown filter ''"),
        ("sobel a.tif b.tif --after 'gaussian 2'", "unexpected argument '2'"),
        ('sobel a.tif b.tif --before "convolve --kernel \'1"', "quote is not closed"),
    ],
)
def test_wrong_command_line_exits_with_2(lichen, line, cause):
    assert cause in lichen.fail("filter", *shlex.split(line), status=2)


@pytest.mark.parametrize(
    "kernel",
    [
        "-1,2,0;1/2,4,3;1,0,-2",
        "[-1 2 0; .5 4 3; 1 0 -2]",
        "k.npy",
        "k.tif",
        "k.csv",
        "@k.txt",
        "semicolons.csv",
        "quoted.csv",
    ],
)
def test_tensors_from_rows_and_files(lichen, image, kernel):
    np.save("k.npy", np.asfortranarray(KERNEL))
    tifffile.imwrite("k.tif", KERNEL, photometric="minisblack", compression="zlib")
    np.savetxt("k.csv", KERNEL, delimiter=",", newline="\r\n", encoding="utf-8-sig")
    np.savetxt("semicolons.csv", KERNEL, delimiter=";")
    np.savetxt("k.txt", KERNEL, delimiter="\t")
    np.savetxt("quoted.csv", KERNEL, '"%g"', delimiter=",", footer=",,", comments="")
    assert_allclose(filtered(lichen, f"convolve --kernel '{kernel}'"), convolved(image), atol=1e-5)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("0,5;0,25", "both semicolons and commas"),
        ("0,5\t0,25", "row 1 seems to have decimal commas"),
        ('"0,5","0,25"', "row 1 has '0,5' in place of a number"),
    ],
)
def test_a_table_with_decimal_commas_is_not_misread(lichen, image, row, cause):
    Path("k.csv").write_text(f"{row}\n{row}\n")
    message = lichen.fail("filter", "convolve", "--kernel", "k.csv", "in.tif", "out.tif")
    assert "'k.csv'" in message and cause in message


def test_chains_run_in_order(lichen, image):
    np.save("my kernel.npy", KERNEL)
    line = (
        "normalize --method range --after 'convolve --kernel 2' --tile 16 --threads 2"
        " --before \"convolve --kernel 'my kernel.npy'\" --before 'convolve --kernel=-1,0,0'"
    )
    inner = convolved(convolved(image), [[-1, 0, 0]])
    assert_allclose(filtered(lichen, line), 2 * (inner - inner.min()) / np.ptp(inner), atol=1e-5)


def test_further_files_add_bands(lichen):
    colours = np.random.default_rng(4).integers(0, 256, (40, 50, 3), np.uint8)
    deep = colours[..., 0] * np.uint16(200)
    Image.fromarray(colours).save("colours.png")
    tifffile.imwrite("in.tif", deep, compression="lzw")
    result = filtered(lichen, f"{COPY} --with colours.png --tile 16")
    assert_array_equal(result, np.dstack([deep, colours]), strict=True)
    result = filtered(lichen, f"{COPY} --with colours.png --input-bands 3,1,1")
    assert_array_equal(result, colours[..., [2, 0, 0]])

    tifffile.imwrite("small.tif", deep[1:])
    words = ["filter", "sobel", "in.tif", "out.tif"]
    assert "'small.tif' is 50x39; expected 50x40" in lichen.fail(*words, "--with", "small.tif")
    assert "bands are 0 to 0" in lichen.fail(*words, "--input-bands", "1")


def test_files_with_different_no_data_values(lichen):
    pixels = np.arange(12, dtype=np.uint8).reshape(2, 6)
    for name, value in [("in.tif", "3"), ("other.tif", "5")]:
        tifffile.imwrite(name, pixels, extratags=[(42113, "s", 0, value)])
    expected = np.dstack([np.where(pixels == value, np.nan, pixels) for value in (3, 5)])
    assert_array_equal(filtered(lichen, f"{COPY} --with other.tif"), expected)


def test_a_budget_that_is_too_small(lichen, image):
    words = ["filter", "gaussian", "--sigma", "5", "in.tif", "out.tif"]
    assert "raise --memory" in lichen.fail(*words, "--memory", "1K")
    lichen.succeed(*words, "--memory", "1.5 GiB")
    other_limit = ["filter", "gabor", "--frequencies", "0.001", "in.tif", "out.tif"]
    assert "--memory" not in lichen.fail(*other_limit)


def shown_on_terminal(lichen, *words):
    reader, writer = os.openpty()
    subprocess.run([lichen.path, "filter", *words], stderr=writer, timeout=60, check=False)
    os.write(writer, b"$")
    shown = b""
    while not shown.endswith(b"$"):
        shown += os.read(reader, 4096)
    os.close(reader)
    os.close(writer)
    return shown[:-1].decode()


def test_progress_shows_only_on_a_terminal(lichen, image):
    words = ["sobel", "in.tif", "out.tif"]
    assert lichen.succeed("filter", *words) == ("", "")
    assert re.fullmatch(r"\r\[ +\]   0%.*\r\[#+\] 100%.*\r +\r", shown_on_terminal(lichen, *words))

    tifffile.imwrite("in.tif", image.astype(np.float64))
    assert re.search(r"\r +\rlichen: note: .*float32\r\n$", shown_on_terminal(lichen, *words))
    assert shown_on_terminal(lichen, *words, "--quiet") == ""


@pytest.mark.parametrize("source", ["(nir - red) * k + w[1]", "ratio.txt", "@ratio.txt"])
def test_an_expression_over_two_files(lichen, image, source):
    Path("ratio.txt").write_text("(nir - red) * k + w[1]\r\n", "utf-8-sig")
    tifffile.imwrite("nir.tif", image[::-1])
    line = f"expression --source '{source}' --names red,nir --with nir.tif"
    result = filtered(lichen, f"{line} --parameter k=-1/2 --parameter w=3,4")
    assert_allclose(result, (image[::-1] - image) * -0.5 + 4, atol=1e-6)


def test_each_volume_of_a_series_is_deconvolved_alone(lichen):
    series = np.random.default_rng(6).random((2, 9, 2, 20, 24), np.float32)
    tifffile.imwrite("psf.tif", np.full((3, 3, 5), 1 / 45, np.float32), photometric="minisblack")
    line = "richardson-lucy --psf psf.tif --iterations 1 --edges zero --start half --tile 16x8x4"
    tifffile.imwrite("in.tif", series, imagej=True, compression="zlib", metadata={"axes": "TZCYX"})
    result = filtered(lichen, line)
    for frame, channel in np.ndindex(2, 2):
        volume = series[frame, :, channel]
        expected = richardson_lucy(volume, tifffile.imread("psf.tif"), 1, clip=False)
        assert_allclose(result[frame, :, channel], expected, atol=1e-4)


def test_an_opencl_kernel_needs_no_device_option(lichen, image):
    Path("scale.cl").write_text("""
        __kernel void scale(__global const float *input, __global float *output, int width,
                            int gain, __global const float *shifts) {
            int i = get_global_id(1) * width + get_global_id(0);
            output[i] = input[i] * gain + shifts[1];
        }""")
    line = "opencl --source scale.cl --parameter gain=3 --parameter shifts=1,0.5"
    assert_allclose(filtered(lichen, line), image * 3 + 0.5, atol=1e-6)
