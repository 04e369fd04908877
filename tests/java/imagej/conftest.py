import onnx
import onnx.parser
import pytest

from .application import running_application

HALVING = """
<ir_version: 8, opset_import: ["": 13]>
halving (float[1, c, h, w] x) => (float[1, c, a, b] y) {
    y = AveragePool<kernel_shape = [2, 2], strides = [2, 2]>(x)
}
"""


@pytest.fixture(scope="session")
def application(tmp_path_factory):
    with running_application(tmp_path_factory.mktemp("imagej")) as running:
        yield running


@pytest.fixture
def imagej(application):
    yield application
    application.macro("setBatchMode(false); close('*'); close('ROI Manager');")


@pytest.fixture
def halving_model(tmp_path):
    path = tmp_path / "half [1] size.onnx"
    onnx.save(onnx.parser.parse_model(HALVING), path)
    return path
