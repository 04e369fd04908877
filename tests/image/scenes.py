"""Images to test with, and the check that tiles change nothing."""

import numpy as np
import pytest

TYPES = ["uint8", "uint16", "float32"]
on_each_device = pytest.mark.parametrize("device", ["cpu", "opencl"])
in_each_type = pytest.mark.parametrize("dtype", TYPES)


def scene(shape, dtype="uint8", seed=0):
    """Noise on waves, with a flat patch, over most of the type's range."""
    random = np.random.default_rng(seed)
    phases = sum(axis * random.uniform(0.05, 0.4) for axis in np.indices(shape, sparse=True))
    levels = 0.5 + 0.3 * np.sin(phases) + random.uniform(-0.2, 0.2, shape)
    levels[tuple(slice(size // 3, size // 2) for size in shape[:2])] = 0.4
    highest = 1000 if dtype == "float32" else np.iinfo(dtype).max
    return (levels * highest).astype(dtype)


def assert_tiles_change_nothing(chain, device, *, trials=6, tolerance=0, types=TYPES, bands=(1, 3)):
    """On random sizes and tiles. `tolerance` is a fraction of the largest result."""
    random = np.random.default_rng(1)
    for trial in range(trials):
        size = random.integers(1, 12 if trial == 3 else 140, 2).tolist()
        shape = (*size, bands[trial % len(bands)])
        image = scene(shape, types[trial % len(types)], trial)
        tile = random.integers(np.maximum(np.array(size) // 5, 1), np.array(size) // 2 + 2).tolist()
        whole = chain.run(image, device=device, tile=1 << 20)
        assert chain.tiling.tile_count == 1
        tiled = chain.run(image, device=device, tile=tile)
        assert chain.tiling.is_exact
        assert chain.tiling.device.startswith(device)
        allowed = tolerance * float(np.abs(whole).max())
        np.testing.assert_allclose(tiled, whole, 0, allowed, err_msg=f"{shape} in tiles of {tile}")
