"""Pixel expressions, against NumPy and scipy.ndimage."""

import re

import lichen
import numpy as np
import pytest
from lichen.image import Chain, expression
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage, special

from ..support import ROOT
from .scenes import TYPES, assert_tiles_change_nothing, on_each_device, scene

BILATERAL = (ROOT / "examples" / "filters" / "bilateral.txt").read_text()
GRADIENT = "gx = a[1, 0] - a[-1, 0]\ngy = a[0, 1] - a[0, -1]\nhypot(gx, gy)"


def shifted(a, x, y):
    rows = np.clip(np.arange(a.shape[0]) + y, 0, a.shape[0] - 1)
    columns = np.clip(np.arange(a.shape[1]) + x, 0, a.shape[1] - 1)
    return a[rows][:, columns]


def windows(a, radius_x, radius_y):
    """With two more axes, for dy and dx."""
    widths = [(radius_y, radius_y), (radius_x, radius_x)] + [(0, 0)] * (a.ndim - 2)
    padded = np.pad(a.astype(np.float64), widths, mode="edge")
    return sliding_window_view(padded, (2 * radius_y + 1, 2 * radius_x + 1), axis=(0, 1))


def assert_close(result, expected, tolerance=1e-5):
    assert result.dtype == np.float32
    assert result.shape == np.shape(expected)
    largest = np.abs(expected, dtype=np.float64)[np.isfinite(expected)].max(initial=0)
    np.testing.assert_allclose(result, expected, 0, tolerance * largest)


@pytest.mark.parametrize(
    ("device", "dtype"), [*(("cpu", dtype) for dtype in TYPES), ("opencl", "uint8")]
)
def test_a_gradient(device, dtype):
    image = scene((37, 53), dtype)
    gx, gy = (
        ndimage.correlate1d(image.astype(float), [-1, 0, 1], axis, mode="nearest")
        for axis in (1, 0)
    )
    assert_close(expression(GRADIENT, image, device=device), np.hypot(gx, gy), 1e-6)


@on_each_device
def test_a_vegetation_index_from_named_bands_or_arrays(device):
    image = scene((30, 41, 3), "uint16")
    red, nir = image[..., 0].astype(np.float32), image[..., 2].astype(np.float32)
    expected = (nir - red) / (nir + red)
    source = "(nir - red) / (nir + red)"
    for names in ("red, green, nir", ["red", "green", "nir"]):
        assert_close(expression(source, image, names=names, device=device), expected, 1e-6)
    arrays = {"nir": image[..., 2], "red": red}
    assert_close(expression(source, arrays, tile=16), expected, 1e-6)


def test_arrays_by_name_may_be_stacks_or_alone():
    stack = scene((3, 8, 9))
    result = expression("p - q + z", {"p": stack, "q": stack[::-1]}, stack=True)
    assert_close(result, stack - stack[::-1].astype(float) + np.arange(3)[:, None, None], 0)
    assert_close(expression("2 * p", {"p": stack[0]}), 2.0 * stack[0], 0)
    for arrays in ({}, {"p": stack[0], "q": stack[0, 1:]}, {"p": stack}):
        with pytest.raises(lichen.InputError, match="expected one band each"):
            expression("p", arrays)


def test_each_band_gives_all_results_in_turn():
    image = scene((9, 11, 3)).astype(np.float32)
    result = expression("a - band(a, 1), 7, a[1, 0]", image)
    expected = np.stack([image - image[..., 1:2], 0 * image + 7, shifted(image, 1, 0)], axis=-1)
    assert_close(result, expected.reshape(9, 11, 9), 0)
    assert_close(expression("b, r", image, names="r,g,b"), image[..., [2, 0]], 0)
    assert_close(
        expression("band(window_max(a, 1), 2)", image), windows(image, 1, 1)[:, :, 2].max((2, 3)), 0
    )


