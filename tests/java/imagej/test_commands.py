"""Each command from a macro, judged by ImageJ's own filters, SciPy, scikit-image or NumPy."""

import csv

import numpy as np
import pytest
from scipy import ndimage
from skimage import feature, filters, restoration

from .application import MacroError, noise, quoted, run, run_batch, user

SHAPE = (48, 70)
IMAGES = {
    "8-bit": (noise(SHAPE), "YX"),
    "16-bit": (noise(SHAPE, np.uint16), "YX"),
    "32-bit": (noise(SHAPE, np.float32), "YX"),
    "rgb": (noise((*SHAPE, 3)), "YXS"),
}
HYPERSTACK = noise((2, 3, 2, *SHAPE), np.uint16)
SOBEL = run("lichen Sobel...")


def assert_like_imagej(imagej, pixels, ours, theirs, before="", axes="YX", is_exact=True):
    result = imagej.result(pixels, before, ours, axes=axes)
    expected = imagej.result(pixels, before, theirs, axes=axes)
    assert result.dtype == expected.dtype
    assert not np.array_equal(expected, pixels)
    if pixels.dtype == np.float32:
        np.testing.assert_allclose(result, expected, rtol=0, atol=1e-5 * expected.max())
    elif is_exact:
        np.testing.assert_array_equal(result, expected)
    else:
        # Sums in float32 may round a tie either way.
        differences = np.abs(result.astype(int) - expected)
        assert differences.max() <= 1
        assert differences.mean() < 0.005


@pytest.mark.parametrize("kind", IMAGES)
@pytest.mark.parametrize(
    ("ours", "theirs", "options", "is_exact"),
    [
        ("Sobel", "Find Edges", "slice", True),
        ("Gaussian Blur", "Gaussian Blur...", "sigma=2.5", False),
        ("Mean", "Mean...", "radius=2", False),
        ("Median", "Median...", "radius=2", True),
        ("Minimum", "Minimum...", "radius=3", True),
        ("Maximum", "Maximum...", "radius=1", True),
    ],
)
def test_filters_equal_imagejs(imagej, kind, ours, theirs, options, is_exact):
    pixels, axes = IMAGES[kind]
    macros = run(f"lichen {ours}...", options), run(theirs, options)
    assert_like_imagej(imagej, pixels, *macros, axes=axes, is_exact=is_exact)


def test_variance_and_convolve_equal_imagejs(imagej):
    pixels = IMAGES["32-bit"][0]
    assert_like_imagej(
        imagej, pixels, run("lichen Variance...", "radius=2"), run("Variance...", "radius=2")
    )
    ours = run("lichen Convolve...", "kernel=[1, 2, 3\r\n4 5 6; 7\t8 9\n] normalize")
    theirs = run("Convolve...", "text1=[9 8 7\n6 5 4\n3 2 1\n] normalize")
    assert_like_imagej(imagej, pixels, ours, theirs)


@pytest.mark.parametrize("kind", ["8-bit", "rgb"])
@pytest.mark.parametrize(
    "before",
    [
        "makeOval(10, 5, 40, 30);",
        "makeOval(-10, 25, 40, 40);",
        "makeRectangle(3, 4, 20, 30);",
        "makeLine(3, 4, 20, 30);",
    ],
)
def test_selections(imagej, kind, before):
    pixels, axes = IMAGES[kind]
    macros = run("lichen Median...", "radius=2"), run("Median...", "radius=2")
    assert_like_imagej(imagej, pixels, *macros, before, axes)


def test_an_inverted_lut_changes_no_value(imagej):
    pixels = noise(SHAPE)
    macros = run("lichen Minimum...", "radius=2"), run("Minimum...", "radius=2")
    assert_like_imagej(imagej, pixels, *macros, "run('Invert LUT');")


@pytest.mark.parametrize("which", ["stack", "slice"])
def test_hyperstacks(imagej, which):
    before = "Stack.setDisplayMode('color'); Stack.setPosition(2, 2, 2); makeOval(9, 5, 40, 30);"
    macros = run("lichen Sobel...", which), run("Find Edges", which)
    assert_like_imagej(imagej, HYPERSTACK, *macros, before, "TZCYX")


