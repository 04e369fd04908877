"""3x3 convolutions, with and without Winograd's method."""

import lichen
import numpy as np
import pytest

from .graphs import assert_close, floats, one_operator, open_oracle


def convolve(image, winograd):
    proto, feed = one_operator("Conv", 21, [image, floats(40, 24, 3, 3), floats(40)], pads=[1] * 4)
    source = proto.SerializeToString()
    session = lichen.InferenceSession(source, lichen.SessionOptions(winograd=winograd))
    kernels = {step.kernel for step in session.profile(None, feed)}
    assert ("conv_winograd" in kernels) == winograd
    return session.run(None, feed), open_oracle(source).run(None, feed)


@pytest.mark.parametrize("winograd", [True, False])
@pytest.mark.parametrize("size", [(13, 14), (29, 47)])
def test_agrees_with_onnx_runtime(size, winograd):
    assert_close(*convolve(floats(2, 24, *size), winograd))


def test_without_it_a_nan_stays_in_its_own_windows():
    image = floats(1, 24, 32, 32)
    image[0, 3, 10, 10] = np.nan
    results, expected = convolve(image, winograd=False)
    assert np.isnan(results[0]).sum() == 40 * 9
    assert_close(results, expected)
