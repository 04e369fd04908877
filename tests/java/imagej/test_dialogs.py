"""The dialogs, as a user fills them in: previews, notes, and what the recorder writes."""

import numpy as np
import pytest
import tifffile

from .application import noise, quoted, run, user

EXPRESSION = "lichen Pixel Expression..."


def note(imagej, awaited):
    return imagej.macro(f"print({user('awaitNote', awaited)[:-1]});")[0]


def shown(imagej):
    """The grey levels on display, once a preview is among them."""
    imagej.macro(
        "for (i = 0; i < 3000 && Overlay.size == 0; i++) wait(20);",
        user("saveDisplay", imagej.home / "shown.tif"),
    )
    return tifffile.imread(imagej.home / "shown.tif")[..., 0]


@pytest.mark.parametrize(
    "source",
    [
        "a[1,0]",
        '# "radius=3" stack \\ é\nb = a[1, 0]\n\tb',
        "a[1, 0] # It's in (0, 1], and 'never' [[",
    ],
)
def test_a_recorded_line_plays_back(imagej, source):
    pixels = noise((20, 30))
    imagej.open(pixels)
    imagej.macro("run('Record...');", f"doCommand({quoted(EXPRESSION)});")
    imagej.macro(user("type", 0, source), user("press", "OK", EXPRESSION))
    recorded = imagej.macro(f"print({user('recording')[:-1]});")
    by_hand = imagej.pixels()
    np.testing.assert_array_equal(by_hand[:, :-1], pixels[:, 1:])
    lines = [line for line in recorded if line.startswith("run(")]
    assert len(lines) == 1
    np.testing.assert_array_equal(imagej.result(pixels, *lines), by_hand)


def test_a_preview_follows_the_fields_and_leaves_nothing_behind(imagej):
    pixels = noise((200, 300))
    imagej.open(pixels)
    expected = imagej.result(pixels, run("Median...", "radius=2"))
    imagej.open(pixels)
    imagej.macro("doCommand('lichen Median...');", user("type", 0, "127"), user("check", "Preview"))
    imagej.macro(user("type", 0, "0"))
    assert "radius" in note(imagej, "radius")
    imagej.macro(user("type", 0, "2"))
    np.testing.assert_array_equal(shown(imagej), expected)
    assert imagej.macro(user("press", "Cancel", "lichen Median..."), "print(Overlay.size);") == [
        "0"
    ]
    np.testing.assert_array_equal(imagej.pixels(), pixels)


def test_a_preview_of_a_composite(imagej):
    pixels = noise((3, 40, 50))
    imagej.open(pixels, "CYX")
    imagej.macro(
        "Stack.setDisplayMode('composite'); setMinAndMax(0, 255);",
        f"doCommand({quoted(EXPRESSION)});",
    )
    imagej.macro(user("type", 0, "255 - a"), user("check", "Preview"))
    np.testing.assert_array_equal(shown(imagej), 255 - pixels[0])
    imagej.macro(user("press", "Cancel", EXPRESSION))


def test_textures_state_their_size_first(imagej):
    command = "lichen Haralick Textures..."
    imagej.open(noise((3, 200, 300)), "ZYX")
    imagej.macro(f"doCommand({quoted(command)});")
    assert "300x200, 8 channels, 32-bit: 1.8 MB" in note(imagej, "8 channels")
    imagej.macro(user("check", "Whole stack"), user("check", "pearson"))
    assert "300x200, 9 channels, 3 slices, 32-bit: 6.2 MB" in note(imagej, "9 channels, 3")
    imagej.macro(user("press", "OK", command))
    assert imagej.pixels().shape == (3, 9, 200, 300)


def test_a_large_file_is_recorded(imagej, tmp_path):
    command = "lichen Process Large File..."
    source, target = tmp_path / "scene [1.tif", tmp_path / "edges.tif"
    pixels = noise((20, 30))
    tifffile.imwrite(source, pixels)
    imagej.macro("run('Record...');", f"doCommand({quoted(command)});")
    imagej.macro(
        user("type", 0, f'"{source}"'), user("type", 1, target), user("press", "OK", command)
    )
    recorded = imagej.macro(f"print({user('recording')[:-1]});")
    target.unlink()
    imagej.macro(*recorded)
    np.testing.assert_array_equal(
        tifffile.imread(target), imagej.result(pixels, "run('Find Edges');")
    )