def test_a_composite_has_all_shown_channels_filtered(imagej):
    before = "Stack.setDisplayMode('composite'); Stack.setPosition(1, 3, 2);"
    result = imagej.result(
        HYPERSTACK, before, run("lichen Median...", "window=square"), axes="TZCYX"
    )
    expected = HYPERSTACK.copy()
    expected[1, 2] = ndimage.median_filter(HYPERSTACK[1, 2], (1, 3, 3), mode="nearest")
    np.testing.assert_array_equal(result, expected)


def test_signed_samples_are_filtered_as_their_values(imagej):
    pixels = noise(SHAPE, np.int16)
    result = imagej.result(pixels, run("lichen Pixel Expression...", "source=[-a * 5]"))
    # ImageJ saves them as it holds them, with 32768 added.
    np.testing.assert_array_equal(result, np.clip(32768 - 5 * pixels.astype(int), 0, 65535))


def test_a_virtual_stack_gives_a_new_image_and_is_never_changed(imagej):
    imagej.open(HYPERSTACK, "TZCYX")
    imagej.macro("close();", run("TIFF Virtual Stack...", f"open=[{imagej.home}/scene.tif]"))
    with pytest.raises(MacroError, match="a virtual stack cannot be changed"):
        imagej.macro(run("lichen Sobel...", "stack"))
    imagej.macro(run("lichen Pixel Expression...", "source=[p - q] names=p,q float stack"))
    channels = HYPERSTACK.astype(np.float32)
    np.testing.assert_array_equal(imagej.pixels(), channels[:, :, 0] - channels[:, :, 1])


@pytest.mark.parametrize("kind", IMAGES)
def test_undo(imagej, kind):
    pixels, axes = IMAGES[kind]
    once = imagej.result(pixels, SOBEL, axes=axes)
    undone = imagej.result(pixels, SOBEL, "run('lichen Sobel...'); run('Undo');", axes=axes)
    np.testing.assert_array_equal(undone, once)


def test_escape_leaves_the_image_as_it_was_and_stops_the_macro(imagej):
    pixels = noise((1500, 1500), np.float32)
    imagej.open(pixels)
    slow = run("lichen Median...", "radius=40")
    assert imagej.macro(user("escapeWhileLocked"), slow, "print('went on');") == []
    np.testing.assert_array_equal(imagej.pixels(), pixels)


def test_normalize_and_argmax(imagej):
    pixels = noise((3, *SHAPE))
    result = imagej.result(pixels, run("lichen Normalize...", "method=standard"), axes="CYX")
    expected = (pixels - pixels.mean((1, 2), keepdims=True)) / pixels.std((1, 2), keepdims=True)
    np.testing.assert_allclose(result, expected, atol=1e-5)
    result = imagej.result(pixels, run("lichen Argmax..."), axes="CYX")
    np.testing.assert_array_equal(result, pixels.argmax(0))


def inertia(pixels, right, down):
    """Of a 5x5 window in 8 bins; wrong within 3 pixels of the edges."""
    levels = pixels.astype(float) // 32
    return ndimage.uniform_filter((levels - np.roll(levels, (-down, -right), (0, 1))) ** 2, 5)


def test_haralick_names_its_channels_and_crops_to_the_selection(imagej):
    pixels = noise(SHAPE)
    imagej.open(pixels)
    printed = imagej.macro(
        "setVoxelSize(0.5, 0.25, 1, 'mm'); makeRectangle(10, 6, 40, 30);",
        run("lichen Haralick Textures...", "features=energy,inertia offset=1,0,0,1"),
        "Stack.setChannel(4); print(getInfo('slice.label'));",
        "x = 0; y = 0; toScaled(x, y); print(x, y);",
    )
    assert printed == ["inertia dx=0 dy=1", "5 1.5"]
    expected = np.stack([inertia(pixels, 1, 0), inertia(pixels, 0, 1)])[:, 6:36, 10:50]
    np.testing.assert_allclose(imagej.pixels()[1::2], expected, rtol=1e-5)


