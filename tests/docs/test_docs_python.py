"""The manual's Python and pixel expressions run, each block by itself."""

import lichen
import lichen.image
import numpy as np
import pytest

from . import not_run
from .pages import blocks_in
from .samples import AUDIO, ROWS, SCENE


def given_names():
    """What a fragment may take for granted."""
    return {
        "lichen": lichen,
        "np": np,
        "options": lichen.SessionOptions(),
        "forest": lichen.InferenceSession("forest.onnx"),
        "pixels": np.zeros((1, 3, 224, 224), np.float32),
        "blurred": np.empty_like(SCENE),
        "clips": [[AUDIO, AUDIO]],
        "rows": ROWS,
        "steps": [ROWS, ROWS],
        **dict.fromkeys(["image", "scene", "red", "nir"], SCENE),
        **dict.fromkeys(["frame", "samples"], AUDIO),
    }


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("block", blocks_in("python"), ids=str)
def test_python(block, checkout):
    program = compile("\n" * block.line + block.code, block.page, "exec")
    if not_run.is_run(block):
        exec(program, given_names())


@pytest.mark.parametrize("block", blocks_in("expression"), ids=str)
def test_expression(block):
    assert lichen.image.expression(block.code, SCENE).shape[:2] == SCENE.shape