@on_each_device
@pytest.mark.parametrize("source", ["a", "3", "a[0, 0]", "x"])
def test_results_that_need_no_arithmetic(device, source):
    image = scene((20, 21), "float32")
    expected = {"3": np.full(image.shape, 3), "x": np.indices(image.shape)[1]}.get(source, image)
    assert_close(expression(source, image, device=device, tile=8), expected, 0)


ROUNDINGS = (np.sign, np.floor, np.ceil, np.round, np.trunc, np.isnan)
GROWTHS = (np.sqrt, np.exp, np.expm1, np.log, np.log1p, np.log2, np.log10, special.erf)
WAVES = (np.sin, np.cos, np.tan, np.sinh, np.cosh, np.tanh)
FUNCTIONS = {function.__name__: function for function in ROUNDINGS + GROWTHS + WAVES}
FUNCTIONS |= {"abs": np.abs, "asin": np.arcsin, "acos": np.arccos, "atan": np.arctan}
FORMULAS = {
    **{f"{name}(p)": lambda p, q, f=f: f(p) for name, f in FUNCTIONS.items()},
    "atan2(p, q)": np.arctan2,
    "hypot(p, q)": np.hypot,
    "pow(p, q)": np.power,
    "p % q": np.mod,
    "min(p, q, 1)": lambda p, q: np.minimum(np.minimum(p, q), 1),
    "max(p, q)": np.maximum,
    "clip(p, -1, 2)": lambda p, q: np.clip(p, -1, 2),
    "where(p, q, 5)": lambda p, q: np.where(p, q, 5),
    "-p ** 2 + 2 ** -q": lambda p, q: -(p**2) + 2**-q,
    "2 ** p ** 2": lambda p, q: 2**p**2,
    "p - q - 1 / q / 2 * p": lambda p, q: p - q - 1 / q / 2 * p,
    "p > 1 ? 1 : q >= 0 ? 2 : 3": lambda p, q: np.where(p > 1, 1, np.where(q >= 0, 2, 3)),
    "p < q || p == 1 && q != 0": lambda p, q: (p < q) | (p == 1) & (q != 0),
    "not p <= q and q or 0": lambda p, q: ~(p <= q) & (q != 0),
    "!p + (p > q) + (p > 0)": lambda p, q: 1.0 * (p == 0) + (p > q) + (p > 0),
}


@pytest.mark.parametrize("source", FORMULAS)
def test_functions_and_operators_on_pixels_and_on_parameters(source):
    values = np.array([-2.5, -1, -0.25, 0, 0.5, 1, 1.5, 3, np.nan])
    p, q = np.meshgrid(values, values)
    with np.errstate(all="ignore"):
        expected = FORMULAS[source](p, q).astype(float)
    np.testing.assert_allclose(expression(source, {"p": p, "q": q}), expected, 2e-6, 1e-7)
    folded = [
        expression(source, p[:1, :1], parameters={"p": one, "q": other})[0, 0]
        for one, other in zip(p.flat, q.flat, strict=True)
    ]
    np.testing.assert_allclose(folded, expected.ravel(), 2e-6, 1e-7)


REDUCTIONS = {"sum": np.sum, "mean": np.mean, "min": np.min, "max": np.max, "variance": np.var}


@pytest.mark.parametrize("name", REDUCTIONS)
@pytest.mark.parametrize("radii", [(0, 0), (1, 1), (4, 0), (5, 7), (2, 29), (70, 1)])
def test_windows(name, radii):
    image = scene((33, 47, 2), "uint16")
    expected = REDUCTIONS[name](windows(image, *radii), axis=(-2, -1))
    assert_close(expression(f"window_{name}(a, {radii[0]}, {radii[1]})", image), expected, 2e-6)


def test_nested_windows_are_filters_in_a_row():
    image = scene((40, 45))
    opened = ndimage.grey_opening(image, 5, mode="nearest")
    source = "window_max(window_min(a, 2), 2)"
    np.testing.assert_array_equal(expression(source, image, dtype="uint8"), opened)


def test_the_widest_window_on_a_small_image():
    image = scene((3, 5))
    expected = ndimage.uniform_filter(image.astype(float), 2049, mode="nearest")
    assert_close(expression("window_mean(a, 1024)", image), expected)
    assert_close(expression("a[1024, -1024]", image), shifted(image, 1024, -1024), 0)