def test_gabor_and_lbp(imagej):
    pixels = noise(SHAPE, np.uint16)
    gabor = run("lichen Gabor Textures...", "frequencies=0.2 angles=0,90 part=real")
    expected = [
        filters.gabor(pixels.astype(float), 0.2, angle, mode="nearest")[0]
        for angle in (0, np.pi / 2)
    ]
    np.testing.assert_allclose(imagej.result(pixels, gabor), expected, atol=0.01)
    result = imagej.result(pixels, run("lichen Local Binary Patterns...", "points=4"))
    np.testing.assert_array_equal(result, feature.local_binary_pattern(pixels, 4, 1))


def test_textures_that_cannot_fit_are_refused_with_their_size(imagej):
    message = r"would be 6000x5000, 8 channels, 32-bit: 916 MB.*Process Large File"
    with pytest.raises(MacroError, match=message):
        imagej.macro(
            "setBatchMode(true); newImage('large', '8-bit', 6000, 5000, 1);",
            run("lichen Haralick Textures..."),
        )


def test_samples_under_labelled_selections(imagej, tmp_path):
    pixels = noise((2, *SHAPE))
    path = tmp_path / "samples.csv"
    export = run("lichen Haralick Textures...", f"features=inertia samples=[{path}]")
    imagej.open(pixels, "ZYX")
    with pytest.raises(MacroError, match="no selections to sample"):
        imagej.macro(export)
    names = ['wet, "thin" forêt', "=1+1", "007"]
    shapes = [
        "makeRectangle(5, 6, 4, 3);",
        "makeOval(20, 20, 10, 10);",
        "setSlice(2); makePoint(30, 9); Roi.setPosition(2);",
    ]
    for name, shape in zip(names, shapes, strict=True):
        last = "roiManager('add'); roiManager('select', roiManager('count') - 1);"
        imagej.macro(shape, last, f"roiManager('rename', {quoted(name)});")
    imagej.macro(
        "run('Select None'); makeRectangle(40, 9, 1, 1); Roi.setGroup(3); roiManager('add');"
    )
    imagej.macro("setSlice(1);", export)
    with path.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file, quoting=csv.QUOTE_NONNUMERIC)
    assert header == ["label", "x", "y", "slice", "frame", "inertia"]
    assert [row[0] for row in rows] == [names[0]] * 12 + ["'=1+1"] * 80 + ["007", "3"]
    assert [row[1:5] for row in rows[-2:]] == [[30, 9, 2, 1], [40, 9, 2, 1]]
    for _, x, y, z, _, value in rows:
        assert value == pytest.approx(inertia(pixels[int(z) - 1], 1, 1)[int(y), int(x)], rel=1e-5)


@pytest.mark.parametrize(("depth", "axes"), [((), "YX"), ((5,), "ZYX")])
def test_deconvolve(imagej, depth, axes):
    pixels = noise((*depth, *SHAPE), np.float32) + 1
    psf = noise((3,) * len(axes), np.float32)
    imagej.open(psf, axes, "the psf.tif")
    options = "psf=[the psf.tif] iterations=4 edges=zero start=half"
    result = imagej.result(pixels, run("lichen Deconvolve...", options), axes=axes)
    expected = restoration.richardson_lucy(pixels.astype(float), psf / psf.sum(), 4, clip=False)
    np.testing.assert_allclose(result, expected, atol=1e-4 * expected.max())


def test_a_model_scales_the_calibration(imagej, halving_model):
    imagej.open(HYPERSTACK, "TZCYX")
    printed = imagej.macro(
        "setVoxelSize(0.5, 0.25, 3, 'mm'); Stack.setFrameInterval(7);",
        run("lichen Apply Model...", f"model=[{halving_model}] layout=nchw divide=4 stack"),
        "getVoxelSize(w, h, d, unit); print(w, h, d, unit, Stack.getFrameInterval());",
    )
    assert printed == ["1 0.5 3 mm 7"]
    expected = HYPERSTACK.reshape(2, 3, 2, 24, 2, 35, 2).mean((4, 6)) / 4
    np.testing.assert_allclose(imagej.pixels(), expected, rtol=1e-6)


