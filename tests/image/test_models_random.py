"""Whatever a network is made of, tiles that are called exact must be."""

import os
import warnings

import lichen
import numpy as np
import pytest
from lichen.image import Chain

from .networks import assert_close, build, picture, run_whole


def pick(random, *choices):
    return choices[random.integers(len(choices))]


def pairs(random, low, high):
    return random.integers(low, high + 1, 2).tolist()


def convolution(net, x, random):
    sizes = pairs(random, 1, 4)
    return net.Conv(
        x,
        net.noise(4, net.channels[x], *sizes),
        channels=4,
        strides=pick(random, [1, 1], pairs(random, 1, 3)),
        dilations=pairs(random, 1, 2),
        pads=pairs(random, 0, 3) + pairs(random, 0, 3),
    )


def pooling(net, x, random):
    return pick(random, net.MaxPool, net.AveragePool)(
        x,
        kernel_shape=pairs(random, 2, 3),
        strides=pairs(random, 1, 2),
        pads=pairs(random, 0, 1) + pairs(random, 0, 1),
    )


def transposed(net, x, random):
    weights = net.noise(net.channels[x], 4, *pairs(random, 2, 5))
    pads = pairs(random, 0, 1) + pairs(random, 0, 1)
    return net.ConvTranspose(x, weights, channels=4, strides=pairs(random, 1, 3), pads=pads)


def resizing(net, x, random):
    return net.resize(
        x,
        pick(random, 0.5, 1.5, 2.0, 2.0),
        mode=pick(random, "nearest", "linear", "cubic"),
        coordinate_transformation_mode=pick(
            random, *["half_pixel", "asymmetric"] * 3, "align_corners"
        ),
    )


def padding(net, x, random):
    pads = [0, 0, *pairs(random, 0, 3), 0, 0, *pairs(random, 0, 3)]
    return net.Pad(x, pads, mode=pick(random, "constant", "edge", "reflect"))


def slicing(net, x, random):
    return net.Slice(x, pairs(random, 0, 3), pairs(random, -3, -1), [2, 3], pairs(random, 1, 2))


def shuffling(net, x, random):
    return net.DepthToSpace(
        net.conv(x, 8), blocksize=2, mode=pick(random, "DCR", "CRD"), channels=2
    )


def residual(net, x, random):
    return net.Add(x, net.conv(x, net.channels[x], dilation=int(random.integers(1, 4))))


STEPS = [
    convolution,
    convolution,
    pooling,
    transposed,
    resizing,
    padding,
    slicing,
    shuffling,
    residual,
]


@pytest.mark.parametrize("seed", range(int(os.environ.get("LICHEN_TEST_GRAPHS", "600")) // 10))
def test_random_networks(seed):
    random = np.random.default_rng(seed)

    def body(net, x):
        for _ in range(random.integers(1, 5)):
            x = pick(random, *STEPS)(net, x, random)
        return x

    model = build(body)
    chain = Chain().model(lichen.InferenceSession(model))
    image = picture(*pairs(random, 60, 100))
    whole = chain.run(image, tile=1 << 20)
    assert chain.tiling.is_exact
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        tile = [max(side // int(random.integers(2, 9)), 1) for side in whole.shape[:2]]
        tiled = chain.run(image, tile=tile)
    if chain.tiling.is_exact:
        assert_close(tiled, whole)
    else:
        assert b"Resize" in model
        assert "not exactly" in str(caught[0].message)

    # A network that gives a result for each pixel is not mirrored.
    peer = np.moveaxis(run_whole(model, image[None, None])[0], 0, -1)
    if peer.shape[:2] == whole.shape[:2]:
        assert_close(whole, peer)