def test_variance_keeps_a_faint_texture_on_a_bright_ground():
    image = 60000 + scene((20, 20), "uint16") % 3
    expected = windows(image, 3, 3).var(axis=(-2, -1))
    assert_close(expression("window_variance(a, 3)", image), expected, 5e-3)


@pytest.mark.parametrize(("device", "radius"), [("cpu", 5), ("opencl", 1)])
def test_the_bilateral_example(device, radius):
    image = scene((31, 36), "float32")
    dy, dx = np.ogrid[-radius : radius + 1, -radius : radius + 1]
    near = windows(image, radius, radius)
    weights = np.exp(-(dx**2 + dy**2) / (2 * 1.5**2) - (near - image[..., None, None]) ** 2 / 800)
    parameters = {"radius": radius, "spread": 1.5, "contrast": 20}
    result = expression(BILATERAL, image, parameters=parameters, device=device)
    assert_close(result, (weights * near).sum((2, 3)) / weights.sum((2, 3)))


def test_a_disc_and_a_variance_of_offsets():
    image = scene((25, 28), "float32")
    dy, dx = np.ogrid[-3:4, -3:4]
    expected = ndimage.maximum_filter(image, footprint=dx**2 + dy**2 <= 9, mode="nearest")
    assert_close(expression("window_max(dx**2 + dy**2 <= 9 ? a : -inf, 3)", image), expected, 0)
    expected = (windows(image, 3, 3) * dx + dy).var(axis=(2, 3))
    assert_close(expression("window_variance(a * dx + dy, 3)", image), expected)


@on_each_device
def test_a_table_indexed_by_pixels(device):
    image = scene((22, 35))
    curve = np.random.default_rng(0).normal(size=200)
    result = expression("curve[a * 1.5 - 60]", image, parameters={"curve": curve}, device=device)
    assert_close(result, curve[np.clip(np.floor(image * 1.5 - 60), 0, 199).astype(int)], 1e-7)


def test_a_table_has_rows_and_then_columns():
    image = scene((22, 35))
    k = np.random.default_rng(0).normal(size=(3, 5))
    result = expression("window_sum(a * k[dy + 1, dx + 2], 2, 1)", image, parameters={"k": k})
    assert_close(result, ndimage.correlate(image.astype(float), k, mode="nearest"))
    y, x = np.indices(image.shape)
    result = expression("k[y % 3, x]", image, parameters={"k": k})
    assert_close(result, k[y % 3, np.minimum(x, 4)], 1e-7)


def test_a_branch_that_no_offset_takes_may_index_outside_its_table():
    image = scene((9, 9))
    result = expression("window_sum(dx < 0 ? 0 : a * t[dx], 1, 0)", image, parameters={"t": [2, 3]})
    assert_close(result, 2.0 * image + 3.0 * shifted(image, 1, 0), 0)


def test_coordinates_are_the_whole_images():
    image = scene((2, 50, 61))
    z, y, x = np.indices(image.shape)
    source = "x[2, 0] + 100 * y + 10000 * z + width - height"
    result = expression(source, image, stack=True, tile=(7, 13))
    assert_close(result, np.minimum(x + 2, 60) + 100 * y + 10000 * z + 11, 0)


def test_names_hide_built_in_and_earlier_ones():
    image = scene((6, 7), "float32")
    source = "dx = x[1, 0] - x; dx = dx * pi; result = dx"
    result = expression(source, image, names="x", parameters={"pi": 3})
    assert_close(result, (shifted(image, 1, 0) - image) * 3, 0)


def test_integer_results_round_and_saturate():
    image = np.float32([[-3, 0.49, 0.5, 254.5, 7e4, np.nan, np.inf]])
    assert expression("a", image, dtype="uint8").tolist() == [[0, 0, 1, 255, 255, 0, 255]]
    assert expression("a", image, dtype="uint16").tolist() == [[0, 0, 1, 255, 65535, 0, 65535]]