def test_a_source_may_hold_keys_and_take_parameters(imagej):
    pixels = noise((2, *SHAPE))
    options = "source=[stack = a[1, 0]\nnames=k[1, 0]\nstack * r + names] parameters=&list"
    macro = "list = 'r = 0.5, k=1, 2; 3, 4';", run("lichen Pixel Expression...", options)
    result = imagej.result(pixels, *macro, axes="ZYX")
    np.testing.assert_array_equal(result[0, :, :-1], np.floor(pixels[0, :, 1:] * 0.5 + 3.5))
    np.testing.assert_array_equal(result[1], pixels[1])


def test_an_opencl_kernel(imagej):
    pixels = noise(SHAPE)
    result = imagej.result(pixels, run("lichen Run OpenCL Kernel..."))
    expected = ndimage.correlate1d(pixels.astype(int), [-1, 0, 1], mode="nearest")
    np.testing.assert_array_equal(result, np.abs(expected))


def test_the_device_is_tested_kept_and_used(imagej):
    imagej.open(noise(SHAPE))
    status = "print(call('ij.Prefs.get', 'lichen.device', ''));"
    *tests, kept = imagej.macro(run("lichen Devices...", "device=opencl test"), status)
    assert kept == "opencl"
    assert len(tests) >= 2
    assert all("self-test passed" in line for line in tests)
    imagej.macro('doCommand("lichen Mean...");')
    assert "on opencl:" in imagej.macro(f"print({user('awaitNote', 'Changes')[:-1]});")[0]
    imagej.macro(user("press", "Cancel", "lichen Mean..."), run("lichen Devices...", "device=auto"))


@pytest.mark.parametrize(
    ("command", "options", "message"),
    [
        ("Gaussian Blur", "sigma=wide", "sigma"),
        ("Gaussian Blur", "sigam=2", 'no option "sigam", but only sigma'),
        ("Median", "window=round", "window is one of"),
        ("Convolve", "kernel=[1 2\n3]", "row 2 of kernel has 1 numbers"),
        ("Pixel Expression", "source=[a +* 2]", "line 1"),
        ("Pixel Expression", "source=[a, a]", "cannot replace the image's pixels"),
        ("Pixel Expression", "source=[a[1, 0]", "no closing ]"),
        ("Pixel Expression", "parameters=3", "name=value"),
        ("Apply Model", "model=/none.onnx", "none.onnx"),
        ("Deconvolve", "psf=none", "title of an open image"),
        ("Sobel", "device=opencl:99", "opencl:99"),
    ],
)
def test_bad_options_are_named_and_change_nothing(imagej, command, options, message):
    pixels = noise(SHAPE)
    imagej.open(pixels)
    with pytest.raises(MacroError, match=message):
        imagej.macro(run(f"lichen {command}...", options))
    np.testing.assert_array_equal(imagej.pixels(), pixels)


def by_menu(command, _, options):
    return run(f"lichen {command}...", options)


def by_call(_, name, options):
    return f"call('dev.lichen.imagej.Commands.call', '{name}', '{options}');"


@pytest.mark.parametrize(("is_headless", "line"), [("false", by_menu), ("true", by_call)])
def test_a_batch_job_runs_and_fails_with_a_message(tmp_path, is_headless, line):
    macro = [
        "newImage('dot', '8-bit black', 9, 9, 1); setPixel(4, 4, 50);",
        line("Sobel", "sobel", ""),
        "print(getPixel(3, 4));",
        line("Haralick Textures", "haralick", "radius=2"),
        "print(nSlices);",
        line("Median", "median", "radius=0"),
        "print('went on');",
    ]
    options = [f"-Djava.awt.headless={is_headless}"]
    edge, channels, message = run_batch(tmp_path, "\n".join(macro), options=options).splitlines()
    assert (edge, channels) == ("100", "8")
    assert "radius" in message


def test_the_cpu_stands_in_for_a_chosen_device_that_has_gone(imagej):
    pixels = noise(SHAPE)
    choose = "call('ij.Prefs.set', 'lichen.device', '{}');".format
    ours = choose("opencl:99") + SOBEL + choose("auto")
    assert_like_imagej(imagej, pixels, ours, run("Find Edges"))
