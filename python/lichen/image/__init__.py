"""Filters and models over images of any size, as NumPy arrays."""

from lichen.image._chain import Chain, Options, Tiling
from lichen.image._expression import expression
from lichen.image._filters import (
    argmax,
    convolve,
    function,
    gabor,
    gaussian,
    haralick,
    lbp,
    maximum,
    mean,
    median,
    minimum,
    normalize,
    opencl,
    richardson_lucy,
    sobel,
    variance,
)
from lichen.image._models import apply

__all__ = [
    "Chain",
    "Options",
    "Tiling",
    "apply",
    "argmax",
    "convolve",
    "expression",
    "function",
    "gabor",
    "gaussian",
    "haralick",
    "lbp",
    "maximum",
    "mean",
    "median",
    "minimum",
    "normalize",
    "opencl",
    "richardson_lucy",
    "sobel",
    "variance",
]