@pytest.mark.parametrize("name", REDUCTIONS)
def test_nan_stays_within_its_windows(name):
    image = scene((40, 60), "float32")
    image[20, 25] = np.nan
    expected = REDUCTIONS[name](windows(image, 7, 2), axis=(2, 3))
    assert_close(expression(f"window_{name}(a, 7, 2)", image), expected)


def test_no_data_spreads_as_far_as_the_expression_looks():
    image = scene((12, 14, 2))
    image[5, 6, 1] = 0
    result = expression("a[2, 0] + 1, a + 1", image, no_data=0)
    assert np.argwhere(result == 0).tolist() == [[5, x, band] for x in (4, 5, 6) for band in (2, 3)]
    result = expression("p + q", image, names="p,q", no_data=0)
    assert np.argwhere(result == 0).tolist() == [[5, 6]]


def draw(random, depth, image, offsets=None):
    """A source and its value. Both stay whole and small, so float32 computes them exactly.

    Within a window, `offsets` are dx and dy, and values have two more axes for those.
    """

    def operand():
        return draw(random, depth - 1, image, offsets)

    def within(value):
        return value if offsets is None else windows(value, *(int(d.max()) for d in offsets))

    kind = random.integers(8) if depth > 0 else -1
    if kind in (0, 1, 2):
        (left, p), (right, q) = operand(), operand()
        forms = [
            ("({} + {})", p + q),
            ("({} - {})", p - q),
            ("({} * {} % 17)", p * q % 17),
            ("max({}, {})", np.maximum(p, q)),
            ("({} < {})", 1.0 * (p < q)),
            ("({} && !{})", 1.0 * ((p != 0) & (q == 0))),
        ]
        form, value = forms[random.integers(len(forms))]
        return form.format(left, right), value
    if kind == 3:
        (condition, c), (left, p), (right, q) = operand(), operand(), operand()
        return f"({condition} > 3 ? {left} : {right})", np.where(c > 3, p, q)
    if kind == 4:
        source, value = draw(random, depth - 1, image)
        x, y = random.integers(-6, 7, 2)
        return f"({source})[{x}, {y}]", within(shifted(value, x, y))
    if kind == 5 and offsets is not None:
        source, value = draw(random, depth - 1, image)
        return f"centre({source})", value[..., None, None] + 0 * within(value)
    if kind >= 5:
        x, y = random.integers(7 if depth == 1 else 2, size=2)
        dy, dx = np.ogrid[-y : y + 1, -x : x + 1]
        source, value = draw(random, depth - 1, image, (dx, dy))
        name = random.choice(["sum", "min", "max"])
        value = REDUCTIONS[name](value, axis=(-2, -1)) % 23
        return f"(window_{name}({source}, {x}, {y}) % 23)", within(value)
    rows, columns, _ = np.indices(image.shape)
    leaves = {"a": image, "band(a, 1)": image[..., [1, 1]], "x": columns, "y": rows}
    leaves = {name: within(1.0 * value) for name, value in {**leaves, "2": 0 * rows + 2}.items()}
    if offsets is not None:
        leaves |= {"dx": 0 * leaves["a"] + offsets[0], "dy": 0 * leaves["a"] + offsets[1]}
    name = random.choice(["a", "a", *leaves])
    return name, leaves[name]


@pytest.mark.parametrize(("device", "trials", "depth"), [("cpu", 400, 4), ("opencl", 2, 2)])
def test_random_expressions(device, trials, depth):
    random = np.random.default_rng(2)
    for _ in range(trials):
        image = random.integers(0, 9, (*random.integers(1, 24, 2), 2))
        source, expected = draw(random, depth, image)
        given = image.astype(random.choice(["uint8", "uint16", "float32"]))
        tile = random.integers(3, 24, 2).tolist()
        result = expression(f"{source} + 0 * a", given, tile=tile, device=device)
        np.testing.assert_array_equal(result, expected, f"{source} in tiles of {tile}")


@pytest.mark.parametrize(
    ("device", "source"),
    [
        ("cpu", "t = a * 0.1; (t[3, -2] + 0.7) * 1.3 + x * 0.37, y * 0.11 + a"),
        ("cpu", "window_variance(a * 0.3, 6, 2) + window_mean(sqrt(a), 1, 13)[-2, 1]"),
        ("cpu", "radius = 2; spread = 2; contrast = 900\n" + BILATERAL),
        ("opencl", GRADIENT),
    ],
)
def test_tiles_change_nothing(device, source):
    types = ["uint8", "uint16", "float32"] if device == "cpu" else ["uint8"]
    assert_tiles_change_nothing(Chain().filter("expression", source=source), device, types=types)


@pytest.mark.parametrize(
    "source",
    [
        "a * 2",
        "window_variance(a, 20)",
        "radius = 4; spread = 2; contrast = 9\n" + BILATERAL,
        "".join(f"t{i} = sin(a + {i})\n" for i in range(20))
        + "+".join(f"t{i}[1, 1]" for i in range(20)),
    ],
    ids=["map", "variance", "bilateral", "many-values"],
)
def test_memory_stays_within_the_budget(source):
    chain = Chain().filter("expression", source=source)
    chain.run(scene((700, 900)), memory=12 << 20)
    assert chain.tiling.peak_bytes <= chain.tiling.planned_bytes <= 12 << 20


def test_a_long_expression():
    image = scene((10, 12))
    places = [(x, y) for x in range(-20, 20) for y in range(-20, 20)]
    source = " +\n".join(f"a[{x}, {y}]" for x, y in places)
    assert_close(expression(source, image), sum(1.0 * shifted(image, *at) for at in places), 0)


def test_text_as_editors_save_it():
    image = scene((5, 6))
    source = (
        "\ufeff# Größe\r\n\r\n\tt = (a +\r\n 1.5e0 # more\r\n) /* or\r\nless */ *\r .5;\r\n"
        "t,\u00a0\r\n-t\r\n"
    )
    assert_close(expression(source, image), np.stack([image + 1.5, -1.5 - image], axis=-1) / 2, 0)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "line 1, column 1: the expression ends; expected a number"),
        ("a +", "line 1, column 4: the expression ends"),
        ("t = 1\r\n\r\n\t(a + b)", "line 3, column 7: 'b' is not a band's name"),
        ("/* é */ a a", "line 1, column 11: found 'a'; expected an operator"),
        ("(a", "column 3: the expression ends; expected an operator or ')'"),
        ("a \u2212 1", "column 3: unexpected character '\u2212' (U+2212)"),
        ("a /* b", "column 3: this comment is never closed"),
        ("2a", "'2a' is not a number"),
        ("a * 0,5", "column 6: a comma between digits is ambiguous"),
        ("a ^ 2", "write ** for a power"),
        ("a // 2", "write # for a comment, or floor"),
        ("(a > 1) & (a < 2)", "write &&"),
        ("1 < a < 2", "column 7: comparisons do not chain"),
        ("a ? 1", "expected an operator or ':'"),
        ("a\n+ 1", "line 2, column 1: this follows the result"),
        ("t = a\n  - 1", "line 2, column 3: this does not go on from the line before"),
        ("mean(a, 1)", "no function 'mean'; expected one of abs, "),
        ("mean(a, 1)", "window_mean, window_variance"),
        ("sqrt", "'sqrt' is a function"),
        ("sqrt(a, 2)", "sqrt() has 2 arguments; expected 1"),
        ("min(a)", "min() has 1 argument; expected at least 2"),
        ("a[1]", "column 2: a neighbour takes two offsets"),
        ("a[0.5, 0]", "an offset is 0.5; expected a whole number from -1024 to 1024"),
        ("a[a, 0]", "an offset must be made of numbers and parameters"),
        ("window_sum(a[dx, dy], 1)", "already the pixel at dx, dy"),
        ("window_sum((a * dx)[1, 0], 1)", "has no neighbours"),
        ("window_sum(centre(dx), 1)", "centre() cannot take"),
        ("1 + window_mean(a, -1)", "column 5: a radius is -1"),
        ("window_sum(a, nan)", "a radius is NaN"),
        ("t = 2 * dy\na + t", "line 1, column 9: dx, dy and centre() have a value only within"),
        ("band(a, 1)", "the band is 1; expected a whole number from 0 to 0"),
        ("k * a", "'k' is a table of shape [3, 3], so it takes 2 indices"),
        ("window_sum(a * k[dy, dx], 1)", "column 16: an index of 'k' is -1; expected 0 to 2"),
        ("window_max(a, 1000)[30, 0]", "past the limit of 1024 pixels"),
        ("window_sum(a * dx, 1000)", "passes the limit of 65536 terms"),
        ("window_sum(dx, 1000)", "passes the limit of 65536 terms"),
        pytest.param("(" * 30000 + "a", "limit of 100 levels", id="brackets"),
        pytest.param("-" * 60000 + "a", "limit of 100 levels", id="signs"),
        pytest.param("a**" * 20000 + "a", "limit of 100 levels", id="powers"),
        pytest.param("a?a:" * 15000 + "a", "limit of 100 levels", id="branches"),
        pytest.param("a," * 2000 + "a", "results pass the limit of 1024", id="results"),
        pytest.param("a" + " " * 70000, "70001 bytes; the limit is 65536", id="length"),
    ],
)
def test_errors_say_where_and_why(source, message):
    with pytest.raises(lichen.ArgumentError, match=re.escape(message)):
        expression(source, scene((4, 4)), parameters={"k": np.ones((3, 3))})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"names": "p,q"}, "'names' has 2 names, and the image 3 bands"),
        ({"names": "p,q,p"}, "two bands or parameters are called 'p'"),
        ({"names": "p,q,near-ir"}, "'near-ir' is not a name"),
        ({"parameters": {"a": 1}}, "two bands or parameters are called 'a'"),
        ({"dtype": "int32"}, "'type' is 'int32'"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(lichen.ArgumentError, match=message):
        expression("1", scene((4, 4, 3)), **settings)


def test_damaged_sources_run_or_are_refused():
    random = np.random.default_rng(3)
    image = scene((5, 4, 2))
    pieces = re.findall(r"\w+|.", "a k x dx dy centre band nan 1e99 0 -1 é#/*?:,;=()[]\n\r")
    parameters = {"k": [1, 2, 3], "radius": 1, "spread": 1, "contrast": 9}
    sources = [BILATERAL, "k[a] ? band(a, 1)[1, 2] : window_variance(k[dx + 1] * a, 1), x"]
    refused = 0
    for trial in range(3000):
        words = re.findall(r"\w+|.", sources[trial % 2], re.DOTALL)
        for place in random.integers(len(words), size=random.integers(1, 4)):
            words[place] = random.choice([*pieces, *words, ""])
        try:
            assert expression("".join(words), image, parameters=parameters).shape[:2] == (5, 4)
        except lichen.ArgumentError as error:
            assert re.match(r"expression: line \d+, column \d+: ", str(error))
            refused += 1
    assert 0 < refused < 2900


def test_the_manuals_examples(monkeypatch):
    monkeypatch.chdir(ROOT)
    page = (ROOT / "docs" / "own-filters.md").read_text()
    image = scene((20, 24))
    names = {"image": image, "red": image, "nir": image[::-1]}
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert_close(names["slope"], (1.0 * shifted(image, 1, 0) - shifted(image, -1, 0)) / 2, 0)
    assert_close(names["ndvi"], (1.0 * image[::-1] - image) / (1.0 * image[::-1] + image))
    differences = np.abs(windows(image, 3, 3) - image[..., None, None])
    assert_close(names["roughness"], differences.mean(axis=(2, 3)))
    assert_close(names["sharp"], image - 0.5 * ndimage.laplace(1.0 * image, mode="nearest"), 0)
    np.testing.assert_array_equal(names["quartile"], ndimage.percentile_filter(image, 25, 5))
